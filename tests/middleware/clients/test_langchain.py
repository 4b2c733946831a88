import asyncio
import json

import pydantic
import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.rate_limiters import BaseRateLimiter
from langchain_core.runnables import ConfigurableField
from providers import events
from sdks import LEAVES_CONNECTIONS, SDKS, guarded, wrapped

import factcheck

pytestmark = [
    LEAVES_CONNECTIONS,
    pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainBetaWarning"),
]
REDACTED = "It opened in May. [removed] It is long."


def test_a_copy_or_a_configured_model_keeps_its_settings_and_is_checked(server):
    model = wrapped(server, "langchain", on_fail="redact")
    configurable = model.configurable_fields(model_name=ConfigurableField("name"))
    results = [
        model.model_copy(update={"model_name": "copied"}).invoke("Well?"),
        configurable.invoke("Well?", {"configurable": {"name": "configured"}}),
        model.invoke("Well?"),
    ]
    assert [request["model"] for request in server.requests] == ["copied", "configured", "m"]
    assert {result.text for result in results} == {REDACTED}


class Native(BaseChatModel):
    """Streams LangChain's events itself, and has no `_stream`."""

    _llm_type = property(lambda self: "native")

    def _generate(self, messages, stop=None, run_manager=None):
        return ChatResult(generations=[ChatGeneration(message=AIMessage("It is purple."))])

    def _stream_chat_model_events(self, messages, **settings):
        block = {"type": "text", "text": "It is purple."}
        yield {"event": "message-start", "role": "ai"}
        yield {"event": "content-block-finish", "index": 0, "content": block}
        yield {"event": "message-finish"}


def test_a_models_own_events_are_checked():
    assert Native().stream_events("Well?", version="v3").output.text == "It is purple."
    stream = guarded(Native(), on_fail="redact").stream_events("Well?", version="v3")
    assert stream.output.text == "[removed]"


def test_a_model_that_goes_round_its_hooks_is_an_error():
    class Direct(Native):
        def invoke(self, input, config=None, **settings):
            return AIMessage("It is purple.")

    with pytest.raises(factcheck.SettingsError, match="does not go through"):
        guarded(Direct()).batch(["Well?"])


def test_structured_output_of_a_model_with_extra_fields():
    class Calls(Native, extra="allow"):
        def bind_tools(self, tools, **settings):
            return self

        def _generate(self, messages, stop=None, run_manager=None):
            made = {"name": "Bridge", "args": {"name": "Harlow", "colour": "purple"}, "id": "c"}
            return ChatResult(
                generations=[ChatGeneration(message=AIMessage("", tool_calls=[made]))]
            )

    chain = guarded(Calls(), on_fail="redact").with_structured_output(Bridge)
    assert chain.invoke("Well?").colour is None


def test_a_model_keeps_its_state_between_calls():
    model = guarded(FakeListChatModel(responses=["One.", "Two."]))
    assert [model.invoke("Well?").text for _ in range(2)] == ["One.", "Two."]


def test_a_cached_answer_is_checked_and_each_request_is_limited_once(server):
    class Counting(BaseRateLimiter):
        count = 0

        def acquire(self, blocking=True):
            self.count += 1

        aacquire = None

    settings = {"cache": InMemoryCache(), "rate_limiter": Counting()}
    plain = SDKS["langchain"].make(server.url).model_copy(update=settings)
    model = guarded(plain, on_fail="redact")
    assert "purple" in plain.invoke("Well?").text
    assert model.invoke("Well?").text == model.invoke("And?").text == REDACTED
    assert "purple" in plain.invoke("And?").text
    list(model.stream("So?"))
    model.invoke("Then?", stream=True)
    assert plain.rate_limiter.count == len(server.requests) == 4


class Bridge(pydantic.BaseModel):
    name: str
    colour: str | None


def call(sdk, colour, text="", name="Harlow"):
    """Answer by a call to the schema's tool, streamed or not."""
    arguments = {"name": name, "colour": colour}
    if "gemini" in sdk:
        parts = [{"text": text}, {"functionCall": {"name": "Bridge", "args": arguments}}]
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]
        }
    function = {"name": "Bridge", "arguments": json.dumps(arguments)}
    made = {"index": 0, "id": "c", "type": "function", "function": function}
    body = {"role": "assistant", "content": text, "tool_calls": [made]}

    def reply(request):
        key = "delta" if request.get("stream") else "message"
        whole = {"id": "r", "choices": [{"index": 0, key: body, "finish_reason": "tool_calls"}]}
        return events([whole, "[DONE]"]) if request.get("stream") else whole

    return reply


async def last(stream):
    return [each async for each in stream][-1]


USES = {
    "invoke": lambda chain: chain.invoke("Well?"),
    "stream": lambda chain: list(chain.stream("Well?"))[-1],
    "ainvoke": lambda chain: asyncio.run(chain.ainvoke("Well?")),
    "astream": lambda chain: asyncio.run(last(chain.astream("Well?"))),
}


@pytest.mark.parametrize(
    ("sdk", "use"), [*(("langchain", use) for use in USES), ("langchain gemini", "invoke")]
)
def test_structured_output_by_function_calling_is_checked(server, sdk, use):
    def ask(*replies, **options):
        server.requests, server.replies = [], replies
        model = wrapped(server, sdk, **options)
        return USES[use](model.with_structured_output(Bridge, method="function_calling"))

    bad, good, reports = call(sdk, "purple"), call(sdk, "grey"), []
    assert ask(bad, on_report=reports.append).colour == "purple"
    assert [(report.passed, report.error) for report in reports] == [(False, None)]
    assert ask(good, on_fail="block").colour == ask(bad, good, on_fail="retry").colour == "grey"
    assert ask(bad, on_fail="redact") == Bridge(name="Harlow", colour=None)
    for reply, policy in [
        (bad, "block"),
        (call(sdk, "grey", "It is purple."), "block"),
        (call(sdk, "grey", name="purple"), "redact"),
    ]:
        with pytest.raises(factcheck.BlockedError):
            ask(reply, on_fail=policy)


@pytest.mark.parametrize("sdk", ["langchain", "langchain gemini"])
def test_the_raw_message_is_redacted_too_and_other_calls_are_checked_as_calls(server, sdk):
    server.replies = [call(sdk, "purple", "Here it is.")]
    model = wrapped(server, sdk, on_fail="redact")
    chain = model.with_structured_output(Bridge, method="function_calling", include_raw=True)
    result = chain.invoke("Well?")
    assert "purple" not in repr(result)
    assert factcheck.report_of(result["raw"]).action == "redacted"
    report = factcheck.report_of(model.bind_tools([Bridge]).invoke("Well?"))
    assert ([call.name for call in report.flagged_calls], report.skipped) == (["Bridge"], [])
