"""Amounts in digits or words, with their units, ranges and hedges."""

import re
from collections.abc import Iterator
from dataclasses import replace

from text_to_num import text2num

from ..text.terms import term_of, words_of_key
from .kinds import Date, Quantity
from .labels import scale_in, unit_in
from .qualifiers import HEDGE, qualified
from .units import CURRENCY_CODES, find_unit

SCALES = {
    "lakh": 1e5,
    "crore": 1e7,
    "hundred": 1e2,
    "thousand": 1e3,
    "million": 1e6,
    "billion": 1e9,
    "trillion": 1e12,
}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75}
_SMALL = (
    "(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)"
)
_SCALE = "(?:" + "|".join(SCALES) + ")"
NUMBER_WORDS = re.compile(rf"\b(?:{_SMALL}(?:[ -]{_SMALL})*|a)\b", re.IGNORECASE)
_DASH = "[-−–‐‑‒﹣－]"
_CODES = "|".join((*CURRENCY_CODES, "RMB"))
_CURRENCY = rf"(?:\b(?-i:US|HK|CA?|AU?|NZ|NT|MX|R|S))?\$|[€£¥₹₩]|\b(?-i:{_CODES})"
_QUANTITY = re.compile(
    rf"""(?P<hedge>{HEDGE})?(?P<figure>
    (?P<minus>(?<![^\s(\[:=~<>≤≥])(?:{_DASH}|(?<!\w\ )—)(?=[^\sa-z]|[a-z]{{1,2}}\$)
        |\b(?:minus|negative)\ )?
    (?:(?P<currency>{_CURRENCY})\ ?(?P<owed>{_DASH})?)?
    (?P<bracket>(?(currency)\((?=[\d,.]+\))|\((?=[\d,.]+\)\ ?%)))?
    (?:
      (?<!\d)(?!(?-i:(?<=[a-z])\d+[A-Z][a-z]{{2}}))(?:  # not inside a key such as sha256Sum
        (?:(?P<whole>\d{{1,3}})\ )?(?P<top>[1-7])/(?P<bottom>[2348])(?![\d/])
        | (?<![,.])(?P<dotted>\d{{1,3}}(?:[.\ ]\d{{3}}){{1,5}}(?=,\d\d?\b)
            |\d{{1,3}}(?:\.\d{{3}}){{2,5}}
            |\d{{1,6}}(?=,\d\d?(?![\d\])]|[,.]\d))|0(?=,\d))(?:,(?P<comma>\d{{1,6}}))?
        | (?P<digits>\d{{1,3}}(?:(?:,\d\d){{0,3}}(?:[,'’\u202f\u2009]\d{{3}}){{1,6}})(?!\d)
            |\d{{1,30}}|(?<![\w.])(?=\.\d)|(?=[½¼¾]))
          (?:\.(?P<decimals>\d{{1,30}})|\ ?(?P<vulgar>[½¼¾]))?
      )(?(bracket)\))(?P<nth>(?:st|nd|rd|th)\b)?
      (?:[ -]?(?P<scale>{_SCALE})\b|(?(currency)\ ?)(?P<short>k|mn?|bn?|tn)\b)?
    | \b(?P<quarters>a|one|three)[ -]quarters?\ of\ a\ (?P<quartered>{_SCALE})\b
    | \b(?P<words>(?:{_SMALL}|(?:half\ )?a(?=\ {_SCALE}))
        (?:(?:[ -]|\ -\ |(?<=hundred)\ and\ )(?:{_SMALL}|{_SCALE}))*)\b
    | \b(?P<ordinal>{"|".join(_ORDINALS)})\b
    )(?P<and_a_half>[ -]and[ -]a[ -]half\b(?:\ (?P<half_scale>{_SCALE})\b)?)?
    )(?P<plus>\+(?!\d))?""",
    re.VERBOSE | re.IGNORECASE,
)
# Most sentences hold no amount, and this shows that several times faster.
_LIKELY = re.compile(rf"[\d½¼¾]|\b(?:{_SMALL}|{_SCALE}|{'|'.join(_ORDINALS)})\b", re.IGNORECASE)
_UNIT = re.compile(
    r"[ -]?(?:(?P<points>(?:percentage|percent|%|basis)[ -]points?\b)|(?P<percent>per ?cent\b)"
    r"|(?:degrees? |[°º] ?)(?P<degrees>C|F|celsius|fahrenheit)\b"
    r"|(?:(?:business|working|calendar) (?=days?\b))?"
    r"(?P<square>(?:square|sq\.?) )?(?P<word>%|[€$£](?!\d)|[^\W\d_]+(?:/[hs]\b|[²2]\b)?)"
    r"(?P<hourly> (?:per|an) hour\b)?(?P<each_second> (?:per|a) second\b)?)",
    re.IGNORECASE,
)
_CODE_AFTER = re.compile(rf" ({_CODES})\b")
_IN_DIGITS = re.compile(r" \(([\d,]+)\)")
_COMPOUNDS: dict[tuple[str | None, str | None], int] = {
    ("hour", "minute"): 60,
    ("minute", "second"): 60,
    ("year", "month"): 12,
    ("foot", "inch"): 12,
    ("pound", "ounce"): 16,
}
_LABEL = re.compile(r"([^:;]+): $")
_NUMBERING = re.compile(r"\b(?:steps?|passages?) $", re.IGNORECASE)
_OPEN_RANGE = re.compile(rf"(?:{_CURRENCY}) ?[\d,.]+(?: ?[-–—] ?| to )$")
_NEXT_WORD = re.compile(r" [^\W\d]+(?= to | and )")
_RANGE_JOINT = re.compile(r" ?[-–—] ?| to | and ")


