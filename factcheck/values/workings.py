"""A formula's result as evidence: the working for a person, and a sentence for a model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..types import Fact
from .figures import Figure, Wording, computed_fact, in_a_row, label_terms
from .formulas import Formula, orientation
from .kinds import Quantity
from .qualifiers import LESS, MORE

_SHOWN = 8
_NAME_WORDS = 7
_CLUTTER = re.compile(
    r"(?i)\(\d\)|(?<=\d{4}) ?\d\b|\(?(?:in )?\S*(?:['’]000|thousands|millions)\)?|\S*[$€£]m?"
)
_COMPARATIVE = re.compile(rf"(?i)\b(?:(?P<more>{MORE})|{LESS})\b")
_ASKED = re.compile(r"(?i)\b(?:increase ?/ ?\(?decrease\)?|change|difference|increase|decrease)")
_WORKINGS = {
    "difference": "{0} − {1}",
    "change": "({0} − {1}) / {1}",
    "ratio": "{0} / {1}",
    "product": "{0} × {1}",
    "part": "{0} × {1}",
    "less": "{0} × (1 − {1})",
    "plus": "{0} × (1 + {1})",
}


def _added(terms: Sequence[str], count: int) -> str:
    return " + ".join(terms[:_SHOWN]) + (f" + … ({count:,} in all)" if count > _SHOWN else "")


def _working(formula: Formula) -> str:
    texts = [each.value.text for each in formula.operands[: 2 * _SHOWN]]
    texts = [f"({text})" if text[0] in "-−–" else text for text in texts]
    count = len(formula.operands)
    if formula.operation == "sum":
        return _added(texts, count)
    if formula.operation == "mean" and formula.is_median:
        return f"the median of {_added(texts, count).replace(' +', ';')}"
    if formula.operation == "mean":
        return f"({_added(texts, count)}) / {count:,}"
    if formula.operation == "share":
        return f"{texts[0]} / ({_added(texts[1:], count - 1)})"
    if formula.operation == "bill":
        return _added(
            [f"{a} × {b}" for a, b in zip(texts[::2], texts[1::2], strict=True)], count // 2
        )
    return _WORKINGS[formula.operation].format(*texts)


def _tidy(label: str) -> str:
    """Drop a label's footnote marks and its note of scale."""
    label = re.sub(r"\bFY(\d\d)\d?\b", r"FY 20\1", label)
    return " ".join(_CLUTTER.sub(" ", label).split()).strip(" .,:")


def _if_said(label: str, wording: Wording) -> str:
    """Keep a title or a section only if the claim speaks of it. Else it would only distract."""
    label = _tidy(re.split(r"\(|:| by | per ", label)[0])
    return label if wording.share_of(label_terms(label)) >= 0.5 else ""


def _parts(operands: Sequence[Figure], wording: Wording) -> tuple[str, list[str]]:
    """Return what the operands have in common, and what tells each from the others."""
    first = operands[0]
    names = [_tidy(each.item.name) for each in operands]
    columns = [_tidy(each.entry.column) for each in operands]
    if first.kind == "prose" and any(len(name.split()) > _NAME_WORDS for name in names):
        # A whole clause is no name. The operands' own sentences say what each amount is.
        return "", [each.value.text for each in operands]
    section = _if_said(first.item.about, wording) if first.kind == "grid" else ""
    topic = _if_said(first.title, wording)
    if len(set(names)) == 1 and len(set(columns)) > 1:
        shared, own = [names[0] or "the total", section, topic], columns
    elif len(set(columns)) == 1:
        shared, own = [topic, columns[0]], names
    else:
        shared, own = [], [_tidy(each.label) for each in operands]
    return " ".join(filter(None, dict.fromkeys(shared))), own


def _of(shared: str, link: str = "of") -> str:
    return f" {'in' if shared[:4].isdigit() else link} {shared}" if shared else ""


