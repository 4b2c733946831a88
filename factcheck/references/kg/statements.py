"""Triples as statements, with blank nodes and statement nodes folded into the fact they qualify."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import permutations

from ...values.labels import is_unit_of, with_unit
from .schema import Schema
from .store import Triple, is_blank
from .vocabulary import END_TERMS, TYPE, WIKIBASE, meaning_of, named_by
from .wording import local_name


@dataclass(frozen=True)
class Statement:
    triple: Triple
    qualifiers: tuple[Triple, ...] = ()
    via: str | None = None
    """The relation to the unnamed node that holds `triple`: the "address" of "address city"."""
    ended: bool = False
    basis: tuple["Statement", ...] = ()
    """What it was inferred from, if the graph does not say it outright."""


def is_unnamed(triple: Triple) -> bool:
    """Say whether the object is a node that only holds a fact together."""
    return not triple.literal and (is_blank(triple.object) or "/statement/" in triple.object)


def is_deprecated(inside: Sequence[Triple]) -> bool:
    return any(triple.object == f"{WIKIBASE}DeprecatedRank" for triple in inside)


def fold_in(outer: Triple, inside: Sequence[Triple], schema: Schema) -> Iterator[Statement]:
    """Read the facts `inside` the unnamed object of `outer` as facts of its subject."""
    inside = [triple for triple in inside if triple.relation != TYPE and not is_unnamed(triple)]
    relations = schema.describe(triple.relation for triple in inside)
    inside = _with_units(inside, {name: each.words for name, each in relations.items()})
    ends = [t for t in inside if not meaning_of(relations[t.relation].words).isdisjoint(END_TERMS)]
    ended = any(_is_past(triple.object) for triple in ends)
    values = [
        triple
        for triple in inside
        if named_by(triple.relation) == named_by(outer.relation)
        or relations[triple.relation].words == "value"
    ]
    things = [triple for triple in inside if not triple.literal]
    if not values and ends and len(things) == 1:  # a period of office, and its one holder
        values = things
    for value in values:
        qualifiers = tuple(sorted(triple for triple in inside if triple not in values))
        triple = value._replace(subject=outer.subject, relation=outer.relation)
        yield Statement(triple, qualifiers[:4], ended=ended)
    # schema.org keeps a product's price in an offer, and nobody says "its offers price".
    via = None if outer.relation.endswith("schema.org/offers") else outer.relation
    for triple in () if values else inside:
        yield Statement(triple._replace(subject=outer.subject), via=via, ended=ended)


def _with_units(inside: Sequence[Triple], words: Mapping[str, str]) -> list[Triple]:
    """Join an amount and the triple that gives its unit or currency."""
    joined = {triple: triple for triple in inside}
    for unit, amount in permutations(inside, 2):
        if amount.literal and is_unit_of(words[unit.relation], words[amount.relation]):
            written = with_unit(amount.object, local_name(unit.object))
            if written != amount.object:
                joined[amount] = amount._replace(object=written)
                joined.pop(unit, None)
    return list(joined.values())


def _is_past(value: str) -> bool:
    return (
        bool(re.match(r"\d{4}(?:-|$)", value))
        and value[:10] < date.today().isoformat()[: len(value)]
    )
