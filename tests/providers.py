"""A loopback server that speaks each provider's protocol, and each real SDK pointed at it."""

import json
import time
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from servers import http_server

_ids = count()
USAGE = {"input_tokens": 1, "output_tokens": 1}


def _pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def chat(texts, streamed, name):
    head = {"id": name, "created": 1, "model": "m"}
    if not streamed:
        choices = [
            {"index": i, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
            for i, text in enumerate(texts)
        ]
        return head | {"object": "chat.completion", "choices": choices}
    head["object"] = "chat.completion.chunk"
    deltas = [(i, {"role": "assistant", "content": ""}, None) for i in range(len(texts))]
    deltas += [(i, {"content": p}, None) for i, text in enumerate(texts) for p in _pieces(text)]
    deltas += [(i, {}, "stop") for i in range(len(texts))]
    events = [
        head | {"choices": [{"index": i, "delta": d, "finish_reason": f}]} for i, d, f in deltas
    ]
    return [*events, "[DONE]"]


def responses(texts, streamed, name):
    def part(text):
        return {"type": "output_text", "text": text, "annotations": []}

    def item(*parts):
        return {
            "id": "m1",
            "type": "message",
            "role": "assistant",
            "status": "completed",
            "content": parts,
        }

    def response(*items):
        return {"id": name, "object": "response", "created_at": 1, "model": "m", "output": items}

    (text,) = texts
    if not streamed:
        return response(item(part(text)))
    place = {"item_id": "m1", "output_index": 0, "content_index": 0}
    events = [
        ("created", {"response": response()}),
        ("output_item.added", {"output_index": 0, "item": item()}),
        ("content_part.added", place | {"part": part("")}),
        *(("output_text.delta", place | {"delta": p, "logprobs": []}) for p in _pieces(text)),
        ("output_text.done", place | {"text": text, "logprobs": []}),
        ("content_part.done", place | {"part": part(text)}),
        ("output_item.done", {"output_index": 0, "item": item(part(text))}),
        ("completed", {"response": response(item(part(text)))}),
    ]
    return [
        {"type": f"response.{kind}", "sequence_number": n} | body
        for n, (kind, body) in enumerate(events)
    ]


def messages(texts, streamed, name):
    (text,) = texts
    head = {"id": name, "type": "message", "role": "assistant", "model": "m", "usage": USAGE}
    blocks = [text[:10], text[10:]]  # as citations cut it
    if not streamed:
        return head | {
            "stop_reason": "end_turn",
            "content": [{"type": "text", "text": b} for b in blocks],
        }
    events = [{"type": "message_start", "message": head | {"content": []}}]
    for index, block in enumerate(blocks):
        events.append(
            {
                "type": "content_block_start",
                "index": index,
                "content_block": {"type": "text", "text": ""},
            }
        )
        events += [
            {
                "type": "content_block_delta",
                "index": index,
                "delta": {"type": "text_delta", "text": p},
            }
            for p in _pieces(block)
        ]
        events.append({"type": "content_block_stop", "index": index})
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": USAGE},
        {"type": "message_stop"},
    ]


def gemini(texts, streamed, name):
    def body(text, **more):
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, **more}]}

    (text,) = texts
    *early, last = _pieces(text) if streamed else [text]
    return (
        [*map(body, early), body(last, finishReason="STOP")]
        if streamed
        else body(last, finishReason="STOP")
    )


class Calls(NamedTuple):
    """A reply that calls the tool `refund` with each of these arguments, after any text."""

    arguments: list
    text: str = ""

    def made(self, name):
        return [(f"{name}c{n}", json.dumps(each)) for n, each in enumerate(self.arguments)]


def chat_calls(reply, streamed, name):
    whole = chat([reply.text], streamed, name)
    calls = [
        {"id": id, "type": "function", "function": {"name": "refund", "arguments": arguments}}
        for id, arguments in reply.made(name)
    ]
    if not streamed:
        whole["choices"][0]["message"] |= {"content": reply.text or None, "tool_calls": calls}
        whole["choices"][0]["finish_reason"] = "tool_calls"
        return whole
    *text, last, done = whole
    deltas = []
    for index, call in enumerate(calls):
        deltas.append(call | {"index": index, "function": {"name": "refund", "arguments": ""}})
        pieces = _pieces(call["function"]["arguments"])
        deltas += ({"index": index, "function": {"arguments": piece}} for piece in pieces)
    made = [last | {"choices": [{"index": 0, "delta": {"tool_calls": [d]}}]} for d in deltas]
    last["choices"][0]["finish_reason"] = "tool_calls"
    return [*text, *made, last, done]


