"""Walking a graph round some entities, at a cost that no hub can raise."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, permutations

from ...text.terms import terms_of
from .catalog import Catalog
from .folding import HOLDERS, ITEM, Key, StatementReader
from .mapping import GraphMapping
from .schema import Schema
from .statements import Statement, is_unnamed
from .store import Pattern, RemoteStore, Store, Triple, is_blank
from .vocabulary import DIRECT, SUBCLASS, TYPE, is_form, property_of

_OUTGOING, _INCOMING = 300, 40
_HUB_RELATIONS, _HUB_VALUES = 12, 4
_HUB_WEIGHED = 200
_YEAR = re.compile(r"(?<![\d.,])\d{4}(?![\d.,])")
_MIDDLES = 40
_PATHS_PER_PAIR = 3
_CLIMB = 6
_WHOLE = 50_000  # triples, with the nodes that hold edges' properties


class Explorer:
    def __init__(
        self, store: Store, catalog: Catalog, schema: Schema, mapping: GraphMapping
    ) -> None:
        self._store, self._schema = store, schema
        self._remote = store if isinstance(store, RemoteStore) else None
        self._reader = StatementReader(store, catalog, schema, mapping)
        self._upward = [up for up in schema.upward if is_form(up, DIRECT) or not property_of(up)]

    def _triples(self, patterns: Iterable[Pattern]) -> list[Triple]:
        return sorted(set(chain.from_iterable(self._store.match(list(dict.fromkeys(patterns))))))

    def _picked(self, patterns: Iterable[Pattern]) -> list[Statement]:
        triples = self._triples(patterns)
        return sorted(self._reader.read_picked(triples), key=_content) if triples else []

    def everything(self) -> list[Statement]:
        return sorted(
            self._reader.read(self._triples([Pattern(None, None, None, _WHOLE)])), key=_content
        )

    def same_as(self, nodes: Collection[str]) -> dict[str, str]:
        """Map each node that is the same thing as one of `nodes` to the first such."""
        if self._remote:  # this is the first that is asked about a sentence's entities
            self._remote.expect(self._around(nodes, incoming=True))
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

    def _around(self, nodes: Collection[str], incoming: bool) -> list[Pattern]:
        own = [
            Pattern(node, None, None, ITEM if self._reader.is_item(node) else _OUTGOING)
            for node in nodes
        ]
        return own + [Pattern(None, None, node, _INCOMING) for node in nodes if incoming]

    def facts_of(
        self, nodes: Sequence[str], terms: Collection[str], incoming: bool
    ) -> list[Statement]:
        """Return the facts about `nodes`, with those first that the sentence's terms ask for.

        Of a hub's facts, only some of those are returned.
        """
        patterns = self._around(nodes, incoming)
        whole: dict[str, list[Triple]] = {}
        picked: list[Triple] = []
        of_hubs: dict[Key, list[Triple]] = {}
        for pattern, found in zip(patterns, self._store.match(patterns), strict=True):
            if not pattern.subject:
                picked += [t for t in found if len(found) < _INCOMING and t.subject not in whole]
            elif len(found) < pattern.limit:
                whole[pattern.subject] = found
            else:
                # Which of a hub's facts come first is the store's whim, so only a graph whose
                # relations are unknown takes them.
                picked += [] if self._schema.complete else found
                of_hubs |= self._of_hub(pattern.subject, terms)
        picked += chain.from_iterable(map(_worth_reading, of_hubs.values()))
        statements = self._reader.read(chain.from_iterable(whole.values()))
        statements += self._reader.read_picked(picked, of_hubs)
        statements = self._in_order(statements, terms)
        if self._remote and incoming:
            self._remote.expect(self._ways_between(nodes, statements))
        return statements

    def _of_hub(self, node: str, terms: Collection[str]) -> dict[Key, list[Triple]]:
        relations = list(self._schema.used)
        if len(relations) > 4 * _HUB_RELATIONS:
            wanted = sorted(
                (-shared, name)
                for name, relation in self._schema.used.items()
                if (shared := len(relation.terms.intersection(terms)))
            )
            relations = [name for _, name in wanted[:_HUB_RELATIONS]]
        found = self._store.match([Pattern(node, name, None, HOLDERS) for name in relations])
        return {(node, name): each for name, each in zip(relations, found, strict=True)}

    def _in_order(self, statements: Sequence[Statement], terms: Collection[str]) -> list[Statement]:
        relations = self._schema.describe(each.triple.relation for each in statements)
        said = frozenset(terms)
        asked = {name: len(relation.terms & said) for name, relation in relations.items()}

        def rank(statement: Statement) -> tuple[int, int, bool, int]:
            notes = " ; ".join(each.object for each in statement.qualifiers if each.literal)
            shared = len(said.intersection(terms_of(notes))) if notes else 0
            latest = max(map(int, _YEAR.findall(notes)), default=9999)
            return -asked[statement.triple.relation], -shared, statement.ended, -latest

        return sorted(sorted(statements, key=_content), key=rank)

    def _ways_between(self, nodes: Sequence[str], known: Sequence[Statement]) -> Iterator[Pattern]:
        """Yield the first look-ups of `paths`, `climb` and `holds_places`, for all pairs."""
        for node in nodes:
            hops = [each for each in known if each.triple.subject == node]
            middles = _middles(hops)
            yield from (Pattern(m, None, end, 4) for end in nodes if end != node for m in middles)
            starts = [hop.triple for hop in self._climbable(hops)]
            yield from self._steps_up(start.object for start in starts)
            relations = self._schema.describe(start.relation for start in starts)
            if places := [start.object for start in starts if relations[start.relation].exclusive]:
                yield from self._contents([*nodes, *places])

    def between(self, nodes: Sequence[str]) -> list[Statement]:
        return self._picked(Pattern(a, None, b, 20) for a, b in permutations(nodes, 2))

    def paths(self, first_hops: Sequence[Statement], target: str) -> list[tuple[Statement, ...]]:
        """Return ways from some facts' objects on to `target`: one more hop, or a climb."""
        last_hops = self._picked(Pattern(m, None, target, 4) for m in _middles(first_hops))
        found: list[tuple[Statement, ...]] = [
            (first, last)
            for last in last_hops
            for first in first_hops
            if first.triple.object == last.triple.subject
        ]
        found += [route for route in self.climb(first_hops) if route[-1].triple.object == target]
        ranked = sorted(dict.fromkeys(found), key=lambda route: not self.carries_over(route))
        return ranked[:_PATHS_PER_PAIR]

    def _climbable(self, hops: Sequence[Statement]) -> list[Statement]:
        relations = self._schema.describe(hop.triple.relation for hop in hops)
        return [
            hop
            for hop in hops
            if not hop.triple.literal
            and (
                hop.triple.relation in (TYPE, *self._upward)
                or relations[hop.triple.relation].locates
            )
        ][:_MIDDLES]

    def _steps_up(self, nodes: Iterable[str]) -> Iterator[Pattern]:
        return (Pattern(node, up, None, 4) for node in nodes for up in self._upward)

    def climb(self, first_hops: Sequence[Statement]) -> Iterator[tuple[Statement, ...]]:
        """Follow containment, subclass and transitive relations up from some facts' objects."""
        routes: list[tuple[Statement, ...]] = [(hop,) for hop in self._climbable(first_hops)]
        for _ in range(_CLIMB):
            routes = routes[:_MIDDLES]
            steps = self._picked(self._steps_up(route[-1].triple.object for route in routes))
            longer = (
                (*route, step)
                for route in routes
                for step in steps
                if step.triple.subject == route[-1].triple.object
                and not (step.triple.literal or step.via)
                and all(step.triple.object != hop.triple.subject for hop in route)
            )
            routes = list(filter(self.carries_over, longer))
            yield from routes

    def _contents(self, nodes: Collection[str]) -> Iterator[Pattern]:
        containing = [name for name in self._upward if self._schema.used[name].contains]
        return (Pattern(None, name, node, 1) for node in nodes for name in containing)

    def holds_places(self, nodes: Collection[str]) -> set[str]:
        """Return those of `nodes` that something lies in."""
        return {triple.object for triple in self._triples(self._contents(nodes))}

    def carries_over(self, route: Sequence[Statement]) -> bool:
        """Say whether the first relation of a route also holds between its ends."""
        if any(hop.ended for hop in route[1:]):
            return False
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


def _worth_reading(of_hub: Sequence[Triple]) -> list[Triple]:
    """A link to another of the sentence's entities is asked for by name. A value cannot be."""
    values = [t for t in of_hub if t.literal or is_blank(t.object)]
    links = (t for t in of_hub if not (t.literal or is_unnamed(t)))
    return [*values[:_HUB_WEIGHED], *islice(links, _HUB_VALUES)]


def _middles(hops: Sequence[Statement]) -> list[str]:
    return list(dict.fromkeys(h.triple.object for h in hops if not h.triple.literal))[:_MIDDLES]


def _content(statement: Statement) -> tuple[Triple, str, list[tuple[str, str]], bool]:
    """Order statements by what they say, since each store has its own ids for blank nodes."""
    notes = [(each.relation, each.object) for each in statement.qualifiers]
    return statement.triple, statement.via or "", notes, statement.ended
