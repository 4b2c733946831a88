"""Finding what a statement computes, and computing it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Literal

from ..text.rewrite import overlap
from ..text.terms import terms_of
from ..types import Computation, Entry, Fact, Item, Query, Retrieval, Table
from .arithmetic import DIRECTED, calculate, is_close, is_precise, proportions_in
from .changes import stated_changes
from .clauses import prose_table, sole_value
from .compare import Comparison
from .counts import count, is_count, ones_in, share_of_rows
from .elapsed import elapsed, unit_of_span
from .equations import bracketed_workings, conversions, equations
from .figures import Wording, computed_fact, counts_things, label_terms, wording_of
from .following import following
from .formulas import cues_in, is_multiplier, operations_for
from .kinds import SIDE, Date, Quantity
from .operands import (
    Operand,
    borne_out,
    months_of_a_year,
    named_operands,
    quoted_operands,
    supposed_operands,
)
from .orders import comparisons
from .parse import find_values
from .qualifiers import MOVES
from .ranges import as_a_bound, is_over_all, over_all
from .rankings import ranking_words, superlatives
from .scales import COMPARATIVE, SUPERLATIVE
from .steps import between_the_only_two, from_a_total, with_an_extra
from .trends import trends
from .uniqueness import ONLY, only

_RESULT = re.compile(
    r"(?i)\b(?:total\w*|sum|combined|altogether|averag\w+|mean|median|difference|change|ratio)\b"
)
_NAME_TERMS = 3
_SMALL_COUNT = 12
_FAR_OFF, _SLIP = 0.7, 0.02  # in powers of ten
_PLAINLY_STATED = 0.5
# The words around the numbers of "1-0", "22H2" and "Type 1".
_JOINED = re.compile(r"(?:\d[-–:/]|[#+])□|□(?:[-–:/]\d|[A-Z]|['’]?s\b)")
_NAMED = re.compile(r"\b[A-Z][a-z]+ □")
# By an amount's standing in the evidence, the outcomes that count, the first before the others.
_OUTCOMES = {
    "mentioned": ("agrees",),
    "chance": ("agrees", "differs"),
    "absent": ("agrees", "differs", "unknown", "open"),
}


class Material:
    """What the references offer for one statement, as tables. Each is made only if it is needed."""

    def __init__(
        self,
        retrievals: Sequence[Retrieval],
        evidence: Sequence[Fact],
        today: tuple[date, Fact] | None,
    ) -> None:
        self._retrievals, self.evidence, self.today = retrievals, evidence, today
        offered = (each for found in retrievals for each in found.candidates)
        self._facts = [each.fact for each in offered if each.priority >= 0]

    @cached_property
    def prose(self) -> list[Fact]:
        return [fact for fact in self._facts if fact.kind == "passage" and not fact.row]

    @cached_property
    def tables(self) -> list[Table]:
        listed = (table for each in self._retrievals if each.tables for table in each.tables())
        return [*listed, self._entities(), prose_table(self.prose)]

    @cached_property
    def with_neighbours(self) -> list[Table]:
        """Also all that a graph's entities are joined to, which takes further queries."""
        joined = (t for each in self._retrievals if each.neighbours for t in each.neighbours())
        return [*self.tables, *joined]

    def _entities(self) -> Table:
        entries: defaultdict[str, list[Entry]] = defaultdict(list)
        for fact in self._facts:
            if fact.kind == "triple" and fact.triple and not fact.ended:
                subject, label, text = fact.triple
                entries[subject].append(Entry(label, text, sole_value(text), fact))
        items = [Item(name, own, own[0].fact) for name, own in entries.items()]
        return Table("", "entities", items, is_whole=False)


def compute(
    query: Query,
    sentence: str,
    values: Sequence[Comparison],
    material: Material,
) -> tuple[Computation, ...]:
    """`values` says what the evidence has of each value without any computing."""
    found: list[Computation] = []
    for each in _computations(query, sentence, values, material):
        if not any(overlap(each.span, other.span) for other in found):
            found.append(each)
    # Twice, since "£24 more (£6 a day)" works the first out from the second.
    for claimed, wording in 2 * list(_unexplained(query, sentence, values)):
        own = [each for each in found if overlap(each.span, claimed.span)]
        if all(_is_only_about_its_size(each, claimed) for each in own):
            others = [each for each in values if each.value is not claimed]
            given = [*query.borne_out, *borne_out(others, material.evidence, found)]
            named: list[Operand] = []
            # Against a formula that the words chose, only the response's own operands count.
            if not any(each.outcome == "differs" for each in own):
                named += supposed_operands(query.question)
                named += months_of_a_year(wording, material.evidence)
                named += named_operands(claimed, wording, material.tables, material.evidence, given)
            if step := following(claimed, wording, quoted_operands(given), named):
                found = [*(each for each in found if each not in own), step]
    return tuple(found)


