"""The spellings of units, and conversion between them."""

from functools import cache
from typing import Any

# Listed, because a unit library would also read "a", "in" and "at" as units. Names are Pint's.
_SPELLINGS = {
    "length": "millimeter mm millimetre; centimeter cm centimetre; meter m metre; "
    "kilometer km kilometre; inch inches; foot feet ft; yard yd; mile mi; nanometer nm",
    "mass": "microgram mcg µg μg; milligram mg; gram g gramme; kilogram kg kilo; ounce oz; "
    "pound lb lbs; metric_ton tonne; ton",
    "volume": "milliliter ml millilitre; liter l litre; gallon gal; cup; teaspoon tsp; "
    "tablespoon tbsp; pint; quart",
    "time": "millisecond ms; second sec secs; minute min mins; hour h hr hrs; day; week; month; "
    "year yr yrs; decayear decade; century centuries",
    "data": "byte; kilobyte kb; megabyte mb; gigabyte gb; terabyte tb; kibibyte kib; "
    "mebibyte mib; gibibyte gib; kilobit kbit; megabit mbit; gigabit gbit; terabit tbit",
    "data rate": "kilobit/second kbps kb/s kbit/s; megabit/second mbps mb/s mbit/s; "
    "gigabit/second gbps gb/s gbit/s; kilobyte/second; megabyte/second; gigabyte/second",
    "speed": "mile/hour mph; kilometer/hour km/h kph kmh; meter/second m/s; knot",
    "area": "acre; hectare ha; meter**2 m² m2 sqm; kilometer**2 km² km2; foot**2 sqft",
    "temperature": "degC °c celsius; degF °f fahrenheit",
    "frequency": "hertz hz; kilohertz khz; megahertz mhz; gigahertz ghz",
    "power": "milliwatt; watt w; kilowatt kw; megawatt mw; gigawatt gw; horsepower hp",
    "energy": "watt_hour wh; kilowatt_hour kwh; megawatt_hour mwh; kilocalorie kcal",
    "charge": "milliampere_hour mah",
    "voltage": "volt v",
    "share": "percent % pct",
    "points": "percentage_point pp ppt; basis_point bp",
    "money": "dollar $ buck; USD us$; EUR € euro; GBP £; JPY ¥ yen; INR ₹ rupee; CAD c$ ca$; "
    "AUD a$ au$; CHF; HKD hk$; BRL r$; NZD nz$; SGD s$; TWD nt$; MXN mx$; CNY rmb yuan; "
    "KRW ₩; SEK; NOK; DKK; PLN; ZAR; AED",
}
# Here the case of a letter is the unit: a megabit is an eighth of a megabyte.
_BY_CASE = {
    f"{letter}{ending}": f"{prefix}{unit}"
    for letter, prefix in {"K": "kilo", "k": "kilo", "M": "mega", "G": "giga"}.items()
    for ending, unit in {"B/s": "byte/second", "Bps": "byte/second", "b": "bit"}.items()
    if letter + ending != "kb"
} | {"Tb": "terabit", "mW": "milliwatt"}
CURRENCY_CODES = [unit.split()[0] for unit in _SPELLINGS["money"].split(";")[1:]]
# A bare sign or word that several currencies share.
_SHARED = {"dollar": "USD CAD AUD HKD NZD SGD TWD MXN".split(), "JPY": ["CNY"], "pound": ["GBP"]}
_UNITS = {
    spelling.lower(): (unit.split()[0], dimension)
    for dimension, units in _SPELLINGS.items()
    for unit in units.split(";")
    for spelling in unit.split()
}


def find_unit(word: str) -> tuple[str, str] | None:
    """Return the unit that `word` spells, and its dimension."""
    word = _BY_CASE.get(word, word).lower()
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 3 else None)


def may_be_one_currency(first: str, second: str) -> bool:
    return second in _SHARED.get(first, ()) or first in _SHARED.get(second, ())


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define("percentage_point = 0.01")
    registry.define("basis_point = 0.0001")
    return registry


@cache
def conversion(source: str, target: str) -> tuple[float, float]:
    """Return the factor and the offset that turn an amount in `source` into one in `target`."""
    zero, one = (float(_registry().Quantity(n, source).to(target).magnitude) for n in (0, 1))
    return one - zero, zero
