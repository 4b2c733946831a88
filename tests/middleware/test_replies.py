"""Replies that hold more than plain text, or less, or that come in a form we don't know."""

import asyncio
import json

import providers
import pydantic
import pytest
from fakes import OverlapScorer, SilentExtractor
from providers import events
from sdks import LEAVES_CONNECTIONS, SDKS, chat_piece, each, settled, turns, wrapped

import factcheck

pytestmark = LEAVES_CONNECTIONS
FACT, BAD = "It is grey.", "It is purple."


def chat(**message):
    return {"id": "c", "choices": [{"index": 0, "message": {"role": "assistant", **message}}]}


def message(*blocks, **more):
    return providers.messages([""], False, "m") | {"content": list(blocks)} | more


def response(*items, text=FACT):
    whole = providers.responses([text], False, "r")
    return whole | {"output": [*items, *whole["output"]]}


def candidate(*parts, **more):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **more}]}


def ask(server, sdk, streamed=False, system=FACT, **options):
    """Return the result, and everything that the caller can see of it."""

    async def run():
        client = wrapped(server, sdk, **options)
        result = await settled((SDKS[sdk].stream if streamed else SDKS[sdk].call)(client, system))
        items = [item async for item in each(result, "async" in sdk)] if streamed else [result]
        return items[0] if sdk.startswith(("gemini", "langchain")) else result, items

    return asyncio.run(run())


def report_on(*arguments, **options):
    return factcheck.report_of(ask(*arguments, **options)[0])


TEXT = {"type": "text", "text": FACT}
UNREAD = {
    "an empty message": ("openai", False, chat(content="")),
    "no choices": ("openai", False, {"id": "c", "answer": BAD}),
    "an unknown field": ("openai", False, chat(content=FACT, afterthought=BAD)),
    "an unknown part": ("openai", False, chat(content=[TEXT, {"type": "verse", "verse": BAD}])),
    "content as an object": ("openai", False, chat(content={"value": BAD})),
    "a page": ("openai", False, (200, {"Content-Type": "text/html"}, BAD.encode())),
    "a stream with no deltas": ("openai", True, events(providers.chat([""], True, "c"))),
    "a stream in another form": ("openai", True, events([{"token": {"text": BAD}}])),
    "a body for a stream": ("openai", True, (200, {}, json.dumps(chat(content=BAD)).encode())),
    "a queued response": ("responses", False, {"id": "r", "status": "queued", "output": []}),
    "an unknown item": ("responses", False, response({"type": "verse", "lines": [BAD]})),
    "an unknown event": ("responses", True, events([{"type": "response.verse", "delta": BAD}])),
    "an unknown block": ("anthropic", False, message(TEXT, {"type": "verse", "verse": BAD})),
    "an unknown field of a message": ("anthropic", False, message(TEXT, afterthought=BAD)),
    "an unknown field of a part": ("gemini", False, candidate({"text": FACT}, {"verse": BAD})),
    "no candidates": ("gemini", False, {"responseId": "g"}),
    "litellm": ("litellm", False, chat(content="")),
    "a field that litellm moves": ("litellm", False, chat(content=FACT, afterthought=BAD)),
    "langchain": ("langchain", False, chat(content="")),
}


@pytest.mark.parametrize("case", UNREAD)
def test_what_was_not_read_never_passes(server, case):
    sdk, streamed, reply = UNREAD[case]
    server.replies, reports = [reply], []
    ask(server, sdk, streamed, on_report=reports.append)
    assert [(report.passed, bool(report.error)) for report in reports] == [(False, True)]
    with pytest.raises(factcheck.BlockedError, match="could not be checked") as raised:
        ask(server, sdk, streamed, on_fail="redact")
    assert raised.value.report.action == "blocked"
    assert "purple" not in str(raised.value)


def test_a_background_response_is_refused_before_it_is_paid_for(server):
    with pytest.raises(factcheck.SettingsError, match="background"):
        SDKS["responses"].call(wrapped(server, "responses", on_fail="block"), FACT, background=True)
    assert not server.requests


