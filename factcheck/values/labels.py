"""Units that tables, records and graphs keep apart from their numbers."""

import re

from .units import find_unit

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_IN_BRACKETS = re.compile(r"(.+?) ?[(\[](?:in )?([^()\[\]]+)[)\]]")
_AT_THE_END = re.compile(r"(.+?)(?: in)? (\S{2,}|[$€£%])")
# At the end of a label, these are seldom units: "birth year", "temp min".
_NOT_UNITS = frozenset("second sec minute min hour day week month year decade cup yard ha".split())
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
# UN/CEFACT's codes, which schema.org's unitCode takes.
_CODES = dict(
    pair.split(":")
    for pair in "KGM:kg GRM:g LBR:lb ONZ:oz MMT:mm CMT:cm MTR:m KMT:km INH:inches FOT:feet "
    "LTR:litres MLT:ml SEC:seconds MIN:minutes HUR:hours DAY:days WEE:weeks MON:months ANN:years "
    "WTT:watts VLT:volts CEL:°C FAH:°F MTK:m² P1:%".split()
)
_UNIT_LABEL = re.compile(r"(?:(\w+) )?(unit|units|currency)(?: (?:text|code))?", re.I)
_AMOUNT = re.compile(r"(?:value|amount)$", re.I)
_MONEY = re.compile(r"\b(?:price|cost|amount|value|total|fee|balance)$", re.I)


def with_unit(number: str, unit: str) -> str:
    """Write a number with its unit, as people do. Anything but a number is left as it is."""
    if not _NUMBER.fullmatch(number):
        return number
    unit = _CODES.get(unit, unit)
    name, dimension = find_unit(unit) or ("", "")
    if name in _SIGNS:
        return f"{_SIGNS[name]}{number}"
    return f"{number}%" if dimension == "share" else f"{number} {unit}"


def move_unit(label: str, value: str) -> tuple[str, str]:
    """Turn "weight (kg)" and "4.2" into "weight" and "4.2 kg"."""
    if not _NUMBER.fullmatch(value):
        return label, value
    found = _IN_BRACKETS.fullmatch(label) or _AT_THE_END.fullmatch(label)
    if not found or not find_unit(found[2]):
        return label, value
    if found.re is _AT_THE_END and found[2].lower() in _NOT_UNITS:
        return label, value
    return found[1], with_unit(value, found[2])


def is_unit_of(unit_label: str, label: str) -> bool:
    """Say whether one field, such as "currency" or "weight unit", gives the unit of another."""
    if not (found := _UNIT_LABEL.fullmatch(unit_label)):
        return False
    if found[1]:
        return found[1].lower() == label.lower()
    return bool((_MONEY if found[2].lower() == "currency" else _AMOUNT).search(label))
