"""Telling text that the English models cannot read."""

from functools import cache
from typing import Any

from .terms import FUNCTION_WORDS, WORD

# Function words of English that other European languages spell the same way.
_SHARED = frozenset("a in an was so to on do me is of i am will her for at as by we my".split())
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
    common = sum(word.islower() and len(word) > 1 for word in words)
    if not common:
        return False
    ranking = dict(_identifier().rank(text))
    # A few words, such as a list of dishes, can look foreign by chance.
    return bool(max(ranking.values()) > ranking["en"] * (13 if common > 2 else 100))
