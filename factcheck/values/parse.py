"""Finding the values in a text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from ..text.rewrite import Span
from .calendar import find_clocks, find_dates
from .kinds import Date, Literal, Value
from .quantities import find_quantities

FILE_NAME = re.compile(
    r"[\w-]+(?:\.[\w-]+)*\.(?i:mdx?|markdown|rst|txt|pdf|html?|docx?|pptx|xlsx?|[ct]sv|jsonl?)\b"
)
_LITERALS = re.compile(
    r"""
      (?P<email>(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+)
    | (?P<url>(?:https?://|\bwww\.|(?<![\w.-])(?:[a-z\d-]+\.)+(?:com|org|net|io|gov|edu|dev)\b)
        (?:(?:[^\s<>()"\]]|\([^\s()]*\))*(?:[^\s<>()"\].,;:!?'’”]|\([^\s()]*\)))?)
    | (?P<file>(?<![\w.-])(?=[\w.-]{0,80}\d)FILE_NAME)
    | (?P<phone>(?<![\w-])(?:\+?\d{1,3}[ -])?(?:\(\d{3}\)\ ?|\d{3}[-.])\d{3}[-.]\d{4}\b
        |\+\d{1,3}(?:[ -]\d{1,4}){2,5}\b)
    | (?P<version>(?<![\w.])(?:v\d+(?:\.\d+)+|\d+(?:\.\d+){2,})
        (?:-?(?:a|b|rc|alpha|beta)\.?\d+|-\d+[+~a-z][\w.+~]*\d)?(?!\w)
        |(?<=[Vv]ersion\ )\d+(?:\.\d+)*\b)
    | (?P<issue>(?<![\w&])\#\d+\b)
    | (?P<hash>\b(?=[a-f]*\d)(?=\d*[a-f])[a-f\d]{7,40}\b)
    | (?P<code>\b(?!(?:USD|EUR|GBP|RMB|CHF|INR|JPY)\d|T\d\d:)
        (?:[A-Z]{1,8}[-_]|[A-Z]{1,5}|[a-z]{2,8}_)
        \d[A-Za-z\d]*(?:-\d[A-Z\d]*)*\b(?![.,]\d)
        |\b(?=[A-Z\d]{5,10}\b)\d+[A-Z]+\d+[A-Z][A-Z\d]*)
    """.replace("FILE_NAME", FILE_NAME.pattern),
    re.VERBOSE,
)
# "Python 3.10": after a name, and with no unit, a dotted number is a version, not 3.1.
_NAMED_VERSION = re.compile(
    r"\b(?:(?i:requir|bump|upgrad|updat|downgrad|pin|need|support|drop|install)[a-z]* [a-z][\w.-]*"
    r"|[A-Z][\w.+#]*[A-Za-z+#]|[a-z]+[A-Z]\w*) (?:is now |to |from |[<>]=? ?)?(\d{1,3}\.\d{1,3})\b"
)
_OPERATOR = re.compile(r"([<>]=?) ?$")
_SIDE = re.compile(r"(?i)\b(?:(after|later than)|before|prior to|earlier than) $")
_UNTIL = re.compile(r" ?[-–—] ?| (?:to|until|through) ")


def _operator_before(text: str, start: int) -> str:
    found = _OPERATOR.search(text, max(0, start - 3), start)
    return found[1] if found else ""


def _find_literals(text: str) -> Iterator[Value]:
    for match in _LITERALS.finditer(text):
        kind, key = match.lastgroup or "", match[0].lower()
        operator = _operator_before(text, match.start())
        if kind == "url":
            host, slash, path = re.sub(r"^(?:https?://)?(?:www\.)?", "", match[0]).partition("/")
            key = (host.lower() + slash + path).rstrip("/")
        elif kind == "phone":
            digits = re.sub(r"\D", "", key)
            operator, key = digits[:-10].lstrip("0"), digits[-10:]
        elif kind in ("version", "issue"):
            key = key.lstrip("v#")
        elif kind == "code":
            # B-204 is an identifier, and can conflict with B-240. FY2031 and COVID-19 are names.
            key = re.sub(r"[-_]", "", re.sub(r"(?<=\d)s$", "", match[0]).lower())
            is_id = re.search(r"\d{3}", key) and not re.fullmatch(r"[fc]y(?:19|20)\d\de?", key)
            kind = ("id " if is_id else "name ") + re.split(r"\d", key)[0]
        yield Literal(match[0], match.span(), kind, key, operator)


def _find_named_versions(text: str) -> Iterator[Value]:
    for match in _NAMED_VERSION.finditer(text):
        rest = text[match.start(1) : match.end() + 24]
        number = next(find_quantities(rest), None)
        first_word = match.start() == 0 and re.match(r"[A-Z][a-z]+(?:ed|ly|out|ver) \d", match[0])
        if number and number.text.removesuffix("+") == match[1] and not first_word:
            operator = ">=" if "+" in number.text else _operator_before(text, match.start(1))
            yield Literal(match[1], match.span(1), "version", match[1], operator)


_FINDERS: tuple[Callable[[str], Iterator[Value]], ...] = (
    find_dates,
    _find_literals,
    find_clocks,
    _find_named_versions,
    find_quantities,
)


def _blank(text: str, spans: list[Span]) -> str:
    for start, end in spans:
        text = text[:start] + "\0" * (end - start) + text[end:]
    return text


def _with_bounds(text: str, values: list[Value]) -> tuple[Value, ...]:
    """Mark the dates of "before 1990" and "1960 to 2001", which leave room for others."""
    for at, value in enumerate(values):
        if not isinstance(value, Date):
            continue
        start, first = value.span[0], values[at - 1]
        if side := _SIDE.search(text, max(0, start - 14), start):
            values[at] = replace(value, side=1 if side[1] else -1)
        elif at and isinstance(first, Date) and _UNTIL.fullmatch(text, first.span[1], start):
            opens, closes = first.readings[0][0], value.readings[0][0]
            years = range(opens + 1, closes) if opens and closes else range(0)
            values[at - 1 : at + 1] = replace(first, period=years), replace(value, period=years)
    return tuple(values)


@lru_cache(maxsize=4096)
def find_values(text: str) -> tuple[Value, ...]:
    """Return the values in `text`, in order and without overlaps."""
    if not any(map(str.isdigit, text)):
        finders: tuple[Callable[[str], Iterator[Value]], ...] = (find_clocks, find_quantities)
        if re.search(r"\w[.@]\w", text):
            finders = (_find_literals, *finders)
    else:
        finders = _FINDERS
    values: list[Value] = []
    unread = text
    for finder in finders:
        found = list(finder(unread))
        values += found
        unread = _blank(unread, [value.span for value in found])
    return _with_bounds(text, sorted(values, key=lambda value: value.span))
