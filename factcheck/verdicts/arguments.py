"""Whether each id, amount, date, address and name in a tool call was given to the model."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..alignment import derivations, spellings
from ..alignment.given import Given, Source, amount_in
from ..inputs.argument_kinds import Kind, kind_of
from ..inputs.calls import Call, Leaf, leaves_of
from ..references.loading import listed
from ..reports import Argument, ToolCall
from ..text.terms import fold
from ..values import Date, find_values

_FINDERS = {
    "id": spellings.find_id,
    "address": spellings.find_address,
    "place": spellings.find_place,
    "name": spellings.find_name,
}
_IN_CENTS = re.compile(r"(?<!per)cents?\b|minor|smallest|pence", re.IGNORECASE)


def judge_call(call: Call, given: Given) -> ToolCall:
    judged = ToolCall(id=call.id, name=call.name, arguments=call.arguments)
    try:
        leaves = list(leaves_of(call.decoded(), call.schema))
    except (ValueError, RecursionError):
        # An application may repair it, and then run what nobody has read.
        fault = Argument(path="", value=call.arguments, verdict="unsupported", reason="not JSON")
        return judged.model_copy(update={"skipped": [""]} if call.trusted else {"values": [fault]})
    kinds = [None if call.trusted else kind_of(leaf, call.name) for leaf in leaves]
    amounts = defaultdict[tuple[str, ...], list[float]](list)
    for leaf in (leaf for leaf, kind in zip(leaves, kinds, strict=True) if kind == "amount"):
        amounts[leaf.keys].append(_amount(leaf))
    values, skipped = [], []
    for leaf, kind in zip(leaves, kinds, strict=True):
        if kind and (argument := _judge(leaf, kind, given, amounts[leaf.keys])):
            values.append(argument)
        else:
            skipped.append(leaf.path)
    return judged.model_copy(update={"values": values, "skipped": skipped})


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _amount(leaf: Leaf) -> float:
    return math.nan if (amount := amount_in(leaf.value)) is None else amount


def _choices(leaf: Leaf) -> Iterator[str]:
    """A description's examples are left out: a model that copies one has made its value up."""
    for schema in leaf.schemas:
        for key in ("enum", "const", "default"):
            yield from (fold(_text(each)) for each in listed(schema.get(key)))


def _judge(leaf: Leaf, kind: Kind, given: Given, beside: Sequence[float]) -> Argument | None:
    """Return None for a value that turns out to be the model's to choose."""
    text = _text(leaf.value)
    found = Argument(path=leaf.path, value=text, kind=kind, verdict="supported", reason="given")
    if fold(text) in _choices(leaf):
        return found.model_copy(update={"source": "the tool's schema"})
    sources, follows = given.around(text), False
    if kind == "amount":
        if (amount := _amount(leaf)) in (0, 1):  # nothing, or "a" thing
            return None
        readings = _readings(amount, leaf, sources)
        source = next(filter(None, (derivations.find_amount(r, sources) for r in readings)), None)
        follows = not source and any(
            derivations.follows_from_amounts(each, sources, beside) for each in readings
        )
    elif kind == "date":
        if not (day := next((each for each in find_values(text) if isinstance(each, Date)), None)):
            return None
        source = derivations.find_date(day, sources)
        follows = not source and derivations.follows_from_dates(day, sources, given.today)
        if not (source or follows) and derivations.is_open(sources, given.today):
            return None
    else:
        source = _FINDERS[kind](text, sources)
    if source:
        reason = "agreed to" if source.role == "assistant" else "given"
        return found.model_copy(update={"source": source.name, "reason": reason})
    if follows:
        return found.model_copy(update={"reason": "computed"})
    fault = {"verdict": "unsupported", "reason": f"{kind} not given"}
    if kind in ("id", "address") and (near := spellings.closest(text, sources)):
        fault |= {"closest": near[0], "source": near[1].name}
    return found.model_copy(update=fault)


def _readings(amount: float, leaf: Leaf, sources: Sequence[Source]) -> list[float]:
    """Payment APIs count in cents. Unless the tool says so, 5000 is not taken for $50."""
    described = " ".join([*leaf.keys[-1:], *(str(s.get("description")) for s in leaf.schemas)])
    has_cents = amount % 1 == 0 and amount % 100 and derivations.find_amount(amount / 100, sources)
    return [amount, amount / 100] if has_cents or _IN_CENTS.search(described) else [amount]