def _is_only_about_its_size(result: Computation, claimed: Quantity) -> bool:
    """A wrong "more" or a wrong superlative around an amount stays wrong, whatever gives that."""
    is_the_wrong_way = result.outcome == "differs" and not result.correction
    return result.span == claimed.span and result.outcome != "agrees" and not is_the_wrong_way


def _unexplained(
    query: Query, sentence: str, values: Sequence[Comparison]
) -> Iterator[tuple[Quantity, Wording]]:
    """Yield the sentence's own amounts that the evidence lacks, but for an equation's results."""
    statement = query.statement
    for value in (each.value for each in values if each.status not in ("equal", "elsewhere")):
        is_own = value.text in sentence and not statement[: value.span[0]].rstrip().endswith("=")
        if isinstance(value, Quantity) and is_own and not (value.ordinal or value.range_end):
            wording = wording_of(statement, value.span, sentence, query.question)
            if not _is_a_name(value, statement, wording):
                yield value, wording


def _computations(
    query: Query,
    sentence: str,
    values: Sequence[Comparison],
    material: Material,
) -> Iterator[Computation]:
    statement, question = query.statement, query.question
    yield from equations(statement, [each.value for each in values])
    yield from bracketed_workings(statement, [each.value for each in values])
    yield from conversions(statement, values)
    yield from stated_changes(statement, values)
    stated = " ".join(fact.reading for fact in material.prose).lower()
    given = " ".join([stated, *(fact.reading.lower() for fact in material.evidence if fact.triple)])
    loose = (each for each in proportions_in(statement) if not _is_said(each, given))
    amounts = [*values, *(Comparison(each, "absent") for each in loose)]
    for place, each in enumerate(amounts):
        # An amount that came in with the question or a heading is not this sentence's result.
        claimed = each.value
        if isinstance(claimed, Quantity) and not claimed.ordinal and claimed.text in sentence:
            wording = wording_of(statement, claimed.span, sentence, question)
            if is_over_all(bound := as_a_bound(claimed, wording), wording):
                yield from _over_all(each, bound, amounts[place + 1 :], wording, material)
            elif not (claimed.range_end or _is_a_name(claimed, statement, wording)):
                yield from _for_amount(each, claimed, statement, wording, material)
        elif isinstance(claimed, Date) and each.status == "equal" and each.evidence is not None:
            yield from _date_in_bounds(claimed, each, material.evidence[each.evidence])
    for one in (each for each in ones_in(statement) if each.text.lower() not in stated):
        if not any(overlap(one.span, each.value.span) for each in values):
            wording = wording_of(statement, one.span, statement, "")
            yield from filter(None, [count(one, statement, wording, material.with_neighbours, ())])
    if COMPARATIVE.search(statement):
        yield from _unless_stated(comparisons(statement, material.tables), statement, stated)
    answer = sentence if "?" in question and len(terms_of(sentence)) <= _NAME_TERMS else ""
    # A superlative that came in with a pronoun's meaning was an earlier sentence's claim.
    is_short = len(terms_of(sentence)) <= 2 * _NAME_TERMS
    is_joined = bool(answer) or (is_short and sentence.strip(" .") in statement)
    if words := [w for w in ranking_words(statement, question) if is_joined or w[0] in sentence]:
        ranked = superlatives(words, answer, question, material.with_neighbours)
        yield from _unless_stated(ranked, statement, stated)
    if MOVES.search(statement):
        yield from trends(statement, material.tables, material.prose)
    for word in ONLY.finditer(statement):
        wording = wording_of(statement, word.span(), statement, "")
        yield from filter(None, [only(word.span(), statement, wording, material.with_neighbours)])


