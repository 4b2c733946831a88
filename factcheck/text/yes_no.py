"""Reading the yes or no that a reply opens with."""

import re
from typing import NamedTuple

_ECHO = (
    r"(?:it|they|he|she|you|there|we) (?:is|are|was|were|do|does|did|can|will|has|have|ca|wo)"
    r"(?:n['’]t| ?not)?"
)
_OPENING = re.compile(
    r"(?:(?:the )?answer(?: is)?\W+|(?:this|that|it|the statement)(?: statement)?(?: is|'s) "
    r"(?=(?:not )?(?:true|false|(?:in)?correct)))?"
    r"(?:(?P<no>no need|no|nope|false|incorrect|not (?:at all|quite|really|exactly|true|correct)"
    r"|please don['’]t|I['’]m afraid not"
    r"|(?:absolutely|certainly|definitely|sadly|unfortunately) not)"
    r"|yes|yeah|yep|correct|true|I['’]m afraid so"
    r"|(?P<assent>sure|certainly|of course|absolutely|definitely))\b"
    rf"(?:,? {_ECHO}(?=\W*$))?|{_ECHO}(?=\W*$)",
    re.IGNORECASE,
)
_ENDS_DENYING = re.compile(r"(?:n['’]t|not)$", re.IGNORECASE)
_BREAK = re.compile(r"[,;:—–]| -")


class YesNo(NamedTuple):
    yes: bool
    end: int
    is_whole: bool
    """Whether the text says nothing more."""
    stands_apart: bool
    """Whether it is no part of what follows, as the "No" of "No refunds are given" is."""
    is_assent: bool
    """Whether it may only agree to a request, as "Sure" may."""


def read_yes_no(text: str) -> YesNo | None:
    if not (found := _OPENING.match(text)):
        return None
    is_whole = not re.search(r"\w", text[found.end() :])
    return YesNo(
        yes=not (found["no"] or _ENDS_DENYING.search(found[0])),
        end=len(text) if is_whole else found.end(),
        is_whole=is_whole,
        stands_apart=is_whole or bool(_BREAK.match(text, found.end())),
        is_assent=bool(found["assent"]),
    )
