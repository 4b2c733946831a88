"""Grounding an edge between two entities in the facts that join them, one fact or path at a time.

Among a pile of facts, an encoder is content when both names occur. With one fact and neutral names,
it has to compare the relations, and cannot lean on what it remembers of the names.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, product

from ..references.index import index_terms
from ..text.rewrite import Rewrite, Span
from ..text.terms import WORD, LooseTerm, term_of, terms_of
from ..types import Alignment, ClaimGraph, Edge, Fact, Grounding, Link, Phrase, Route, Sentence
from .relating import Said, relations_said

_MASKS = "Varo", "Temik"
_MAX_FACTS, _MAX_PATHS, _MAX_TEXTS = 8, 3, 4
_NAME_WORDS = 3  # a longer node may be a description, or hold a place's country
_WEIGHT = 0.5

Facts = tuple[Fact, ...]


def own_edge(fact: Fact) -> Edge:
    """Place a fact's own triple in its reading."""
    assert fact.triple
    reading = fact.reading

    def place(text: str, start: int) -> Span | None:
        return (start, start + len(text)) if text and start >= 0 else None

    subject, relation, value = fact.triple
    return Edge(
        Phrase(subject, place(subject, 0 if reading.startswith(subject) else -1)),
        Phrase(relation, place(relation, reading.find(relation))),
        Phrase(value, place(value, reading.rfind(value))),
        adds=((0, len(reading)),),
    )


def grounded(alignment: Alignment, offered: Sequence[Fact], is_alone: bool) -> Alignment:
    """Add the groundings, and any of `offered` that they need. `is_alone`: no other reference."""
    evidence, groundings = list(alignment.evidence), []
    for said in relations_said(alignment, lambda *ends: bool(_direct(ends, offered))):
        names = [alignment.claims.statement.text[slice(*end.span)] for end in said.ends]
        routes = _routes(said, names, offered, is_alone)
        if routes is None:
            continue
        evidence += dict.fromkeys(f for route in routes for f in route if f not in evidence)
        found = (
            Route(tuple(map(evidence.index, route)), _beside(route, said, names, offered))
            for route in routes
        )
        groundings.append(Grounding(said.edges, tuple(found), said.is_whole, said.is_about_a_third))
    return replace(alignment, evidence=tuple(evidence), groundings=tuple(groundings))


def _routes(
    said: Said, names: Sequence[str], offered: Sequence[Fact], is_alone: bool
) -> list[Facts] | None:
    """Return all that could bear out what is said, or None if that takes the whole evidence."""
    direct = _direct(said.ends, offered)
    routes = direct or _paths(said, offered)
    used = {fact for route in routes for fact in route}
    others = [fact for fact in offered if fact not in used]
    ends = [set(terms_of(name)) for name in names]
    texts = [fact for fact in others if _speaks_of_both(fact, ends, said.ends)]
    if not direct and (texts or not (routes or is_alone)):
        return None
    # "Paris and Lyon are large" says nothing of the one to the other.
    if said.is_about_a_third if direct else not terms_of(said.wording[1]):
        return None
    rest = [fact for fact in others if fact not in texts]
    # With nothing between the two, no other fact bears out a bare verb from one to the other.
    if (direct or not said.is_a_verb) and _has_other_words(rest, ends, " ".join(said.wording)):
        return None
    return [*routes, *zip(texts[:_MAX_TEXTS])]


def _leaving(end: Link, offered: Sequence[Fact]) -> Iterator[tuple[Fact, str]]:
    for fact in offered:
        subject, _, value = fact.nodes or ("", "", "")
        if value and (subject in end.entities or value in end.entities):
            yield fact, value if subject in end.entities else subject


def _direct(ends: Sequence[Link], offered: Sequence[Fact]) -> list[Facts]:
    joining = ((fact,) for fact, to in _leaving(ends[0], offered) if to in ends[1].entities)
    return list(islice(joining, _MAX_FACTS))


def _paths(said: Said, offered: Sequence[Fact]) -> list[Facts]:
    """Where the graph has the relation that the words name, no path without it stands in for it."""
    hops = [list(_leaving(end, offered)) for end in said.ends]
    named = {fact.triple[1] for fact, _ in chain(*hops) if fact.triple and _names(said, fact)}
    paths = (
        (first, last)
        for (first, to), (last, back) in product(*hops)
        if to == back and first != last
        if not (first.gives_a_type and last.gives_a_type)
        if not named or any(each.triple and each.triple[1] in named for each in (first, last))
    )
    return list(islice(paths, _MAX_PATHS))


