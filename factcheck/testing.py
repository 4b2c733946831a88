"""Help for your own tests."""

import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rich.console import Console

from .checker import Checker, check
from .claims.tags import Stretch, Tag, Tagger, Utterance
from .inputs.calls import Call
from .inputs.rows import Row
from .reports import Argument, Report, ToolCall
from .reports.terminal import render
from .types import (
    Alignment,
    Candidate,
    ClaimGraph,
    Document,
    Edge,
    Fact,
    Judgement,
    Phrase,
    Query,
    Reference,
    Retrieval,
    Sentence,
)


def assert_supported(text: str, **arguments: Any) -> Report:
    """Fail, showing the wrong words and the evidence, unless `check(text, ...)` passes."""
    __tracebackhide__ = True
    report = check(text, **arguments)
    if not report.passed or not (report.claims or report.tool_calls):
        shown = io.StringIO()
        Console(file=shown, width=100, color_system=None).print(render(report))
        problem = (
            "The text claims nothing." if report.passed else "The text has unsupported claims."
        )
        raise AssertionError(f"{problem}\n\n{shown.getvalue()}")
    return report


class FakeChecker(Checker):
    """Loads no model and needs no reference. A listed phrase flags its sentence or tool call."""

    def __init__(
        self, *, contradicted: Collection[str] = (), unsupported: Collection[str] = ()
    ) -> None:
        self._fake = fake = _Fake(contradicted, unsupported)
        super().__init__(context=fake, extractor=fake, scorer=fake)

    def _tagger(self) -> Tagger:
        return self._fake

    def _references_for(self, row: Row) -> list[Reference]:
        return super()._references_for(replace(row, context=None, kg=None))

    def _judge_calls(self, row: Row) -> list[ToolCall]:
        return list(map(self._fake.judge_call, row.calls))

    def facts(self, question: str, **references: Any) -> list[str]:
        return []


class _Fake(Reference):
    """A tagger, an extractor, a reference and a scorer in one."""

    reads_evidence_graphs = False

    def __init__(self, contradicted: Collection[str], unsupported: Collection[str]) -> None:
        listed = [
            [phrases] if isinstance(phrases, str) else phrases
            for phrases in (unsupported, contradicted)
        ]
        self._conflict = {
            phrase: float(index) for index, phrases in enumerate(listed) for phrase in phrases
        }
        self.fingerprint = f"fake {sorted(self._conflict.items())}"
        self.thresholds: Mapping[str, float] = {"balanced": 0.5}

    def tag(self, utterances: Sequence[Utterance]) -> list[list[Stretch]]:
        return [[Stretch((0, len(each.text)), Tag.CLAIM)] for each in utterances]

    def extract(self, documents: Sequence[Document]) -> list[list[ClaimGraph]]:
        def graph(sentence: Sentence) -> ClaimGraph:
            span = 0, len(sentence.text)
            return ClaimGraph(
                sentence, (Edge(Phrase(""), Phrase(""), Phrase(sentence.text, span), (span,)),)
            )

        return [list(map(graph, document.sentences)) for document in documents]

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]:
        return dict.fromkeys(terms, 1.0)

    def retrieve(self, queries: Sequence[Query]) -> list[Retrieval]:
        """Each sentence is its own evidence, so that no exact-value rule flags it."""
        facts = (
            Fact("A fake checker has no evidence.", query.statement, "fake") for query in queries
        )
        return [Retrieval([Candidate(fact, 0, frozenset(), priority=1e6)]) for fact in facts]

    def score(self, alignments: Sequence[Alignment]) -> list[list[Judgement]]:
        return [[self._judge(alignment.claims.sentence.text)] for alignment in alignments]

    def judge_call(self, call: Call) -> ToolCall:
        values = [
            Argument(path="", value=phrase, verdict="unsupported", reason="listed")
            for phrase in self._conflict
            if phrase in call.arguments and not call.trusted
        ]
        return ToolCall(id=call.id, name=call.name, arguments=call.arguments, values=values)

    def _judge(self, text: str) -> Judgement:
        for phrase, conflict in self._conflict.items():
            if (start := text.find(phrase)) >= 0:
                return Judgement(0.0, conflict, ((start, start + len(phrase)),))
        return Judgement(1.0, 0.0)
