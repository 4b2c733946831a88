"""One edge with all that bears on its verdict, and what a rule can say of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..text.rewrite import Span, hull, overlap
from ..types import Alignment, Edge, Fact, Judgement, Role, Verdict


@dataclass(frozen=True)
class Case:
    alignment: Alignment
    edge: Edge
    judgement: Judgement
    cited: list[Fact]
    """The evidence that speaks of the edge, best first."""
    roles: Collection[Role]
    """The kinds of source that the response is checked against."""

    @property
    def words(self) -> Span:
        """Where the words that the edge adds lie in its sentence."""
        return hull(self.edge.adds)

    @property
    def rests_on_a_graph(self) -> bool:
        return bool(self.cited) and self.cited[0].kind == "triple"

    def within(self, span: Span) -> Span | None:
        """Map a span of the statement to the sentence, if the edge answers for it."""
        source = self.alignment.claims.statement.to_source(span)
        return source if any(overlap(source, added) for added in self.edge.adds) else None


class Ruling(NamedTuple):
    verdict: Verdict
    reason: str
    span: Span
    cited: Sequence[Fact] = ()
    correction: str | None = None
