"""What a graph's relations are called and how they behave."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ...text.terms import search_terms
from . import vocabulary as known
from .catalog import Catalog
from .mapping import GraphMapping
from .store import Pattern, Store, is_blank
from .vocabulary import OWL, RDFS, SUBCLASS, TYPE, is_listed, meaning_of, named_by
from .wording import local_name, relation_words

_LIMIT = 2000
# Published graphs sometimes drop the "#" from OWL's namespace.
_OWL_SPELLINGS = OWL, OWL[:-1]
_SAME_AS = [f"{owl}sameAs" for owl in _OWL_SPELLINGS]
_DESCRIPTIONS = f"{RDFS}comment", "http://schema.org/description"


@dataclass(frozen=True)
class Relation:
    words: str
    terms: frozenset[str]
    """Of its label, aliases and description: what a sentence can find it by."""
    exclusive: bool
    symmetric: bool
    transitive: bool
    contains: bool
    """Whether the object is a place, or a whole, that holds the subject."""
    spans: bool
    """Whether several objects each hold only a part of the subject."""
    locates: bool
    """Whether what holds its object would be a true object too: born in Bergen, so in Norway."""
    wording: str | None = None
    """The user's own words for it, to go between subject and object."""


class Schema:
    """Joins the graph's ontology, the user's mapping and what common relations mean."""

    def __init__(self, store: Store, catalog: Catalog, mapping: GraphMapping) -> None:
        self._store, self._catalog, self._mapping = store, catalog, mapping
        self._relations: dict[str, Relation] = {}
        self._declared: defaultdict[str, set[str]] = defaultdict(set)
        self.inverses: defaultdict[str, list[str]] = defaultdict(list)
        self.parents: defaultdict[str, list[str]] = defaultdict(list)
        patterns = [Pattern(None, f"{RDFS}subPropertyOf", None, _LIMIT)]
        for owl in _OWL_SPELLINGS:
            patterns.append(Pattern(None, f"{owl}inverseOf", None, _LIMIT))
            kinds = "Functional", "Symmetric", "Transitive"
            patterns += [Pattern(None, TYPE, f"{owl}{kind}Property", _LIMIT) for kind in kinds]
        self.identity = [
            same
            for same, found in zip(
                _SAME_AS,
                store.match([Pattern(None, same, None, 1) for same in _SAME_AS]),
                strict=True,
            )
            if found
        ]
        self.complete = catalog.is_complete
        for subject, relation, value, *_ in sorted(
            t for found in store.match(patterns) for t in found if not any(map(is_blank, t[:3]))
        ):
            if relation == TYPE:
                self._declared[local_name(value).removeprefix("owl")].add(subject)
            elif relation.endswith("subPropertyOf"):
                self.parents[subject].append(value)
            elif value not in self.inverses[subject]:
                self.inverses[subject].append(value)
                self.inverses[value].append(subject)
        for name in catalog.relations() if mapping.inverses else ():
            for pair in mapping.inverses.items():
                for own, other in (pair, pair[::-1]):
                    self.inverses[name] += [other] * is_listed(name, (own,))
        self.used = self.describe(catalog.relations())
        self.upward = [name for name, each in self.used.items() if each.transitive or each.contains]

    def describe(self, relations: Iterable[str]) -> dict[str, Relation]:
        relations = sorted(set(relations))
        if new := [relation for relation in relations if relation not in self._relations]:
            labels = self._catalog.names({named_by(relation) for relation in new})
            notes = self._store.match(
                [Pattern(named_by(each), note, None, 400) for each in new for note in _DESCRIPTIONS]
            )
            about: defaultdict[str, list[str]] = defaultdict(list)
            for triple in (t for found in notes for t in found if known.is_english(t)):
                about[triple.subject].append(triple.object)
            for relation in new:
                node = named_by(relation)
                self._relations[relation] = self._relation(
                    relation, labels.get(node, []), about[node]
                )
        return {relation: self._relations[relation] for relation in relations}

    def _relation(self, name: str, labels: list[str], descriptions: Collection[str]) -> Relation:
        mapping = self._mapping
        own_label = labels and labels[0] != local_name(name)
        words = relation_words(labels[0] if own_label else name)
        words = "a kind of" if name == SUBCLASS else words
        aliases = mapping.aliases.get(name) or mapping.aliases.get(local_name(name), ())
        wording = mapping.wordings.get(name) or mapping.wordings.get(local_name(name))
        meaning = meaning_of(words)
        # Terms leave out the word that turns "father" around, or makes "placed" no place.
        last = words.rpartition(" ")[2]
        is_turned = last in ("of", "by")
        return Relation(
            words=words,
            terms=search_terms(
                " ; ".join([words, *labels[1:], *aliases, *descriptions, wording or ""])
            ),
            wording=wording,
            exclusive=name in self._declared["FunctionalProperty"]
            or is_listed(name, mapping.single_valued + mapping.closed)
            or (meaning in known.SINGLE_VALUED and not is_turned),
            symmetric=name in self._declared["SymmetricProperty"]
            or (meaning in known.SYMMETRIC and last not in ("at", "in")),
            transitive=name in self._declared["TransitiveProperty"] or name == SUBCLASS,
            contains=meaning in known.CONTAINMENT and not words.startswith(("contains", "has ")),
            spans=meaning in known.SPANNED,
            locates=not meaning.isdisjoint(known.PLACE_TERMS)
            and not is_turned
            and "capit" not in meaning
            and not words.startswith("contains"),
        )
