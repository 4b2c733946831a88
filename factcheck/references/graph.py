"""A knowledge graph as a reference: linked entities' facts, inverse facts and two-hop paths."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations, islice
from typing import NamedTuple

from ..text.terms import search_terms, terms_of
from ..types import Candidate, Fact, Query, Retrieval
from .index import index_terms, rarity
from .linking import Linker
from .wording import entity_words, is_single_valued, local_name, relation_words, triple_sentence

_SMALL_GRAPH = 48
_PER_RELATION = 4
_PATHS_PER_PAIR = 3
_MAX_ENTITIES = 12
_DIRECT, _ON_PATH, _OWN = 1.5, 0.6, 0.2


class Triple(NamedTuple):
    subject: str
    relation: str
    object: str
    literal: bool = False


class GraphReference:
    """Holds triples in memory. `names` gives a node's label first, then its aliases."""

    def __init__(
        self,
        triples: Iterable[Triple],
        source: str,
        names: Mapping[str, Sequence[str]] | None = None,
        functional: Collection[str] = (),
    ) -> None:
        self._triples = list(dict.fromkeys(triples))
        self._source = source
        self._names = names or {}
        self._functional = functional
        self._linker = Linker()
        # Facts by node, then by relation and direction, so that a hub costs no more than a leaf.
        self._groups: defaultdict[str, defaultdict[tuple[str, bool], list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._neighbours: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
        self._holders: Counter[str] = Counter()
        for index, (subject, relation, value, _) in enumerate(self._triples):
            for node, other, outgoing in ((subject, value, True), (value, subject, False)):
                self._groups[node][relation, outgoing].append(index)
                self._neighbours[node].setdefault(other, []).append(index)
        self._index_words()

    def _index_words(self) -> None:
        literals = {triple.object for triple in self._triples if triple.literal}
        for node, groups in self._groups.items():
            names = [self._name(node), *self._names.get(node, ())[1:]]
            if node not in literals or any(outgoing for _, outgoing in groups):
                for name in names:
                    self._linker.add(node, name)
            degree = sum(map(len, groups.values()))
            self._holders.update(dict.fromkeys(index_terms(" ; ".join(names)), degree))
        for relation, uses in Counter(triple.relation for triple in self._triples).items():
            self._holders.update(dict.fromkeys(search_terms(self._relation(relation)), uses))

    def __len__(self) -> int:
        return len(self._triples)

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]:
        return {
            term: rarity(min(self._holders[term], len(self)), len(self))
            for term in terms
            if term in self._holders
        }

    def retrieve(self, queries: Sequence[Query]) -> list[Retrieval]:
        return [self._retrieve(query) for query in queries]

    def _retrieve(self, query: Query) -> Retrieval:
        earlier = [
            mention.entities[0]
            for mention in self._linker.mentions(query.background)
            if len(mention.entities) == 1
        ]
        linked: dict[str, str] = {}  # each entity, and the name that the text gives it
        ambiguous = []
        for mention in self._linker.mentions(query.statement):
            entities = [node for node in mention.entities if node in earlier] or mention.entities
            if mention.by_part and len(entities) > 1:
                ambiguous.append(mention.span)
            written = "" if mention.by_part else query.statement[slice(*mention.span)]
            linked.update(dict.fromkeys(entities[:3], written))
        entities = list(linked)[:_MAX_ENTITIES]
        topics = [node for node in dict.fromkeys(earlier) if node not in linked][:2]

        found: dict[int, float] = {}
        if len(self) <= _SMALL_GRAPH:
            found = dict.fromkeys(range(len(self)), 0.0)
        for node in [*topics, *entities]:
            for index, outgoing in self._facts_of(node, query.terms):
                found[index] = max(found.get(index, 0), _OWN * (outgoing and node in linked))
        for first, second in combinations([*entities, *topics], 2):
            for index, priority in self._connections(first, second):
                found[index] = max(found.get(index, 0), priority * (first in linked))
        return Retrieval(
            [self._candidate(index, found[index], linked) for index in sorted(found)],
            tuple(ambiguous),
        )

    def _facts_of(self, node: str, terms: Collection[str]) -> Iterator[tuple[int, bool]]:
        """Yield a few facts of each relation, and those of what the sentence may describe."""
        for (_, outgoing), indexes in self._groups[node].items():
            for index in indexes[: _PER_RELATION if outgoing else 2]:
                yield index, outgoing
                # "The physics prize of 1921" names a node by its own facts.
                value = self._triples[index].object
                name = set(terms_of(self._name(value)))
                if outgoing and (value.startswith("_:") or not name.isdisjoint(terms)):
                    for (_, onward), further in self._groups[value].items():
                        if onward:
                            yield further[0], False

    def _connections(self, first: str, second: str) -> Iterator[tuple[int, float]]:
        few, many = sorted((self._neighbours[first], self._neighbours[second]), key=len)
        if direct := self._neighbours[first].get(second):
            yield from ((index, _DIRECT) for index in direct)
            return
        # Two people who share a gender or a country are not connected by it: a path must run on.
        paths = (
            (one, other)
            for middle in few
            if middle in many
            for one in few[middle]
            for other in many[middle]
            if (self._triples[one].object == middle) != (self._triples[other].object == middle)
        )
        for index in chain.from_iterable(islice(paths, _PATHS_PER_PAIR)):
            yield index, _ON_PATH

    def _name(self, node: str) -> str:
        return self._names[node][0] if node in self._names else entity_words(node)

    def _relation(self, relation: str) -> str:
        return relation_words(self._names[relation][0] if relation in self._names else relation)

    def _candidate(self, index: int, priority: float, linked: Mapping[str, str]) -> Candidate:
        triple = self._triples[index]
        relation = self._relation(triple.relation)
        shown = [self._name(node) for node in (triple.subject, triple.object)]
        # The model reads an entity under the alias that the text uses, or it could not match them.
        subject, value = (
            name if set(terms_of(linked.get(node, ""))) <= set(terms_of(name)) else linked[node]
            for node, name in zip((triple.subject, triple.object), shown, strict=True)
        )
        is_iri = "://" in triple.subject and not triple.subject.startswith("file:")
        fact = Fact(
            text=triple_sentence(shown[0], relation, shown[1]),
            reading=triple_sentence(subject, relation, value),
            source=triple.subject if is_iri else self._source,
            kind="triple",
            triple=(subject, relation, value),
            exclusive=triple.relation in self._functional or is_single_valued(relation),
        )
        return Candidate(fact, 2 * index, index_terms(fact.reading), priority=priority)


def from_triples(rows: Iterable[Sequence[object]], source: str) -> GraphReference:
    """Index `[subject, relation, object]` lists, whose names may be words or IRIs."""
    triples = [Triple(*map(str, row)) for row in rows]
    iris = {node for triple in triples for node in triple[:1] if "://" in str(node)}
    return GraphReference(triples, source, {iri: [entity_words(local_name(iri))] for iri in iris})
