"""Names in a response's code that the reference's own API lacks."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..references.api import CALL, COMPOUND_NAME, FLAG, INLINE_CODE, NAME, Api
from ..types import Fact, Reference, Sentence
from .contents import view_of
from .faults import Fault

_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:^|\s)(?:#|//).*""")
_BRACKET_OR_KEYWORD = re.compile(
    rf"{CALL.pattern}|[()\[\]{{}}]|(?P<keyword>[A-Za-z_]\w*) ?=(?![=>])"
)
_ASSIGNED = re.compile(r"\b(?:def|function|class|as|const|let|var) (\w+)|^\s*(\w+) = ")
_LONE_NAME = re.compile(r"([A-Za-z_]\w*)(?:\(\)|=\S+)?")


class CodeNames:
    """Follows one response, since a call's arguments may run over several lines."""

    def __init__(self, references: Sequence[Reference], asked: str) -> None:
        self._references, self._asked = references, asked
        self._own: set[str] = set()  # what the response itself defines
        self._open: list[Fact | None] = []  # for each open bracket, its documented call

    @cached_property
    def _apis(self) -> list[Api]:
        return [view_of(reference, Api) for reference in self._references]

    def faults(self, sentence: Sentence) -> Iterator[Fault]:
        source = sentence.plain.source
        if sentence.kind == "code" and not source.startswith(("```", "~~~")):
            yield from self._in_code(sentence, source, 0)
            return
        for code in INLINE_CODE.finditer(source):
            self._open = []
            found = list(self._in_code(sentence, code[2], code.start(2)))
            yield from found or self._alone(sentence, code)
        self._open = []

    def _in_code(self, sentence: Sentence, code: str, offset: int) -> Iterator[Fault]:
        code = _STRING_OR_COMMENT.sub(lambda found: " " * len(found[0]), code)
        self._own.update(name for found in _ASSIGNED.findall(code) for name in found)
        for found in _BRACKET_OR_KEYWORD.finditer(code):
            shown = self._open[-1] if self._open else None
            if found["keyword"]:
                if shown and self._lacks(found["keyword"]):
                    yield _fault(sentence, offset, found.span("keyword"), shown)
            elif found[2]:
                shown = self._shown(found[1].partition(".")[0] or found[2])
                names = NAME.finditer(code, found.start(), found.end()) if shown else ()
                unknown = [name.span() for name in names if self._lacks(name[0])]
                yield from (_fault(sentence, offset, span, shown) for span in unknown)
                self._open.append(
                    shown or (found[1][:-1] in self._own and self._shown(found[2])) or None
                )
            elif found[0] in "([{":
                self._open.append(None)
            else:
                self._open = self._open[:-1]
        for command in re.finditer(r"(?:^|[|;&] )\s*(?:\$ )?([a-z][\w-]*) [^|;&]*", code):
            if shown := self._shown(f"$ {command[1]}"):
                flags = FLAG.finditer(code, *command.span())
                unknown = [flag.span() for flag in flags if self._lacks_flag(flag[0])]
                yield from (_fault(sentence, offset, span, shown) for span in unknown)

    def _alone(self, sentence: Sentence, code: re.Match[str]) -> Iterator[Fault]:
        """Check a name that stands by itself in inline code, such as `dial_timeout`."""
        if flag := FLAG.match(code[2]):
            if any(api.flags for api in self._apis) and self._lacks_flag(flag[0]):
                yield _fault(sentence, code.start(2), flag.span(), None)
        elif name := _LONE_NAME.fullmatch(code[2]):
            is_code = name[0] != name[1] or COMPOUND_NAME.search(name[1])
            has_api = any(
                api.owners or any(map(COMPOUND_NAME.search, api.names)) for api in self._apis
            )
            if is_code and has_api and self._lacks(name[1]):
                yield _fault(sentence, code.start(2), name.span(1), None)

    def _shown(self, owner: str) -> Fact | None:
        return next((api.owners[owner] for api in self._apis if owner in api.owners), None)

    def _lacks(self, name: str) -> bool:
        known = name in self._own or (bool(COMPOUND_NAME.search(name)) and name in self._asked)
        return not known and not any(name in api.names for api in self._apis)

    def _lacks_flag(self, flag: str) -> bool:
        return flag != "--help" and not any(flag in api.flags for api in self._apis)


def _fault(sentence: Sentence, offset: int, span: tuple[int, int], shown: Fact | None) -> Fault:
    start, end = (sentence.start + offset + place for place in span)
    return Fault(sentence, (start, end), "unsupported", "name unknown", [shown] if shown else [])
