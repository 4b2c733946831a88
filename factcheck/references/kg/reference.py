"""A knowledge graph as a reference: link a sentence's entities, and gather their facts."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations, islice, permutations
from typing import NamedTuple

from ...text.rewrite import overlap
from ...text.terms import NEGATION, terms_of
from ...types import Link, Query, Reference, Retrieval
from ...values import find_values
from .catalog import Catalog
from .choosing import Chooser, spelt_alike
from .denials import denials
from .explore import Explorer
from .facts import Offer, candidates_of
from .linking import Mention, find_mentions
from .mapping import GraphMapping
from .neighbours import Neighbours
from .schema import Schema
from .search import MAX_SEARCHED, FactSearch
from .statements import Statement, gist
from .store import Store, Triple
from .vocabulary import TYPE, property_of

_SMALL_GRAPH = 48
_VALUES_PER_RELATION = 4
_MAX_ENTITIES = 10
_DESCRIBED, _THIRDS, _TOPICS = 3, 2, 3
_DIRECT, _ON_PATH, _OWN = 1.5, 0.6, 0.2


class Links(NamedTuple):
    mentions: list[Mention]
    """Each with the entities that it may still mean, after type and context have had their say."""
    topics: list[str]
    """Entities of the text before."""
    same_as: Mapping[str, str]


class GraphReference(Reference):
    """Reads any store the same way, so a file, its index and an endpoint give the same evidence."""

    def __init__(self, store: Store, catalog: Catalog, source: str, mapping: GraphMapping) -> None:
        self.store, self.catalog, self.mapping = store, catalog, mapping
        self.schema = Schema(store, catalog, mapping)
        self.explorer = Explorer(store, catalog, self.schema, mapping)
        self._source = source
        self._chooser = Chooser(self.explorer, catalog, self.schema)
        self._neighbours = Neighbours(store, catalog, self.schema, mapping, source)
        self._size = sum(catalog.relations().values()) if self.schema.complete else None

    def __bool__(self) -> bool:
        return self._size != 0

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]:
        return self.catalog.weigh(terms)

    def retrieve(self, queries: Sequence[Query]) -> list[Retrieval]:
        return [self._retrieve(query) for query in queries]

    def link(self, statement: str, background: str) -> Links:
        before = find_mentions(background, self.catalog, {})
        earlier = list(dict.fromkeys(m.entities[0] for m in before if len(m.entities) == 1))
        mentions = find_mentions(statement, self.catalog, self.catalog.names(earlier))
        # Where there are too many, names with capitals matter more than common nouns.
        mentions = sorted(
            sorted(mentions, key=lambda m: m.text.islower())[:_MAX_ENTITIES], key=lambda m: m.span
        )
        same_as = self.explorer.same_as([node for mention in mentions for node in mention.entities])
        same_as |= spelt_alike(mentions, same_as)
        mentions = [
            mention._replace(
                entities=tuple(dict.fromkeys(map(same_as.__getitem__, mention.entities)))
            )
            for mention in mentions
        ]
        mentions = self._chooser.among_namesakes(mentions, earlier, statement, background)
        linked = {node for mention in mentions for node in mention.entities}
        topics = [node for node in earlier if same_as.get(node, node) not in linked][:_TOPICS]
        return Links(mentions, topics, {node: to for node, to in same_as.items() if to in linked})

    @cached_property
    def _search(self) -> FactSearch | None:
        if self._size is None or not _SMALL_GRAPH < self._size <= MAX_SEARCHED:
            return None
        if any(map(property_of, self.catalog.relations())):
            return None  # a Wikibase's dump reads as its service does, which is never read whole
        return FactSearch(self.explorer.everything(), self.catalog, self.schema)

    def _retrieve(self, query: Query) -> Retrieval:
        mentions, topics, same_as = self.link(query.statement, query.background)
        links = [Link(mention.span, mention.entities) for mention in mentions]
        if meant := self._chooser.antecedents(query.statement, query.before, mentions):
            topics = [node for node in meant.entities if node not in same_as]
            if meant.span[1]:
                links = [meant, *(link for link in links if not overlap(link.span, meant.span))]
        written = {node: mention for mention in mentions for node in mention.entities[:3]}
        linked = [*written, *(topics if meant else ())]

        def merged(statements: Sequence[Statement]) -> list[Statement]:
            return list(dict.fromkeys(_renamed(each, same_as) for each in statements))

        nodes = [*(node for node in same_as if same_as[node] in written), *topics]
        around = merged(self.explorer.facts_of(nodes, query.terms, incoming=True))
        stated = {gist(each.triple) for each in around}
        # Where a hub's facts were cut short, its links to the other entities are asked for by name.
        around += [s for s in merged(self.explorer.between(nodes)) if gist(s.triple) not in stated]
        offers = list(self._offers(around, linked, [] if meant else topics, query.terms))
        is_small = self._size is not None and self._size <= _SMALL_GRAPH
        if is_small and not meant:
            offers += [Offer(each, 0.0) for each in merged(self.explorer.everything())]
        else:
            offers = _to_the_point(offers, linked, topics)
            if self._search and (len(linked) < 2 or find_values(query.statement)):
                found = (Offer(each, 0.0) for each in merged(self._search.find(query)))
                offers = _to_the_point([*offers, *found], linked, topics)
        compatible = self._compatible(around, list(written))
        names = {node: each.text for node, each in written.items() if len(each.entities) == 1}
        candidates = candidates_of(
            offers, written, compatible, self.catalog, self.schema, self._source, query.terms
        )
        if NEGATION.search(query.statement):
            candidates += denials(candidates, mentions, self.store, self.mapping)
        several = [
            each
            for each in mentions
            if each.entities[1:] and Link(each.span, each.entities) in links
            if not (each.partial and each.text in query.question)  # then the asker knows which
        ]
        return Retrieval(
            candidates,
            tuple(each.span for each in several if not self._chooser.are_one_thing(each)),
            tuple(links),
            neighbours=partial(self._neighbours.tables, names, query.terms),
        )

    def _offers(
        self,
        around: Sequence[Statement],
        linked: list[str],
        topics: list[str],
        terms: Collection[str],
    ) -> Iterator[Offer]:
        entities = [*linked, *topics]
        joined = set()
        taken: Counter[tuple[str, str, bool]] = Counter()
        for statement in around:
            subject, relation, value = statement.triple[:3]
            if subject in entities and value in entities:
                joined |= {(subject, value), (value, subject)}
                priority = _DIRECT if subject in linked or value in linked else _OWN
                yield Offer(statement, priority)
                yield from (Offer(each, priority) for each in self._implied(statement))
                continue
            outgoing = subject in entities
            group = (subject if outgoing else value), relation, outgoing
            taken[group] += 1
            asked = statement.triple.literal and not set(terms_of(value)).isdisjoint(terms)
            if asked or taken[group] <= (_VALUES_PER_RELATION if outgoing else 2):
                # Who else has the relation that is claimed shows what the claim should have said.
                own = self.schema.describe([relation])[relation].words
                is_rival = value in linked and set(terms_of(own) or [""]) <= set(terms)
                yield Offer(statement, _OWN * (subject in linked or is_rival))
                if statement.triple.literal:
                    yield from (Offer(each, 0.0) for each in self._implied(statement))
        for start, end in permutations(entities, 2):
            if end in linked:
                paths = self._path_offers([s for s in around if s.triple.subject == start], end)
                # Being a citizen of Norway must not hide being born in Bergen, in Norway.
                yield from (p for p in paths if (start, end) not in joined or p.priority == _DIRECT)
        for pair in combinations(linked, 2):
            yield from () if pair in joined else _through_a_third(around, *pair)
        yield from self._described(around, entities, terms)

    def _path_offers(self, first_hops: Sequence[Statement], end: str) -> Iterator[Offer]:
        for route in self.explorer.paths(first_hops, end):
            yield from (Offer(hop, _ON_PATH) for hop in route)
            if self.explorer.carries_over(route):
                whole = replace(route[0], triple=route[0].triple._replace(object=end), basis=route)
                yield Offer(whole, _DIRECT)

    def _described(
        self, around: Sequence[Statement], entities: list[str], terms: Collection[str]
    ) -> Iterator[Offer]:
        """Offer the facts of a node that is described, not named: "the physics prize of 1921"."""
        hops = [
            each
            for each in around
            if each.triple.subject in entities
            and not each.triple.literal
            and each.triple.object not in entities
            and each.triple.relation != TYPE
        ]
        names = self.catalog.names({hop.triple.object for hop in hops})
        relations = self.schema.describe(hop.triple.relation for hop in hops)

        def fit(hop: Statement) -> int:
            name = terms_of(names.get(hop.triple.object, [""])[0])
            return len({*name, *terms_of(relations[hop.triple.relation].words)}.intersection(terms))

        best = sorted(filter(fit, hops), key=fit, reverse=True)[:_DESCRIBED]
        yield from (Offer(hop, _OWN) for hop in best)
        taken: Counter[tuple[str, str]] = Counter()
        for statement in self.explorer.facts_of([hop.triple.object for hop in best], terms, False):
            taken[statement.triple[:2]] += 1
            if taken[statement.triple[:2]] == 1:
                yield Offer(statement, 0.0)

    def _implied(self, statement: Statement) -> Iterator[Statement]:
        """Yield the same fact from its other end, and under its broader relations."""
        subject, relation, value = statement.triple[:3]
        flipped = list(self.schema.inverses.get(relation, ()))
        flipped += [relation] * self.schema.describe([relation])[relation].symmetric
        triples = [Triple(value, name, subject) for name in flipped if not statement.triple.literal]
        broader = list(self.schema.parents.get(relation, ()))
        for name in broader:
            broader += [
                parent for parent in self.schema.parents.get(name, ()) if parent not in broader
            ]
        triples += [statement.triple._replace(relation=name) for name in broader]
        return (replace(statement, triple=triple, basis=(statement,)) for triple in triples)

    def _compatible(self, around: Sequence[Statement], linked: list[str]) -> set[str]:
        """Return the places that may hold a place in the sentence, or lie in it."""
        upward = [each for each in around if each.triple.relation in self.schema.upward]
        own = [each for each in upward if each.triple.subject in linked]
        holders = {route[-1].triple.object for route in [*zip(own), *self.explorer.climb(own)]}
        relations = self.schema.describe(each.triple.relation for each in around)
        places = [
            each
            for each in around
            if each.triple.subject in linked
            and relations[each.triple.relation].exclusive
            and relations[each.triple.relation].locates
            and not each.triple.literal
        ]
        if places and self.explorer.holds_places(linked):
            placed = {route[0].triple.object for route in self.explorer.climb(places)}
            holders |= (
                {each.triple.object for each in places}
                - placed
                - self.explorer.holds_places([each.triple.object for each in places])
            )
        return holders


def _through_a_third(around: Sequence[Statement], first: str, second: str) -> Iterator[Offer]:
    """Offer what a sentence may describe by two things: "the drug that treats A binds B"."""
    incoming: dict[str, dict[str, Statement]] = {first: {}, second: {}}
    for each in around:
        if each.triple.object in incoming and not each.triple.literal:
            incoming[each.triple.object].setdefault(each.triple.subject, each)
    for third in islice(sorted(incoming[first].keys() & incoming[second].keys()), _THIRDS):
        yield from (Offer(incoming[end][third], _ON_PATH) for end in (first, second))


def _to_the_point(offers: list[Offer], linked: list[str], topics: list[str]) -> list[Offer]:
    """Drop what strangers have to do with the linked entities: a model takes it for theirs."""
    if len(linked) < 2:
        return offers
    near = [offer.statement.triple for offer in offers if offer.priority]
    reached = {
        *linked,
        *(t.object for t in near),
        *(t.subject for t in near if t.subject in topics),
    }
    return [
        offer for offer in offers if offer.priority or offer.statement.triple.subject in reached
    ]


def _renamed(statement: Statement, same_as: Mapping[str, str]) -> Statement:
    triple = statement.triple
    subject, value = (same_as.get(node, node) for node in (triple.subject, triple.object))
    return replace(statement, triple=triple._replace(subject=subject, object=value))
