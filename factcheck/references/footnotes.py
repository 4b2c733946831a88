"""The amounts in a table's footnotes, which are often in its scale without saying so."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..types import Fact

_MARK = re.compile(r"\(\w\)|\[\w\]|[¹²³⁴⁵⁶⁷⁸⁹†‡]")
# "$900,000" and "$0.13" are plainly whole amounts.
_BARE = re.compile(
    r"[$€£]\d{1,3}(?:,(?!000)\d{3})?(?![.,]?\w| (?:\w+illion|thousand|per|an?|each)\b)"
)


def scaled_footnotes(facts: Iterable[Fact], table: Sequence[Fact]) -> Iterator[Fact]:
    """Give "$4,100" its second reading in a note on a row of a `table` that is in thousands."""
    marks = {
        mark
        for row in table
        if row.row and any(cell.value.endswith(" thousand") for cell in row.row.cells)
        for mark in _MARK.findall(row.text)
    }
    for fact in facts:
        if marks and (mark := _MARK.match(fact.text)) and mark[0] in marks:
            fact = replace(fact, reading=_BARE.sub(r"\g<0> (\g<0> thousand)", fact.reading))
        yield fact
