"""From a scorer's probabilities to claims: the rules that hold whichever scorer is used."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ._ranks import failed_result, lacks_a_result
from ._relations import other_ties, reversed_in
from .references.index import index_terms
from .reports import Claim, Evidence
from .text.rewrite import Span, hull, overlap
from .text.terms import fold, terms_of
from .types import Alignment, Edge, Fact, Judgement, Sentence, Verdict
from .values import Comparison, Literal, find_values

_MAX_CITED = 3
_VAGUE = frozenset(terms_of("place date year city"))
_TWO_NAMES = re.compile(r"\b([A-Z][a-z]+) ([A-Z][a-z]+)\b(?! [A-Z])")
# Nobody paraphrases these, so one that the reference lacks is made up.
_VERBATIM_KINDS = frozenset({"url", "email", "phone", "issue", "hash", "id"})


def foreign_claim(sentence: Sentence) -> Claim:
    return Claim(
        subject="",
        relation="",
        object=sentence.text,
        start=sentence.start,
        end=sentence.end,
        sentence=(sentence.start, sentence.end),
        verdict="unsupported",
        reason="language not supported",
        score=0.0,
    )


class _Ruling(NamedTuple):
    verdict: Verdict
    reason: str
    span: Span
    cited: Sequence[Fact]
    correction: str | None = None


def judge(
    alignment: Alignment, judgements: Sequence[Judgement], threshold: float, roles: Collection[str]
) -> Iterator[Claim]:
    sentence = alignment.claims.sentence
    terms = [index_terms(f"{fact.lead} {fact.reading}") for fact in alignment.evidence]
    for edge, judgement in zip(alignment.claims.edges, judgements, strict=True):
        cited = [alignment.evidence[index] for index in judgement.cites] or _cite(
            alignment, edge, terms
        )
        score = round(judgement.supported, 4)
        ruling = _overrule(alignment, edge, cited)
        if not ruling and lacks_a_result(alignment, edge, roles):
            ruling = _Ruling("unsupported", "no tool result", hull(edge.adds), [])
        if not ruling and (failure := failed_result(alignment, edge)):
            ruling = _Ruling("contradicted", "evidence conflicts", hull(edge.adds), [failure])
        if judgement.error and not ruling:
            ruling = _Ruling("unsupported", "not checked", hull(edge.adds), [])
        if not ruling and (ties := other_ties(edge, alignment.evidence)):
            ruling = _flagged(alignment, edge, judgement, ties)
        if not ruling and _joins_strangers(alignment, edge):
            ruling = _flagged(alignment, edge, replace(judgement, blame=edge.adds[-1:]), cited)
        if ruling:
            score = 0.0
        elif score < threshold:
            ruling = _flagged(alignment, edge, judgement, cited)
        verdict, reason, span, facts, correction = ruling or _Ruling(
            "supported", "stated in the reference", hull(edge.adds), cited
        )
        dissent = [
            alignment.evidence[index]
            for comparison in alignment.values
            if _within(alignment, edge, comparison.value.span)
            for index in comparison.dissent
        ]
        start, end = sentence.locate(span)
        yield Claim(
            subject=edge.subject.text,
            relation=edge.relation.text,
            object=edge.object.text,
            negated=edge.negated,
            modality=edge.modality,
            attribution=edge.attribution,
            start=start,
            end=end,
            sentence=(sentence.start, sentence.end),
            verdict=verdict,
            reason=reason,
            score=score,
            evidence=[_evidence(fact) for fact in dict.fromkeys([*facts, *dissent[:2]])],
            correction=correction,
            error=judgement.error,
            tokens=judgement.tokens,
        )


def _flagged(alignment: Alignment, edge: Edge, judgement: Judgement, cited: list[Fact]) -> _Ruling:
    """Silence is not contradiction. In a graph, the kind of relation decides, not the model."""
    span = hull(judgement.blame or edge.adds)
    if not terms_of(alignment.claims.sentence.text[slice(*span)]):
        span = hull(edge.adds)  # a lone "by" or "of" would tell the reader nothing
    rivals = [fact for fact in alignment.evidence if _rules_out(fact, alignment, edge)]
    likely = 2 * judgement.contradicted > 1 - judgement.supported
    conflict = bool(rivals) or (likely and cited[0].exclusive and cited[0].kind != "triple")
    correction = None
    if len(rivals) == 1 and rivals[0].triple and not edge.negated:
        subject, _, value = rivals[0].triple
        wrong = (
            edge.subject
            if set(terms_of(subject)).isdisjoint(terms_of(edge.subject.text))
            else edge.object
        )
        if wrong.span in edge.adds:
            span, correction = wrong.span, value
    verdict, reason = _explain(alignment, edge, span, conflict)
    # For a wrong amount, the reader wants to see the amount that the reference has.
    holders = (each.evidence for each in _unmatched(alignment, span))
    amounts = [alignment.evidence[index] for index in holders if index is not None]
    if amounts and amounts[0].source == cited[0].source:
        cited = list(dict.fromkeys([amounts[0], *cited]))[:_MAX_CITED]
    return _Ruling(
        verdict,
        reason,
        span,
        rivals[:_MAX_CITED] or cited,
        correction if verdict == "contradicted" else None,
    )


def _cite(alignment: Alignment, edge: Edge, terms: Sequence[frozenset[str]]) -> list[Fact]:
    """Pick the few facts that cover this edge, best first."""
    weights = {
        term: weight * (0.2 if term[0] == "~" else 1) for term, weight in alignment.weights.items()
    }
    own = index_terms(edge.text)
    added = index_terms(" ".join(map(alignment.claims.statement.excerpt, edge.adds)))
    if alignment.claims.statement.text != alignment.claims.sentence.text:
        own |= added
    worth = {
        term: weight * (0.1 + (term in own) + 0.5 * (term in added))
        for term, weight in sorted(weights.items())
    }
    cited: list[Fact] = []
    while alignment.evidence and len(cited) < _MAX_CITED:
        gains = [sum(share for term, share in worth.items() if term in held) for held in terms]
        best = gains.index(max(gains))
        if gains[best] <= (0.5 if cited else 0):
            break
        cited.append(alignment.evidence[best])
        worth = {term: share for term, share in worth.items() if term not in terms[best]}
    return cited or list(alignment.evidence[:1])


def _within(alignment: Alignment, edge: Edge, span: Span) -> Span | None:
    """Map a span of the statement to the sentence, if it falls in the words that `edge` adds."""
    source = alignment.claims.statement.to_source(span)
    return source if any(overlap(source, added) for added in edge.adds) else None


def _overrule(alignment: Alignment, edge: Edge, cited: list[Fact]) -> _Ruling | None:
    if not alignment.evidence:
        return _Ruling("unsupported", "entity unknown", hull(edge.adds), [])
    for comparison in alignment.values:
        span = _within(alignment, edge, comparison.value.span)
        # "It did not cost $84 million" agrees with a source that says $48 million.
        if not span or edge.negated:
            continue
        if comparison.status == "differs" and comparison.evidence is not None:
            fact = alignment.evidence[comparison.evidence]
            correction = (
                comparison.stated.text if comparison.stated and not comparison.dissent else None
            )
            return _Ruling("contradicted", "value differs", span, [fact], correction)
        if _is_invented(comparison):
            return _Ruling("unsupported", "value absent", span, cited)
    if cited and cited[0].kind == "triple":
        if _claims_what_ended(alignment, edge, cited[0]):
            return _Ruling("contradicted", "no longer true", hull(edge.adds), cited[:1])
        if other_way := reversed_in(edge, alignment.evidence):
            return _Ruling("unsupported", "direction reversed", hull(edge.adds), other_way)
        if span := _near_name(alignment, edge):
            return _Ruling("unsupported", "entity unknown", span, cited)
        for mention in alignment.ambiguous:
            span = _within(alignment, edge, mention)
            if span and edge.subject.span and overlap(span, edge.subject.span):
                return _Ruling("unsupported", "entity ambiguous", span, cited)
    return None


def _joins_strangers(alignment: Alignment, edge: Edge) -> bool:
    """Say whether a clause relates two entities that the graph has no fact or path between."""
    if edge.negated or not (edge.subject.span and edge.relation.span and edge.object.span):
        return False
    statement = alignment.claims.statement
    ends = {frozenset(terms_of(end.text)) for end in (edge.subject, edge.object)}
    return bool(terms_of(edge.relation.text)) and any(
        ends == {frozenset(terms_of(statement.text[start:end])) for start, end in pair}
        for pair in alignment.unconnected
    )


def _claims_what_ended(alignment: Alignment, edge: Edge, fact: Fact) -> bool:
    """Say whether an edge puts in the present what the graph says has ended."""
    if not (fact.ended and fact.triple) or edge.negated:
        return False
    statement = alignment.claims.statement.text
    verb = edge.relation.text.partition(" ")[0]
    present = verb in ("is", "are") or (verb.endswith("s") and verb not in ("was", "has"))
    past = re.search(
        r"(?i)\b(?:former(?:ly)?|ex|past|previous(?:ly)?|once|was|were|until)\b", statement
    )
    said = set(terms_of(statement))
    about_it = all(not said.isdisjoint(terms_of(end)) for end in fact.triple[::2])
    again = any(other.triple == fact.triple and not other.ended for other in alignment.evidence)
    return present and about_it and not past and not again


def _near_name(alignment: Alignment, edge: Edge) -> Span | None:
    """Find a "Mira Solheim" where the graph knows only a Mira Solberg."""
    stated = " ".join(fact.reading for fact in alignment.evidence)
    for name in _TWO_NAMES.finditer(alignment.claims.statement.text):
        unknown = terms_of(name[1]) and fold(name[2]) not in re.findall(r"\w+", fold(stated))
        rival = unknown and re.search(rf"\b{re.escape(name[1])} ([A-Z]\w+)", stated)
        if rival and rival[1] not in alignment.claims.statement.text.split():
            return _within(alignment, edge, name.span())
    return None


def _is_invented(comparison: Comparison) -> bool:
    value = comparison.value
    verbatim = isinstance(value, Literal) and value.kind.split()[0] in _VERBATIM_KINDS
    return verbatim and comparison.status in ("absent", "doubtful")


def _unmatched(alignment: Alignment, span: Span) -> list[Comparison]:
    """Return the values in a span of the sentence that the evidence does not bear out."""
    return [
        comparison
        for comparison in alignment.values
        if comparison.status != "equal"
        and overlap(alignment.claims.statement.to_source(comparison.value.span), span)
    ]


def _explain(alignment: Alignment, edge: Edge, span: Span, conflict: bool) -> tuple[Verdict, str]:
    """Say why an edge that the scorer flagged is wrong."""
    statement = alignment.claims.statement
    unmatched = _unmatched(alignment, span)
    if _unknown_name(alignment, edge.subject.text):
        return "unsupported", "entity unknown"
    if conflict:
        return "contradicted", "value differs" if unmatched else "evidence conflicts"
    if unmatched:
        return "unsupported", "value absent"
    if _unknown_name(alignment, statement.excerpt(span) if span[0] else ""):
        return "unsupported", "entity unknown"
    relation = terms_of(edge.relation.text)
    in_graph = any(fact.kind == "triple" for fact in alignment.evidence)
    if in_graph and relation and not any(term in alignment.weights for term in relation):
        return "unsupported", "relation unknown"
    return "unsupported", "fact absent"


def _unknown_name(alignment: Alignment, phrase: str) -> bool:
    words = phrase.split()
    # A capital on the first word alone may only mark the start of the sentence.
    names = [word for word in words if word[0].isupper()] if words[1:] else []
    if names == words[:1]:
        return False
    known = terms_of(alignment.claims.statement.text)
    return any(
        term in known and term not in alignment.weights for term in terms_of(" ".join(names))
    )


def _rules_out(fact: Fact, alignment: Alignment, edge: Edge) -> bool:
    """Say whether a graph's fact is what the edge denies, or the one true value of its relation."""
    if fact.kind != "triple" or not fact.triple:
        return False
    subject, relation, value = (set(terms_of(part)) for part in fact.triple)
    said = set(terms_of(edge.text))
    if said.isdisjoint(subject):
        return False
    if edge.negated:
        return not said.isdisjoint(value)
    if not fact.exclusive or said.isdisjoint(relation - _VAGUE or relation) or value <= said:
        return False
    # The claim must offer a rival: a value of the same kind, or a thing that the graph knows.
    if stated := find_values(fact.triple[2]):
        return any(own.conflicts_with(other) for own in find_values(edge.text) for other in stated)
    rival = set(terms_of(f"{edge.subject.text} {edge.object.text}")) - subject - relation
    return bool(rival) and not find_values(edge.object.text) and rival <= alignment.weights.keys()


def _evidence(fact: Fact) -> Evidence:
    start, end = fact.span or (None, None)
    return Evidence(
        text=fact.text,
        source=fact.source,
        start=start,
        end=end,
        path=fact.path,
        role=fact.role,
        iris=list(fact.iris),
    )
