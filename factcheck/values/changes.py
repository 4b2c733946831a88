"""A change that a statement gives with both of its ends: "up 9% from $170 to $198"."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from ..types import Computation
from .compare import Comparison
from .figures import computed_fact
from .kinds import SIDE, Quantity, Value
from .spelling import written_like

_GAP = r"(?:(?!\b(?:and|but|while|whereas|with|which|of)\b)[^□;:]){0,30}?"
# By where the change, its start and its end stand among three amounts.
_ORDERS = {
    (0, 1, 2): rf"□(?: points?)?[,(\s]+from □{_GAP} to □",
    (0, 2, 1): rf"□(?: points?)?,? to □{_GAP}from □",
    (1, 2, 0): rf"□{_GAP}(?:up|down)(?: by)? □(?: points?)? (?:from|on) □",
    (2, 0, 1): rf"from □{_GAP} to □{_GAP}(?:, | \()(?:up|down|an? \w+ of)(?: by)? □",
}
_PATTERNS = {order: re.compile(rf".*{pattern}") for order, pattern in _ORDERS.items()}
_ROUGHLY = 0.15


def stated_changes(statement: str, values: Sequence[Comparison]) -> Iterator[Computation]:
    """Contradict a change that its own two ends rule out, however they were rounded."""
    amounts = [each for each in values if isinstance(each.value, Quantity)]
    for at in range(len(amounts) - 2):
        three = amounts[at : at + 3]
        (a, b), (c, d), (e, _) = (each.value.span for each in three)
        frame = "□".join((statement[max(0, a - 5) : a], statement[b:c], statement[d:e], ""))
        for order, pattern in _PATTERNS.items():
            change, start, end = (three[place] for place in order)
            # A source that gives them together may have its reasons, such as constant currency.
            is_quoted = change.status == "equal" and change.evidence in (
                start.evidence,
                end.evidence,
            )
            if not is_quoted and pattern.fullmatch(frame):
                yield from _unless_it_fits(*(each.value for each in (change, start, end)))


def _unless_it_fits(change: Value, start: Value, end: Value) -> Iterator[Computation]:
    assert (
        isinstance(change, Quantity) and isinstance(start, Quantity) and isinstance(end, Quantity)
    )
    are_plain = all(each.bound == "exact" and each.amount > 0 for each in (start, end))
    is_a_change = change.direction or change.change == "by" or change.dimension == "points"
    if not (are_plain and is_a_change) or SIDE[change.bound] or start.unit != end.unit:
        return
    is_relative = change.dimension == "share" != start.dimension
    is_in_points = change.unit == "percentage_point" and start.dimension == "share"
    if not (
        is_relative or is_in_points or (change.unit == start.unit and start.dimension != "share")
    ):
        return

    def between(old: float, new: float) -> float:
        return 100 * (new / old - 1) if is_relative else new - old

    ends = ((each.amount - each.step / 2, each.amount + each.step / 2) for each in (start, end))
    possible = [between(old, new) for old, new in product(*ends)]
    claimed = abs(change.amount)
    leeway = max(change.step / 2, _ROUGHLY * claimed * (change.bound != "exact"))
    if any(min(possible) - leeway <= sign * claimed <= max(possible) + leeway for sign in (1, -1)):
        return
    written = written_like(abs(between(start.amount, end.amount)), change)
    working = f"from {start.text} to {end.text} is a change of {written}"
    yield Computation(change.span, "differs", computed_fact(working, f"{working}.", ()), written)
