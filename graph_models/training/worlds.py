"""Small graphs about invented things. They share no entity and no fact with any real graph."""

import random
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_SYLLABLES = (
    "al an ar bel bor cal dan del dor el en fal fen gar hal il is jor kal kel lan lin lor mar mel "
    "mir nal nor ol or pel ran rel ril sal sel sor tal tam tor ul val ven vor wen yar zan"
).split()
_SHAPES = {
    "person": ["{} {}"],
    "town": ["{}", "{}by", "Port {}", "{}ford"],
    "country": ["{}ia", "{}land", "{}stan"],
    "company": ["{} Works", "{} Group", "{} Systems", "{} & {}", "{}"],
    "school": ["{} University", "{} College", "University of {}"],
    "club": ["{} Rovers", "{} Society", "Academy of {}"],
    "party": ["{} Party", "{} Alliance"],
    "prize": ["{} Prize", "{} Medal"],
    "language": ["{}ish", "{}ese"],
    "work": ["The Road to {}", "{} Nights", "The Last {}", "{}"],
    "building": ["{} Tower", "{} Hall", "{} Station"],
    "product": ["{} Pro", "{} Mini", "{} Classic", "{}"],
}
_SUBJECT_KINDS = ["person"] * 4 + [
    "company",
    "company",
    "work",
    "work",
    "town",
    "country",
    "building",
    "product",
    "product",
]


class Relation(NamedTuple):
    name: str
    subject_kind: str
    object_kind: str
    labels: tuple[str, ...]
    wordings: tuple[str, ...]


class Statement(NamedTuple):
    subject: str
    relation: Relation
    value: str


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("relations.toml").read_text("utf-8"))


@cache
def relations_of(kind: str) -> list[Relation]:
    return [
        Relation(name, subject, value, tuple(labels.split("|")), tuple(wordings.split("|")))
        for name, (subject, value, labels, wordings) in vocabulary()["relations"].items()
        if subject == kind
    ]


def words_for(kind: str) -> list[str]:
    return str(vocabulary()["words"][kind]).split("|")


def invent(kind: str, chance: random.Random) -> str:
    """Make up a name or a value of this kind."""
    if kind in vocabulary()["words"]:
        return chance.choice(words_for(kind))
    if kind in _SHAPES:
        names = ("".join(chance.sample(_SYLLABLES, chance.choice((2, 2, 3)))).title() for _ in "ab")
        return chance.choice(_SHAPES[kind]).format(*names)
    between = chance.randint
    return {
        "date": f"{between(1850, 2020)}-{between(1, 12):02}-{between(1, 28):02}",
        "year": str(between(1850, 2024)),
        "count": str(between(11, 999) * chance.choice((1, 10, 100)) + 2100),
        "small": str(between(6, 180)),
        "stature": str(between(150, 205) / 100),
        "code": str(between(10000, 99999)),
        "price": f"${between(5, 900)}{chance.choice(('', '.99', '.50'))}",
    }[kind]


def invent_world(chance: random.Random) -> list[Statement]:
    """Return facts about one subject, and a few about the things that those facts name."""
    kind = chance.choice(_SUBJECT_KINDS)
    subject = invent(kind, chance)
    options = relations_of(kind)
    world = []
    for relation in chance.sample(options, min(len(options), chance.randint(2, 7))):
        many = relation.name not in vocabulary()["single"] and chance.random() < 0.25
        for _ in range(chance.randint(2, 3) if many else 1):
            world.append(Statement(subject, relation, invent(relation.object_kind, chance)))
    for fact in list(world):
        if (onward := relations_of(fact.relation.object_kind)) and chance.random() < 0.4:
            places = [relation for relation in onward if relation.name == "country"]
            relation = chance.choice(places * 4 + onward)
            world.append(Statement(fact.value, relation, invent(relation.object_kind, chance)))
    return list(dict.fromkeys(world))
