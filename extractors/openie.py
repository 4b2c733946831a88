"""The default extractor: open information extraction on spaCy's dependency parse."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from spacy.tokens import Doc

from factcheck.text.rewrite import Edit, Rewrite, Span, hull
from factcheck.text.segment import segment
from factcheck.types import ClaimGraph, Document, Edge, Phrase, Sentence

from . import answers
from .clauses import Triple, Words, triples_of
from .parser import NAME, VERSION, Parser
from .phrases import SUBJECTS, is_verb, runs, subject_of, trimmed
from .pronouns import Resolver

_LABEL = re.compile(r"([^\W\d][^:,.!?\"]{0,48}): +(?=\S)")


class _Part(NamedTuple):
    """A stretch that is parsed on its own: a sentence, a table cell, or what follows a label."""

    span: Span
    label: Phrase | None = None


class OpenIEExtractor:
    """Finds clauses, conjuncts, appositions and modifiers, and reads lists, tables and answers."""

    fingerprint = f"openie-1 {NAME}-{VERSION}"

    def __init__(self) -> None:
        self._parser = Parser()

    def extract(self, documents: Sequence[Document]) -> list[list[ClaimGraph]]:
        progress = list(map(self._progress, documents))
        texts = []
        for document, (_, graphs) in zip(documents, progress, strict=True):
            texts += _before(document) if document.sentences and not graphs else []
            for sentence in document.sentences[len(graphs) :]:
                texts += [sentence.text[slice(*part.span)] for part in _parts(sentence)]
        docs = dict(zip(texts, self._parser.parse(texts), strict=True))
        for document, (resolver, graphs) in zip(documents, progress, strict=True):
            for sentence in document.sentences[len(graphs) :]:
                for text in () if graphs else _before(document):
                    # Of an earlier turn about two things, a later "it" may mean either.
                    is_plain = sum(word.dep_ in SUBJECTS for word in docs[text]) < 2
                    if is_plain or text in (document.question or ""):
                        resolver.note(docs[text])
                parsed = [
                    (part, docs[sentence.text[slice(*part.span)]]) for part in _parts(sentence)
                ]
                graph = None
                if document.question and (sentence.answers or not graphs or _is_labelled(parsed)):
                    (question,) = self._parser.parse([answers.last_question(document.question)])
                    graph = _answer(sentence, parsed, question)
                if graph and any(word.pos_ == "PROPN" for word in parsed[0][1]):
                    resolver.note(parsed[0][1])
                graphs.append(graph or _graph(sentence, parsed, resolver))
        return [list(graphs) for _, graphs in progress]

    def _progress(self, document: Document) -> tuple[Resolver, list[ClaimGraph]]:
        """Return how far this document was read when it last came, if it has only grown since."""
        _, graphs = document.memory.get(self, (None, []))
        if not graphs or [g.sentence for g in graphs] != list(document.sentences[: len(graphs)]):
            document.memory[self] = Resolver(self._parser), []
        progress: tuple[Resolver, list[ClaimGraph]] = document.memory[self]
        return progress


def _before(document: Document) -> list[str]:
    """Return the sentences that the first pronouns may point back to, with the question last."""
    turns = (segment(turn[-600:])[-2:] for turn in document.turns[-2:])
    earlier = [sentence.text for turn in turns for sentence in turn if sentence.kind == "prose"]
    asked = [answers.last_question(document.question)] if document.question else []
    return [*(text for text in earlier if not any(each in text for each in asked)), *asked]


def _is_labelled(parsed: Sequence[tuple[_Part, Doc]]) -> bool:
    """Spot `{"answer": "Oslo"}` and "Answer: Oslo"."""
    label = parsed[0][0].label
    return len(parsed) == 1 and label is not None and label.text.lower().endswith("answer")


def _parts(sentence: Sentence) -> list[_Part]:
    if sentence.cells:
        return [_Part(span, Phrase(column)) for column, span in sentence.cells]
    label = _LABEL.match(sentence.text)
    if label and len(label[1].split()) <= 5:
        return [_Part((label.end(), len(sentence.text)), Phrase(label[1], label.span(1)))]
    return [_Part((0, len(sentence.text)))]


def _graph(
    sentence: Sentence, parsed: Sequence[tuple[_Part, Doc]], resolver: Resolver
) -> ClaimGraph:
    names = [edit for part, doc in parsed for edit in resolver.full_names(doc, part.span[0])]
    edits = [edit for part, doc in parsed for edit in resolver.resolve(doc, part.span[0])]
    # Full names go into the triples only. In the statement they would call for evidence again.
    resolved = Rewrite(sentence.text, [*edits, *names])
    topic = Phrase(sentence.lead)
    edges: list[Edge] = []
    for part, doc in parsed:
        whole = Phrase(resolved.excerpt(part.span).rstrip(" ."), part.span)
        if part.label is None or _has_clause(doc):
            own = [_edge(triple, resolved, part, topic) for triple in triples_of(doc)]
            edges += own
        elif sentence.cells and part == parsed[0][0] and len(parsed) > 1:
            edges.append(Edge(topic, part.label, whole, (part.span,)))
            topic = whole
        else:
            edges.append(
                Edge(topic, part.label, whole, (*filter(None, [part.label.span]), part.span))
            )
    if sentence.lead and sentence.kind in ("item", "row"):
        edits.append(Edit(0, 0, f"{sentence.lead}: "))
    return ClaimGraph(sentence, tuple(edges), tuple(edits))


def _has_clause(doc: Doc) -> bool:
    roots = (token for token in doc if token.head == token)
    return len(doc) > 8 or any(
        is_verb(root) and subject_of(root) is not None and root.is_lower for root in roots
    )


def _spans(words: Words, offset: int) -> list[Span]:
    stretches = (stretch for run in runs(words) if (stretch := trimmed(run)))
    return [(offset + run[0].idx, offset + run[-1].idx + len(run[-1])) for run in stretches]


def _phrase(words: Words, resolved: Rewrite, offset: int) -> Phrase:
    spans = _spans(words, offset)
    # A relation's span is its last stretch: the hull could take in a whole clause between.
    return Phrase(" ".join(map(resolved.excerpt, spans)), spans[-1] if spans else None)


def _edge(triple: Triple, resolved: Rewrite, part: _Part, topic: Phrase) -> Edge:
    offset = part.span[0]
    subject, relation, value = (
        _phrase(words, resolved, offset)
        for words in (triple.subject, triple.relation, triple.object)
    )
    if triple.implied_relation:
        relation = Phrase(f"{triple.implied_relation} {relation.text}".strip(), relation.span)
    if not triple.subject:
        instructs = any(word.tag_ == "VB" for word in triple.relation[:1])
        subject = Phrase("you") if instructs else part.label or topic
    new = set(triple.adds)
    adds = [
        span
        for words in (triple.subject, triple.relation, triple.object)
        for span in _spans([word for word in words if word in new], offset)
    ]
    return Edge(
        subject,
        relation,
        value,
        tuple(sorted(set(adds))) or tuple(_spans(triple.adds, offset)),
        triple.negated,
        triple.modality,
        _phrase(triple.attribution, resolved, offset).text or None,
    )


def _answer(
    sentence: Sentence, parsed: Sequence[tuple[_Part, Doc]], question: Doc
) -> ClaimGraph | None:
    """Read a sentence together with the question, if it needs that."""
    text = sentence.text
    part, doc = parsed[0]
    if polar := answers.polar_answer(text, question, sentence.answers):
        end, triple = polar
        resolved = Rewrite(text)
        edges = [_edge(found, resolved, part, Phrase("")) for found in triples_of(doc)]
        subject, relation, value = map(Phrase, triple)
        asserted = Edge(
            subject, relation, value, ((0, end),), negated=relation.text.endswith("not")
        )
        edges = [edge for edge in edges if hull(edge.adds)[0] >= end]
        clause = text[end:].lstrip(" ,;:—–-")
        if edges and answers.restates(clause, triple):
            first = replace(edges[0], adds=((0, end), *edges[0].adds))
            return ClaimGraph(sentence, (first, *edges[1:]))
        return ClaimGraph(sentence, (asserted, *edges), (Edit(0, end, asserted.text),))
    may_answer = _is_labelled(parsed) or (sentence.kind in ("prose", "heading") and not part.label)
    if not may_answer or sentence.proposes or not answers.is_fragment(doc, question):
        return None
    span = part.span[0], len(text.rstrip(" .!")) or len(text)
    answer = Phrase(text[slice(*span)], span)
    before, after = answers.statement_around(question, answer.text)
    edge = Edge(Phrase(before.strip(" :")), Phrase(after.strip()), answer, ((0, span[1]),))
    if not before:
        edge = Edge(answer, Phrase(after.strip()), Phrase(""), ((0, span[1]),))
    # The whole statement replaces the answer, so that the edge answers for all of its words.
    statement = Edit(*span, before + answer.text + after)
    edits = Edit(0, span[0], ""), statement, Edit(span[1], len(text), ".")
    return ClaimGraph(sentence, (edge,), edits)
