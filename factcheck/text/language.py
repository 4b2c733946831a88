"""Telling text that the English models cannot read."""

import re
from functools import cache
from typing import Any

from .terms import FUNCTION_WORDS, WORD

# Function words of English that other European languages spell the same way.
_SHARED = frozenset("a in an was so to on do me is of i am will her for at as by we my".split())
_ENGLISH_TOGETHER = frozenset("is of was to for by at".split())  # any two are a sign
# Three parts, such as a given name, a particle and a family name, can outweigh a short sentence.
_LONG_NAME = re.compile(r"\b[A-Z]\w+ (?:[a-z]{2,3} ){1,2}[A-Z]\w+")
_LAST_LATIN = "\u024f"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def is_foreign(text: str) -> bool:
    """Say whether `text` is plainly not English. A foreign name alone does not make it so."""
    letters = [letter for letter in text if letter.isalpha()]
    if sum(letter > _LAST_LATIN for letter in letters) * 2 > len(letters):
        return True
    words = [word for word in WORD.findall(text) if word.isalpha()]
    if any(word.lower() in FUNCTION_WORDS and word.lower() not in _SHARED for word in words):
        return False
    if sum(word in _ENGLISH_TOGETHER for word in set(words)) > 1:
        return False
    common = [word for word in words if word.islower() and len(word) > 1]
    # A few words, such as a list of dishes, can look foreign by chance, and so can long names.
    odds = 13 if len(common) > 2 else 100
    return (
        bool(common)
        and _odds_against_english(text) > odds
        and _odds_against_english(_LONG_NAME.sub("", text, count=1)) > 1
        and _odds_against_english(" ".join(common)) > 1
    )


def _odds_against_english(text: str) -> float:
    ranking = dict(_identifier().rank(text))
    return float(max(ranking.values()) / max(ranking["en"], 1e-30))
