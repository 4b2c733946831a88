"""Where a sentence ends."""

import re

LOOKAHEAD = 16
"""The most characters past a boundary that deciding on it may read."""

MAX_SENTENCE = 600
"""A longer run is cut at a clause, so that every word reaches a model and none is truncated."""

_CANDIDATE = re.compile(r"\n|[.!?…]+[\"'”’)\]*_]*(?: ?\[\d{1,2}\])*(?=\s)|[。！？]|:(?= [{]\")")
# Inline code or a link's label. A backtick that an apostrophe closes was a quotation mark.
_OPEN_SPAN = re.compile(r"`[^`']*$|\[[^\]]*$")
_LAST_WORD = re.compile(r"[\w.]*$")
_BLOCK_START = re.compile(r"[-*+] |[#>|•◦▪]|\d{1,2} ?[.)] |```|~~~|[-=]{3}|[\w ]{1,14}: ")
_NEVER_LAST = frozenset(
    "mr mrs ms dr prof sen rep gov gen lt col sgt capt rev mt vs e.g i.e cf approx ca "
    "fig vol pp messrs hon pres det supt cpl maj".split()
)
_SELDOM_LAST = frozenset(
    "no st ft inc ltd co corp jr sr etc dept est ave blvd rd jan feb mar apr jun jul aug sep sept "
    "oct nov dec oz lb lbs tsp tbsp min max hr hrs sq bros al".split()
)
_OPENERS = re.compile(
    r"(?:The|It|He|She|They|We|You|This|That|These|There|An?|In|On|But|However|If|His|Her)\b"
)
_DANGLING = re.compile(
    r"(?:,|\b(?:the|an?|of|and|or|to|in|on|at|by|for|with|from|is|are|was|were|that|than))$"
)
_ISSUE_NUMBER = re.compile(r" \(\[?#\d")
_WRAP_WIDTH = 60


def find_end(text: str, start: int, in_fence: bool) -> tuple[int, int]:
    """Return the end of the sentence at `start`, and how far the search for it went."""
    limit = start + MAX_SENTENCE
    for match in _CANDIDATE.finditer(text, start, limit):
        before = text[start : match.start()]
        after = text[match.end() : match.end() + LOOKAHEAD - 1]
        if match[0] == "\n":
            if in_fence or not _is_wrapped(before, after):
                return match.start(), match.start()
        elif _ends_sentence(before, match[0], after):
            return match.end(), match.end()
    if len(text) <= limit:
        return len(text), len(text)
    for separator in ("; ", ", ", " "):
        if (cut := text.rfind(separator, start + MAX_SENTENCE // 3, limit)) > 0:
            return cut + len(separator) - 1, limit
    return limit, limit


def _is_wrapped(before: str, after: str) -> bool:
    """Say whether a line break only wraps a paragraph."""
    line = before.rpartition("\n")[2].rstrip()
    following = after.lstrip(" \t")
    if not line or not following[:1].strip() or _BLOCK_START.match(following) or "|" in line:
        return False
    if _DANGLING.search(line):
        return True
    starts_lower = re.match(r"[a-z]+\b", following) is not None
    if len(line) < _WRAP_WIDTH:
        return starts_lower and before[:1].isupper() and line[-1].isalnum()
    return line[-1].isalnum() and not _OPENERS.match(following)


def _ends_sentence(before: str, mark: str, after: str) -> bool:
    following = after.lstrip(" \t\r")
    if following.startswith("\n") or mark in "。！？":
        return True
    if _OPEN_SPAN.search(before[-100:]) and (before.count("`") % 2 or "[" in before[-100:]):
        return False
    if _ISSUE_NUMBER.match(after):
        return False  # it belongs to the line of release notes that it follows
    if (
        mark == "."
        and before[-1:].isdigit()
        and re.match(r" \d{1,2}\b(?![.)])", after)
        and not before.isdigit()
    ):
        return False  # "98. 7 per cent", in text that a tokenizer has been through
    if not mark.startswith(".") or mark.startswith(".."):
        return not following[:1].islower()
    last_word = _LAST_WORD.search(before[-24:])
    assert last_word
    word = last_word[0]
    if (word.lower() in _NEVER_LAST and not word.isupper()) or (
        word.isdigit() and word == before and len(word) < 3
    ):
        return False
    if word in ("p", "pg", "ch", "sec") and following[:1].isdigit():
        return False
    initials = re.fullmatch(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]|[A-Zv]", word)
    if initials or word.lower() in _SELDOM_LAST:
        return bool(_OPENERS.match(following)) or (
            word == "No" == before and following[:1].isupper()
        )
    return not following[:1].islower() or (mark == "." and (not word or len(word) > 3))
