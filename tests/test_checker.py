"""The checker with its real models."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fakes import ConstantScorer

import factcheck
from factcheck.text.rewrite import overlap

DATA = Path(__file__).parent / "data"
FACTS = "The Harlow Bridge opened in 1974. It cost $48 million."


def cases(name):
    return [json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]


def holds(row, report):
    spans = [(span["start"], span["end"]) for span in row["gold"].get("spans", ())]
    if not row["gold"]["hallucinated"]:
        return report.passed
    return any(
        overlap((claim.start, claim.end), span) for claim in report.flagged for span in spans
    )


@pytest.mark.parametrize(
    ("scorer", "name", "least"),
    [("gnn", "cases.jsonl", 67), ("gnn", "more-cases.jsonl", 65), ("nli", "cases.jsonl", 63)],
)
def test_cases(scorer, name, least):
    rows = cases(name)
    reports = factcheck.Checker(scorer=scorer).check_many(rows)
    failed = [
        row["id"] for row, report in zip(rows, reports, strict=True) if not holds(row, report)
    ]
    assert len(rows) - len(failed) >= least, failed


KNOWN_FAILURES = {
    # The judge mixes up two cards, and doubts two inferences and two short answers.
    *(f"agents-{number}" for number in (5, 9, 10)),
    *("reading-14", "reading-58"),
    # It misses whose "our" is meant and one changed word, and doubts a denial.
    *(f"judging-{number}" for number in (1, 5, 6, 24)),
    # It doubts a class that introduces a list, and an amount that lies two facts away.
    *(f"graphs-{number}" for number in (7, 25, 27)),
}
# This holds, but so near the threshold that another processor's rounding may turn it.
BORDERLINE = {"graphs-17"}


@pytest.mark.parametrize("name", ["reading.jsonl", "judging.jsonl"])
def test_cases_of_replies_close_reading_and_graphs(checker, name):
    rows = cases(name)
    reports = checker.check_many(rows)
    failed = {row["id"] for row, each in zip(rows, reports, strict=True) if not holds(row, each)}
    assert failed <= KNOWN_FAILURES | BORDERLINE


def test_the_stored_form_of_a_report(checker):
    stored = checker.check("The bridge cost $84 million.", context=[FACTS]).to_json()
    report = json.loads(stored)
    (claim,) = report["claims"]
    assert (report["version"], report["passed"], report["error"]) == (1, False, None)
    assert [claim[key] for key in ("subject", "relation", "object")] == [
        "The bridge",
        "cost",
        "$84 million",
    ]
    assert (claim["start"], claim["end"], claim["sentence"]) == (16, 27, [0, 28])
    assert (claim["verdict"], claim["reason"], claim["correction"]) == (
        "contradicted",
        "value differs",
        "$48 million",
    )
    assert claim["evidence"][0].items() >= {"source": "context[0]", "start": 34, "end": 54}.items()
    assert factcheck.Report.model_validate_json(stored).to_json() == stored


def test_the_same_verdicts_alone_in_a_batch_across_threads_and_in_a_stream(checker):
    rows = cases("more-cases.jsonl")[::5]

    def arguments(row):
        return {
            "context": row.get("context"),
            "kg": row.get("triples"),
            "question": row.get("question"),
        }

    def streamed(row):
        stream = checker.stream(**arguments(row))
        for character in row["response"]:
            stream.feed(character)
        stream.close()
        return stream.report().claims

    together = [report.claims for report in checker.check_many(rows)]
    with ThreadPoolExecutor(8) as pool:
        assert together == list(
            pool.map(lambda row: checker.check(row["response"], **arguments(row)).claims, rows)
        )
    assert together == list(map(streamed, rows))


def test_later_text_never_changes_a_verdict(checker):
    first = "The bridge opened in 1974. It is long."
    alone, longer = (
        checker.check(text, context=FACTS).claims for text in (first, f"{first} It fell in 1990.")
    )
    assert longer[: len(alone)] == alone


def test_acheck_leaves_the_event_loop_free():
    loop_ran = threading.Event()

    class WaitsForTheLoop(ConstantScorer):
        def score(self, alignments):
            assert loop_ran.wait(10)
            return super().score(alignments)

    async def check():
        task = asyncio.create_task(
            factcheck.Checker(scorer=WaitsForTheLoop(1)).acheck(FACTS, context=FACTS)
        )
        await asyncio.sleep(0.05)
        loop_ran.set()
        return await task

    assert asyncio.run(check()).passed


@pytest.mark.parametrize(
    "fault", [lambda found: found[1:], lambda found: 1 / 0, lambda found: [[] for _ in found]]
)
def test_a_broken_scorer_fails_only_its_row(fault):
    class Broken(ConstantScorer):
        def score(self, alignments):
            found = super().score(alignments)
            return (
                fault(found)
                if any("long" in each.claims.sentence.text for each in alignments)
                else found
            )

    bad, good = factcheck.Checker(context=FACTS, scorer=Broken(1)).check_many(
        ["It is long.", FACTS]
    )
    assert (bad.passed, bad.retryable, good.passed) == (False, True, True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scorer": "gmm"}, "Unknown scorer 'gmm'. Choose one of: .*gnn"),
        ({"extractor": 7}, "Give a name"),
        ({"preset": "strict"}, "balanced, precise"),
        ({"threshold": 2}, "above 0"),
        ({"scorer": "nli", "weights": "w"}, "takes no weights"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(factcheck.SettingsError, match=message):
        factcheck.check(FACTS, context=FACTS, **settings)


@pytest.mark.parametrize("text", [None, b"bytes", "word " * 300_000])
def test_bad_text(checker, text):
    with pytest.raises(factcheck.InputError, match="The response"):
        checker.check(text, context=FACTS)


@pytest.mark.parametrize(
    "text", ["Owls hunt voles.", "Returns are always welcome.", "A heated pool."]
)
def test_what_is_off_the_topic_does_not_pass(checker, text):
    assert not checker.check(f"It cost $48 million. {text}", context=FACTS).passed