@pytest.mark.parametrize(
    ("sdk", "reply", "skips"),
    [
        ("openai", chat(content=FACT, channel="final") | {"provider": "Some One"}, []),
        ("openai", chat(content="\n", reasoning="Let me think."), ["reasoning"]),
        ("openai", {"choices": [{"message": {}, "finish_reason": "content_filter"}]}, ["refusal"]),
        ("anthropic", message(stop_reason="refusal"), ["refusal"]),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}}, ["refusal"]),
    ],
)
def test_what_is_known_to_be_no_answer_passes(server, sdk, reply, skips):
    server.replies = [reply]
    report = report_on(server, sdk, on_fail="block")
    assert (report.passed, [skip.reason for skip in report.skipped]) == (True, skips)


@pytest.mark.parametrize("sdk", ["openai", "anthropic"])
def test_an_error_event_stays_the_sdks_own(server, sdk):
    server.replies = [events([{"type": "error", "error": {"message": "Too busy"}}])]
    with pytest.raises(Exception, match="Too busy"):
        ask(server, sdk, True, on_fail="block")


def whole_at_the_end(text):
    return [each for each in providers.responses([text], True, "r") if "delta" not in each]


def with_echoes(text):
    *chunks, done = providers.chat([text], True, "c")
    for chunk in chunks:
        chunk["choices"][0]["text"] = chunk["choices"][0]["delta"].get("content", "")
    chunks[-1]["choices"][0]["message"] = {"content": text}
    return [*chunks, done]


ELSEWHERE = {
    "only in the last events": ("responses", whole_at_the_end),
    "whole in a chunk": ("openai", lambda text: [chat(content=text), "[DONE]"]),
    "repeated beside the deltas": ("openai", with_echoes),
    "in the first event": (
        "anthropic",
        lambda text: [{"type": "message_start", "message": message(TEXT | {"text": text})}],
    ),
}


@pytest.mark.parametrize("case", ELSEWHERE)
def test_a_streams_text_is_checked_wherever_it_comes(server, case):
    sdk, stream = ELSEWHERE[case]
    server.replies = [events(stream(f"{FACT} {BAD}"))]
    report = report_on(server, sdk, True)
    assert (report.response, len(report.flagged)) == (f"{FACT} {BAD}", 1)
    shown = repr(ask(server, sdk, True, on_fail="redact")[1])
    assert f"{FACT} [removed]" in shown
    assert "purp" not in shown


@pytest.mark.parametrize("streamed", [False, True])
def test_a_sentence_that_google_goes_on_with_is_checked_whole(server, streamed):
    cut = candidate(
        {"text": f"{FACT} It is pur"}, finishReason="CONTINUATION", continuationToken="+/8="
    )
    replies = [cut, candidate({"text": "ple."}, finishReason="STOP")]
    server.replies = [events([reply]) for reply in replies] if streamed else replies
    with pytest.raises(factcheck.BlockedError):
        ask(server, "gemini", streamed, on_fail="block")
    assert len(server.requests) == 2


COST = "The bridge cost $48 million."
SEARCH = {"type": "file_search_call", "id": "f", "results": [{"filename": "a.md", "text": COST}]}
PAGE = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": COST}}
FETCHED = (
    {"type": "server_tool_use", "id": "s", "name": "web_fetch", "input": {"url": "a.md"}},
    {
        "type": "web_fetch_tool_result",
        "tool_use_id": "s",
        "content": {"url": "a.md", "content": PAGE},
    },
)
GROUNDS = {"groundingChunks": [{"retrievedContext": {"title": "a.md", "text": COST}}]}
FOUND = {
    "responses": lambda text: response(SEARCH, text=text),
    "anthropic": lambda text: message(*FETCHED, TEXT | {"text": text}),
    "gemini": lambda text: candidate({"text": text}, groundingMetadata=GROUNDS),
}
FOUND["langchain gemini"] = FOUND["gemini"]


def by_overlap():
    return factcheck.Checker(extractor=SilentExtractor(), scorer=OverlapScorer())


@pytest.mark.parametrize("sdk", FOUND)
def test_what_the_providers_own_tools_found_is_evidence(server, sdk):
    server.replies = [FOUND[sdk](f"{COST} The bridge cost $84 million.")]
    true, false = report_on(server, sdk, system="Be brief.", checker=by_overlap()).claims
    assert (true.flagged, true.evidence[0].source, false.flagged) == (False, "a.md", True)


