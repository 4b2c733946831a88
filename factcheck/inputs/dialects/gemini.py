"""Google's API."""

import base64
import json
from collections.abc import Iterator

from ..conversation import Message
from .base import Dialect, Json, Slot, text_of


def _media_type(data: Json) -> str:
    return str(data.get("mimeType") or data.get("mime_type"))


def _take_call(calls: list[Json], result: Json) -> Json:
    """Calls need have no id. Results then come in the order of the calls of their name."""
    named = [call for call in calls if call.get("name") == result.get("name")]
    for call in [call for call in named if call.get("id") == result.get("id")] or named:
        calls.remove(call)
        return call
    return {}


class Gemini(Dialect):
    """Google's generateContent."""

    def messages(self, request: Json) -> Iterator[Message]:
        yield Message("system", text_of(request.get("systemInstruction")), "system_instruction")
        calls: list[Json] = []
        for index, content in enumerate(request.get("contents") or ()):
            place, by_model = f"contents[{index}]", content.get("role") == "model"
            for part in content.get("parts") or ():
                data = part.get("inlineData") or {}
                if call := part.get("functionCall"):
                    calls.append(call)
                elif result := part.get("functionResponse"):
                    text = json.dumps(result.get("response"), default=str)
                    arguments = _take_call(calls, result).get("args")
                    yield Message("tool", text, result.get("name") or "tool", arguments)
                elif part.get("text") and not part.get("thought"):
                    yield Message("assistant" if by_model else "user", part["text"], place)
                elif not by_model and _media_type(data).startswith("text/"):
                    text = base64.urlsafe_b64decode(data["data"]).decode(errors="replace")
                    yield Message("context", text, place)

    def follow_up(self, request: Json, answer: str, instruction: str) -> Json:
        turns = [
            {"role": role, "parts": [{"text": text}]}
            for role, text in (("model", answer), ("user", instruction))
        ]
        settings = (request.get("generationConfig") or {}) | {"candidateCount": 1}
        return request | {"contents": [*request["contents"], *turns], "generationConfig": settings}

    def _parts(self, response: Json) -> Iterator[tuple[int, Json]]:
        for place, candidate in enumerate(response.get("candidates") or ()):
            for part in (candidate.get("content") or {}).get("parts") or ():
                yield candidate.get("index", place), part

    def slots(self, response: Json) -> Iterator[Slot]:
        return (
            Slot(p, "text", choice)
            for choice, p in self._parts(response)
            if p.get("text") and not p.get("thought")
        )

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        kinds = {"functionCall": "tool call", "thought": "reasoning", "executableCode": "code"}
        for choice, part in self._parts(response):
            yield from ((choice, kind) for key, kind in kinds.items() if part.get(key))
            if str((part.get("inlineData") or {}).get("mimeType")).startswith("audio/"):
                yield choice, "audio"

    def split_off(self, event: Json) -> Json:
        (slot,) = self.slots(event)
        content = {"role": "model", "parts": [{"text": slot.text}]}
        known = {key: event[key] for key in ("responseId", "modelVersion") if key in event}
        return known | {"candidates": [{"index": slot.choice, "content": content}]}

    def scrub(self, payload: Json) -> None:
        for candidate in payload.get("candidates") or ():
            candidate.pop("logprobsResult", None)
            (candidate.get("groundingMetadata") or {}).pop("groundingSupports", None)

    def id_of(self, payload: Json) -> str | None:
        return payload.get("responseId") or None
