"""Claims about every one of some amounts: "all under $50", "they range from 41 to 47 minutes"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..text.rewrite import hull
from ..types import Computation, Table
from .arithmetic import agrees
from .figures import Figure, Wording, computed_fact, in_a_row, label_terms
from .formulas import CUES, amounts_of
from .kinds import SIDE, Bound, Quantity
from .selecting import MONEY, meets_bound, select
from .spelling import written_like

_EVERY = re.compile(
    r"(?i)\b(?:(?P<all>all|both|every(?:one|body|thing)?)|each"
    r"|(?P<none>none|nobody|nothing|neither|no(?= \w+ )))\b(?!-)"
)
_RANGES = re.compile(r"(?i)\b(?:rang\w+|var(?:y|ies|ied)|spans?)\b")
_NOT_EVERY = re.compile(r"(?i)\b(?:in all|not all|almost|nearly all)\b")
_PAST_A_LIMIT = re.compile(r"\b(?:(above|over)|below|under) the (?:\w+ ){1,3}of □")


def as_a_bound(claimed: Quantity, wording: Wording) -> Quantity:
    """Read "below the limit of 10" as "below 10"."""
    if claimed.bound != "exact" or not (found := _PAST_A_LIMIT.search(wording.clause)):
        return claimed
    side: Bound = "above" if found[1] else "below"
    return replace(claimed, bound=side, may_be_exact=True)


def is_over_all(claimed: Quantity, wording: Wording) -> bool:
    # Neither "every 30 seconds" nor "if you lose both keys, it costs £55" is about all of a list.
    before = wording.clause.partition("□")[0].rpartition(", ")[2].lower().removesuffix("every ")
    is_a_sum = CUES["sum"].search(_EVERY.sub("", wording.clause))
    every = None if is_a_sum or _NOT_EVERY.search(wording.clause) else _EVERY.search(before)
    if claimed.range_end:
        return claimed.range_end == "low" and bool(every or _RANGES.search(wording.clause))
    is_the_whole = before.endswith(("all ", "all of the "))  # "all 420 MW" is one amount
    return bool(
        every and (SIDE[claimed.bound] or (every["all"] and claimed.unit and not is_the_whole))
    )


def _groups(
    claimed: Quantity, wording: Wording, tables: Sequence[Table]
) -> Iterator[tuple[float, list[Figure]]]:
    said = (each for each in wording.values if isinstance(each, Quantity))
    sizes = {
        each.amount for each in said if wording.clause[: each.span[0]].lower().endswith("all ")
    }
    for table in (each for each in tables if each.is_whole):
        columns: defaultdict[object, list[Figure]] = defaultdict(list)
        kept = set(table.items if table.kind == "prose" else select(table, wording).items)
        for figure in amounts_of([table]):
            value = figure.value
            assert isinstance(value, Quantity)
            if figure.item in kept and (value.dimension == claimed.dimension or not value.unit):
                if table.kind != "prose":
                    columns[figure.entry.column].append(figure)
                elif claimed.comparable(value):
                    columns[(figure.terms | figure.about) & wording.terms].append(figure)
        for key, group in columns.items():
            first = group[0]
            if isinstance(key, frozenset):
                fit = 2 * len(key) / (len(wording.terms - label_terms("all every")) or 1)
                yield fit + (len(group) in sizes), group
                continue
            is_money = claimed.dimension == "money" and not first.column.isdisjoint(MONEY)
            has_unit = claimed.unit and isinstance(first.value, Quantity) and first.value.unit
            named = max(
                wording.share_of(first.column), 0.5 * wording.share_of(label_terms(first.title))
            )
            yield named + bool(is_money or has_unit or len(columns) == 1), group


def _has_its_unit(figure: Figure, wording: Wording) -> bool:
    """A bare number is in the claim's unit only under a label that the claim names."""
    has_unit = isinstance(figure.value, Quantity) and figure.value.unit
    return bool(has_unit or wording.share_of(figure.column))


def over_all(
    claimed: Quantity, high: Quantity | None, wording: Wording, tables: Sequence[Table]
) -> Computation | None:
    """`high` is the other end, if `claimed` opens a range."""
    ranked = sorted(_groups(claimed, wording, tables), key=lambda each: -each[0])
    ranked = [each for each in ranked if len(each[1]) > 1]
    if not ranked or ranked[0][0] < 1 or (ranked[1:] and ranked[1][0] == ranked[0][0]):
        return None
    group = ranked[0][1]
    values = [each.value for each in group if isinstance(each.value, Quantity)]
    amounts = [amount for each in values if (amount := claimed.in_own_unit(each)) is not None]
    if len(amounts) < len(group) or any(SIDE[each.bound] for each in values):
        return None
    least, most = min(amounts), max(amounts)
    every = _EVERY.search(wording.clause)
    if every and every[0].lower() in ("both", "neither") and len(group) > 2:
        return None  # which two are meant is not known
    if claimed.unit and claimed.dimension != "money" and not _has_its_unit(group[0], wording):
        return None
    model = high or claimed
    ends = written_like(least, model, 2), written_like(most, model, 2)
    if high and not every:
        holds = agrees(claimed, least) and agrees(high, most)
    elif high:
        holds = claimed.amount <= least and most <= high.amount
    elif SIDE[claimed.bound]:
        wanted = not (every and every["none"])
        holds = all(meets_bound(claimed, amount) == wanted for amount in amounts)
    else:
        holds = agrees(claimed, least) and agrees(claimed, most)
    first = group[0]
    names = in_a_row(list(dict.fromkeys(each.item.name for each in group if each.item.name)))
    what = f"{first.title} {first.entry.column} ({names})"
    what = first.item.about.replace(" ,", "") if first.kind == "prose" else what
    working = f"the {len(group):,} listed run from {ends[0]} to {ends[1]} ({names})"
    reading = f"{what}: they range from {ends[0]} to {ends[1]}"
    if holds and every:
        within = f"between {claimed.text} and {high.text}" if high else claimed.text
        if SIDE[claimed.bound] and within == claimed.unhedged:
            within = f"{claimed.bound} {within}"
        reading += f", so {'none is' if every['none'] else 'all of them are'} {within}"
    fact = computed_fact(working, f"{reading}.", (each.entry.fact for each in group))
    span = hull((claimed.span, model.span))
    correction = (
        (" and " if "between" in wording.clause else " to ").join(ends)
        if high and not every and not holds
        else None
    )
    return Computation(span, "agrees" if holds else "differs", fact, correction)
