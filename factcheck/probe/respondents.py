"""Opening the models that are to be probed."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from ..errors import EndpointError, SettingsError
from ..llm import LLM
from .questions import Question
from .requests import Request, Respondent

Model = str | LLM | Callable[[str], str]


class Chat:
    """An endpoint or a function."""

    masked = False

    def __init__(self, llm: LLM) -> None:
        self._llm, self.name = llm, llm.name

    def can_answer(self, question: Question) -> bool:
        return True

    def reply(self, requests: Sequence[Request]) -> Iterator[tuple[Request, str]]:
        """Replies that were paid for are yielded before any failure is raised."""
        failures: list[EndpointError] = []

        def ask(request: Request) -> str | None:
            try:
                return None if failures else self._llm.chat(request.turns)
            except EndpointError as error:
                failures.append(error)
                return None

        for request, reply in zip(requests, self._llm.each(ask, requests), strict=True):
            if reply is not None:
                yield request, reply
        if failures:
            raise failures[0]


def open_models(models: Sequence[Model]) -> list[Respondent]:
    urls = {_url(model) for model in models if isinstance(model, str)} - {None}
    # The key goes to the endpoint that it was set for, and never to a second one.
    own = os.environ.get("FACTCHECK_LLM_URL") or (urls.pop() if len(urls) == 1 else None)
    opened = [_open(model, own) for model in models]
    if len({each.name for each in opened}) < len(opened):
        raise SettingsError("Two of the models have one name. Give each model once.")
    return opened


def _url(model: str) -> str | None:
    _, at, rest = model.partition("@http")
    return f"http{rest}" if at else None


def _open(model: Model, own_url: str | None) -> Respondent:
    if not isinstance(model, str):
        return Chat(model if isinstance(model, LLM) else LLM(model))
    if model.startswith("python:"):
        return Chat(LLM(_function(model.removeprefix("python:"))))
    if url := _url(model):
        name = model.removesuffix(f"@{url}")
        is_own = url.rstrip("/") == (own_url or "").rstrip("/")
        return Chat(LLM.from_environment(url, name) if is_own else LLM(url, name))
    if "/" not in model and not Path(model).is_dir():
        raise SettingsError(
            f"It is not clear where the model {model!r} is. Give NAME@URL for an endpoint, "
            "OWNER/NAME or a folder for a Hugging Face model, or python:MODULE.FUNCTION."
        )
    from .local import open_local  # it brings torch, which an endpoint does not need

    return open_local(model)


def _function(name: str) -> Callable[[str], str]:
    module, _, attribute = name.rpartition(".")
    sys.path.append(str(Path.cwd()))
    try:
        function: Callable[[str], str] = getattr(import_module(module), attribute)
    except (ImportError, AttributeError, ValueError) as error:
        raise SettingsError(
            f"python:{name} cannot be loaded ({error}). Give python:MODULE.FUNCTION."
        ) from None
    return function