def _is_said(proportion: Quantity, stated: str) -> bool:
    """Say whether the reference has "doubled" or "half" itself, in whatever words."""
    others = (*proportions_in(stated), *find_values(stated))
    return proportion.text.lower() in stated or any(
        isinstance(each, Quantity)
        and (each.amount, each.unit, each.noun)
        == (proportion.amount, proportion.unit, proportion.noun)
        for each in others
    )


def _is_a_name(claimed: Quantity, statement: str, wording: Wording) -> bool:
    is_numbered = _NAMED.search(wording.clause) and claimed.text.isdigit()
    return not claimed.unit and bool(
        _JOINED.search(wording.clause) or (is_numbered and not counts_things(statement, claimed))
    )


def _date_in_bounds(claimed: Date, comparison: Comparison, fact: Fact) -> Iterator[Computation]:
    stated = comparison.stated
    if stated and claimed.admits(stated) and comparison.fit >= _PLAINLY_STATED:
        words = f"{stated.text} is {'after' if claimed.side > 0 else 'before'} {claimed.text}"
        yield Computation(claimed.span, "agrees", computed_fact(words, f"{words}.", [fact]))


def _unless_stated(
    found: Iterator[Computation], statement: str, stated: str
) -> Iterator[Computation]:
    """Where the reference's prose makes the comparison itself, that is for the model to read."""
    for each in found:
        words = statement[slice(*each.span)]
        word = SUPERLATIVE.search(words) or COMPARATIVE.search(words)
        is_from_prose = each.fact and not any(
            fact.triple or fact.row for fact in each.fact.operands
        )
        if each.fact and not (is_from_prose and word and word[0].lower() in stated):
            yield each


def _over_all(
    comparison: Comparison,
    claimed: Quantity,
    later: Sequence[Comparison],
    wording: Wording,
    material: Material,
) -> Iterator[Computation]:
    stated = comparison.stated
    high = later[0].value if claimed.range_end and later else None
    is_bound = isinstance(stated, Quantity) and (SIDE[stated.bound] or (high and stated.range_end))
    ends = (comparison, *later[:1]) if high else ()
    is_said = all(
        each.status == "equal" and not material.evidence[each.evidence or 0].row for each in ends
    )
    is_prose = ends and is_said and material.evidence[comparison.evidence or 0].kind == "passage"
    if (comparison.status == "equal" and is_bound) or (
        is_prose and ends[0].evidence == ends[1].evidence
    ):
        return
    if high is None or isinstance(high, Quantity):
        wording = Wording(
            wording.clause.replace(high.text, "") if high else wording.clause, wording.rest
        )
        if found := over_all(claimed, high, wording, material.tables):
            # An amount that the evidence states of something else is not one of this list's.
            is_equal = comparison.status == "equal" and not (high or claimed.may_be_exact)
            holder = material.evidence[comparison.evidence or 0] if is_equal else None
            is_apart = holder and found.fact and holder not in found.fact.operands
            if not (found.outcome == "differs" and is_apart and holder and not holder.triple):
                yield found


def _for_amount(
    comparison: Comparison,
    claimed: Quantity,
    statement: str,
    wording: Wording,
    material: Material,
) -> Iterator[Computation]:
    """Try each kind of computing. An amount that the evidence states is seldom overruled."""
    standing = _standing(comparison, claimed, wording, material)
    if standing == "stated":
        return
    found: list[Computation | None] = []
    if unit := unit_of_span(claimed, wording):
        found.append(elapsed(claimed, unit, wording, material.tables, material.today))
    if claimed.unhedged and is_count(claimed, statement):
        found.append(count(claimed, statement, wording, material.with_neighbours, material.prose))
    if claimed.dimension == "share":
        found.append(share_of_rows(claimed, wording, material.tables))
    is_absent = standing == "absent"
    if is_absent and (two_steps := with_an_extra(claimed, wording, material.tables)):
        yield two_steps
    if operations := operations_for(claimed, wording):
        result = calculate(claimed, wording, operations, material.tables, is_absent)
        found.append(None if _counts_other_things(claimed, result) else result)
        if _is_plainly_a_result(claimed, statement, wording, material.evidence):
            found.append(Computation(claimed.span, "unknown"))
    if is_absent and not any(each and each.outcome in ("agrees", "differs") for each in found):
        found.append(from_a_total(claimed, wording, material.tables))
        found.append(between_the_only_two(claimed, wording, material.tables))
    results = [
        each if wording.is_bare else _unless_far_off(each, claimed) for each in found if each
    ]
    for outcome in _OUTCOMES[standing]:
        yield from (each for each in results if each.outcome == outcome)


