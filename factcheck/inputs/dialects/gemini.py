"""Google's API."""

import base64
import json
from collections.abc import Iterator, Sequence

from ..calls import Call, as_text
from ..conversation import Message
from .base import CallPiece, Dialect, Json, Slot, choice_number, dig, found, text_of
from .kinds import strays, unknown

_KINDS = {
    "toolCall": "tool call",
    "thought": "reasoning",
    "executableCode": "code",
    "codeExecutionResult": "tool result",
    "toolResponse": "tool result",
}
_FIELDS = ("candidates", "promptFeedback", "modelStatus", "error")
_CANDIDATE_FIELDS = """content citationMetadata finishMessage groundingMetadata logprobsResult
    urlContextMetadata""".split()
_PART_FIELDS = (*_KINDS, "functionCall", "text", "inlineData", "fileData", "partMetadata")
_REFUSALS = "SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII IMAGE_SAFETY".split()


def _media_type(data: Json) -> str:
    return str(data.get("mimeType") or data.get("mime_type"))


def _take_call(calls: list[Json], result: Json) -> Json:
    """Calls need have no id. Results then come in the order of the calls of their name."""
    named = [call for call in calls if call.get("name") == result.get("name")]
    for call in [call for call in named if call.get("id") == result.get("id")] or named:
        calls.remove(call)
        return call
    return {}


def _token(holder: Json) -> str | None:
    """The SDK decodes a token, and encodes it again in the alphabet that is safe in URLs."""
    token = holder.get("continuationToken")
    return base64.urlsafe_b64decode(f"{token}==").hex() if token else None


def _results(part: Json) -> Iterator[Message]:
    if result := part.get("codeExecutionResult"):
        failed = result.get("outcome", "OUTCOME_OK") != "OUTCOME_OK"
        yield Message("tool", "Error: " * failed + text_of(result.get("output")), "code_execution")
    if result := part.get("toolResponse"):
        name = str(result.get("toolType", "tool")).lower()
        yield Message("tool", json.dumps(result.get("response")), name)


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
                elif "codeExecutionResult" in part or "toolResponse" in part:
                    yield from _results(part)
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
        kept = {key: value for key, value in request.items() if key != "continuationToken"}
        return kept | {"contents": [*request["contents"], *turns], "generationConfig": settings}

    def schema(self, request: Json) -> Json:
        paths = ("generationConfig.responseJsonSchema", "generationConfig.responseSchema")
        return next(filter(None, (dig(request, path) for path in paths)), None)

    def continues(self, request: Json) -> str | None:
        return _token(request)

    def continuation(self, payload: Json) -> str | None:
        return next((_token(candidate) for _, candidate in self._candidates(payload)), None)

    def _candidates(self, response: Json) -> Iterator[tuple[int, Json]]:
        for place, candidate in enumerate(response.get("candidates") or ()):
            yield choice_number(candidate.get("index"), place), candidate

    def _parts(self, response: Json) -> Iterator[tuple[int, Json]]:
        for choice, candidate in self._candidates(response):
            yield from ((choice, part) for part in dig(candidate, "content.parts") or ())

    def slots(self, response: Json) -> Iterator[Slot]:
        return (
            Slot(p, "text", choice)
            for choice, p in self._parts(response)
            if p.get("text") and not p.get("thought")
        )

    def calls(self, payload: Json) -> Iterator[CallPiece]:
        for choice, part in self._parts(payload):
            if call := part.get("functionCall"):
                name, arguments = call.get("name") or "", as_text(call.get("args"))
                yield CallPiece(choice, None, Call(name, arguments, call.get("id"), raw=part))

    def with_calls(
        self, payloads: list[Json], choice: int, text: str, calls: Sequence[Call]
    ) -> list[Json]:
        new = [*[{"text": text}] * bool(text), *(dict(call.raw) for call in calls)]
        for index, candidate in (each for p in payloads for each in self._candidates(p)):
            parts = dig(candidate, "content.parts") or ()
            gone = [part for part in parts if part.get("functionCall")]
            if index == choice and gone:
                # Only the first call is signed, and the API wants the signature back.
                if calls and new and (signature := gone[0].get("thoughtSignature")):
                    new[-len(calls)].setdefault("thoughtSignature", signature)
                kept = [part for part in parts if not part.get("functionCall")]
                candidate["content"]["parts"], new = [*kept, *new] or [{"text": ""}], []
        return payloads

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        yield from strays(response, _FIELDS)
        if dig(response, "promptFeedback.blockReason"):
            yield 0, "refusal"
        for choice, candidate in self._candidates(response):
            yield from strays(candidate, _CANDIDATE_FIELDS, choice)
            if candidate.get("finishReason") in _REFUSALS:
                yield choice, "refusal"
        for choice, part in self._parts(response):
            yield from ((choice, kind) for key, kind in _KINDS.items() if part.get(key))
            if dig(part, "functionCall.partialArgs"):
                yield choice, "a tool call whose arguments come in parts"
            yield from strays(part, _PART_FIELDS, choice)
            if data := part.get("inlineData") or part.get("fileData"):
                medium = _media_type(data).partition("/")[0]
                yield choice, medium if medium in ("image", "audio") else unknown("medium", medium)

    def results(self, response: Json) -> Iterator[Message]:
        for _, candidate in self._candidates(response):
            for chunk in dig(candidate, "groundingMetadata.groundingChunks") or ():
                yield from found(filter(None, chunk.values()), "grounding")
        yield from (result for _, part in self._parts(response) for result in _results(part))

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
