import json
import time

import pytest
from chat_model import complete
from fakes import ConstantScorer
from providers import provider
from scripted_llm import over_http, scripted

import factcheck
from factcheck.graph_models.llm import CascadeScorer, LLMScorer
from factcheck.llm import LLM
from factcheck.types import Judgement

FACTS = ["Trains cross the bridge.", "The bridge cost $48 million."]
TEXT = "Trains cross the bridge. Camels fly south."


@pytest.fixture
def server():
    with provider() as running:
        running.replies = [over_http]
        yield running


def check(llm, text=TEXT):
    return factcheck.check(text, context=FACTS, scorer=LLMScorer(llm))


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_one_request_judges_a_response(server, api):
    checker = factcheck.Checker(
        context=FACTS, scorer=LLMScorer(LLM(server.url, "m", key="k", api=api))
    )
    mixed, true = checker.check_many([TEXT, FACTS[1]])
    assert ([claim.verdict for claim in mixed.claims], true.passed) == (
        ["supported", "unsupported"],
        True,
    )
    assert len(server.requests) == 2
    assert "json_schema" in json.dumps(server.requests[0])
    assert "Camels" not in json.dumps(
        server.requests[0].get("system") or server.requests[0]["messages"][0]
    )


def verdicts(*entries):
    return json.dumps(
        {"verdicts": [{"claim": c, "evidence": e, "verdict": "supported"} for c, e in entries]}
    )


def choice(reason, **message):
    return {"choices": [{"finish_reason": reason, "message": message}]}


@pytest.mark.parametrize(
    "reply",
    [
        choice("length", content=verdicts((0, [0]), (1, [0]))),
        choice("stop", content=None, refusal="No."),
        {"choices": []},
        "All fine!",
        verdicts((0, [0])),
        verdicts((0, [0]), (1, [])),
        verdicts((0, [0]), (1, [99])),
        verdicts((0, [0]), (1, [0]), (1, [0])),
        401,
    ],
)
def test_a_faulty_reply_is_an_error_and_is_not_paid_for_twice(server, reply):
    server.replies = [reply]
    report = check(LLM(server.url, "m", key="s3cret"))
    assert (report.passed, report.claims[-1].reason, len(server.requests)) == (
        False,
        "not checked",
        1,
    )
    assert report.error and "s3cret" not in report.to_json()


def test_a_passing_fault_is_retried_and_a_slow_server_times_out(server):
    server.replies = [503, over_http]
    assert not check(LLM(server.url, "m")).error
    server.replies = [lambda request: time.sleep(0.3) or "late"]
    assert "ReadTimeout" in check(LLM(server.url, "m", timeout=0.05)).error


def test_concurrency_is_bounded():
    running, peaks = [], []

    def slow(prompt):
        running.append(prompt)
        peaks.append(len(running))
        time.sleep(0.05)
        running.pop()
        return scripted(prompt)

    factcheck.Checker(context=FACTS, scorer=LLMScorer(LLM(slow, concurrency=3))).check_many(
        [TEXT] * 12
    )
    assert max(peaks) == 3


def test_exact_values_overrule_the_judge():
    report = check(LLM(lambda prompt: verdicts((0, [1]))), "The bridge cost $84 million.")
    assert report.claims[0].reason == "value differs"


def test_the_cascade_sends_only_unsure_edges_and_reports_what_it_spent(server):
    class UnsureOfCamels(ConstantScorer):
        def score(self, alignments):
            return [
                [Judgement(0.6 if "Camels" in each.claims.sentence.text else 0.99, 0)]
                for each in alignments
            ]

    scorer = CascadeScorer(LLM(server.url, "m", api="anthropic"), first=UnsureOfCamels(1))
    report = factcheck.check(TEXT, context=FACTS, scorer=scorer)
    assert [claim.flagged for claim in report.claims] == [False, True]
    assert (report.usage.share_sent, report.usage.tokens) == (0.5, 2)
    assert [
        each["sentence"] for each in json.loads(server.requests[0]["messages"][0]["content"])
    ] == ["Camels fly south."]


@pytest.mark.parametrize("part", ["extractor", "scorer"])
def test_a_real_model_too_small_for_the_task_gives_an_error_not_a_pass(server, part):
    from factcheck.extractors.llm import LLMExtractor

    server.replies = [lambda request: complete(request["messages"])]
    llm = LLM(server.url, "m")
    settings = (
        {"extractor": LLMExtractor(llm), "scorer": ConstantScorer(1)}
        if part == "extractor"
        else {"scorer": LLMScorer(llm)}
    )
    (report,) = factcheck.Checker(context=FACTS, **settings).check_many(["Camels fly south."])
    assert (report.passed, "not the JSON" in report.error) == (False, True)
