"""Graphs that come as objects: APOC's JSON, node-link JSON and NetworkX's own."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...errors import InputError
from .property_graph import ENDS, RELATION_KEYS, Edge, Node, key_words

_EDGE_LISTS = ("edges", "links", "rels", "relationships")


def is_apoc(item: object) -> bool:
    return (
        isinstance(item, dict)
        and item.get("type") in ("node", "relationship")
        and not item.keys().isdisjoint(("labels", "properties", "start"))
    )


def apoc_elements(items: Iterable[tuple[str, Any]]) -> Iterator[Node | Edge]:
    """Each item comes with its place. An export of relationships alone holds their nodes."""
    seen = set()
    for place, item in items:
        try:
            is_edge = item["type"] == "relationship"
            for node in (item["start"], item["end"]) if is_edge else (item,):
                if (name := str(node["id"])) not in seen and (not is_edge or "properties" in node):
                    seen.add(name)
                    types = [*map(str, node.get("labels", ()))]
                    yield Node(name, {**node.get("properties", {})}, place, types, False)
            if is_edge:
                start, end = str(item["start"]["id"]), str(item["end"]["id"])
                properties = {**item.get("properties", {})}
                yield Edge(start, end, properties, place, str(item["label"]), needs_nodes=True)
        except (KeyError, TypeError):
            raise InputError(
                f"{place}: not a node or a relationship as APOC writes them. "
                "Export the graph with apoc.export.json.all."
            ) from None


def is_node_link(content: object) -> bool:
    return isinstance(content, dict) and "nodes" in content and "@context" not in content


def node_link_elements(content: Mapping[str, Any], name: object) -> Iterator[Node | Edge]:
    def items(key: str) -> Iterator[tuple[str, dict[str, Any]]]:
        held = content.get(key, [])
        held = list(held.values()) if isinstance(held, dict) else held  # APOC's JSON_ID_AS_KEYS
        if not isinstance(held, list) or not all(isinstance(item, dict) for item in held):
            raise InputError(f"{name}: {key} is not a list of objects. Give one object for each.")
        return ((f"{name}: {key}[{index}]", item) for index, item in enumerate(held))

    nodes, edges = list(items("nodes")), [item for key in _EDGE_LISTS for item in items(key)]
    if nodes and is_apoc(nodes[0][1]):
        yield from apoc_elements(nodes + edges)
        return
    for place, node in nodes:
        if (own := node.get("id", node.get("name"))) is None:
            raise InputError(f'{place}: the node has no "id". Give each one its own.')
        yield Node(str(own), _without(node, "id"), place)
    for place, edge in edges:
        if not (ends := next((pair for pair in ENDS if edge.keys() >= {*pair}), None)):
            raise InputError(f'{place}: the edge has no "source" and "target". Give it both.')
        start, end = (str(edge[key]) for key in ends)
        properties = _keyed(_without(edge, "key", *ends), edge.get("key"))
        yield Edge(start, end, properties, place, is_directed=content.get("directed") is not False)


def _without(item: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    """Return the rest of an item, with what it keeps under "properties" beside that."""
    rest = {key: value for key, value in item.items() if key not in keys}
    inner = rest.pop("properties") if isinstance(rest.get("properties"), dict) else {}
    return {**inner, **rest}


def _keyed(properties: Mapping[Any, Any], key: object) -> Mapping[Any, Any]:
    """In a multigraph, an edge's key is often its relation."""
    is_typed = any(key_words(str(name)) in RELATION_KEYS for name in properties)
    is_word = isinstance(key, str) and not any(map(str.isdigit, key))
    return {**properties, "relation": key} if is_word and not is_typed else properties


def networkx_elements(graph: Any, name: str) -> Iterator[Node | Edge]:
    for node, properties in graph.nodes(data=True):
        yield Node(str(node), properties, f"{name}, node {node!r}")
    options = {"keys": True} if graph.is_multigraph() else {}
    for start, end, *key, properties in graph.edges(data=True, **options):
        properties, place = (
            _keyed(properties, next(iter(key), None)),
            f"{name}, edge from {start!r}",
        )
        yield Edge(str(start), str(end), properties, place, is_directed=graph.is_directed())
