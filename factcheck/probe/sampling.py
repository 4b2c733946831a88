"""Drawing facts from a graph, each with all that is true in its place and some that is not."""

import random
from collections import Counter, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from ..errors import InputError, SettingsError
from ..references.kg.catalog import key_of
from ..references.kg.reference import GraphReference
from ..references.kg.statements import Statement, is_unnamed
from ..references.kg.store import Pattern, Triple, is_blank
from ..references.kg.tabular import REMARK
from ..references.kg.vocabulary import is_fact
from ..references.kg.wording import literal_words, local_name
from ..system.tables import column_key

POPULARITY = ("rare", "middling", "popular")
DISTRACTORS = 3
_READ = 50_000  # triples of each relation
_RANKED = 300  # subjects of each relation whose popularity is counted
_MAX_DEGREE = 500
_MAX_ANSWER = 80  # characters; a longer literal is a description, not an answer


@dataclass(frozen=True)
class Range:
    """A relation, and the objects that it takes."""

    relation: str
    words: str
    uses: Counter[str]
    names: Mapping[str, Sequence[str]]
    """Each object's label, then its aliases."""


@dataclass(frozen=True)
class Hop:
    subject: str
    relation: str
    object: str


@dataclass(frozen=True)
class SampledFact:
    """Names, not nodes: this is what the questions are written from."""

    id: str
    subject: str
    range: Range
    object: str
    truths: Mapping[str, Sequence[str]]
    """The names of every true object, by node, with those that the graph only implies."""
    distractors: Sequence[str]
    popularity: str
    group: str | None
    onward: Hop | None
    """A fact about the object that carries the relation on: born in Bergen, which is in Norway."""