def _amount(match: re.Match[str]) -> tuple[float, float, float] | None:
    """Return the amount, the place of its last digit, and its scale."""
    sign = -1 if match["minus"] or match["owed"] or match["bracket"] else 1
    if match["ordinal"]:
        return _ORDINALS.index(match["ordinal"].lower()) + 1, 1, 1
    if match["quarters"]:
        scale = SCALES[match["quartered"].lower()]
        return scale * (0.75 if match["quarters"].lower() == "three" else 0.25), scale / 20, scale
    if words := (match["words"] or "").lower():
        try:
            amount = float(
                text2num(re.sub(r"^(?:half )?a ", "one ", words).replace(" - ", "-"), "en")
            )
        except ValueError:  # two numbers in a row, such as "two three"
            return None
        scale = SCALES.get(words.split()[-1], 1)
        if words.startswith("half"):
            return sign * amount / 2, scale / 10, scale
        return sign * amount, scale, scale
    if match["top"]:
        amount = int(match["whole"] or 0) + int(match["top"]) / int(match["bottom"])
        scale = SCALES.get((match["scale"] or "").lower(), 1)
        return sign * amount * scale, scale / 100, scale
    decimals = match["decimals"] or match["comma"] or ""
    digits = re.sub(r"\D", "", match["dotted"] or match["digits"])
    amount = float(f"0{digits}.{decimals}") + _FRACTIONS.get(match["vulgar"], 0)
    scale = SCALES.get((match["scale"] or "").lower(), 1.0)
    if _is_short_scale(match):
        scale = _SHORT_SCALES[match["short"].lower()]
    return amount * scale * sign, scale / 10 ** len(decimals), scale


def _is_short_scale(match: re.Match[str]) -> bool:
    """Tell the millions of "$5m" and "$3-5m" from the metres of "5m"."""
    if match["short"] != "m" or match["currency"]:
        return bool(match["short"])
    return bool(_OPEN_RANGE.search(match.string, max(0, match.start() - 20), match.start()))


def _unit(match: re.Match[str]) -> tuple[str, str] | None:
    if match["points"]:
        return find_unit("bp" if match["points"].lower().startswith("basis") else "pp")
    if match["percent"]:
        return find_unit("%")
    if match["degrees"]:
        return find_unit("°" + match["degrees"][0])
    unit = find_unit(match["word"]) if match["word"] != "G" else None  # 5G is no mass
    if unit and unit[1] == "data" and match["each_second"]:
        return f"{unit[0]}/second", "data rate"
    if unit and unit[1] == "length" and (match["square"] or match["hourly"]):
        return (f"{unit[0]}**2", "area") if match["square"] else (f"{unit[0]}/hour", "speed")
    return unit


def _read(match: re.Match[str], text: str) -> Quantity | None:
    if not (number := _amount(match)):
        return None
    if match["digits"] == "000":
        return None  # the "£000" of a table in thousands
    amount, step, scale = number
    if match["and_a_half"]:
        half = -0.5 if amount < 0 else 0.5
        scale = SCALES.get((match["half_scale"] or "").lower(), scale)
        amount, step = (
            (amount + half) * scale if match["half_scale"] else amount + step * half,
            scale / 10,
        )
    end = match.start("short") if match["short"] and not _is_short_scale(match) else match.end()
    again = _IN_DIGITS.match(text, end) if match["words"] else None
    if again and again[1].replace(",", "") == f"{amount:.0f}":
        end = again.end()  # "ninety (90)" is one amount; "ninety (60)" is two
    ordinal = bool(match["nth"] or match["ordinal"])
    unit = find_unit(match["currency"]) if match["currency"] else None
    noun = None
    if unit and (code := _CODE_AFTER.match(text, end)):
        unit, end = find_unit(code[1]), code.end()
    elif not unit and (following := _UNIT.match(text, end)):
        if not ordinal and (unit := _unit(following)):
            is_word = unit[1] not in ("speed", "data rate") and following["word"]
            end = following.end("word") if is_word else following.end()
        elif following["word"]:
            noun = term_of(following["word"])
    word = (match["words"] or match["ordinal"] or "").lower()
    if not (unit or again or match["and_a_half"]) and word in ("one", "first", "second"):
        return None  # far more often a pronoun or an adverb than an amount
    if _NUMBERING.search(text, max(0, match.start() - 10), match.start()):
        return None
    name, dimension = unit or (None, None)
    span = match.start(), end
    quantity = Quantity(
        text[slice(*span)],
        span,
        amount,
        step,
        unit=name,
        dimension=dimension,
        noun=noun,
        ordinal=ordinal,
        figure=(match.start("figure"), end),
        scale=scale,
    )
    return qualified(_under_its_label(quantity, text), match["hedge"] or match["plus"] or "", text)


