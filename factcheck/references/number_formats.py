"""A workbook's value as its format shows it, so that 0.15 is 15% and 49 is $49.00."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>General|\.?[#0?][#0?,.]*)|(?P<other>.)",
    re.IGNORECASE,
)
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def as_shown(value: object, pattern: str | None) -> str:
    """Dates are written year first, and numbers with a decimal point, whatever the locale."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}"), pattern or "General")
    if isinstance(value, datetime) and value.time() != time():
        return f"{value:%Y-%m-%d} {as_shown(value.time(), None)}"
    if isinstance(value, date):
        codes = re.sub(r'"[^"]*"|\[[^\]]*\]', "", pattern or "").lower()
        is_month = "m" in codes and "y" in codes and "d" not in codes
        return format(value, "%B %Y" if is_month else "%Y-%m-%d")
    if isinstance(value, time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, timedelta):
        return f"{value / timedelta(hours=1):g} hours"
    return str(value).strip()


def _number(value: Decimal, pattern: str) -> str:
    # Later sections only style negative numbers and zero.
    tokens = list(_TOKEN.finditer(re.split(r';(?=(?:[^"]*"[^"]*")*[^"]*$)', pattern)[0]))
    runs = [token for token in tokens if token["digits"]]
    signs = "".join(token["other"] or "" for token in tokens)
    is_split = runs[1:] and ("/" in signs or any("." in run[0] for run in runs))
    if not runs or is_split or re.search(r"(?i)e[+-]", signs) or re.search(r"\[[<>=]", pattern):
        return f"{value:f}"  # a fraction, a power, or a format that depends on the value
    amount, digits = abs(value) * 100 ** signs.count("%"), runs[0]["digits"]
    written = [f"{amount.normalize():f}"]
    if runs[1:]:  # a telephone number or a code, which is filled in from the right
        rest, written = f"{amount:.0f}", []
        for run in reversed(runs[1:]):
            rest, last = rest[: -len(run[0])], rest[-len(run[0]) :]
            written.insert(0, last.zfill(run[0].count("0")))
        written.insert(0, rest.zfill(digits.count("0")))
    elif digits.lower() != "general":
        amount /= 1000 ** (len(digits) - len(digits := digits.rstrip(",")))
        whole, _, decimals = digits.partition(".")
        amount = amount.quantize(Decimal(10) ** -len(decimals), context=_WIDE)
        number = f"{amount:,f}" if "," in whole else f"{amount:f}"
        written = [number if decimals else number.zfill(whole.count("0"))]
    parts = iter(written)
    shown = "".join(
        next(parts) if token["digits"] else token[token.lastgroup] if token.lastgroup else ""
        for token in tokens
    )
    return "-" * (value < 0) + shown.strip()
