"""Nodes and edges with properties, as Neo4j, GraphRAG and NetworkX have them, turned to triples."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from ...errors import InputError
from ...system.headers import column_key
from ...system.limits import require_whole_characters
from ...text.terms import words_of_key
from .mapping import GraphMapping
from .store import Triple
from .vocabulary import EDGE, RDFS, TYPE, name_rank

NAME_KEYS = ("name", "entity_name", "full_name", "display_name", "title", "label")
RELATION_KEYS = tuple(
    "relation predicate relationship relation_type relationship_type rel_type edge_type rel "
    "property type label label_e".split()
)
ENDS = (
    ("source", "target"),
    ("subject", "object"),
    ("head", "tail"),
    ("src", "dst"),
    ("source_id", "target_id"),
    ("src_id", "tgt_id"),
    ("start_id", "end_id"),
    ("from_id", "to_id"),
    ("node1", "node2"),
    ("from", "to"),
)
_TYPE_KEYS = ("type", "entity_type", "node_type", "kind", "labels", "label_v")
_NAME_PARTS = ("first_name", "last_name")
# What GraphRAG and LightRAG note for their own use. In another graph, a degree may be a fact.
_RAG_BOOKKEEPING = frozenset(
    "id human_readable_id text_unit_ids source_id entity_id file_path created_at truncate "
    "frequency degree source_degree target_degree combined_degree rank weight order x y".split()
)
_OPAQUE = re.compile(r"n?\d+|[\da-f:-]{32,}")
_A_NAME = re.compile(r"[^\W\d_]+\.? [^\W\d_]")
_GEPHI_TYPES = ("Directed", "Undirected", "undirected")  # DIRECTED is what a director did
_UNTYPED = "linked to"
_SAMPLE = 500
_MAX_NESTING = 8


class Node(NamedTuple):
    id: str
    properties: Mapping[Any, Any]
    place: str
    types: Sequence[str] = ()
    is_named_by_id: bool = True
    """Unset where the id is a database's own, and says nothing."""


class Edge(NamedTuple):
    start: str
    end: str
    properties: Mapping[Any, Any]
    place: str
    relation: str = ""
    """Without it, the relation is sought among the properties."""
    is_directed: bool = True
    needs_nodes: bool = False
    """Set where the ends are ids, and never names."""


def key_words(key: str) -> str:
    """Make `entityType`, "Entity Type" and `entity_type` one."""
    return column_key(words_of_key(key))