def test_a_stream_waits_for_evidence_that_comes_after_its_text(server):
    server.replies = [events([candidate({"text": f"{COST} "}), FOUND["gemini"](COST)])]
    client = wrapped(server, "gemini", by_overlap(), on_fail="block")
    config = {"tools": [{"file_search": {"file_search_store_names": ["s"]}}]}
    chunks = client.models.generate_content_stream(model="m", contents="How much?", config=config)
    assert "".join(chunk.text for chunk in chunks) == f"{COST} {COST}"


def test_a_file_search_counts_once_in_a_stream_and_through_langchain(server):
    stream = providers.responses([COST], True, "r")
    stream.insert(1, {"type": "response.output_item.done", "item": SEARCH})
    stream[-1]["response"] = response(SEARCH, text=COST)
    server.replies = [
        events(stream),
        response(SEARCH | {"queries": [], "status": "completed"}, text=COST),
    ]
    (claim,) = report_on(server, "responses", True, "Be brief.", checker=by_overlap()).claims
    assert [evidence.source for evidence in claim.evidence] == ["a.md"]
    model = wrapped(server, "langchain", by_overlap(), on_fail="block")
    assert model.bind_tools([{"type": "file_search"}]).invoke("How much?").text == COST


@pytest.mark.parametrize("streamed", [False, True])
def test_a_retried_response_is_the_retrys_own_and_leaves_the_conversation_alone(server, streamed):

    server.replies = [BAD, response() | {"id": "second"}]
    client = wrapped(server, "responses", on_fail="retry")
    result = SDKS["responses"].call(client, FACT, conversation="conv", stream=streamed)
    final = list(result)[-1].response if streamed else result
    assert (final.id, final.output_text) == ("second", FACT)
    assert ["conversation" in request for request in server.requests] == [True, False]
    assert factcheck.report_of(result).action == "retried"


class Bridge(pydantic.BaseModel):
    colour: str


class Town(pydantic.BaseModel):
    motto: str | None
    bridges: list[Bridge] | None


def parsed(server, route, **options):
    client = wrapped(server, route.removesuffix(" stream"), **options)
    asked = {"model": "m", "messages": turns(FACT)[1:]}
    if route == "openai":
        return (
            client.chat.completions.parse(**asked, response_format=Town).choices[0].message.parsed
        )
    if route == "responses":
        return client.responses.parse(model="m", input="Well?", text_format=Town).output_parsed
    if route == "responses stream":
        with client.responses.stream(model="m", input="Well?", text_format=Town) as stream:
            return stream.get_final_response().output_parsed
    if route == "anthropic":
        return client.messages.parse(**asked, max_tokens=9, output_format=Town).parsed_output
    return client.with_structured_output(Town).invoke("Well?")


@pytest.mark.parametrize(
    "route",
    ["openai", "responses", "responses stream", "anthropic", "langchain", "langchain gemini"],
)
def test_a_redaction_that_the_schema_forbids_blocks(server, route):
    def answer(town):
        text = json.dumps(town)
        server.replies = [message(TEXT | {"text": text}) if route == "anthropic" else text]

    answer({"motto": "purple", "bridges": [{"colour": "grey"}]})
    assert parsed(server, route, on_fail="redact") == Town(motto=None, bridges=[{"colour": "grey"}])
    with pytest.raises(factcheck.BlockedError):
        parsed(server, route, on_fail=lambda report: "Ask a person.")
    answer({"motto": "grey", "bridges": [{"colour": "purple"}]})
    with pytest.raises(factcheck.BlockedError):
        parsed(server, route, on_fail="redact")


def test_litellms_stream_gives_nothing_raw(server):
    with SDKS["litellm"].stream(wrapped(server, "litellm", on_fail="redact"), FACT) as stream:
        assert "purple" not in "".join(map(chat_piece, stream))
        with pytest.raises(factcheck.SettingsError):
            stream.partial_response()


@pytest.mark.parametrize("sdk", ["openai", "litellm"])
def test_a_servers_own_copy_of_redacted_text_is_removed(server, sdk):
    server.replies = [chat(content=BAD) | {"verbose": {"content": BAD}}]
    assert "purple" in repr(ask(server, sdk)[1])
    assert "purple" not in repr(ask(server, sdk, on_fail="redact")[1])
