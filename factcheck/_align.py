"""From a response and its references to claim graphs with evidence: all that precedes scoring."""

from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Lock

from ._coverage import cover
from ._evidence import BUDGET, FIRST_BUDGET, choose_evidence
from .errors import PluginError
from .references.index import index_terms
from .text.asides import Aside, Triage
from .text.language import is_foreign
from .text.rewrite import Rewrite, Span, overlap
from .text.segment import segment
from .text.terms import terms_of
from .types import (
    Alignment,
    ClaimGraph,
    Document,
    Edge,
    Extractor,
    Fact,
    Phrase,
    Query,
    Reference,
    Retrieval,
    Sentence,
)
from .values import StatedText, compare_values

_UNCOUNTED = 0.5
_PARSED_EVIDENCE_KEPT = 4096


@dataclass(frozen=True)
class Reading:
    """A response, divided into what is scored, what is set aside and what cannot be read."""

    alignments: list[Alignment]
    asides: list[Aside]
    foreign: list[Sentence]


def _weigh(references: Sequence[Reference], terms: Collection[str]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for reference in references:
        for term, weight in reference.weigh(terms).items():
            weights[term] = max(weight, weights.get(term, 0))
    return weights


class Aligner:
    """Reads responses with one extractor. Training and checking both go through it."""

    def __init__(self, extractor: Extractor, parse_evidence: bool = True) -> None:
        self._extractor = extractor
        self._parse_evidence = parse_evidence
        self._parsed: OrderedDict[str, tuple[Edge, ...]] = OrderedDict()
        self._lock = Lock()

    def read(self, text: str, question: str | None, references: Sequence[Reference]) -> Reading:
        triage = Triage(question, partial(_weigh, references))
        sentences: list[Sentence] = []
        asides: list[Aside] = []
        foreign: list[Sentence] = []
        for sentence in segment(text):
            kept, set_aside = triage.split(sentence)
            asides += set_aside
            if kept:
                (foreign if is_foreign(kept.text) else sentences).append(kept)
        graphs = []
        for graph in self._extract([Document(sentences, question)])[0]:
            if triage.is_title(graph):
                asides.append(Aside((graph.sentence.start, graph.sentence.end), "heading"))
            else:
                graphs.append(cover(graph))
        return Reading(self._align(graphs, question, references), sorted(asides), foreign)

    def _extract(self, documents: Sequence[Document]) -> list[list[ClaimGraph]]:
        graphs = self._extractor.extract(documents)
        returned = [[graph.sentence for graph in document] for document in graphs]
        if returned != [list(document.sentences) for document in documents]:
            raise PluginError("The extractor must return one graph for each sentence, in order.")
        return graphs

    def _align(
        self, graphs: Sequence[ClaimGraph], question: str | None, references: Sequence[Reference]
    ) -> list[Alignment]:
        statements = [graph.statement.text for graph in graphs]
        queries = []
        for index, statement in enumerate(statements):
            # The opening sentence usually names the topic; the last one, what is in focus.
            earlier = dict.fromkeys(
                statements[: min(index, 1)] + statements[max(index - 1, 0) : index]
            )
            subjects = dict.fromkeys(edge.subject.text for edge in graphs[index].edges[:2])
            background = " ; ".join([*subjects, *earlier, (question or "")[-500:]])
            queries.append(Query(statement, index_terms(statement), background))
        retrievals = zip(*(reference.retrieve(queries) for reference in references), strict=True)
        return [
            self._align_sentence(graph, query, found, references, BUDGET if index else FIRST_BUDGET)
            for index, (graph, query, found) in enumerate(
                zip(graphs, queries, retrievals, strict=True)
            )
        ]

    def _align_sentence(
        self,
        graph: ClaimGraph,
        query: Query,
        retrievals: Sequence[Retrieval],
        references: Sequence[Reference],
        budget: int,
    ) -> Alignment:
        candidates = [candidate for retrieval in retrievals for candidate in retrieval.candidates]
        # A remote graph cannot say how rare a term is, but what it returns shows that it has it.
        offered = {term for each in candidates if each.fact.kind == "triple" for term in each.terms}
        weights = dict.fromkeys(sorted(offered.intersection(query.terms)), _UNCOUNTED)
        weights |= _weigh(references, query.terms)
        chosen = choose_evidence(
            candidates,
            weights,
            _weigh(references, set(terms_of(query.background))),
            frozenset(terms_of(query.statement)),
            budget,
        )
        facts = tuple(candidate.fact for candidate in chosen)
        stated = [StatedText(c.fact.reading, c.fact.lead, c.nearby_terms) for c in chosen]
        return Alignment(
            claims=graph,
            evidence=facts,
            evidence_edges=self._evidence_edges(facts) if self._parse_evidence else (),
            weights=weights,
            values=compare_values(query.statement, stated, weights, partial(_owner, graph)),
            ambiguous=tuple(span for retrieval in retrievals for span in retrieval.ambiguous),
        )

    def _evidence_edges(self, facts: Sequence[Fact]) -> tuple[tuple[Edge, ...], ...]:
        texts = [fact.reading for fact in facts if not fact.triple]
        with self._lock:
            parsed = {text: self._parsed[text] for text in texts if text in self._parsed}
        new = [text for text in texts if text not in parsed]
        documents = [Document([Sentence(0, Rewrite(text))]) for text in new]
        for text, (graph,) in zip(new, self._extract(documents), strict=True):
            parsed[text] = cover(graph).edges
        with self._lock:
            self._parsed.update(parsed)
            while len(self._parsed) > _PARSED_EVIDENCE_KEPT:
                self._parsed.popitem(last=False)
        return tuple(
            (_own_edge(fact.triple, fact.reading),) if fact.triple else parsed[fact.reading]
            for fact in facts
        )


def _owner(graph: ClaimGraph, span: Span) -> tuple[str, str]:
    place = graph.statement.to_source(span)
    for edge in graph.edges:
        if any(overlap(place, added) for added in edge.adds):
            return edge.subject.text, f"{edge.relation.text} {edge.object.text}"
    return "", ""


def _own_edge(triple: tuple[str, str, str], reading: str) -> Edge:
    def place(text: str, start: int) -> Span | None:
        return (start, start + len(text)) if text and start >= 0 else None

    subject, relation, value = triple
    return Edge(
        Phrase(subject, place(subject, 0 if reading.startswith(subject) else -1)),
        Phrase(relation, place(relation, reading.find(relation))),
        Phrase(value, place(value, reading.rfind(value))),
        adds=((0, len(reading)),),
    )
