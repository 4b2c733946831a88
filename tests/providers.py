"""A loopback server that speaks each provider's protocol, and each real SDK pointed at it."""

import json
import time
from contextlib import contextmanager
from itertools import count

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
        if isinstance(reply, tuple):
            return reply
        if isinstance(reply, int):
            return reply, headers, json.dumps({"error": {"message": "no", "code": reply}}).encode()
        if isinstance(reply, dict):
            return 200, headers, json.dumps(reply).encode()
        routes = {"chat/completions": chat, "responses": responses, "messages": messages}
        write = next((write for path, write in routes.items() if path in request.path), gemini)
        streamed = body.get("stream") or "stream" in request.path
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
