"""Which arguments of a call must come from somewhere, and which are the model's own choice.

A value's form decides where it can, and otherwise the parameter's name or declared format.
"""

import re
from functools import lru_cache
from typing import Literal

from ..text.terms import words_of_key
from ..values import Date, find_values
from .calls import Leaf

Kind = Literal["id", "amount", "date", "address", "place", "name"]

_LONGEST = 200  # characters, past which a value is prose or data
_NAMED: dict[Kind | None, str] = {
    None: """query q search term keyword phrase question prompt thought reasoning reason summary
        message body text content comment note description title subject label tag code command cmd
        script sql expression pattern regex filter path file filename directory format encoding
        color colour model version language locale timezone limit offset seed timeout size""",
    "id": """id uuid guid number no num nr ref reference sku iban isbn vin pnr pin token key
        account zip zipcode postcode ticker""",
    "amount": """amount price total subtotal cost fee fare charge payment refund balance salary
        credit discount tip deposit budget cent dollar usd eur gbp quantity qty""",
    "address": "address addr address1 address2 street line1 line2 email phone url",
    "place": "city town location destination origin",
    "name": """name firstname lastname surname username recipient payee beneficiary customer client
        patient passenger guest employee contact assignee attendee owner author artist user""",
}
_KINDS = {word: kind for kind, words in _NAMED.items() for word in words.split()}
# A model that writes a file or a program names its parts, and one that searches sets its bounds.
_OWN = frozenset(
    """file folder dir branch function method class variable column field sheet tool page line row
    step sort group idempotency language country currency""".split()
)
_BOUNDS = frozenset("min max minimum maximum".split())
_MAKING = frozenset("create make new add save rename".split())
_MADE = _OWN | {*"directory repo repository project list playlist channel table document".split()}
_NO_NAME = re.compile(r"[-\d., ]+|\S*[/\\]\S*")  # coordinates, or a path
_ALIASES = ("me", "self", "primary", "default", "current", "root", "all")
_FORMATS: dict[str, Kind] = {"uuid": "id", "email": "address", "date": "date", "date-time": "date"}

_AMOUNT = re.compile(r"-?(?:[$€£]|[A-Z]{3} )?\d[\d,]*(?:\.\d+)?(?: ?[^\d\s]+)?")
EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
URL = re.compile(r"(?:https?://(?:www\.)?|www\.)(\S+?)/?")
PHONE = re.compile(r"\+[\d ().-]{8,20}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}")
_STREET = re.compile(r"\d+[A-Za-z]? (?:\w+ )?[A-Z][a-z]+ [A-Z][a-z]+\b.*")
_ID = re.compile(
    r"#?(?=.{5})(?:[A-Za-z][A-Za-z_-]*[_-]\d{3}[\w-]*|(?=.*\d)(?=.*[A-Z])[A-Z\d-]+"
    r"|(?=.*\d)[a-f\d-]{12,}|[a-z]{2,8}_(?=.*\d)[A-Za-z\d]{8,}|\d{2,}[1-9]\d{2,})"
)


def _words(key: str) -> list[str]:
    words = re.findall(r"[a-z\d]+", words_of_key(re.sub("IDs", "Ids", key)).lower())
    return [word if word in _KINDS else re.sub("(?<=ss)es$|s$", "", word) for word in words]


@lru_cache(maxsize=4096)
def kind_named(keys: tuple[str, ...]) -> Kind | Literal["free"] | None:
    """Say what a field holds by its name: `refund_amount_usd`, `city_of_event`, `zip_code`."""
    words = _words(keys[-1]) if keys else []
    if words in (["value"], ["first"], ["last"]) and keys[1:]:
        return kind_named(keys[:-1])
    if words[1:2] == ["of"]:
        words = [] if words[0] in ("number", "no", "num") else words[:1]
    if words[-1:] == ["code"] and words[1:]:
        words[-1] = "id"
    # A `branch_name` may be the model's to choose, but no `branch_address` or `line_total` is.
    is_given = bool(words) and _KINDS.get(words[-1]) in ("address", "amount")
    owners = _BOUNDS if is_given else _BOUNDS | _OWN
    if (owners.intersection(words[:-1]) and words[-1] != "id") or (
        words[1:] and words[0] == "sort"
    ):
        return "free"
    if words in (["key"], ["ref"]):  # of a keyboard, a cache or a repository
        return None
    if words and words[-1] in _KINDS:
        return _KINDS[words[-1]] or "free"
    if words[:1] in (["address"], ["street"]) and re.fullmatch(r"line|\d", words[-1]):
        return "address"
    return "amount" if any(_KINDS.get(w) == "amount" and w != "total" for w in words) else None


def _names_its_making(leaf: Leaf, tool: str) -> bool:
    """Say whether a name is that of a thing which the call makes."""
    action, key = _words(tool), _words(leaf.keys[-1])
    things = _MADE.intersection(action)
    return bool(things and _MAKING.intersection(action) and {*key} <= {"new", "name", *things})


def _is_date(text: str) -> bool:
    """It may have a time of day after it."""
    days = (value for value in find_values(text) if isinstance(value, Date) and not value.span[0])
    return any(
        day.readings[0][1] and re.fullmatch(r"(?:[T ]\d\d?:.*)?", text[day.span[1] :])
        for day in days
    )


def kind_of(leaf: Leaf, tool: str) -> Kind | None:
    """Return None for a free choice."""
    text, named = str(leaf.value).strip(), kind_named(leaf.keys)
    if leaf.value is None or isinstance(leaf.value, bool) or named == "free":
        return None
    if not re.search(r"\w", text) or (len(text) > _LONGEST and not URL.fullmatch(text)):
        return None
    if EMAIL.search(text) or URL.fullmatch(text) or PHONE.fullmatch(text):
        return "address" if named or len(text.split()) <= 5 else None
    if named != "id" and _is_date(text):
        return "date"
    if named == "amount":
        if isinstance(leaf.value, int | float) or _AMOUNT.fullmatch(text):
            return "amount"
        named = None
    if named in ("id", "place", "name") and re.fullmatch("[A-Z]{2,4}", text):
        return None  # the code of an airport or a share, which takes knowledge of the world
    if named == "id":
        return None if text.lower() in _ALIASES else "id"
    if _ID.fullmatch(text):
        return "id"
    if _STREET.fullmatch(text) and named != "name":
        return "address"
    if named in ("place", "name") and (_NO_NAME.fullmatch(text) or text.lower() in _ALIASES):
        return None
    if named == "name" and _names_its_making(leaf, tool):
        return None
    formats = (_FORMATS.get(str(schema.get("format"))) for schema in leaf.schemas)
    return named or next(filter(None, formats), None)
