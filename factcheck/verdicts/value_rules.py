"""The rules on exact values."""

import re
from collections.abc import Iterator, Sequence

from ..text.rewrite import Span, overlap
from ..types import Computation, Fact
from ..values import Comparison, Literal, Quantity, find_values
from ..values.kinds import SIDE
from .case import Case, Ruling
from .cell_rules import wrong_period, wrong_row
from .explaining import explain

# Nobody paraphrases these, so one that the reference lacks is made up.
_VERBATIM_KINDS = frozenset({"url", "email", "phone", "issue", "hash", "id"})
_FIGURES = ("money", "share", "points", "time")


def _computed(case: Case, outcome: str) -> Iterator[tuple[Span, Computation]]:
    for each in () if case.edge.negated else case.alignment.computations:
        if each.outcome == outcome and (span := case.within(each.span)):
            yield span, each


def wrong_result(case: Case) -> Ruling | None:
    for span, each in _computed(case, "differs"):
        cited = [each.fact] if each.fact else []
        return Ruling("contradicted", "result differs", span, cited, each.correction)
    return None


def not_computed(case: Case) -> Ruling | None:
    """A result that the reference lacks, and that code cannot work out, is not left to a guess."""
    for span, _ in _computed(case, "unknown"):
        return Ruling("unsupported", "cannot be computed", span, case.cited)
    return None


def wrong_value(case: Case) -> Ruling | None:
    if case.edge.negated:
        return None  # "It did not cost $84 million" agrees with a source that says $48 million
    for each in case.alignment.values:
        if not (span := case.within(each.value.span)):
            continue
        if each.status == "differs" and each.evidence is not None:
            fact = case.alignment.evidence[each.evidence]
            correction = each.stated.text if each.stated and not each.dissent else None
            if (
                isinstance(each.stated, Quantity)
                and each.stated.range_end
                and each.stated.term == each.value.term
            ):
                correction = None  # it is one end of a range
            if lead := _misread_part(each):
                span, correction = (max(0, span[0] - lead), span[1]), None
            return Ruling("contradicted", "value differs", span, [fact], correction)
        if _is_invented(each, case.alignment.evidence):
            return Ruling("unsupported", "value absent", span, case.cited)
    return None


def unlisted_amount(case: Case) -> Ruling | None:
    """An amount with a unit is not left to the scorer where its nearest rival rules it out.

    A record, a table or a graph words nothing loosely. In prose, only the same digits with another
    sign, scale, unit or decimal point are that plain, and a limit where the reference has another.
    """
    for each in () if case.edge.negated else case.alignment.values:
        value, stated, span = each.value, each.stated, case.within(each.value.span)
        if not (span and each.status == "doubtful" and each.evidence is not None):
            continue
        if isinstance(value, Quantity) and isinstance(stated, Quantity) and value.unit:
            fact = case.alignment.evidence[each.evidence]
            sources = (one for cited in (fact, *case.cited) for one in cited.operands or [cited])
            prose = [one for one in sources if one.kind == "passage" and not one.row]
            is_listed = not any(one is fact or _has_an_amount(one) for one in prose)
            same_digits = abs(value.amount / value.scale) == abs(stated.amount / stated.scale)
            same_digits |= re.findall(r"\d", value.text) == re.findall(r"\d", stated.text) != []
            same_digits |= value.unit != stated.unit and _is_shifted(value, stated)
            is_misread = same_digits and not (SIDE[value.bound] or SIDE[stated.bound])
            is_misread &= each.fit > 0 or value.dimension != "time"  # periods share a few digits
            is_misread |= value.limit and stated.limit and value.unit == stated.unit
            # Of "fell 12%" against "rose 12%", the verb is what is wrong.
            is_reversed = value.direction * stated.direction < 0
            if value.amount and not is_reversed and (is_listed or is_misread):
                return Ruling("unsupported", "value absent", span, [fact])
    return None


def unexplained_amount(case: Case) -> Ruling | None:
    """A price, share, period or multiple that no reference has and no working gives is a guess.

    Other counts are left to the scorer, since prose implies them in too many ways. So are an
    agent's amounts, which often take several steps over what earlier turns gave.
    """
    alignment = case.alignment
    if any(fact.role != "context" for fact in alignment.evidence):
        return None
    statement = alignment.claims.statement.text
    for each in () if case.edge.negated else alignment.values:
        value, span = each.value, case.within(each.value.span)
        if not (span and isinstance(value, Quantity) and each.status in ("absent", "doubtful")):
            continue
        is_a_figure = value.dimension in _FIGURES and any(map(str.isdigit, value.text))
        is_a_multiple = statement.startswith(" times as ", value.span[1])
        is_worked = any(overlap(value.span, other.span) for other in alignment.computations)
        is_known = value.term in alignment.weights or value.unhedged in alignment.question
        is_exact = value.amount and value.bound == "exact"
        if (is_a_figure or is_a_multiple) and is_exact and not (is_worked or is_known):
            if case.judgement.contradicted > 0.5:
                return explain(case, case.cited, [span])
            return Ruling("unsupported", "value absent", span, case.cited)
    return None


def _is_shifted(claimed: Quantity, stated: Quantity) -> bool:
    """Say whether a conversion only has its point in the wrong place: 15 points for 150 bp."""
    converted = claimed.in_own_unit(stated) if stated.unit else None
    return bool(converted) and f"{converted:e}"[:8] == f"{claimed.amount:e}"[:8]


def _has_an_amount(fact: Fact) -> bool:
    return any(isinstance(each, Quantity) for each in find_values(fact.reading))


def _misread_part(comparison: Comparison) -> int:
    """Where an amount is right and its "by" or "to" is not, return how far back that starts."""
    value, stated = comparison.value, comparison.stated
    if isinstance(value, Quantity) and isinstance(stated, Quantity):
        parts = {value.change, stated.change}
        if value.change and value.amount == stated.amount and len(parts - {None}) == 2:
            return len(value.change) + 1
    return 0


def _is_invented(comparison: Comparison, evidence: Sequence[Fact]) -> bool:
    value = comparison.value
    if not isinstance(value, Literal) or comparison.status not in ("absent", "doubtful"):
        return False
    kind = value.kind.split()[0]
    if kind != "id":
        return kind in _VERBATIM_KINDS
    # "UA123" is also written "UA 123", and "SHA256" opens the key `sha256Sum`.
    spelt = re.compile(rf"\b(?i:{'[-_ ]?'.join(value.key)})(?:\b(?!-\d)|(?=[A-Z][a-z]{{2}}))")
    return not any(spelt.search(f"{fact.lead} {fact.reading}") for fact in evidence)


VALUE_RULES = (
    wrong_result,
    wrong_value,
    wrong_period,
    wrong_row,
    not_computed,
    unlisted_amount,
    unexplained_amount,
)
