"""Every client hands on the assistant's earlier words, and what each tool was called with."""

import json

import pytest
from providers import provider
from sdks import LEAVES_CONNECTIONS, SDKS

import factcheck
from factcheck.middleware import exchange
from factcheck.testing import FakeChecker

pytestmark = LEAVES_CONNECTIONS
CALLS = {"a": {"city": "Graz"}, "b": {"city": "Oslo"}}
QUESTION, EARLIER = {"role": "user", "content": "Which is warmer?"}, "I will look."


def chat_history():
    calls = [
        {"id": id, "type": "function", "function": {"name": "weather", "arguments": json.dumps(a)}}
        for id, a in CALLS.items()
    ]
    results = [{"role": "tool", "tool_call_id": id, "content": f"result {id}"} for id in CALLS]
    return [QUESTION, {"role": "assistant", "content": EARLIER, "tool_calls": calls}, *results]


def responses(client):
    items = [QUESTION, {"role": "assistant", "content": [{"type": "output_text", "text": EARLIER}]}]
    for id, arguments in CALLS.items():
        call = {"call_id": id, "name": "weather", "arguments": json.dumps(arguments)}
        items.append({"type": "function_call"} | call)
    items += [{"type": "function_call_output", "call_id": id, "output": id} for id in CALLS]
    client.responses.create(model="m", input=items)


def anthropic(client):
    calls = [
        {"type": "tool_use", "id": id, "name": "weather", "input": a} for id, a in CALLS.items()
    ]
    results = [{"type": "tool_result", "tool_use_id": id, "content": id} for id in CALLS]
    earlier = {"role": "assistant", "content": [{"type": "text", "text": EARLIER}, *calls]}
    messages = [QUESTION, earlier, {"role": "user", "content": results}]
    client.messages.create(model="m", max_tokens=9, messages=messages)


def gemini(client):
    calls = [{"function_call": {"name": "weather", "args": each}} for each in CALLS.values()]
    results = [{"function_response": {"name": "weather", "response": {"is": id}}} for id in CALLS]
    earlier = [{"text": "Hm.", "thought": True}, {"text": EARLIER}, *calls]
    turns = ("user", [{"text": "Which is warmer?"}]), ("model", earlier), ("user", results)
    client.models.generate_content(model="m", contents=[{"role": r, "parts": p} for r, p in turns])


ASK = {
    "openai": lambda client: client.chat.completions.create(model="m", messages=chat_history()),
    "responses": responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "litellm": lambda router: router.completion("m", chat_history()),
    "langchain": lambda model: model.invoke(chat_history()),
}


@pytest.mark.parametrize("name", ASK)
def test_earlier_words_and_arguments(name, monkeypatch):
    seen, sources_of = [], exchange.sources_of
    monkeypatch.setattr(exchange, "sources_of", lambda said: sources_of(seen.extend(said) or seen))
    with provider() as server:
        server.replies = ["Graz is."]
        ASK[name](factcheck.wrap(SDKS[name].make(server.url), checker=FakeChecker()))
    assert [each.text for each in seen if each.role == "assistant"] == [EARLIER]
    assert [
        (source, json.loads(arguments) if isinstance(arguments, str) else arguments)
        for role, _, source, arguments in seen
        if role == "tool"
    ] == [("weather", arguments) for arguments in CALLS.values()]
