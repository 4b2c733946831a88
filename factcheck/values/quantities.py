"""Amounts in digits or words, with their units, ranges and hedges."""

import re
from collections.abc import Iterator
from dataclasses import replace

from text_to_num import text2num

from ..text.terms import term_of
from .kinds import Bound, Date, Quantity
from .units import find_unit

_HEDGES: dict[Bound, str] = {
    "at least": "at least|no less than|no fewer than|a minimum of",
    "at most": "at most|up to|no more than|a maximum of|as many as|as much as",
    "above": "more than|just over|well over|over|above|greater than|in excess of|exceeding",
    "below": "less than|fewer than|just under|under|below",
    "nearly": "nearly|almost",
    "about": "about|around|approximately|roughly|an estimated|close to|some|circa|approx.",
}
_BOUNDS = {words: bound for bound, hedges in _HEDGES.items() for words in hedges.split("|")}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75}
_SMALL = (
    "(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)"
)
_SCALE = "(?:" + "|".join(_SCALES) + ")"
_QUANTITY = re.compile(
    rf"""(?:\b(?P<hedge>{"|".join(map(re.escape, _BOUNDS))})\ |(?P<tilde>~\ ?))?
    (?P<currency>(?:US)?[$€£¥₹]\ ?|\b(?:USD|EUR|GBP|INR|JPY|CAD|AUD|CHF)\ ?)?
    (?:
      (?P<minus>(?<![^\s(])[-−])?(?<!\d)(?:
        (?:(?P<whole>\d{{1,3}})\ )?(?P<top>[1-7])/(?P<bottom>[2348])(?![\d/])
        | (?P<digits>\d{{1,3}}(?:,\d{{3}}){{1,6}}(?!\d)|\d{{1,30}}|(?<![\w.])(?=\.\d)|(?=[½¼¾]))
          (?:\.(?P<decimals>\d{{1,30}})|\ ?(?P<vulgar>[½¼¾]))?
      )(?P<nth>(?:st|nd|rd|th)\b)?
      (?:[ -]?(?P<scale>{_SCALE})\b|(?P<short>k|mn?|bn?|tn)\b)?
    | \b(?P<words>(?:{_SMALL}|a(?=\ {_SCALE}))
        (?:(?:[ -]|\ -\ |(?<=hundred)\ and\ )(?:{_SMALL}|{_SCALE}))*)\b
    | \b(?P<ordinal>{"|".join(_ORDINALS)})\b
    )(?P<plus>\+(?!\d))?""",
    re.VERBOSE | re.IGNORECASE,
)
_UNIT = re.compile(
    r"[ -]?(?:(?P<percent>per ?cent\b)|(?:degrees? |[°º] ?)(?P<degrees>C|F|celsius|fahrenheit)\b"
    r"|(?P<square>(?:square|sq\.?) )?(?P<word>[%€$£]|[^\W\d_]+(?:/[hs]\b|[²2]\b)?)"
    r"(?P<hourly> (?:per|an) hour\b)?)",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"\b(?:steps?|passages?) $", re.IGNORECASE)
_RANGE_JOINT = re.compile(r" ?[-–—] ?| to | and ")


def _amount(match: re.Match[str]) -> tuple[float, float] | None:
    """Return the amount and the place of its last digit."""
    if match["ordinal"]:
        return _ORDINALS.index(match["ordinal"].lower()) + 1, 1
    if words := (match["words"] or "").lower():
        try:
            amount = float(text2num(re.sub(r"^a ", "one ", words).replace(" - ", "-"), "en"))
        except ValueError:  # two numbers in a row, such as "two three"
            return None
        return amount, _SCALES.get(words.split()[-1], 1)
    if match["top"]:
        return int(match["whole"] or 0) + int(match["top"]) / int(match["bottom"]), 0.01
    decimals = match["decimals"] or ""
    amount = float(f"0{match['digits'].replace(',', '')}.{decimals}")
    amount += _FRACTIONS.get(match["vulgar"], 0)
    scale = _SCALES.get((match["scale"] or "").lower(), 1.0)
    if _is_short_scale(match):
        scale = _SHORT_SCALES[match["short"].lower()]
    return amount * scale * (-1 if match["minus"] else 1), scale / 10 ** len(decimals)


def _is_short_scale(match: re.Match[str]) -> bool:
    """Tell the millions of "$5m" from the metres of "5m"."""
    return bool(match["short"]) and (bool(match["currency"]) or match["short"] != "m")


def _unit(match: re.Match[str]) -> tuple[str, str] | None:
    if match["percent"]:
        return find_unit("%")
    if match["degrees"]:
        return find_unit("°" + match["degrees"][0])
    unit = find_unit(match["word"]) if match["word"] != "G" else None  # 5G is no mass
    if unit and unit[1] == "length" and (match["square"] or match["hourly"]):
        return (f"{unit[0]}**2", "area") if match["square"] else (f"{unit[0]}/hour", "speed")
    return unit


def _read(match: re.Match[str], text: str) -> Quantity | None:
    if not (number := _amount(match)):
        return None
    end = match.start("short") if match["short"] and not _is_short_scale(match) else match.end()
    ordinal = bool(match["nth"] or match["ordinal"])
    unit = find_unit(match["currency"].strip()) if match["currency"] else None
    noun = None
    if not unit and (following := _UNIT.match(text, end)):
        if not ordinal and (unit := _unit(following)):
            end = (
                following.end("word")
                if unit[1] != "speed" and following["word"]
                else following.end()
            )
        elif following["word"]:
            noun = term_of(following["word"])
    if not unit and (match["words"] or match["ordinal"] or "").lower() in (
        "one",
        "first",
        "second",
    ):
        return None  # far more often a pronoun or an adverb than an amount
    if _NUMBERING.search(text, max(0, match.start() - 10), match.start()):
        return None
    bound = _BOUNDS.get((match["hedge"] or "").lower(), "exact")
    bound = "about" if match["tilde"] else "at least" if match["plus"] else bound
    name, dimension = unit or (None, None)
    span = match.start(), end
    return Quantity(text[slice(*span)], span, *number, bound, name, dimension, noun, ordinal)


def _as_range(low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """Give "5" in "5 to 10 million km" the scale and the unit of its other end."""
    scale = next((size for name, size in _SCALES.items() if name in high.text), 1.0)
    if low.amount * scale < high.amount and not re.search(_SCALE, low.text):
        low = replace(low, amount=low.amount * scale, step=low.step * scale)
    unit, dimension = low.unit or high.unit, low.dimension or high.dimension
    return (
        replace(low, unit=unit, dimension=dimension, noun=high.noun, range_end="low"),
        replace(
            high, unit=high.unit or unit, dimension=high.dimension or dimension, range_end="high"
        ),
    )


def find_quantities(text: str) -> Iterator[Quantity | Date]:
    """Yield the amounts in `text`. A bare number that looks like a year is a date."""
    found: list[Quantity] = []
    for match in _QUANTITY.finditer(text):
        if (found and match.start() < found[-1].span[1]) or not (quantity := _read(match, text)):
            continue
        if found and (joint := _RANGE_JOINT.fullmatch(text, found[-1].span[1], match.start())):
            between = text[: found[-1].span[0]].lower().endswith("between ")
            if found[-1].amount < quantity.amount and (between or joint[0] != " and "):
                found[-1], quantity = _as_range(found[-1], quantity)
        found.append(quantity)
    for quantity in found:
        if re.fullmatch(r"1[5-9]\d\d|20\d\d", quantity.text) and not quantity.unit:
            yield Date(quantity.text, quantity.span, ((int(quantity.amount), None, None),))
        else:
            yield quantity
