"""All that an entity is joined to by each relation: what a count or a superlative runs over."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from ...types import TYPE_WORDS, Entry, Fact, Item, Table
from ...values.clauses import sole_value
from ...values.labels import move_unit
from .catalog import Catalog
from .folding import ITEM, StatementReader
from .mapping import GraphMapping
from .schema import Relation, Schema
from .statements import UNKNOWN, Statement, is_unnamed
from .store import Pattern, Store, Triple, is_blank
from .vocabulary import DIRECT, is_fact, is_form
from .wikibase import NONE, simple_fact
from .wording import entity_words, is_iri, is_passage, literal_words, triple_sentence

MAX_COUNTED = 10_000
_AT_A_GLANCE = 500
_RELATIONS = 24
_DESCRIBED = 400  # neighbours whose own facts are fetched, in all
_ITEMS_DESCRIBED = 20  # in a Wikibase, where each is read whole
_FACTS_EACH = 60

Group = tuple[str, str, bool]
"""An entity, a relation, and whether the entity is its subject."""


class Neighbours:
    def __init__(
        self, store: Store, catalog: Catalog, schema: Schema, mapping: GraphMapping, source: str
    ) -> None:
        self._store, self._catalog, self._schema = store, catalog, schema
        self._mapping, self._source = mapping, source
        self._reader = StatementReader(store, catalog, schema, mapping)

    def tables(self, written: Mapping[str, str], terms: Collection[str]) -> list[Table]:
        """`written` has the entities of a sentence, each with the name that it is given there."""
        items = list(filter(self._reader.is_item, written))
        groups = self._groups([node for node in written if node not in items], terms)
        claimed, in_doubt = self._groups_of_items(items, terms)
        groups = self._both_ways(groups | claimed)
        words = self._schema.describe(relation for _, relation, _ in groups)
        kinds = {
            (triple.object, relation, False)
            for (_, relation, outgoing), triples in groups.items()
            for triple in triples[:2]
            if outgoing and words[relation].words in TYPE_WORDS
            if not (triple.literal or self._reader.is_item(triple.object))
        }
        groups |= self._fetch(sorted(kinds))
        described: dict[str, None] = {}
        for group, triples in sorted(groups.items(), key=lambda each: (len(each[1]), each[0])):
            ends = [_far_end(t, group) for t in triples if not t.literal]
            if len(described) + len(ends) <= (_ITEMS_DESCRIBED if items else _DESCRIBED):
                described |= dict.fromkeys(ends)
        own = self._own_facts(list(described))
        shown = [t for triples in (*groups.values(), *own.values()) for t in triples[:_DESCRIBED]]
        nodes = {t.subject for t in shown} | {t.object for t in shown if not t.literal}
        labels = self._catalog.names(nodes)
        names = {node: found[0] for node, found in labels.items()} | dict(written)
        self._schema.describe(triple.relation for triple in shown)
        for group in sorted(groups):
            _number_unnamed(group, groups[group], own, names)
        return [
            self._table(group, groups[group], own, names, group[:2] not in in_doubt)
            for group in sorted(groups)
        ]

    def _facts(self, triples: Sequence[Triple]) -> list[Triple]:
        kept = (simple_fact(t) for t in triples if is_fact(t, self._mapping) and not is_unnamed(t))
        return sorted(t for t in kept if "/statement/" not in t.subject and not is_passage(t[2]))

    def _of_items(self, items: Sequence[str]) -> list[Statement]:
        found = self._store.match([Pattern(item, None, None, ITEM) for item in items])
        return self._reader.read(t for triples in found if len(triples) < ITEM for t in triples)

    def _own_facts(self, nodes: Sequence[str]) -> dict[str, list[Triple]]:
        others = [node for node in nodes if not self._reader.is_item(node)]
        found = self._store.match([Pattern(node, None, None, _FACTS_EACH) for node in others])
        own = dict(zip(others, map(self._facts, found), strict=True))
        current = [
            s.triple for s in self._of_items([n for n in nodes if n not in own]) if not s.ended
        ]
        for triple in self._facts(current):
            own.setdefault(triple.subject, []).append(triple)
        return own

    def _groups_of_items(
        self, items: Sequence[str], terms: Collection[str]
    ) -> tuple[dict[Group, list[Triple]], set[tuple[str, str]]]:
        """Return what holds now, and each entity and relation with ended or unknown values."""
        sides = [(statement, True) for statement in self._of_items(items)]
        for found in self._store.match([Pattern(None, None, i, _AT_A_GLANCE) for i in items]):
            direct = [t for t in found if is_form(t.relation, DIRECT) and len(found) < _AT_A_GLANCE]
            sides += [(statement, False) for statement in self._reader.read_picked(direct)]
        asked = set(self._ranked(terms, self._schema.describe(s.triple.relation for s, _ in sides)))
        groups: defaultdict[Group, set[Triple]] = defaultdict(set)
        in_doubt: set[tuple[str, str]] = set()
        for statement, outgoing in sides:
            triple = statement.triple
            group = (triple.subject if outgoing else triple.object), triple.relation, outgoing
            if group[0] not in items or triple.relation not in asked:
                continue
            if statement.ended or (triple.literal and triple.object in (UNKNOWN, NONE)):
                in_doubt.add(group[:2])
            else:
                groups[group].add(triple)
        return {group: self._facts(list(found)) for group, found in groups.items()}, in_doubt

    def _groups(self, nodes: Sequence[str], terms: Collection[str]) -> dict[Group, list[Triple]]:
        sides = [(node, outgoing) for node in nodes for outgoing in (True, False)]
        patterns = [_pattern((node, None, outgoing), _AT_A_GLANCE) for node, outgoing in sides]
        groups: defaultdict[Group, list[Triple]] = defaultdict(list)
        of_hubs: list[Group] = []
        for (node, outgoing), found in zip(sides, self._store.match(patterns), strict=True):
            if len(found) == _AT_A_GLANCE:
                of_hubs += [(node, name, outgoing) for name in self._asked_for(terms, found)]
                continue
            for triple in self._facts(found):
                groups[node, triple.relation, outgoing].append(triple)
        return dict(groups) | self._fetch(of_hubs)

    def _asked_for(self, terms: Collection[str], seen: Sequence[Triple]) -> list[str]:
        """Choose a hub's relations by the sentence's terms, since it has too many to fetch."""
        known = self._schema.used or self._schema.describe(triple.relation for triple in seen)
        return self._ranked(terms, known)

    def _ranked(self, terms: Collection[str], known: Mapping[str, Relation]) -> list[str]:
        ranked = sorted(known, key=lambda name: -len(known[name].terms.intersection(terms)))
        is_few = len(ranked) <= _RELATIONS
        return [name for name in ranked[:_RELATIONS] if is_few or known[name].terms & set(terms)]

    def _fetch(self, groups: Sequence[Group]) -> dict[Group, list[Triple]]:
        found = self._store.match([_pattern(group, MAX_COUNTED) for group in groups])
        # A list that reached the limit is kept as it came, so that its length shows it.
        kept = (each if len(each) == MAX_COUNTED else self._facts(each) for each in found)
        return {group: triples for group, triples in zip(groups, kept, strict=True) if triples}

    def _both_ways(self, groups: dict[Group, list[Triple]]) -> dict[Group, list[Triple]]:
        """Count what is stated from its other end, under an inverse or symmetric relation."""
        relations = self._schema.describe(relation for _, relation, _ in groups)
        joined = {group: dict.fromkeys(triples) for group, triples in groups.items()}
        for (node, relation, outgoing), triples in groups.items():
            others = [*self._schema.inverses.get(relation, ())]
            for name in others + [relation] * relations[relation].symmetric:
                flipped = (Triple(t.object, name, t.subject) for t in triples if not t.literal)
                joined.setdefault((node, name, not outgoing), {}).update(dict.fromkeys(flipped))
        return {group: list(triples) for group, triples in joined.items() if triples}

    def _table(
        self,
        group: Group,
        triples: Sequence[Triple],
        own: Mapping[str, Sequence[Triple]],
        names: Mapping[str, str],
        is_sure: bool,
    ) -> Table:
        def entries(facts: Sequence[Triple]) -> Iterator[Entry]:
            for fact in (self._fact(triple, names) for triple in facts):
                _, label, text = fact.triple or ("", "", "")
                yield Entry(label, text, sole_value(text), fact)

        node, relation, outgoing = group
        # With only some members described, a superlative would be read against those alone.
        if not all(triple.literal or _far_end(triple, group) in own for triple in triples):
            own = {}
        items = []
        for triple in triples:
            fact = self._fact(triple, names)
            name = (fact.triple or ("", "", ""))[2 * outgoing]
            facts = [triple] if triple.literal else own.get(_far_end(triple, group), ())
            items.append(Item(name, list(entries(facts)), fact))
        name, words = names.get(node) or entity_words(node), self._words(relation)
        link = (name, words, "") if outgoing else ("", words, name)
        is_whole = is_sure and len(items) < MAX_COUNTED
        return Table(" ".join(filter(None, link)), "neighbours", items, is_whole, link)

    def _words(self, relation: str) -> str:
        return self._schema.describe([relation])[relation].words

    def _fact(self, triple: Triple, names: Mapping[str, str]) -> Fact:
        subject, value = (names.get(end) or entity_words(end) for end in triple[:3:2])
        value = literal_words(triple.object) if triple.literal else value
        parts = subject, *move_unit(self._words(triple.relation), value)
        iris = tuple(node for node in triple[:3] if is_iri(node) and not node.startswith("file:"))
        text = triple_sentence(*parts)
        source = triple.subject if triple.subject in iris else self._source
        return Fact(text, text, source, "triple", triple=parts, exclusive=False, iris=iris)


def _number_unnamed(
    group: Group, triples: list[Triple], own: Mapping[str, Sequence[Triple]], names: dict[str, str]
) -> None:
    """Name and order a group's blank nodes by what they say, since each store has its own ids."""
    ends = {triple: _far_end(triple, group) for triple in triples if not triple.literal}
    blanks = {end for end in ends.values() if is_blank(end)}
    nameless = sorted(blanks - names.keys(), key=lambda n: [t[1:3] for t in own.get(n, ())])
    names |= {node: f"unnamed {number}" for number, node in enumerate(nameless, 1)}
    triples.sort(key=lambda triple: names[ends[triple]] if ends.get(triple) in blanks else "")


def _pattern(group: tuple[str, str | None, bool], limit: int) -> Pattern:
    node, relation, outgoing = group
    return (
        Pattern(node, relation, None, limit) if outgoing else Pattern(None, relation, node, limit)
    )


def _far_end(triple: Triple, group: Group) -> str:
    return triple.object if group[2] else triple.subject
