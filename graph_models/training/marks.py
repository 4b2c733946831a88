"""Writing a response with its faults marked, and turning the marks into gold spans."""

import re
from collections.abc import Iterator
from typing import Any

from factcheck.evaluation.gold import Gold, GoldSpan, Labelled
from factcheck.inputs.rows import Row

_CONTRADICTED, _UNSUPPORTED, _CLOSE = "\x01", "\x02", "\x03"
_MARKED = re.compile(f"([{_CONTRADICTED}{_UNSUPPORTED}])(.*?){_CLOSE}")
_SLOT = re.compile(r"<([^</]*)/([^>]*)>")


def mark(text: str, contradicted: bool = False) -> str:
    return f"{_CONTRADICTED if contradicted else _UNSUPPORTED}{text}{_CLOSE}"


def marked_row(response: str, context: Any, triples: Any = None) -> Labelled:
    spans = []
    while fault := _MARKED.search(response):
        label: Any = "contradicted" if fault[1] == _CONTRADICTED else "unsupported"
        spans.append(GoldSpan(start=fault.start(), end=fault.end() - 2, label=label))
        response = response[: fault.start()] + fault[2] + response[fault.end() :]
    return Labelled(
        Row(response, None, context, triples), Gold(hallucinated=bool(spans), spans=spans)
    )


def versions(wording: str) -> Iterator[str]:
    """Fill every `<right/wrong>` slot rightly, and then each in turn wrongly."""

    def right(text: str) -> str:
        return _SLOT.sub(r"\1", text)

    yield right(wording)
    for slot in _SLOT.finditer(wording):
        before, after = right(wording[: slot.start()]), right(wording[slot.end() :])
        yield from (before + mark(wrong) + after for wrong in slot[2].split("|"))
