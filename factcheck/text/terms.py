"""Words reduced to the terms that retrieval and overlap are computed on."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from threading import Lock
from typing import ClassVar, Self

import Stemmer

WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’][^\W\d_]+)?")

NEGATION = re.compile(
    r"\b(?:not|never|no|neither|nor|none|nothing|nobody|without|cannot)\b|n['’]t\b", re.IGNORECASE
)

FUNCTION_WORDS = frozenset(
    """a an the this that these those there here it its itself he him his she her hers they them
    their we us our you your i me my who whom whose which what when where why how and or but so
    also too as at by for from in into of on onto to with about than then if while is are was
    were be been being am do does did done has have had having will would shall should can could
    may might must s such very just however additionally furthermore moreover overall both
    including""".split()
)

# Forms that no suffix rule joins, and the nouns that graphs use where sentences use verbs.
_FAMILIES = """birth born; death die died dies dead dying; build built; win won; buy bought;
    sell sold; pay paid; make made; take took taken; give gave given; write wrote written author;
    say said; go went gone; come came; begin began begun; fall fell fallen; rise rose risen;
    lose lost; lead led leader; hold held; run ran; grow grew grown; speak spoke spoken;
    teach taught; choose chose chosen; send sent; spend spent; leave left; meet met; tell told;
    see saw seen; know knew known; child children; man men; woman women; person people;
    spouse married marry marries wife husband; found founder; long length; high height;
    weigh weight; wide width; citizen citizenship nationality; bury buried burial"""
_IRREGULAR = {word: family.split()[0] for family in _FAMILIES.split(";") for word in family.split()}
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_MIXED_CASE_UNIT = re.compile(r"(?<=\w)_([kmnµd][A-Z][a-z]?|[KMGT]iB)$")  # capacity_kWh
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = Lock()


class Term(str):
    """What a text can be found by besides its words, whose terms are plain strings.

    Its class says what it is. Its mark only keeps it from equalling a word, here and in an index.
    """

    __slots__ = ()
    mark: ClassVar[str]

    @classmethod
    def of(cls, key: str) -> Self:
        return cls(cls.mark + key)


class ValueTerm(Term):
    """A number, date or identifier, the same in every spelling."""

    __slots__ = ()
    mark = "="


class LooseTerm(Term):
    """A hint that two texts speak of one thing, such as the start of a word."""

    __slots__ = ()
    mark = "~"


def fold(text: str) -> str:
    """Drop case and accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=100_000)
def term_of(word: str) -> str | None:
    """Return a word's term, or None for a function word."""
    folded = fold(word)
    if folded[:1].isdigit():
        return folded.replace(",", "").removesuffix(".0")
    if folded.endswith("n't") or folded == "cannot":
        return "not"
    folded = folded.partition("'")[0]
    if folded in FUNCTION_WORDS and word not in ("US", "IT", "WHO"):
        return None
    with _stemmer_lock:
        return str(_stemmer.stemWord(_IRREGULAR.get(folded, folded)))


def terms_of(text: str) -> list[str]:
    return [term for word in WORD.findall(text) if (term := term_of(word))]


def search_terms(text: str) -> frozenset[str]:
    """Return the terms of `text` and loose ones that bridge spellings.

    A word's start joins "ambience" to "ambiance"; two short words run together join "take out"
    to "takeout".
    """
    terms = set(terms_of(text))
    terms.update([LooseTerm.of(term[:4]) for term in terms if len(term) > 4 and term.isalpha()])
    for first, second in pairwise(WORD.findall(text)):
        short = len(first) < 5 and len(second) < 5 and first.isalpha() and second.isalpha()
        if short and term_of(first) and (joined := term_of(first + second)):
            terms.add(LooseTerm.of(joined))
    terms.update([LooseTerm.of(term) for term in terms if 4 <= len(term) <= 8 and term.isalpha()])
    return frozenset(terms)


def words_of_key(key: str) -> str:
    """Spell a key such as `birthPlace` or `birth_place` as words."""
    if " " in key:
        return key
    if unit := _MIXED_CASE_UNIT.search(key):
        return f"{words_of_key(key[: unit.start()])} {unit[1]}"
    words = _CAMEL.sub(" ", key).replace("_", " ").split()
    if len(words) == 1 or all(len(word) < 3 for word in words):
        return key
    return " ".join(word if word.isupper() and len(word) > 1 else word.lower() for word in words)