def _compared(formula: Formula, result: str, wording: Wording) -> str:
    """Word a difference or a change, in the manner that the claim does."""
    first, second = formula.operands
    shared, (own, other) = _parts(formula.operands, wording)
    amounts = formula.amounts
    rose, size = amounts[0] >= amounts[1], result.removeprefix("-")
    if comparative := _COMPARATIVE.search(wording.clause):
        word = comparative[0] if bool(comparative["more"]) == rose else "more" if rose else "less"
        return f"{own}{_of(shared, 'in')} is {size} {word} than {other}."
    is_share = formula.operation == "change"
    if not (orientation(first, second, wording) or is_share):
        return f"The difference{_of(shared, 'in')} between {own} and {other} is {result}."
    if not shared:
        shared, own, other = first.label, first.value.text, second.value.text
    if wording.is_bare:
        asked = _ASKED.search(wording.clause)
        what = f"{'percentage ' * is_share}{asked[0] if asked else 'change'}"
        places = [wording.place_of(label_terms(each)) or 0 for each in (own, other)]
        if "between" in wording.clause or places[0] < places[1]:
            own, other = (other, own) if places[0] < places[1] else (own, other)
            return f"The {what} in {shared} between {other} and {own} is {result}."
        return f"The {what} in {shared} from {other} to {own} is {result}."
    verb = "increased" if rose else "decreased"
    return f"{shared} {verb} by {size} from {other} to {own}."


def _reading(formula: Formula, result: str, wording: Wording) -> str:
    operands, operation = formula.operands, formula.operation
    first, second = operands[:2]
    if operation in ("difference", "change"):
        return _compared(formula, result, wording)
    if operation in ("sum", "mean"):
        shared, names = _parts(operands, wording)
        noun = "total" if operation == "sum" else "median" if formula.is_median else "average"
        among = in_a_row(list(dict.fromkeys(filter(None, names))))
        is_each_named = all(wording.share_of(each.name) == 1 for each in operands[:_SHOWN])
        is_group = formula.grouping in ("column", "section", "chosen") and not is_each_named
        if is_group and first.kind != "prose":
            among = f"all {len(operands):,} {first.title} {formula.condition} ({among})"
        verb = "totals" if noun == "total" else "averages"
        if re.search(rf"\b{noun[:5]}e?(?:l?ed|s)\b", wording.clause) and shared:
            return f"{shared} {verb} {result} over {among}."
        return f"The {noun}{_of(shared)} for {among} is {result}."
    if operation == "share":
        return (
            f"{first.item.name} accounts for {result} of the total {_parts(operands, wording)[0]}."
        )
    if operation == "ratio":
        shared, (own, other) = _parts(operands, wording)
        if first.kind == "prose" and "□ of" in wording.clause:
            return f"{own}: {first.value.text} out of {second.value.text}, which is {result}."
        if result.endswith("%"):
            return f"{own} as a percentage of {other or 'the total'}{_of(shared)} is {result}."
        if "ratio" not in wording.terms:
            times = result if re.search("[a-z]", result) else f"{result} times"
            if re.search(r"\b(?:per|each|apiece)\b", wording.clause):
                return f"{own}{_of(shared)} is {result} per {other}."
            if first.follows(second):
                return f"{shared} {times} from {other} to {own}: it was {times} as much."
            much = "many" if "as many" in wording.clause else "much"
            return f"{own} has {times} as {much} {shared} as {other}."
        return f"The ratio of {own} to {other or 'the total'}{_of(shared)} is {result}."
    if operation == "bill":
        lines = zip(operands[::2], operands[1::2], strict=True)
        goods = [f"{count.value.text} × {price.item.name}" for price, count in lines]
        return f"The total for {in_a_row(goods)} comes to {result}."
    amount = second.value.text
    if operation == "product":
        counted = second.item.name if second.kind == "claim" else second.entry.column
        counted = "" if isinstance(second.value, Quantity) and second.value.unit else counted
        return f"{first.label}: for {amount} {counted}, the total cost comes to {result}."
    if operation == "part":
        return f"{first.label}: the {amount} {second.label} is {result}."
    return f"{first.label}: with the {amount} {second.label}, it comes to {result}."


def worked(formula: Formula, result: str, wording: Wording) -> Fact:
    # A gap that is given with no sign is the larger amount less the smaller.
    is_a_gap = formula.operation == "difference" and not re.search("[-−–]", result)
    is_turned = is_a_gap and (formula.result or 0) < 0
    written = replace(formula, operands=formula.operands[::-1]) if is_turned else formula
    labels = list(dict.fromkeys(each.label or each.title for each in written.operands[:_SHOWN]))
    shown = f"{_working(written)} = {result} ({'; '.join(label[:60] for label in labels)})"
    sources = (each.entry.fact for each in formula.operands if each.kind != "claim")
    return computed_fact(shown.removesuffix(" ()"), _reading(formula, result, wording), sources)