def _counts_other_things(claimed: Quantity, result: Computation | None) -> bool:
    """The "two" of "two papers" is not the gap between their citations."""
    if not (result and result.fact and result.outcome == "differs" and claimed.noun):
        return False
    is_small = claimed.amount <= _SMALL_COUNT and not claimed.direction
    return is_small and claimed.noun not in terms_of(result.fact.reading)


def _unless_far_off(result: Computation, claimed: Quantity) -> Computation:
    """Many times off, the words were more likely misread than the sum done wrong.

    A whole power of ten is a slip of scale, and a small count can be anything.
    """
    right = next(iter(find_values(result.correction or "")), None)
    if not (isinstance(right, Quantity) and right.amount and abs(claimed.amount) > _SMALL_COUNT):
        return result
    if claimed.noun and claimed.amount < right.amount:
        return result  # a few of many were counted
    orders = abs(math.log10(abs(right.amount / claimed.amount)))
    is_far_off = orders > _FAR_OFF and abs(orders - round(orders)) > _SLIP
    return Computation(claimed.span, "unknown") if is_far_off else result


def _is_plainly_a_result(
    claimed: Quantity, statement: str, wording: Wording, evidence: Sequence[Fact]
) -> bool:
    """Say whether the words call an amount a total or the like, where the evidence has none."""
    named = _RESULT.search(wording.clause)
    is_aside = statement[: claimed.span[0]].endswith("(")  # such as the same in another unit
    if is_aside or claimed.bound != "exact" or not claimed.unhedged:
        return False
    words = wording.unhedged
    is_margin = DIRECTED.search(words) and (claimed.unit or " than " in words)
    if claimed.change == "by" or is_margin:
        return True
    return bool(named and not is_multiplier(claimed)) and not any(
        named and label_terms(named[0]) & label_terms(fact.reading) for fact in evidence
    )


def _standing(
    comparison: Comparison, claimed: Quantity, wording: Wording, material: Material
) -> Literal["stated", "mentioned", "chance", "absent"]:
    """Say how far the evidence has an amount as it is. A cell may hold its digits by chance."""
    stated = comparison.stated
    if comparison.status != "equal" or not isinstance(stated, Quantity):
        # The evidence is only a part of what the reference says.
        others = (each for fact in material.prose for each in find_values(fact.reading))
        is_said = claimed.unit and not claimed.change and any(map(claimed.same_as, others))
        return "mentioned" if comparison.status == "elsewhere" or is_said else "absent"
    fact = material.evidence[comparison.evidence or 0]
    entity = fact.triple[2] if fact.triple and fact.nodes and fact.nodes[2] else ""
    if claimed.noun and not stated.noun and entity.endswith(stated.text):
        return "absent"  # "40 poems" and the entity Poem 40
    fits = comparison.fit >= _PLAINLY_STATED
    if SIDE[claimed.bound] and stated.term != claimed.term:
        is_near = is_close(claimed, claimed.in_own_unit(stated) or 0)
        return "mentioned" if fits or is_near else "chance"
    if claimed.noun and claimed.noun == stated.noun and not cues_in(wording):
        return "stated" if fits else "mentioned"
    if not (fact.row or fact.triple):
        if claimed.dimension != stated.dimension and stated.noun:
            return "chance"
        return "stated" if fits and not wording.is_bare else "mentioned"
    cell = fact.reading[: stated.span[0]].rpartition("; ")[2]
    cues = cues_in(wording)
    is_such_a_cell = cues & cues_in(Wording(" ".join((*fact.owners[-1:], cell)), ""))
    if is_such_a_cell or (claimed.change and claimed.unit == stated.unit == "percent"):
        return "stated" if fits else "mentioned"
    is_named = wording.share_of(label_terms(cell)) >= 0.5
    if claimed.dimension == "share" and is_precise(claimed) and cues <= {"share"}:
        return "chance" if wording.is_bare else "mentioned"
    # In "grew 15%, reaching 9,200", the other amount is the change.
    if is_named and any(getattr(each, "direction", 0) for each in wording.values):
        return "mentioned"
    if not is_named or cues - {"sum"}:
        return "chance"
    return "stated" if fits and not cues else "mentioned"