def values_of(key: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield each plain value in a property, with its key. A list may be written as JSON."""
    if isinstance(value, str) and value[:1] + value[-1:] in ("[]", "{}"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        value = value.tolist()
    if depth > _MAX_NESTING:
        raise InputError(f"The graph's property {key[:80]!r} nests too deeply. Flatten it.")
    if isinstance(value, Mapping):
        for inner, each in value.items():
            yield from values_of(f"{key} {words_of_key(str(inner))}", each, depth + 1)
    elif isinstance(value, list | tuple | set | frozenset):
        for each in value if isinstance(value, list | tuple) else sorted(value, key=str):
            yield from values_of(key, each, depth + 1)
    elif value is not None and value == value:  # NaN is not itself
        text = str(value).lower() if isinstance(value, bool) else str(value)
        # LightRAG joins what it has merged with this mark.
        yield from ((key, part.strip()) for part in text.split("<SEP>") if part.strip())


def qualified(
    triple: Triple, properties: Mapping[str, str], number: int, mapping: GraphMapping
) -> Iterator[Triple]:
    """Yield an edge, and a statement node that holds its properties, as Wikibase does."""
    yield triple
    if properties:
        holder = f"{EDGE}{number}"
        yield triple._replace(object=holder, literal=False)
        yield triple._replace(subject=holder)
        for key, value in properties.items():
            fact = Triple(holder, key, value, literal=True)
            # These would be taken for the statement's own name or object.
            clashes = name_rank(fact, mapping) is not None or key in ("value", triple.relation)
            yield fact._replace(relation=f"with {words_of_key(key)}") if clashes else fact


def property_triples(
    elements: Iterable[Node | Edge], mapping: GraphMapping, left_out: Counter[str]
) -> Iterator[Triple]:
    """Only the nodes' ids and names are held, and the edges that come before their nodes."""
    elements = iter(elements)
    sample = list(islice(elements, _SAMPLE))
    graph = _Graph(mapping, left_out, _labels_are_types(sample))
    early: list[Edge] = []
    for element in chain(sample, elements):
        if isinstance(element, Node):
            yield from graph.node(element)
        elif graph.joins(element):
            yield from graph.edge(element)
        else:
            early.append(element)
    graph.require_names()
    for edge in early:
        yield from graph.edge(edge)


def _labels_are_types(sample: Sequence[Node | Edge]) -> bool:
    """To Gephi a node's label is its name, and to others its type. Types repeat."""
    labels = [
        str(value)
        for each in sample
        if isinstance(each, Node)
        for key, value in each.properties.items()
        if key_words(str(key)) == "label" and value
    ]
    return 4 * len(set(labels)) <= 3 * len(labels)


class _Graph:
    def __init__(self, mapping: GraphMapping, left_out: Counter[str], label_is_type: bool) -> None:
        self._mapping, self._left_out = mapping, left_out
        self._name_keys = NAME_KEYS[:-1] if label_is_type else NAME_KEYS
        self._keys: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._bearers: dict[str, str | None] = {}  # None where several nodes have the name
        self._relations: set[str] = set()
        self._first_nameless: Node | None = None
        self._has_ids = False
        self._edges = 0

    def _key(self, key: str) -> str:
        return self._keys.get(key) or self._keys.setdefault(key, key_words(key))

    def _properties(self, element: Node | Edge) -> dict[str, list[str]]:
        keys = {self._key(str(key)) for key in element.properties}
        is_rag = bool(keys & {"text_unit_ids", "human_readable_id"}) or (
            keys >= {"source_id", "description"}
        )
        found: dict[str, list[str]] = {}
        for key, value in element.properties.items():
            known = self._key(key := str(key))
            if known.endswith("embedding") or (is_rag and known in _RAG_BOOKKEEPING):
                self._left_out[f"housekeeping: {key}"] += 1
                continue
            for name, text in values_of(
                key.lower() if key.istitle() or key.isupper() else key, value
            ):
                require_whole_characters(name + text, element.place)
                found.setdefault(name, []).append(text)
        return found

    def _take(self, properties: dict[str, list[str]], wanted: Iterable[str]) -> list[str]:
        """Remove and return the values of the first of the `wanted` keys that is there."""
        keys = {self._key(key): key for key in reversed(properties)}
        return next((properties.pop(keys[key]) for key in wanted if key in keys), [])

    def _take_names(self, properties: dict[str, list[str]], is_named: bool) -> list[str]:
        chosen = map(self._key, self._mapping.label_properties)
        if names := self._take(properties, [*chosen, *self._name_keys[:4]]):
            return names
        # Beside a first and a last name, a title is a job.
        if {*map(self._key, properties)} >= {*_NAME_PARTS}:
            return [" ".join(self._take(properties, [part])[0] for part in _NAME_PARTS)]
        if is_named:  # and so it is beside an id such as "Ada Roe"
            return self._take(properties, self._name_keys[5:])
        others = [key for key in map(self._key, properties) if key.endswith("_name")]
        return self._take(properties, [*self._name_keys[4:], *others])

    def node(self, node: Node) -> Iterator[Triple]:
        require_whole_characters("".join([node.id, *node.types]), node.place)
        properties = self._properties(node)
        names = self._take_names(properties, node.is_named_by_id and bool(_A_NAME.match(node.id)))
        types = [*node.types] or self._take(properties, _TYPE_KEYS)
        types += [label for label in self._take(properties, ["label"]) if label not in names]
        types = [each for kind in types for each in _types_in(kind)]
        own_id = node.id if node.is_named_by_id and not _OPAQUE.fullmatch(node.id) else ""
        # LangChain keeps a node's name in a property called `id`.
        if not names and not own_id:
            names = [each for each in self._take(properties, ["id"]) if not _OPAQUE.fullmatch(each)]
        name = names[0] if names else own_id
        self._register(node, name)
        if not name:
            self._first_nameless = self._first_nameless or node
            self._left_out["nodes with no name, which go by their type and id"] += 1
        if name != node.id:
            shown = name or f"{words_of_key(types[0]) if types else 'node'} {node.id}"
            yield Triple(node.id, f"{RDFS}label", shown, literal=True)
        for alias in dict.fromkeys([*names[1:], own_id]):
            if alias not in ("", name):
                yield Triple(node.id, "alias", alias, literal=True)
        yield from (Triple(node.id, TYPE, kind) for kind in dict.fromkeys(types))
        if "title" in properties:  # beside a name, it is a job or a work, and no second name
            properties["has title"] = properties.pop("title")
        for key, values in properties.items():
            yield from (Triple(node.id, key, value, literal=True) for value in values)

    def _register(self, node: Node, name: str) -> None:
        if self._names.setdefault(node.id, name) != name:
            raise InputError(
                f"{node.place}: the id {node.id!r} is already that of {self._names[node.id]!r}. "
                "Give each node its own, or name the tables' id spaces, as in id:ID(Person)."
            )
        if name and self._bearers.setdefault(name, node.id) != node.id:
            self._bearers[name] = None
        self._has_ids |= name != node.id

    def require_names(self) -> None:
        if (node := self._first_nameless) and not self._bearers:
            keys = ", ".join(map(str, node.properties)) or "none"
            raise InputError(
                f"{node.place}: no node has a name, so no text could be linked to one. Call a "
                f'property "name", or list it in a mapping\'s label_properties. It has: {keys}.'
            )

    def _find(self, end: str, edge: Edge) -> str | None:
        return end if end in self._names else None if edge.needs_nodes else self._bearers.get(end)

    def joins(self, edge: Edge) -> bool:
        return bool(self._find(edge.start, edge) and self._find(edge.end, edge))

    def _end(self, end: str, edge: Edge) -> str:
        if found := self._find(end, edge):
            return found
        if end in self._bearers and not edge.needs_nodes:
            raise InputError(f"{edge.place}: several nodes are called {end!r}. Give its id there.")
        if not end or edge.needs_nodes or self._has_ids or _OPAQUE.fullmatch(end):
            raise InputError(
                f"{edge.place}: no node has the id {end!r}. Add that node, or give the folder "
                "that holds both the node and the edge tables."
            )
        return end

    def edge(self, edge: Edge) -> Iterator[Triple]:
        require_whole_characters(edge.start + edge.end + edge.relation, edge.place)
        ends = self._end(edge.start, edge), self._end(edge.end, edge)
        properties, is_directed = self._properties(edge), edge.is_directed
        for key, (value, *_) in list(properties.items()):
            if self._key(key) == "type" and value in _GEPHI_TYPES:
                is_directed = properties.pop(key) == ["Directed"]
        self._take(properties, ["id"])
        relations = [edge.relation] if edge.relation else self._take(properties, RELATION_KEYS)
        if not relations:
            descriptions = self._take(properties, ["description"])
            for end in ends:
                yield from (Triple(end, "description", each, True) for each in descriptions)
            if not descriptions:
                self._left_out[f'edges with no relation, which read as "{_UNTYPED}"'] += 1
        elif not is_directed:
            self._left_out["edges with no direction, which hold both ways"] += 1
        joined = {key: ", ".join(values) for key, values in properties.items()}
        for relation in relations or [_UNTYPED]:
            if relation.isupper() and relation not in self._relations:
                self._relations.add(relation)
                yield Triple(relation, f"{RDFS}label", relation.lower(), literal=True)
            for start, end in [ends] if is_directed else dict.fromkeys([ends, ends[::-1]]):
                self._edges += 1
                triple = Triple(start, relation, end)
                yield from qualified(triple, joined, self._edges, self._mapping)


def _types_in(text: str) -> list[str]:
    """APOC writes `:Person:Actor`. Libraries mark their own labels as in `__Entity__`."""
    kinds = text.split(":") if text.startswith(":") else [text.strip('"')]
    return [kind for kind in kinds if kind not in ("", "UNKNOWN") and not kind.startswith("__")]
