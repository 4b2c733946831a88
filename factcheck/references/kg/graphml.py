"""GraphML, as NetworkX, APOC, TinkerPop, Gephi and yEd write it."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from ...errors import InputError
from ...system.files import open_bytes
from .property_graph import Edge, Node


def is_graphml(path: Path) -> bool:
    with open_bytes(path) as stream:
        return b"<graphml" in stream.read(2048)


def graphml_elements(path: Path) -> Iterator[Node | Edge]:
    """NetworkX's reader drops nested graphs, and refuses APOC's keys and mixed directions."""
    keys = _Keys()
    graphs: list[Element] = []
    try:
        with open_bytes(path) as stream:
            # Expat reads no external entity, and limits how far the others may expand.
            for event, element in iterparse(stream, ("start", "end")):
                tag = _tag(element)
                if tag == "graph":
                    graphs = [*graphs, element] if event == "start" else graphs[:-1]
                elif tag == "hyperedge":
                    raise InputError(f"{path}: hyperedges are not read. Make each one a node.")
                elif event == "end" and tag == "key":
                    keys.declare(element)
                elif event == "end" and graphs and tag in ("node", "edge"):
                    yield _element(element, keys.properties(element), graphs[-1], path)
                    del graphs[-1][:]
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: broken GraphML ({error}). Mend the file there.") from None


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _element(
    element: Element, properties: dict[str, str], graph: Element, path: Path
) -> Node | Edge:
    if _tag(element) == "node":
        if not (name := element.get("id")):
            raise InputError(f"{path}: a node has no id. Give each one its own.")
        return Node(name, properties, f"{path}, node {name!r}")
    start, end = element.get("source", ""), element.get("target", "")
    usual = str(graph.get("edgedefault") != "undirected").lower()
    is_directed = element.get("directed", usual) in ("true", "1")
    place = f"{path}, edge from {start!r}"
    return Edge(start, end, properties, place, is_directed=is_directed)


class _Keys:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}

    def declare(self, key: Element) -> None:
        name = self._names[key.get("id", "")] = key.get("attr.name") or key.get("id", "")
        for kind, defaults in self._defaults.items():
            if key.get("for", "all") in (kind, "all") and (text := key.findtext("{*}default")):
                defaults[name] = text

    def properties(self, element: Element) -> dict[str, str]:
        found = dict(self._defaults[_tag(element)])
        found |= {key: element.attrib[key] for key in ("labels", "label") if key in element.attrib}
        for data in element.iterfind("{*}data"):
            if len(data):  # a drawing, of which only the caption says anything
                captions = (each for each in data.iter() if _tag(each).endswith("Label"))
                if text := " ".join((each.text or "").strip() for each in captions).strip():
                    found["label"] = text
            else:
                key = data.get("key", "")
                found[self._names.get(key, key)] = data.text or ""
        return found
