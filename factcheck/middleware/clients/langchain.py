"""LangChain's chat models. The result is still the same class, with `bind_tools` and the rest.

The checking lives in a subclass and the settings in the instance, so a copy or a configured
variant is checked too, and keeps its own settings.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from functools import wraps
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk, convert_to_messages, convert_to_openai_messages
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool

from ...errors import SettingsError
from ...inputs.dialects import Json
from ...inputs.dialects.base import with_preface
from ..exchange import Exchange
from ..guard import Guard, missing_hook, require_hooks
from ..streams import agated, gated
from ..threads import through_the_loop
from ..tickets import HEADER
from .generations import Generations, Structure

_NATIVE_EVENTS = ("_stream_chat_model_events", "_astream_chat_model_events")
_STREAM_ONLY = ("stream", "stream_usage", "stream_options")
# Keys that we add to a copy's `__dict__`. Pydantic leaves names like these alone.
_STRUCTURE, _ORIGINAL = "_factcheck_structure", "_factcheck_original"


class _Call:
    """One call to the model as it was before it was wrapped.

    That model gets no run manager, or its callbacks would see tokens before we do.
    """

    def __init__(self, guard: Guard, model: Any, messages: Any, stop: Any, settings: Json) -> None:
        self._guard, self._model, self._given = guard, model, messages
        self._stop, self._settings = stop, settings
        self._marked = False
        self._structure = vars(model).get(_STRUCTURE)
        if not self._structure and isinstance(schema := settings.get("response_format"), type):
            self._structure = Structure(schema, _names(settings.get("tools")))

    def _begin(self, send: Any) -> Exchange:
        request = {**getattr(self._model, "model_kwargs", {}), **self._settings}
        request["messages"] = convert_to_openai_messages(self._given)
        self._exchange = Exchange(self._guard, Generations(self._structure), request, send)
        return self._exchange

    def _arguments(self) -> tuple[Any, Any]:
        return _grounded(self._given, self._exchange.preface), self._stop

    def _again(self, generate: Any, request: Json) -> Any:
        messages = [*self._arguments()[0], *convert_to_messages(request["messages"][-2:])]
        settings = {k: v for k, v in self._settings.items() if k not in _STREAM_ONLY}
        return generate(messages, self._stop, **settings)

    def _send(self, request: Json) -> Json:
        return _payload(self._again(self._model._generate_with_cache, request))

    async def _asend(self, request: Json) -> Json:
        return _payload(await self._again(self._model._agenerate_with_cache, request))

    def _finished(self, generation: Any, marked: bool = True) -> Any:
        generation.text = str(generation.message.text)
        if marked:
            generation.message.response_metadata[HEADER] = self._exchange.ticket.key()
        self._exchange.ticket.attach(generation.message)
        return generation

    def _result(self, payload: Json) -> ChatResult:
        generations = list(map(self._finished, payload["generations"]))
        return ChatResult(generations=generations, llm_output=payload["llm_output"])

    def _chunk(self, generation: Any) -> Any:
        # Adding chunks up joins their metadata's strings, so only the first carries the key.
        is_first, self._marked = not self._marked, True
        return self._finished(_as_chunk(generation), is_first)

    def generate(self) -> ChatResult:
        self._begin(self._send).ground()
        result = self._model._generate_with_cache(*self._arguments(), **self._settings)
        return self._result(self._exchange.complete(_payload(result)))

    async def agenerate(self) -> ChatResult:
        await self._begin(through_the_loop(self._asend)).aground()
        result = await self._model._agenerate_with_cache(*self._arguments(), **self._settings)
        return self._result(await self._exchange.acomplete(_payload(result)))

    def stream(self) -> Iterator[Any]:
        if not _has(type(self._model), "_stream"):
            yield _as_chunk(self.generate().generations[0])
            return
        (exchange := self._begin(self._send)).ground()
        chunks = self._model._stream(*self._arguments(), **self._settings)
        if not self._structure:
            for event in gated(exchange, ({"generations": [chunk]} for chunk in chunks)):
                yield self._chunk(event["generations"][0])
            return
        with _Gathered(exchange) as gathered:
            for chunk in chunks:
                yield from map(self._chunk, gathered.add(chunk))
            yield from map(self._chunk, gathered.rest(exchange.complete(gathered.payload())))

    async def astream(self) -> AsyncIterator[Any]:
        if not (_has(type(self._model), "_stream") or _has(type(self._model), "_astream")):
            yield _as_chunk((await self.agenerate()).generations[0])
            return
        await (exchange := self._begin(through_the_loop(self._asend))).aground()
        chunks = self._model._astream(*self._arguments(), **self._settings)
        if not self._structure:
            events = agated(exchange, ({"generations": [chunk]} async for chunk in chunks))
            async with aclosing(events):
                async for event in events:
                    yield self._chunk(event["generations"][0])
            return
        with _Gathered(exchange) as gathered:
            async for chunk in chunks:
                for each in gathered.add(chunk):
                    yield self._chunk(each)
            for each in gathered.rest(await exchange.acomplete(gathered.payload())):
                yield self._chunk(each)


class _Gathered:
    """A stream of structured output, which can be read only once all of it is there."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange, self._withholds = exchange, exchange.guard.withholds
        self._chunks: list[Any] = []

    def add(self, chunk: Any) -> list[Any]:
        self._chunks.append(chunk.model_copy(deep=True))
        return [] if self._withholds else [chunk]

    def payload(self) -> Json:
        return _payload(generate_from_stream(iter(self._chunks)))

    def rest(self, checked: Json) -> list[Any]:
        return list(checked["generations"][:1]) if self._withholds else []

    def __enter__(self) -> "_Gathered":
        return self

    def __exit__(self, *error: object) -> None:
        self._exchange.stop()