def _under_its_label(quantity: Quantity, text: str) -> Quantity:
    """Give the 20 of "weight (kg): 20" its unit, and that of "Sales ($m): 20" its scale."""
    start = quantity.span[0]
    if quantity.noun or not (label := _LABEL.search(text, max(0, start - 60), start)):
        return quantity
    sign, word = scale_in(label[1]) or ("", "")
    if word and quantity.scale == 1 and quantity.dimension in (None, "money"):
        size = SCALES[word]
        amount, step = quantity.amount * size, quantity.step * size
        quantity = replace(quantity, amount=amount, step=step, scale=size)
    unit = find_unit(sign.strip() or (unit_in(words_of_key(label[1].strip())) or ("", ""))[1])
    if unit and not quantity.unit:
        return replace(quantity, unit=unit[0], dimension=unit[1])
    return quantity


def _joined(first: Quantity, last: Quantity) -> tuple[Quantity, Quantity]:
    """Give "5" in "5 to 10 million km" the scale and the unit of its other end."""
    if first.scale == 1 and first.amount * last.scale < last.amount * (10 if last.change else 1):
        amount, step = first.amount * last.scale, first.step * last.scale
        first = replace(first, amount=amount, step=step, scale=last.scale)
    unit, dimension = first.unit or last.unit, first.dimension or last.dimension
    first = replace(first, unit=unit, dimension=dimension, noun=last.noun)
    last = replace(last, unit=last.unit or unit, dimension=last.dimension or dimension)
    if last.change:
        return first, last
    last = replace(last, bound="about") if first.bound == "about" else last
    return replace(first, range_end="low"), replace(last, range_end="high")


def _compound(first: Quantity, last: Quantity, text: str) -> Quantity | None:
    """Read "2 hours 30 minutes" and "5 feet 4 inches" as one amount."""
    size = _COMPOUNDS.get((first.unit, last.unit))
    if (
        not size
        or text[first.span[1] : last.span[0]] not in (" ", " and ")
        or last.bound != "exact"
    ):
        return None
    span = first.span[0], last.span[1]
    amount, figure = first.amount * size + last.amount, (first.figure[0], span[1])
    return replace(
        first,
        text=text[slice(*span)],
        span=span,
        figure=figure,
        amount=amount,
        unit=last.unit,
        step=last.step,
    )


def _joint(first: Quantity, last: Quantity, text: str) -> re.Match[str] | None:
    """Match what joins two ends, past a word that both have: "17 ppm to 63 ppm"."""
    start = first.span[1]
    if first.noun and first.noun == last.noun and (word := _NEXT_WORD.match(text, start)):
        start = word.end()
    return _RANGE_JOINT.fullmatch(text, start, last.span[0])


def find_quantities(text: str) -> Iterator[Quantity | Date]:
    """Yield the amounts in `text`. A bare number that looks like a year is a date."""
    found: list[Quantity] = []
    for match in _QUANTITY.finditer(text) if _LIKELY.search(text) else ():
        if (found and match.start() < found[-1].span[1]) or not (quantity := _read(match, text)):
            continue
        if found and (whole := _compound(found[-1], quantity, text)):
            found[-1] = whole
            continue
        if found and (joint := _joint(found[-1], quantity, text)):
            if quantity.dimension == "time" and not (found[-1].unit or found[-1].change):
                # "Set up in 3 to 5 days" speaks of no rise.
                found[-1] = replace(found[-1], direction=0)
                quantity = replace(quantity, change=None, direction=0)
            between = text[: found[-1].span[0]].lower().endswith("between ")
            in_order = found[-1].amount < quantity.amount or quantity.change == "to"
            # "Rose 9% to $5m" has two amounts, and no range.
            in_order &= len({found[-1].dimension, quantity.dimension} - {None}) < 2
            in_order &= not (
                quantity.change and found[-1].dimension == "share" and not quantity.unit
            )
            if in_order and (between or joint[0] != " and ") and found[-1].change != "by":
                found[-1], quantity = _joined(found[-1], quantity)
            elif len(joint[0]) == 1 and not (found[-1].unit or quantity.unit):  # "lost 1-0"
                found[-1], quantity = (replace(q, noun="score") for q in (found[-1], quantity))
        found.append(quantity)
    for quantity in found:
        is_year = re.fullmatch(r"1[5-9]\d\d|20\d\d", quantity.text)
        if is_year and not quantity.unit and quantity.scale == 1:
            yield Date(quantity.text, quantity.span, ((int(quantity.amount), None, None),))
        else:
            yield quantity