class Sampler:
    def __init__(self, graph: GraphReference, seed: int, group_by: str | None) -> None:
        self._graph, self._seed = graph, seed
        self._group_by = self.find_relation(group_by) if group_by else None

    def find_relation(self, name: str) -> str:
        """Take a relation's IRI, the last part of it, or its label."""
        used = self._graph.schema.used
        for relation, about in used.items():
            if column_key(name) in map(column_key, (relation, local_name(relation), about.words)):
                return relation
        if "://" in name and not self._graph.schema.complete:
            return name
        known = ", ".join(sorted({about.words for about in used.values()})[:40])
        raise SettingsError(f"The graph has no relation {name!r}. It has: {known}.")

    def sample(self, count: int, relations: Collection[str]) -> list[SampledFact]:
        """Draw evenly from the relations, and in each from rare, middling and popular subjects."""
        chosen = sorted(set(map(self.find_relation, relations)) or self._graph.schema.used)
        chosen = [relation for relation in chosen if not relation.startswith(REMARK)]
        if not chosen:
            raise SettingsError(
                "This endpoint is too large to list its relations. Give their IRIs."
            )
        random.Random(self._seed).shuffle(chosen)
        facts: list[SampledFact] = []
        queue = deque(map(self._facts_of, chosen))
        while queue and len(facts) < count:
            if fact := next(source := queue.popleft(), None):
                facts.append(fact)
                queue.append(source)
        if not facts:
            raise InputError(
                "The graph has no fact to ask about. A fact needs a subject with a name of its "
                "own, and a named or short object."
            )
        return facts

    def _match(self, *patterns: Pattern) -> list[Triple]:
        return sorted(set(chain.from_iterable(self._graph.store.match(patterns))))

    def _names(self, triples: Sequence[Triple]) -> dict[str, list[str]]:
        literals = {t.object: [literal_words(t.object)] for t in triples if t.literal}
        return literals | dict(
            self._graph.catalog.names({t.object for t in triples if not t.literal})
        )

    def _facts_of(self, relation: str) -> Iterator[SampledFact]:
        chance = random.Random(f"{self._seed} {relation}")
        triples = [
            triple
            for triple in self._match(Pattern(None, relation, None, _READ))
            if is_fact(triple, self._graph.mapping)
            and not (is_unnamed(triple) or is_blank(triple.subject))
            and not (triple.literal and len(triple.object) > _MAX_ANSWER)
        ]
        names = self._names(triples)
        triples = [triple for triple in triples if triple.object in names]
        words = self._graph.schema.describe([relation])[relation].words
        objects = Range(relation, words, Counter(triple.object for triple in triples), names)
        chance.shuffle(triples)
        by_subject = dict(islice({triple.subject: triple for triple in triples}.items(), _RANKED))
        for popularity, subject, name in self._by_popularity(list(by_subject), chance):
            yield self._fact(by_subject[subject], name, objects, popularity, chance)

    def _by_popularity(
        self, subjects: Sequence[str], chance: random.Random
    ) -> Iterator[tuple[str, str, str]]:
        """Yield subjects from each third in turn, by how many triples the graph has on them."""
        catalog, store = self._graph.catalog, self._graph.store
        labels = {node: names[0] for node, names in catalog.names(subjects).items()}
        bearers = catalog.find(set(labels.values()))
        # A question about one of two namesakes has no one answer.
        unique = [
            node
            for node in subjects
            if node in labels and len(getattr(bearers.get(labels[node]), "entities", ())) < 2
        ]
        outgoing = store.match([Pattern(node, None, None, _MAX_DEGREE) for node in unique])
        incoming = store.match([Pattern(None, None, node, _MAX_DEGREE) for node in unique])
        degrees = {n: len(o) + len(i) for n, o, i in zip(unique, outgoing, incoming, strict=True)}
        ranked = sorted(unique, key=degrees.__getitem__)
        thirds = [
            [(name, node) for node in ranked[len(ranked) * i // 3 : len(ranked) * (i + 1) // 3]]
            for i, name in enumerate(POPULARITY)
        ]
        shuffled = [chance.sample(third, len(third)) for third in chance.sample(thirds, 3)]
        for name, node in filter(None, chain.from_iterable(zip_longest(*shuffled))):
            yield name, node, labels[node]

    def _stated(self, subject: str, relation: str) -> list[Triple]:
        """Return the relation's objects, from either end and through its narrower relations."""
        schema = self._graph.schema
        alike = [relation]
        for name in alike:
            alike += [c for c, above in schema.parents.items() if name in above and c not in alike]
        flipped = [other for name in alike for other in schema.inverses.get(name, ())]
        flipped += [name for name, each in schema.describe(alike).items() if each.symmetric]
        same = self._graph.explorer.same_as([subject])
        own = self._match(*(Pattern(node, name, None, _READ) for node in same for name in alike))
        back = self._match(*(Pattern(None, name, node, _READ) for node in same for name in flipped))
        return [
            *(triple._replace(subject=subject, relation=relation) for triple in own),
            *(Triple(subject, relation, triple.subject) for triple in back),
        ]

    def _above(self, triples: Sequence[Triple]) -> list[tuple[Statement, ...]]:
        return list(self._graph.explorer.climb([Statement(triple) for triple in triples]))

    def _fact(
        self, triple: Triple, subject: str, objects: Range, popularity: str, chance: random.Random
    ) -> SampledFact:
        stated = self._stated(triple.subject, triple.relation)
        truths = self._names([*stated, *(route[-1].triple for route in self._above(stated))])
        taken = {key_of(name) for names in (*truths.values(), [subject]) for name in names}
        distractors: list[str] = []
        # Drawn as often as they are true of others, so that being common gives nothing away.
        for node in sorted(objects.uses, key=lambda n: chance.expovariate(objects.uses[n])):
            keys = set(map(key_of, objects.names[node]))
            if node in truths or not taken.isdisjoint(keys):
                continue
            # Someone born in Norway may have been born in Bergen.
            holders = {r[-1].triple.object for r in self._above([triple._replace(object=node)])}
            if holders.isdisjoint(each.object for each in stated):
                distractors.append(node)
                taken |= keys
            if len(distractors) == DISTRACTORS:
                break
        return SampledFact(
            " ".join(triple[:2]),
            subject,
            objects,
            triple.object,
            truths,
            distractors,
            popularity,
            self._group(triple.subject),
            self._onward(triple, objects),
        )

    def _group(self, subject: str) -> str | None:
        if self._group_by is None:
            return None
        names = self._names(self._stated(subject, self._group_by)).values()
        return ", ".join(sorted(each[0] for each in names)) or "(none)"

    def _onward(self, triple: Triple, objects: Range) -> Hop | None:
        for _, step in (route for route in self._above([triple]) if len(route) == 2):
            relation, top = step.triple[1:3]
            if top != triple.object and (names := self._names([step.triple]).get(top)):
                words = self._graph.schema.describe([relation])[relation].words
                return Hop(objects.names[triple.object][0], words, names[0])
        return None