def _payload(result: ChatResult) -> Json:
    return vars(result.model_copy(deep=True))  # it may be a cache's own


def _as_chunk(generation: Any) -> Any:
    if isinstance(generation, ChatGenerationChunk):
        return generation
    fields = {name: value for name, value in generation.message if name != "type"}
    message = AIMessageChunk(**fields, chunk_position="last")
    return ChatGenerationChunk(message=message, generation_info=generation.generation_info)


def _grounded(messages: Any, preface: str) -> Any:
    if not preface:
        return messages
    roles = ("user" if each.type == "human" else getattr(each, "role", "") for each in messages)
    plain = [{"role": role, "content": m.content} for role, m in zip(roles, messages, strict=True)]
    return [
        message.model_copy(update={"content": changed["content"]})
        for message, changed in zip(messages, with_preface(plain, preface), strict=True)
    ]


def _names(tools: Any) -> list[str]:
    return [convert_to_openai_tool(tool).get("function", {}).get("name") for tool in tools or ()]


def _copy_with(model: Any, changes: Json) -> Any:
    """`model_copy(update=...)` would make our keys extra fields, where a model allows those."""
    vars(copied := model.model_copy()).update(changes)
    return copied


def _has(kind: type, method: str) -> bool:
    return getattr(kind, method, None) is not getattr(BaseChatModel, method, None)


def _subclass(base: Any, methods: dict[str, Any]) -> Any:
    """It keeps the name and the module, which a cache's keys hold."""
    if hasattr(base, "__del__"):  # a copy must not close the connections that it shares
        methods = methods | {"__del__": lambda self: None}
    return type(base)(base.__name__, (base,), methods | {"__module__": base.__module__})


def _vouched(model: Any, message: Any) -> Any:
    """A model may override a public method and never reach the ones that we check."""
    if HEADER not in getattr(message, "response_metadata", ()):
        raise missing_hook(model, "_generate")
    return message


def _guards_of_overrides(base: Any) -> dict[str, Any]:
    def invoke(self: Any, *arguments: Any, **settings: Any) -> Any:
        return _vouched(self, base.invoke(self, *arguments, **settings))

    async def ainvoke(self: Any, *arguments: Any, **settings: Any) -> Any:
        return _vouched(self, await base.ainvoke(self, *arguments, **settings))

    def stream(self: Any, *arguments: Any, **settings: Any) -> Iterator[Any]:
        for index, chunk in enumerate(base.stream(self, *arguments, **settings)):
            yield chunk if index else _vouched(self, chunk)

    async def astream(self: Any, *arguments: Any, **settings: Any) -> AsyncIterator[Any]:
        is_first = True
        async with aclosing(base.astream(self, *arguments, **settings)) as chunks:
            async for chunk in chunks:
                yield _vouched(self, chunk) if is_first else chunk
                is_first = False

    methods = (invoke, ainvoke, stream, astream)
    named = {method.__name__: method for method in methods if _has(base, method.__name__)}
    return {name: wraps(getattr(base, name))(method) for name, method in named.items()}


