"""Results that follow in one step from amounts that the response has just given or named.

"£24 more (£6 a day)" and "Total: £604" say too little to choose a formula by. But the text has
chosen the operands, and they are so few that a fit is seldom chance. The model judges the words.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations
from math import fsum, isclose
from typing import NamedTuple

from ..types import Computation
from .arithmetic import agrees, direction_of
from .figures import Wording, are_alike, computed_fact, in_a_row
from .formulas import SUBTRACTS, Formula, cues_in, orientation
from .kinds import SIDE, Quantity
from .operands import Operand
from .spelling import written_like

_BY_CHANCE = 0.15
"""The most that the odds may be that a wrong amount of the same size would have fitted too."""
_NEAR = 2
_ABOUT = 0.03


class _Step(NamedTuple):
    work: Callable[[Sequence[float]], float]
    working: str
    reading: str


_STEPS = {
    "sum": _Step(fsum, "{added}", "{all} together come to {result}."),
    "difference": _Step(
        lambda x: x[0] - x[1], "{0} − {1}", "{0} is {result} more than {1}, a gap of {result}."
    ),
    "product": _Step(lambda x: x[0] * x[1], "{0} × {1}", "{0} for {1} comes to {result}."),
    "quotient": _Step(lambda x: x[0] / x[1], "{0} / {1}", "{0} over {1} is {result} each."),
    "part": _Step(lambda x: x[0] * x[1] / 100, "{0} × {1}", "{1} of {0} is {result}."),
    "share": _Step(lambda x: 100 * x[0] / x[1], "{0} / {1}", "{0} is {result} of {1}."),
    "rise": _Step(
        lambda x: 100 * (x[0] / x[1] - 1), "({0} − {1}) / {1}", "{0} is up {result} from {1}."
    ),
    "fall": _Step(
        lambda x: 100 * (1 - x[0] / x[1]), "({1} − {0}) / {1}", "{0} is down {result} from {1}."
    ),
}

Way = tuple[str, tuple[Operand, ...]]


def following(
    claimed: Quantity, wording: Wording, quoted: Sequence[Operand], named: Sequence[Operand]
) -> Computation | None:
    """Try the amounts that the response has `quoted` first, and then ever more of the `named`."""
    cues = cues_in(wording)
    is_a_mean = "mean" in cues and not (claimed.change or claimed.direction)
    if SIDE[claimed.bound] or is_a_mean or wording.is_bare or not claimed.amount:
        return None
    said = {(each.exact, each.fact.text) for each in quoted}
    others = [each for each in named if (each.exact, each.fact.text) not in said]
    closest = [each for each in others if _is_pointed_to(each, wording, quoted, others)]
    for operands in (quoted, [*closest, *quoted[-1:]], [*others, *quoted]):
        ways = [way for way in _ways(claimed, operands) if _is_allowed(way, claimed, cues)]
        ways = [way for way in ways if _keeps_to_the_words(way, claimed, wording, named)]
        ways = [way for way in ways if any(each.fact.source != "question" for each in way[1])]
        results = [_results(way, claimed) for way in ways]
        for way, amounts in reversed(list(zip(ways, results, strict=True))):
            if (amount := next((a for a in amounts if _fits(claimed, a)), None)) is not None:
                odds = _odds_of_a_chance_fit(claimed, amount, {each[0] for each in results})
                return _worked(way, amount, claimed) if odds <= _BY_CHANCE else None
    return None


def _is_pointed_to(
    operand: Operand, wording: Wording, quoted: Sequence[Operand], others: Sequence[Operand]
) -> bool:
    """Say whether a cell is beside the last quoted amount, or the words pick out its place."""
    if not (figure := operand.figure) or figure.kind == "prose":
        return False
    if quoted and operand.fact.text == quoted[-1].fact.text:
        return True
    cells = [each.figure for each in others if each.figure and each.figure.table == figure.table]
    shared = frozenset.intersection(*(each.terms for each in cells))
    said = wording.terms | wording.other_terms
    return all(
        not (own := label - shared) or not own.isdisjoint(said)
        for label in (figure.name, figure.column)
    )


def _is_allowed(way: Way, claimed: Quantity, cues: set[str]) -> bool:
    """Figures that the response has not quoted are added or subtracted only if a word says so."""
    step, is_quoted = way[0], not any(each.figure for each in way[1])
    direction = claimed.direction or -(claimed.amount < 0)
    if step in ("rise", "fall"):
        return direction in (0, 1 if step == "rise" else -1)
    if step == "sum":
        is_on_top = "after" in cues and sum(not each.figure for each in way[1]) == 1
        is_plain = (is_quoted or is_on_top) and cues.isdisjoint(("difference", "comparison"))
        return "sum" in cues or is_plain
    if step == "difference":  # between two shares it is in points
        is_asked = cues & SUBTRACTS or (is_quoted and "sum" not in cues)
        return bool(is_asked) and claimed.dimension != "share"
    return step != "share" or claimed.change != "by"


def _keeps_to_the_words(
    way: Way, claimed: Quantity, wording: Wording, named: Sequence[Operand]
) -> bool:
    """Two figures must be all that the clause names, and in the order that it puts them."""
    step, (first, second) = way[0], (each.figure for each in way[1][:2])
    if not (first and second) or step in ("product", "part"):
        return True
    rows = (each.figure for each in named if each.figure and each.figure.table == first.table)
    labels = frozenset().union(*(each.terms for each in rows if each.kind != "prose"))
    if labels & wording.terms - first.terms - second.terms:
        return False
    order = orientation(first, second, wording)
    if step == "difference":
        said = direction_of(Formula("difference", (first, second)), wording)
        direction = -1 if claimed.amount < 0 else said or claimed.direction
        return order * direction >= 0 and bool(order or claimed.amount > 0)
    return order >= 0 or step not in ("rise", "fall")


def _is_of_its_kind(operand: Operand, claimed: Quantity) -> bool:
    value = operand.value
    if claimed.dimension == "points" or (claimed.noun == "point" and value.dimension == "share"):
        return value.dimension == "share"
    if claimed.unit and not value.unit:  # a record's bare number may be a price
        return not operand.is_count or (claimed.dimension == "time" and not value.noun)
    return bool(claimed.unit) == bool(value.unit) and claimed.in_own_unit(value) is not None


def _go_together(first: Operand, second: Operand) -> bool:
    one, other = first.figure, second.figure
    if not are_alike(first.value, second.value) or first.exact == second.exact:
        return False
    for cell, said in ((one, second), (other, first)):
        if cell and cell.kind == "grid" and said.fact.row and not said.figure:
            return cell.entry.fact.text == said.fact.text or cell.entry.column in said.label
    return not (one and other) or one.shares_row(other) or one.shares_column(other)


def _ways(claimed: Quantity, operands: Sequence[Operand]) -> Iterator[Way]:
    shares = [each for each in operands if each.value.dimension == "share"]
    own = [each for each in operands if _is_of_its_kind(each, claimed)]
    if claimed.dimension == "share":
        amounts = [each for each in operands if each not in shares]
        for pair in (pair for pair in permutations(amounts, 2) if _go_together(*pair)):
            yield "rise" if pair[0].exact > pair[1].exact else "fall", pair
            if pair[0].exact < pair[1].exact:
                yield "share", pair
    for first, second in combinations(own, 2):
        if _go_together(first, second) or not (first.figure or second.figure):
            yield "sum", (first, second)
            yield "difference", (first, second) if first.exact > second.exact else (second, first)
    listed = [each for each in own if not each.figure]
    yield from (("sum", tuple(listed[start:])) for start in range(len(listed) - 2))
    yield from (("sum", tuple(listed[:end])) for end in range(3, len(listed)))
    for amount in (each for each in own if each not in shares):
        for other in (each for each in operands if each is not amount):
            if other.is_count:
                yield "product", (amount, other)
                if not (amount.figure or other.figure):
                    yield "quotient", (amount, other)
            elif other in shares:
                yield "part", (amount, other)


def _results(way: Way, claimed: Quantity) -> list[float]:
    """Work it out from the reference's amounts, and from the response's, which may be rounded."""
    step, operands = way
    unit = operands[0].value if step in ("share", "rise", "fall") else claimed
    scaled = len(operands) if step not in ("product", "quotient", "part") else 1
    factors = [
        (unit.in_own_unit(each.value) or each.value.amount) / (each.value.amount or 1)
        for each in operands[:scaled]
    ] + [1] * (len(operands) - scaled)
    readings = ([each.exact for each in operands], [each.value.amount for each in operands])
    return [
        _STEPS[step].work([a * f for a, f in zip(amounts, factors, strict=True)])
        if all(amounts)
        else 0
        for amounts in readings
    ]


def _leeway(claimed: Quantity) -> float:
    return max(0.5001 * claimed.step, _ABOUT * abs(claimed.amount) * (claimed.bound != "exact"))


def _fits(claimed: Quantity, amount: float) -> bool:
    signed = amount if claimed.amount > 0 else -amount
    return agrees(claimed, signed) and abs(signed - claimed.amount) <= _leeway(claimed)


def _odds_of_a_chance_fit(claimed: Quantity, fitted: float, results: set[float]) -> float:
    """One of the `results` is the right one. A wrong amount would have to meet another."""
    size = abs(claimed.amount)
    near = sum(size / _NEAR <= each <= size * _NEAR for each in results)
    if isclose(fitted, size) and claimed.bound == "exact":  # "£100" was not rounded
        return (near - 1) * min(claimed.step, max(1, size / 20)) / (size * (_NEAR - 1 / _NEAR))
    return near * 2 * _leeway(claimed) / (size * (_NEAR - 1 / _NEAR))


def _worked(way: Way, amount: float, claimed: Quantity) -> Computation:
    step, operands = _STEPS[way[0]], way[1]
    texts = [each.value.text.lstrip("-−") for each in operands]
    named = [f"{t} ({e.label})" if e.label else t for t, e in zip(texts, operands, strict=True)]
    result = written_like(amount, claimed)
    labels = "; ".join(filter(None, (each.label for each in operands)))
    working = f"{step.working.format(*texts, added=' + '.join(texts))} = {result} ({labels})"
    reading = step.reading.format(*named, all=in_a_row(named), result=result)
    sources = (fact for each in operands for fact in each.fact.operands or [each.fact])
    fact = computed_fact(working.removesuffix(" ()"), reading, sources)
    return Computation(claimed.span, "agrees", fact)
