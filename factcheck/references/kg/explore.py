"""Walking a graph round some entities, at a cost that no hub can raise."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, permutations

from .catalog import Catalog
from .mapping import GraphMapping
from .schema import Schema
from .statements import Statement, fold_in, is_deprecated, is_unnamed
from .store import Pattern, Store, Triple, is_blank
from .vocabulary import SUBCLASS, TYPE, is_fact, named_by

_OUTGOING, _INCOMING = 300, 40
_HUB_RELATIONS, _HUB_VALUES = 12, 4
_MIDDLES = 40
_PATHS_PER_PAIR = 3
_CLIMB = 6


class Explorer:
    def __init__(
        self, store: Store, catalog: Catalog, schema: Schema, mapping: GraphMapping
    ) -> None:
        self._store, self._catalog, self._schema, self._mapping = store, catalog, schema, mapping

    def _triples(self, patterns: Iterable[Pattern]) -> list[Triple]:
        return sorted(set(chain.from_iterable(self._store.match(list(dict.fromkeys(patterns))))))

    def everything(self) -> list[Statement]:
        return self._statements(self._triples([Pattern(None, None, None, 5000)]))

    def same_as(self, nodes: Collection[str]) -> dict[str, str]:
        """Map each node that is the same thing as one of `nodes` to the first such."""
        first = {node: node for node in nodes}
        frontier = list(nodes)
        for _ in range(2):
            links = self._triples(
                pattern
                for node in frontier
                for same in self._schema.identity
                for pattern in (Pattern(node, same, None, 8), Pattern(None, same, node, 8))
            )
            frontier = []
            for link in links:
                frontier += [end for end in (link.subject, link.object) if end not in first]
                ends = [first.setdefault(end, end) for end in (link.subject, link.object)]
                order = list(first)
                kept = min(ends, key=order.index)
                first = {node: kept if to in ends else to for node, to in first.items()}
        return first

    def facts_of(
        self, nodes: Sequence[str], terms: Collection[str], incoming: bool
    ) -> list[Statement]:
        """Return the facts about `nodes`. Of a hub's, those that the sentence's terms ask for."""
        patterns = [Pattern(node, None, None, _OUTGOING) for node in nodes]
        patterns += [Pattern(None, None, node, _INCOMING) for node in nodes if incoming]
        wanted = sorted(
            (-shared, name)
            for name, relation in self._schema.used.items()
            if (shared := len(relation.terms.intersection(terms)))
        )[:_HUB_RELATIONS]
        triples: list[Triple] = []
        again = []
        for pattern, found in zip(patterns, self._store.match(patterns), strict=True):
            if len(found) < pattern.limit:
                triples += found
                continue
            # Which of a hub's facts come first is the store's whim, so only a graph whose
            # relations are unknown takes them.
            relations = [name for _, name in wanted]
            if pattern.subject and len(self._schema.used) <= 4 * _HUB_RELATIONS:
                relations = list(self._schema.used)
            triples += found if pattern.subject and not self._schema.complete else []
            limit = _HUB_VALUES if pattern.subject else 0
            again += [pattern._replace(relation=name, limit=limit) for name in relations if limit]
        return self._statements(sorted({*triples, *self._triples(again)}))

    def between(self, nodes: Sequence[str]) -> list[Statement]:
        pairs = permutations(nodes, 2)
        return self._statements(self._triples(Pattern(a, None, b, 20) for a, b in pairs))

    def paths(self, first_hops: Sequence[Statement], target: str) -> list[tuple[Statement, ...]]:
        """Return ways from some facts' objects on to `target`: one more hop, or a climb."""
        routes: dict[str, tuple[Statement, ...]] = {}
        for hop in first_hops:
            if not hop.triple.literal and len(routes) < _MIDDLES:
                routes.setdefault(hop.triple.object, (hop,))
        last_hops = self._statements(self._triples(Pattern(m, None, target, 4) for m in routes))
        found: list[tuple[Statement, ...]] = [
            (first, last)
            for last in last_hops
            for first in first_hops
            if first.triple.object == last.triple.subject
        ]
        found += [route for route in self.climb(first_hops) if route[-1].triple.object == target]
        ranked = sorted(dict.fromkeys(found), key=lambda route: not self.carries_over(route))
        return ranked[:_PATHS_PER_PAIR]

    def climb(self, first_hops: Sequence[Statement]) -> Iterator[tuple[Statement, ...]]:
        """Follow containment, subclass and transitive relations up from some facts' objects."""
        relations = self._schema.describe(hop.triple.relation for hop in first_hops)
        routes: list[tuple[Statement, ...]] = [
            (hop,)
            for hop in first_hops
            if not hop.triple.literal
            and (
                hop.triple.relation in (TYPE, *self._schema.upward)
                or relations[hop.triple.relation].locates
            )
        ]
        for _ in range(_CLIMB):
            routes = routes[:_MIDDLES]
            tops = [route[-1].triple.object for route in routes]
            steps = self._triples(
                Pattern(top, up, None, 4) for top in tops for up in self._schema.upward
            )
            longer = (
                (*route, Statement(step))
                for route in routes
                for step in steps
                if step.subject == route[-1].triple.object
                and all(step.object != hop.triple.subject for hop in route)
            )
            routes = list(filter(self.carries_over, longer))
            yield from routes

    def holds_places(self, nodes: Collection[str]) -> set[str]:
        """Return those of `nodes` that something lies in."""
        containing = [name for name in self._schema.upward if self._schema.used[name].contains]
        inside = self._triples(
            Pattern(None, name, node, 1) for node in nodes for name in containing
        )
        return {triple.object for triple in inside}

    def carries_over(self, route: Sequence[Statement]) -> bool:
        """Say whether the first relation of a route also holds between its ends."""
        first, *rest = (hop.triple.relation for hop in route)
        relations = self._schema.describe([first, *rest])
        if relations[first].transitive and set(rest) == {first}:
            return True
        if first == TYPE:
            return set(rest) == {SUBCLASS}
        is_place = relations[first].locates or relations[first].contains
        if not (is_place and all(relations[name].contains for name in rest)):
            return False
        # A country on three continents does not put its towns on each.
        spanned = [hop.triple for hop in route[1:] if relations[hop.triple.relation].spans]
        holders = self._store.match([Pattern(*step[:2], None, 2) for step in spanned])
        return all(len(found) < 2 for found in holders)

    def _statements(self, triples: Sequence[Triple]) -> list[Statement]:
        holders = [triple for triple in triples if is_unnamed(triple)]
        contents = self._store.match([Pattern(triple.object, None, None, 30) for triple in holders])
        blanks = {triple.subject for triple in triples if is_blank(triple.subject)}
        named = self._catalog.names(blanks | {triple.object for triple in holders})
        folded: list[Statement] = []
        shadowed = set()
        for outer, inside in zip(holders, contents, strict=True):
            if outer.object in named:
                continue
            facts = sorted(triple for triple in inside if is_fact(triple, self._mapping))
            for statement in fold_in(outer, facts, self._schema):
                # The qualified statement, with its end date or rank, speaks for the bare one.
                shadowed.add(gist(statement.triple))
                folded += [] if is_deprecated(inside) else [statement]
        plain = [
            Statement(triple)
            for triple in triples
            if is_fact(triple, self._mapping)
            and (triple.subject not in blanks or triple.subject in named)
            and "/statement/" not in triple.subject
            and (not is_unnamed(triple) or triple.object in named)
            and gist(triple) not in shadowed
        ]
        return plain + folded


def gist(triple: Triple) -> tuple[str, str, str]:
    return triple.subject, named_by(triple.relation), triple.object
