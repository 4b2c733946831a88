"""What the words around an amount make of it: a bound, a limit, a change or a fall."""

import re
from dataclasses import replace

from .kinds import SIDE, Bound, Quantity

_HEDGES: dict[Bound, str] = {
    "at least": "at least|no less than|no fewer than|not less than|a minimum of|>=|≥|+",
    "at most": "at most|up to|no more than|not more than|a maximum of|as many as|as much as|<=|≤",
    "above": "more than|upwards of|just over|well over|over|above|greater than|in excess of"
    "|exceeding|exceed"
    "|exceeds|exceeded|>",
    "below": "less than|fewer than|just under|under|below|<",
    "nearly": "nearly|almost",
    "about": "about|around|approximately|roughly|an estimated|close to|some|circa|approx.|~|≈",
}
_BOUNDS = {words: bound for bound, hedges in _HEDGES.items() for words in hedges.split("|")}
_IN_WORDS = "|".join(re.escape(words) for words in _BOUNDS if words[0].isalpha())
MORE = "more|higher|larger|bigger|greater|longer|taller|heavier|older|wider|deeper|dearer|pricier"
LESS = "less|fewer|lower|smaller|shorter|lighter|younger|narrower|cheaper"
_BOUNDS |= {f"{word} than": "above" for word in MORE.split("|")}
_BOUNDS |= {f"{word} than": "below" for word in LESS.split("|")}
HEDGE = (
    rf"\b(?<!add\ )(?<!adds\ )(?<!added\ )(?:{_IN_WORDS})[ ]|(?:(?<![-=<>])[<>]=?|[≤≥~≈])[ ]?"
    rf"|\b(?:{MORE}|{LESS})[ ]than[ ](?!\d{{4}}\b)"  # "higher than 2019" names a year
)
_OF_AGE = re.compile(r"(?i)\b(over|above|under|below) (?:the )?age (?:of )?$")
_LONG_UNITS = ("day", "week", "month", "year", "decayear")
_AFTERWARDS = re.compile(
    rf"(?: [A-Za-z]+){{0,3}}?,? (?!and (?!older|younger)(?:{MORE}|{LESS}) [a-z])"  # "and more room"
    r"(?:(?P<most>at (?:the )?most|(?:or|and) (?:less|fewer|under|below|younger))"
    r"|at (?:the )?least|(?:or|and) (?:more|over|above|up|older|higher|longer))\b(?! [$€£\d]| than)"
)
_OPPOSITE: dict[Bound, Bound] = {"above": "at most", "below": "at least"}
_DENIED = re.compile(r"(?:\bnot|n['’]t|\bcannot|\bnever)(?: [a-z]+){0,2} $", re.IGNORECASE)
_LIMIT = re.compile(
    r"\b(?:limit(?:s|ed)?|maximum|minimum|cap(?:s|ped)?|ceiling|threshold|allowance|quota"
    r"|(?-i:max|MAX|(?<![a-z] )Max(?! [A-Z]))"  # and not the name
    r"|capacity|must|needs?|requir\w+|allow\w*|permit\w*|eligible|qualif\w+)\b",
    re.IGNORECASE,
)
_ALLOWED = re.compile(
    r"\b(?:can|could|may|need\w*|should|within|start\w*|from|reach\w*|top|peak\w*|\w{3,}est)\b",
    re.I,
)
_PERMITTED = re.compile(r"\b[Yy]ou (?:may|can)\b")
RISES = (
    r"increas\w+|r[io]se[ns]?|rising|gr[eo]w[ns]?|growth|growing|gain\w*|climb\w*|jump\w*|up(?! to)"
    r"|rais\w+|improv\w+|expand\w+|surg\w+|added(?! up)"
)
FALLS = (
    r"decreas\w+|f[ae]ll(?:s|en|ing)?|drop\w*|declin\w+|reduc\w+|down|cut(?:s|ting)?|lower(?:ed|s)|shr[aiu]nks?"
    r"|dip\w*|slipp?\w*|los[esti]\w*|discount\w*|sav(?:e[ds]?|ings?)"
)
MOVES = re.compile(rf"\b(?:(?P<up>{RISES})|{FALLS})\b", re.IGNORECASE)
_MOVED = re.compile(
    rf" (?:[a-z]+ )?(?:(?P<up>{RISES}|more|higher)|{FALLS}|less|fewer|lower|off|below zero)\b"
    r"|(?: [a-z]+){0,3} (?:loss|deficit|shortfall)\b"
)
_OUTFLOW = re.compile(
    r"(?i)\b(?:deficit|loss|outflow|spent|paid|used|owe[ds]?|overdrawn|expenses?|costs?)\b"
)
_CHANGES = re.compile(r"(?i)\b(?:went|gone|moved|changed|revised)\b")
_PART = re.compile(r"\b(by|from|to) $|\b(?:increase|decrease|rise|fall|drop|reduction) of $", re.I)
_CLAUSE_END = re.compile(r".*(?:;|\. |, (?:and|but|while)\b| while | whereas )", re.DOTALL)
_REACH = 70


def qualified(quantity: Quantity, hedge: str, text: str) -> Quantity:
    start, end = quantity.span
    before = _CLAUSE_END.sub("", text[max(0, start - _REACH) : start], count=1)
    of_age = _OF_AGE.search(before)
    hedge = (hedge or (of_age[1] if of_age else "")).strip().lower()
    is_period = hedge == "over" and quantity.unit in _LONG_UNITS and not of_age
    is_period &= not (before.endswith(" for ") or text.startswith((" old", " ago", " of age"), end))
    moves = list(MOVES.finditer(before))
    is_end = hedge == "up to" and any(before.endswith(f"{move[0]} ") for move in moves[-1:])
    hedge = "" if is_end else hedge  # "jumped up to 40"
    bound = _BOUNDS.get(hedge, "exact")
    if not hedge and (afterwards := _AFTERWARDS.match(text, end)):
        bound = "at most" if afterwards["most"] else "at least"
    elif bound in _OPPOSITE and _DENIED.search(before):
        bound = _OPPOSITE[bound]
    near = f"{before} {text[end : end + 16].partition(';')[0]}"
    move = _MOVED.match(text, end) or (moves[-1] if moves else None)
    part = _PART.search(before) if moves or _CHANGES.search(before) else None
    change = (part[1] or "by").lower() if part else None
    direction = (1 if move["up"] else -1) if move and change in (None, "by") else 0
    return replace(
        quantity,
        bound=bound,
        limit=bound == "at most" or hedge == "a minimum of" or bool(_LIMIT.search(near)),
        allowed=bool((_PERMITTED if SIDE[bound] else _ALLOWED).search(before)),
        change="by" if change == "by" else "to" if change == "to" else "from" if change else None,
        direction=direction or -bool(_OUTFLOW.search(before)),
        may_be_exact=is_period or is_end or hedge in ("no less than", "no fewer than"),
    )
