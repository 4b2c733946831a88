import asyncio
import json
from functools import wraps

import pytest
from fakes import OverlapScorer
from providers import provider
from sdks import LEAVES_CONNECTIONS, SDKS, each, settled

import factcheck
from factcheck.inputs.dialects import MESSAGES

pytestmark = LEAVES_CONNECTIONS


def test_facts_bear_on_the_question(root):
    checker = factcheck.Checker(kg=root / "examples" / "company.ttl")
    assert "Adaeze Okafor's birth place is Enugu." in checker.facts("Where was Okafor born?")
    assert checker.facts("Why is the sky blue?") == []


class OneFact(factcheck.Checker):
    def facts(self, question, **references):
        return ["The toll is $3."]


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("name", SDKS)
def test_every_client_sends_the_facts_once_before_the_question(name, streamed):
    sdk, checker = SDKS[name], OneFact(context="It is long.", scorer=OverlapScorer())

    async def ask(server):
        client = factcheck.wrap(sdk.make(server.url), checker=checker, ground=True, on_fail="retry")
        result = await settled((sdk.stream if streamed else sdk.call)(client, "Be brief."))
        if streamed:
            async for _ in each(result, "async" in name):
                pass

    with provider() as server:
        server.replies = ["Zebras sing.", "It is long."]
        asyncio.run(ask(server))
    assert len(server.requests) == 2
    for request in map(json.dumps, server.requests):
        assert request.count("The toll is $3.") == 1
        assert "- The toll is $3.\\n\\nWhat of" in request


def test_a_grounded_function_is_checked_against_the_graph_alone():
    prompts = []

    @factcheck.wrap(kg=[("Kestrel Bridge", "toll", "$3")], ground=True)
    def answer(question):
        prompts.append(question)
        return "The toll of Kestrel Bridge is $3."

    (claim,) = factcheck.report_of(answer("What is the toll on Kestrel Bridge?")).claims
    assert "- Kestrel Bridge's toll is $3.\n\nWhat is the toll" in prompts[0]
    assert [evidence.role for evidence in claim.evidence] == ["context"]


def test_facts_go_with_the_question_and_not_with_a_tool_result():
    result = {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]}
    request = {"messages": [{"role": "user", "content": [{"type": "text", "text": "Q"}]}, result]}
    first, second = MESSAGES.grounded(request, "F ")["messages"]
    assert (first["content"][0]["text"], second) == ("F Q", result)
    assert request["messages"][0]["content"][0]["text"] == "Q"


def test_grounding_without_a_reference_fails_before_the_request():
    with pytest.raises(factcheck.NoReferenceError, match="ground=True needs"):
        factcheck.wrap(lambda question: 1 / 0, ground=True)("Why?")


def test_arguments_reach_the_client_as_they_were_given():
    checker, seen = OneFact(context="It is long.", scorer=OverlapScorer()), []

    @wraps(lambda question: question)
    def by_name_only(**named):
        return "It is long."

    assert factcheck.wrap(by_name_only, checker=checker)(question="Well?") == "It is long."

    def completion(model, messages, timeout=None):
        seen.append(timeout)
        return {"choices": []}

    completion.__module__ = "litellm.main"
    grounded = factcheck.wrap(completion, checker=checker, ground=True)
    grounded("m", [{"role": "user", "content": "Well?"}], 30)
    assert seen == [30]
