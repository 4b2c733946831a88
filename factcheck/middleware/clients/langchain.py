"""LangChain's chat models. The result is still the same class, with `bind_tools` and the rest."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk, convert_to_messages, convert_to_openai_messages
from langchain_core.outputs import ChatGenerationChunk

from ...errors import SettingsError
from ...inputs.dialects import Dialect, Json, Slot
from ...inputs.dialects.base import with_preface
from ..exchange import Exchange, through_the_loop
from ..guard import Guard
from ..streams import agated, gated
from ..tickets import HEADER


class _Generations(Dialect):
    """A response or an event is `{"generations": [...]}`, holding LangChain's own objects."""

    def slots(self, response: Json) -> Iterator[Slot]:
        for choice, generation in enumerate(response["generations"]):
            content = generation.message.content
            if isinstance(content, str):
                yield from [Slot(vars(generation.message), "content", choice)] if content else []
                continue
            content[:] = [
                {"type": "text", "text": part} if isinstance(part, str) else part
                for part in content
            ]
            yield from (
                Slot(p, "text", choice)
                for p in content
                if p.get("type") == "text" and p.get("text")
            )

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        for choice, generation in enumerate(response["generations"]):
            message = generation.message
            if getattr(message, "tool_calls", None) or getattr(message, "tool_call_chunks", None):
                yield choice, "tool call"
            if any(block["type"] == "reasoning" for block in message.content_blocks):
                yield choice, "reasoning"
            yield from (
                (choice, kind)
                for kind in ("audio", "refusal")
                if message.additional_kwargs.get(kind)
            )

    def split_off(self, event: Json) -> Json:
        message = event["generations"][0].message
        content: Any = (
            message.content
            if isinstance(message.content, str)
            else [dict(next(self.slots(event)).holder)]
        )
        return {
            "generations": [
                ChatGenerationChunk(message=AIMessageChunk(content=content, id=message.id))
            ]
        }

    def scrub(self, payload: Json) -> None:
        for generation in payload["generations"]:
            message = generation.message
            for holder in (generation.generation_info or {}, message.response_metadata):
                holder.pop("logprobs", None)
            if (parsed := message.additional_kwargs.pop("parsed", None)) is not None:
                message.additional_kwargs["parsed"] = _parsed_again(parsed, message.text)


def _parsed_again(parsed: Any, text: str) -> Any:
    return (
        type(parsed).model_validate_json(text)
        if hasattr(parsed, "model_dump")
        else json.loads(text)
    )


_DIALECT = _Generations()


def _grounded(messages: Any, preface: str) -> Any:
    if not preface:
        return messages
    roles = ("user" if each.type == "human" else getattr(each, "role", "") for each in messages)
    plain = [{"role": role, "content": m.content} for role, m in zip(roles, messages, strict=True)]
    return [
        message.model_copy(update={"content": changed["content"]})
        for message, changed in zip(messages, with_preface(plain, preface), strict=True)
    ]


def _finished(exchange: Exchange, generation: Any, marked: bool = True) -> Any:
    generation.text = str(generation.message.text)
    if marked:
        generation.message.response_metadata[HEADER] = exchange.ticket.key()
    exchange.ticket.attach(generation.message)
    return generation


def wrap_client(model: Any, guard: Guard) -> Any:
    if not isinstance(model, BaseChatModel):
        raise SettingsError(
            f"This {type(model).__name__} is not a chat model. Wrap the model first, then bind "
            "its tools or put it in a chain."
        )

    # The inner model gets no run manager, or its callbacks would see tokens before we do.
    def generate(messages: Any, stop: Any, settings: Any) -> Any:
        return model._generate_with_cache(messages, stop, None, **settings | {"stream": False})

    def agenerate(messages: Any, stop: Any, settings: Any) -> Any:
        return model._agenerate_with_cache(messages, stop, None, **settings | {"stream": False})

    def begin(messages: Any, stop: Any, settings: Any, asynchronous: bool) -> Exchange:
        def turns(request: Json) -> Any:
            return [
                *_grounded(messages, exchange.preface),
                *convert_to_messages(request["messages"][-2:]),
            ]

        def send(request: Json) -> Json:
            return vars(generate(turns(request), stop, settings))

        async def asend(request: Json) -> Json:
            return vars(await agenerate(turns(request), stop, settings))

        request = {"messages": convert_to_openai_messages(messages)}
        exchange = Exchange(
            guard, _DIALECT, request, through_the_loop(asend) if asynchronous else send
        )
        return exchange

    def _generate(
        self: Any, messages: Any, stop: Any = None, run_manager: Any = None, **settings: Any
    ) -> Any:
        exchange = begin(messages, stop, settings, asynchronous=False)
        exchange.ground()
        messages = _grounded(messages, exchange.preface)
        result = generate(messages, stop, settings).model_copy(deep=True)  # it may be a cache's own
        exchange.complete(vars(result))
        result.generations = [_finished(exchange, each) for each in result.generations]
        return result

    async def _agenerate(
        self: Any, messages: Any, stop: Any = None, run_manager: Any = None, **settings: Any
    ) -> Any:
        exchange = begin(messages, stop, settings, asynchronous=True)
        await exchange.aground()
        messages = _grounded(messages, exchange.preface)
        result = (await agenerate(messages, stop, settings)).model_copy(deep=True)
        await exchange.acomplete(vars(result))
        result.generations = [_finished(exchange, each) for each in result.generations]
        return result

    def _stream(
        self: Any, messages: Any, stop: Any = None, run_manager: Any = None, **settings: Any
    ) -> Iterator[Any]:
        exchange = begin(messages, stop, settings, asynchronous=False)
        exchange.ground()
        messages = _grounded(messages, exchange.preface)
        events = ({"generations": [chunk]} for chunk in model._stream(messages, stop, **settings))
        # Adding chunks up joins their metadata's strings, so only the first carries the key.
        for index, event in enumerate(gated(exchange, events)):
            yield _finished(exchange, event["generations"][0], marked=not index)

    async def _astream(
        self: Any, messages: Any, stop: Any = None, run_manager: Any = None, **settings: Any
    ) -> AsyncIterator[Any]:
        exchange = begin(messages, stop, settings, asynchronous=True)
        await exchange.aground()
        messages = _grounded(messages, exchange.preface)
        events = (
            {"generations": [chunk]} async for chunk in model._astream(messages, stop, **settings)
        )
        first = True
        async with aclosing(agated(exchange, events)) as released:
            async for event in released:
                yield _finished(exchange, event["generations"][0], marked=first)
                first = False

    methods: dict[str, Any] = {
        "_generate": _generate,
        "_agenerate": _agenerate,
        "__module__": __name__,
    }
    base = type(model)
    if base._stream is not BaseChatModel._stream:
        methods |= {"_stream": _stream, "_astream": _astream}
    elif base._astream is not BaseChatModel._astream:
        methods["_astream"] = _astream
    wrapped = model.model_copy(update={"cache": False, "rate_limiter": None})
    wrapped.__class__ = type(base.__name__, (base,), methods)
    return wrapped
