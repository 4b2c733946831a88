"""A graph's names and triples, in words."""

import re
from urllib.parse import unquote

from ..text.terms import terms_of, words_of_key
from ..values.spelling import spell_out

_PREPOSITIONS = frozenset("of by in at to for from with on as after into under".split())
_VERBS = frozenset(
    "is are was were has have had owns contains employs includes knows likes makes manages "
    "produces requires sells supports uses holds leads speaks plays follows replaces offers "
    "provides serves runs treats causes works lives belongs depends reports costs weighs "
    "wrote won built made born died".split()
)
# Relations with one value, where another value is a contradiction and not merely unstated.
_SINGLE_VALUED = [
    frozenset(terms_of(relation))
    for relation in (
        "birth place, birth date, birth year, death place, death date, death year, born, died, "
        "capital, gender, sex or gender, father, mother, inception, founding date, founding year, "
        "burial place, date of birth, place of birth"
    ).split(", ")
]


def local_name(iri: str) -> str:
    """Return the last part of an IRI."""
    return unquote(re.split(r"[/#]", iri.rstrip("/#"))[-1])


def entity_words(name: str) -> str:
    """Spell `Mira_Solberg`, or the IRI that ends in it, as a name."""
    return spell_out(" ".join(name.strip('"').replace("_", " ").split()))


def relation_words(name: str) -> str:
    return words_of_key(local_name(name) if "://" in name else name)


def is_single_valued(relation: str) -> bool:
    return frozenset(terms_of(relation)) in _SINGLE_VALUED


def triple_sentence(subject: str, relation: str, value: str) -> str:
    words = relation.split() or [""]
    first, last = words[0], words[-1]
    participle = first.endswith("ed") and first not in ("speed", "breed", "seed", "bed")
    if relation in ("type", "instance of"):
        return f"{subject} is a {value}."
    if participle and (last in _PREPOSITIONS or words[1:2] == ["in"]):
        return f"{subject} is {relation} {value}."
    if first in _VERBS or (participle and len(words) == 1):
        return f"{subject} {relation} {value}."
    if last in _PREPOSITIONS:
        return f"{subject} is {relation} {value}."
    return f"{subject}'s {relation} is {value}."