def responses_calls(reply, streamed, name):
    whole = responses([reply.text], streamed, name)
    calls = [
        {"type": "function_call", "id": f"f{id}", "call_id": id, "name": "refund", "arguments": a}
        for id, a in reply.made(name)
    ]
    response = whole[-1]["response"] if streamed else whole
    response["output"] = [*response["output"] * bool(reply.text), *calls]
    if not streamed:
        return whole
    made = []
    for index, call in enumerate(calls, bool(reply.text)):
        place, text = {"item_id": call["id"]}, call["arguments"]
        made += (
            {"type": f"response.{kind}", "output_index": index} | body
            for kind, body in [
                ("output_item.added", {"item": call | {"arguments": ""}}),
                *(("function_call_arguments.delta", place | {"delta": p}) for p in _pieces(text)),
                ("function_call_arguments.done", place | {"arguments": text}),
                ("output_item.done", {"item": call}),
            ]
        )
    stream = [*whole[: -1 if reply.text else 1], *made, whole[-1]]
    return [event | {"sequence_number": n} for n, event in enumerate(stream)]


def messages_calls(reply, streamed, name):
    whole = messages([reply.text], streamed, name)
    calls = [({"type": "tool_use", "id": id, "name": "refund"}, a) for id, a in reply.made(name)]
    if not streamed:
        blocks = [block | {"input": json.loads(text)} for block, text in calls]
        content = [*whole["content"] * bool(reply.text), *blocks]
        return whole | {"stop_reason": "tool_use", "content": content}
    made = []
    for index, (block, text) in enumerate(calls, 2 * bool(reply.text)):
        deltas = ({"type": "input_json_delta", "partial_json": piece} for piece in _pieces(text))
        made += (
            {"type": f"content_block_{kind}", "index": index} | body
            for kind, body in [
                ("start", {"content_block": block | {"input": {}}}),
                *(("delta", {"delta": delta}) for delta in deltas),
                ("stop", {}),
            ]
        )
    whole[-2]["delta"]["stop_reason"] = "tool_use"
    return [*whole[: -2 if reply.text else 1], *made, *whole[-2:]]


def gemini_calls(reply, streamed, name):
    parts = [{"text": reply.text}] * bool(reply.text)
    parts += ({"functionCall": {"name": "refund", "args": each}} for each in reply.arguments)
    groups = [[part] for part in parts] if streamed else [parts]
    bodies = [{"candidates": [{"content": {"role": "model", "parts": each}}]} for each in groups]
    bodies[-1]["candidates"][0]["finishReason"] = "STOP"
    return bodies if streamed else bodies[0]


_CALLING = {
    chat: chat_calls,
    responses: responses_calls,
    messages: messages_calls,
    gemini: gemini_calls,
}


def _encoded(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def events(each):
    """A reply that streams exactly these events."""
    return 200, {"Content-Type": "text/event-stream"}, b"".join(map(_encoded, each))


@contextmanager
def provider():
    """Answer with `server.replies`, in turn.

    A list is several choices; a number, an HTTP error; a dict, the body; a tuple, the whole reply.
    """

    def respond(request):
        body = json.loads(request.body or "{}")
        server.requests.append(body)
        server.headers = request.headers
        reply = server.replies[min(len(server.requests), len(server.replies)) - 1]
        reply = reply(body) if callable(reply) else reply
        headers = {"Content-Type": "application/json"}
        if type(reply) is tuple:
            return reply
        if isinstance(reply, int):
            return reply, headers, json.dumps({"error": {"message": "no", "code": reply}}).encode()
        if isinstance(reply, dict):
            return 200, headers, json.dumps(reply).encode()
        routes = {"chat/completions": chat, "responses": responses, "messages": messages}
        write = next((write for path, write in routes.items() if path in request.path), gemini)
        streamed = body.get("stream") or "stream" in request.path
        write = _CALLING[write] if isinstance(reply, Calls) else write
        content = write([reply] if isinstance(reply, str) else reply, streamed, f"r{next(_ids)}")
        if not streamed:
            return 200, headers, json.dumps(content).encode()
        return 200, {"Content-Type": "text/event-stream"}, paced(content)

    def paced(each):
        for event in each:
            time.sleep(server.pause)
            server.events_sent += 1
            yield _encoded(event)

    with http_server(respond) as server:
        server.requests, server.replies, server.pause, server.events_sent = [], [], 0, 0
        yield server