def _names(said: Said, fact: Fact) -> bool:
    """Small words count too, so "works at" does not name `WORKS_ON`."""
    label = fact.triple[1] if fact.triple else ""
    words, stated = (
        {term_of(word) or word for word in WORD.findall(text.lower())}
        for text in (" ".join(said.wording), label)
    )
    return bool(terms_of(label)) and stated <= words and not fact.gives_a_type


def _speaks_of_both(fact: Fact, names: Sequence[set[str]], ends: Sequence[Link]) -> bool:
    """As a definition or a passage may."""
    value = fact.triple[2] if fact.triple else fact.reading
    is_text = not (fact.nodes and fact.nodes[2]) or len(value.split()) > _NAME_WORDS
    terms = index_terms(f"{fact.lead} {fact.reading}") if is_text else frozenset()
    # A pronoun has no words to look for, so in a graph the text must be its entity's.
    return is_text and all(
        name <= terms if name or not fact.nodes else fact.nodes[0] in end.entities
        for name, end in zip(names, ends, strict=True)
    )


def _has_other_words(facts: Sequence[Fact], ends: Sequence[set[str]], wording: str) -> bool:
    """Say whether a fact about either end has a word of the wording for its value."""
    said = {term for term in index_terms(wording) if type(term) in (str, LooseTerm)}
    for fact in facts:
        subject, _, value = fact.triple or (fact.lead, "", fact.reading)
        is_theirs = any(end and end <= set(terms_of(subject)) for end in ends)
        if is_theirs and not said.isdisjoint(index_terms(value)):
            return True
    return False


def _beside(route: Facts, said: Said, names: Sequence[str], offered: Sequence[Fact]) -> Alignment:
    if not all(fact.nodes and fact.nodes[2] for fact in route):  # a text keeps its names
        return _pair(route, names, said.wording)
    # "A writer" says something of a person, so it stays. Between two kinds, both are masked.
    stated = (name for fact in route if fact.triple for name in fact.triple[::2])
    are_kinds = all(name[:1].islower() for name in stated)
    masks = [m if are_kinds or n[0].isupper() else n for n, m in zip(names, _MASKS, strict=True)]
    by_node = {node: m for end, m in zip(said.ends, masks, strict=True) for node in end.entities}
    # What a thing is decides what a relation means: a river runs through where it is located.
    kinds = {
        by_node[fact.nodes[0]]: fact
        for fact in reversed(offered)
        if fact.nodes and fact.nodes[0] in by_node and fact.gives_a_type and fact not in route
    }
    facts = [*(kinds[mask] for mask in masks if mask in kinds), *route]
    return _pair(tuple(_masked(fact, by_node) for fact in facts), masks, said.wording)


def _pair(facts: Facts, names: Sequence[str], wording: tuple[str, str, str]) -> Alignment:
    before, between, after = wording
    text = before + names[0] + between + names[1] + after
    subject = len(before), len(before) + len(names[0])
    value = subject[1] + len(between), len(text) - len(after)
    parts = subject, (subject[1], value[0]), value
    first, relation, second = (Phrase(text[slice(*span)].strip(), span) for span in parts)
    edge = Edge(first, relation, second, parts)
    shared = index_terms(text) & index_terms(" ".join(fact.reading for fact in facts))
    return Alignment(
        claims=ClaimGraph(Sentence(0, Rewrite(text)), (edge,)),
        evidence=facts,
        evidence_edges=tuple((own_edge(fact),) if fact.triple else () for fact in facts),
        weights=dict.fromkeys(sorted(shared), _WEIGHT),
        values=(),
    )


def _masked(fact: Fact, by_node: Mapping[str, str]) -> Fact:
    assert fact.triple
    assert fact.nodes
    subject, relation, value = fact.triple
    first, second = by_node.get(fact.nodes[0], subject), by_node.get(fact.nodes[2], value)
    reading = first + fact.reading.removeprefix(subject).replace(f" {value}", f" {second}", 1)
    triple = first, relation, second
    return Fact(
        reading, reading, "", "triple", triple=triple, exclusive=fact.exclusive, ended=fact.ended
    )