def _checking_class(model: Any, guard: Guard) -> Any:
    base: Any = type(model)
    plain = _subclass(base, {}) if hasattr(base, "__del__") else base

    def call(self: Any, messages: Any, stop: Any, settings: Json) -> _Call:
        original = vars(self).get(_ORIGINAL, self)
        # A second face of the same object, so that what a call changes in it stays changed.
        unwrapped = model.model_copy()
        for part in (
            "__dict__",
            "__pydantic_private__",
            "__pydantic_extra__",
            "__pydantic_fields_set__",
        ):
            object.__setattr__(unwrapped, part, getattr(original, part))
        unwrapped.__class__ = plain
        return _Call(guard, unwrapped, messages, stop, settings)

    def uncached(self: Any) -> Any:
        """The cache and the rate limiter belong behind the check, with the request."""
        return _copy_with(self, {"cache": False, "rate_limiter": None, _ORIGINAL: self})

    def limiter(self: Any) -> Any:
        return getattr(vars(self).get(_ORIGINAL), "rate_limiter", None)

    def _generate_with_cache(self: Any, *arguments: Any, **settings: Any) -> Any:
        return base._generate_with_cache(uncached(self), *arguments, **settings)

    async def _agenerate_with_cache(self: Any, *arguments: Any, **settings: Any) -> Any:
        return await base._agenerate_with_cache(uncached(self), *arguments, **settings)

    def _generate(
        self: Any, messages: Any, stop: Any = None, run_manager: Any = None, **settings: Any
    ) -> Any:
        return call(self, messages, stop, settings).generate()

    async def _agenerate(
        self: Any, messages: Any, stop: Any = None, run_manager: Any = None, **settings: Any
    ) -> Any:
        return await call(self, messages, stop, settings).agenerate()

    def _stream(
        self: Any, messages: Any, stop: Any = None, run_manager: Any = None, **settings: Any
    ) -> Iterator[Any]:
        if limiter(self):
            limiter(self).acquire()
        yield from call(self, messages, stop, settings).stream()

    async def _astream(
        self: Any, messages: Any, stop: Any = None, run_manager: Any = None, **settings: Any
    ) -> AsyncIterator[Any]:
        if limiter(self):
            await limiter(self).aacquire()
        chunks: Any = call(self, messages, stop, settings).astream()
        async with aclosing(chunks):
            async for chunk in chunks:
                yield chunk

    def with_structured_output(self: Any, schema: Any = None, *more: Any, **settings: Any) -> Any:
        marked = _copy_with(self, {_STRUCTURE: Structure(schema, _names(settings.get("tools")))})
        return base.with_structured_output(marked, schema, *more, **settings)

    methods: list[Any] = [_generate_with_cache, _agenerate_with_cache, _generate, _agenerate]
    methods.append(with_structured_output)
    if any(_has(base, name) for name in ("_stream", *_NATIVE_EVENTS)):
        methods += _stream, _astream
    elif _has(base, "_astream"):
        methods.append(_astream)
    checking = _subclass(
        base, {each.__name__: each for each in methods} | _guards_of_overrides(base)
    )
    for name in _NATIVE_EVENTS:  # LangChain then makes its events from our chunks
        setattr(checking, name, None)
    return checking


def wrap_client(model: Any, guard: Guard) -> Any:
    if not isinstance(model, BaseChatModel):
        raise SettingsError(
            f"This {type(model).__name__} is not a chat model. Wrap the model first, then bind "
            "its tools or put it in a chain."
        )
    require_hooks(model, "_generate_with_cache", "_agenerate_with_cache", "_stream", "_astream")
    wrapped = model.model_copy()
    wrapped.__class__ = _checking_class(model, guard)
    return wrapped
