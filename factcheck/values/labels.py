"""Units that tables, records and graphs keep apart from their numbers."""

import re

from .units import CURRENCY_CODES, find_unit

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_IN_BRACKETS = re.compile(r"(.+?) ?[(\[](?:in )?([^()\[\]]+)[)\]]")
_AT_THE_END = re.compile(r"(.+?)(?: in)? (\S{2,}|[$€£%gml])")
# At the end of a label, these are seldom units: "birth year", "temp min".
_NOT_UNITS = frozenset("second sec minute min hour day week month year decade cup yard ha".split())
SIGNS = {"dollar": "$", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
# UN/CEFACT's codes, which schema.org's unitCode takes.
_CODES = dict(
    pair.split(":")
    for pair in "KGM:kg GRM:g LBR:lb ONZ:oz MMT:mm CMT:cm MTR:m KMT:km INH:inches FOT:feet "
    "LTR:litres MLT:ml SEC:seconds MIN:minutes HUR:hours DAY:days WEE:weeks MON:months ANN:years "
    "WTT:watts VLT:volts CEL:°C FAH:°F MTK:m² P1:%".split()
)
_SIGN = rf"[A-Z]{{0,2}}\$|[€£¥₹]|\b(?:{'|'.join(CURRENCY_CODES)})"
_CURRENCY = re.compile(rf"{_SIGN}|\b(?i:dollars|euros|yen|rupees)\b")
_SCALE_NOTE = re.compile(
    rf"""(?:\b(?i:in)\ (?:\S{{1,7}}\ )??(?<!\d\ )|\(|^|,\ (?=\w+\ \w+$)|(?:{_SIGN})\ ?)
      (?P<word>(?i:thousand|million|billion))s?\b
        (?!\ of\ (?!(?i:u\.?s|(?:\w+\ )?(?:dollar|euro|pound)|share|unit)))
    | (?:{_SIGN})\ ?['’‘]?(?P<short>(?i:k|mn?|mm|bn?))\b
    | (?:{_SIGN}|\(|\bin\ |['’‘](?=0))\ ?['’‘]?(?P<zeros>000)s?\b
    | (?:{_SIGN})\ ?[x×]\ ?1[,.]?(?P<times>000)\b(?![,.]\d)
    | \b(?i:in\ (?:dollars|euros))\b""",
    re.VERBOSE,
)
_SCALE_WORDS = {"t": "thousand", "k": "thousand", "0": "thousand", "m": "million", "b": "billion"}
_SCALE = "k|mn?|mm|bn?|(?:thousand|million|billion)s?"
_SCALED_KEY = re.compile(  # as `revenue_eur_m` is
    rf"(?i)(.+?) (?:(?P<before>\w{{3}}) (?P<scale>{_SCALE})"
    rf"|(?P<sooner>{_SCALE}) ?(?P<after>\w{{3}}))"
)
_UNIT_LABEL = re.compile(r"(?:(\w+) )?(unit|units|currency)(?: (?:text|code))?", re.I)
_AMOUNT = re.compile(r"(?:value|amount)$", re.I)
_MONEY = re.compile(r"\b(?:price|cost|amount|value|total|fee|balance)(?: due| paid)?$", re.I)


def with_unit(number: str, unit: str) -> str:
    """Write a number with its unit, as people do. Anything but a number is left as it is."""
    if not _NUMBER.fullmatch(number):
        return number
    unit = _CODES.get(unit, unit)
    name, dimension = find_unit(unit) or ("", "")
    if name in SIGNS:
        return f"{'-' * number.startswith('-')}{SIGNS[name]}{number.removeprefix('-')}"
    unit = name if name in CURRENCY_CODES else unit
    return f"{number}%" if dimension == "share" else f"{number} {unit}"


def unit_in(label: str) -> tuple[str, str] | None:
    """Split "weight (kg)" or "weight kg" into "weight" and "kg"."""
    found = _IN_BRACKETS.fullmatch(label) or _AT_THE_END.fullmatch(label)
    if not found or not find_unit(found[2]) or found[1].endswith(" per"):
        return None
    return (
        None if found.re is _AT_THE_END and found[2].lower() in _NOT_UNITS else (found[1], found[2])
    )


def move_unit(label: str, value: str) -> tuple[str, str]:
    """Turn "weight (kg)" and "4.2" into "weight" and "4.2 kg"."""
    if (scaled := _SCALED_KEY.fullmatch(label)) and _NUMBER.fullmatch(value):
        unit = scaled["before"] or scaled["after"]
        if (find_unit(unit) or ("", ""))[1] == "money":
            word = _SCALE_WORDS[(scaled["scale"] or scaled["sooner"])[0].lower()]
            amount, _, code = with_unit(value, unit).partition(" ")
            return scaled[1], f"{amount} {word} {code}".rstrip()
    found = unit_in(label) if _NUMBER.fullmatch(value) else None
    return (found[0], with_unit(value, found[1])) if found else (label, value)


def scale_in(label: str) -> tuple[str, str] | None:
    """Return the currency and the scale that "($ in millions)" or "£'000" gives, or ""."""
    if not (found := _SCALE_NOTE.search(label)):
        return None
    word = (found["word"] or found["short"] or found["zeros"] or found["times"] or "").lower()
    currency = _CURRENCY.search(label, max(0, found.start() - 24), found.end() + 24)
    name = (find_unit(currency[0]) or ("",))[0] if currency else ""
    sign = SIGNS.get(name, currency[0] if currency and name else "")
    return sign + " " * sign[-1:].isalpha(), _SCALE_WORDS.get(word[:1], "")


def is_unit_of(unit_label: str, label: str) -> bool:
    """Say whether one field, such as "currency" or "weight unit", gives the unit of another."""
    if not (found := _UNIT_LABEL.fullmatch(unit_label)):
        return False
    if found[1]:
        return found[1].lower() == label.lower()
    return bool((_MONEY if found[2].lower() == "currency" else _AMOUNT).search(label))
