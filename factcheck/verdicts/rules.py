"""The rules that flag an edge whatever its score. The first to speak decides. None passes one."""

import re
from collections.abc import Callable

from ..alignment.relating import link_of
from ..text.rewrite import overlap
from ..text.terms import fold, terms_of
from .actions import action_without_result, unfinished_action
from .case import Case, Ruling
from .explaining import explain
from .relations import has_ended, reversed_in
from .value_rules import VALUE_RULES

Rule = Callable[[Case], Ruling | None]

_TWO_NAMES = re.compile(r"\b([A-Z][a-z]+) ([A-Z][a-z]+)\b(?! [A-Z])")


def no_evidence(case: Case) -> Ruling | None:
    return None if case.alignment.evidence else Ruling("unsupported", "entity unknown", case.words)


def unclear_cell(case: Case) -> Ruling | None:
    """The claim gives a value that only a cell which reads two ways could bear out."""
    unclear = [fact for fact in case.cited if fact.is_unclear]
    for each in case.alignment.values if unclear else ():
        if each.status != "equal" and (span := case.within(each.value.span)):
            return Ruling("unsupported", "value absent", span, unclear)
    return None


def no_longer_true(case: Case) -> Ruling | None:
    if case.rests_on_a_graph and has_ended(case.alignment, case.edge, case.cited[0]):
        return Ruling("contradicted", "no longer true", case.words, case.cited[:1])
    return None


def direction_reversed(case: Case) -> Ruling | None:
    if case.rests_on_a_graph and (facts := reversed_in(case.edge, case.alignment.evidence)):
        return Ruling("unsupported", "direction reversed", case.words, facts)
    return None


def near_name(case: Case) -> Ruling | None:
    """Find a "Mira Solheim" where the graph knows only a Mira Solberg."""
    if not case.rests_on_a_graph:
        return None
    statement = case.alignment.claims.statement.text
    stated = " ".join(fact.reading for fact in case.alignment.evidence)
    for name in _TWO_NAMES.finditer(statement):
        is_linked = any(a <= name.start() and name.end() <= b for (a, b), _ in case.alignment.links)
        is_new = fold(name[2]) not in re.findall(r"\w+", fold(stated))
        unknown = terms_of(name[1]) and is_new and not is_linked
        rival = unknown and re.search(rf"\b{re.escape(name[1])} ([A-Z]\w+)", stated)
        if rival and rival[1] not in statement.split():
            span = case.within(name.span())
            return span and Ruling("unsupported", "entity unknown", span, case.cited)
    return None


def ambiguous_subject(case: Case) -> Ruling | None:
    subject = case.edge.subject.span
    for span in map(case.within, case.alignment.ambiguous if case.rests_on_a_graph else ()):
        if span and subject and overlap(span, subject):
            return Ruling("unsupported", "entity ambiguous", span, case.cited)
    return None


def not_scored(case: Case) -> Ruling | None:
    return Ruling("unsupported", "not checked", case.words) if case.judgement.error else None


def nothing_between(case: Case) -> Ruling | None:
    """The edge relates two entities that the graph has no fact or path between."""
    place = case.alignment.claims.edges.index(case.edge)
    if any(place in each.edges and not each.routes for each in case.alignment.groundings):
        return explain(case, case.cited, case.edge.adds[-1:])
    return None


def denied_on_silence(case: Case) -> Ruling | None:
    """A graph that only lacks a fact between two entities does not support its denial."""
    alignment, edge = case.alignment, case.edge
    ends = [link_of(end, alignment) for end in (edge.subject, edge.object)] if edge.negated else []
    if not (ends and ends[0] and ends[1]):
        return None
    entities = {*ends[0].entities, *ends[1].entities}
    for fact in alignment.evidence:
        if not fact.nodes or entities.issuperset(fact.nodes[::2]):
            return (
                None  # a passage, a closed relation's denial or a fact between them may settle it
            )
    if any(fact.exclusive for fact in case.cited):
        return None
    return Ruling("unsupported", "fact absent", case.words, case.cited)


RULES: tuple[Rule, ...] = (
    no_evidence,
    *VALUE_RULES,
    unclear_cell,
    no_longer_true,
    direction_reversed,
    near_name,
    ambiguous_subject,
    action_without_result,
    unfinished_action,
    not_scored,
    nothing_between,
    denied_on_silence,
)
