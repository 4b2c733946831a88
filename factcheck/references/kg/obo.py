"""An OBO file, as the triples that its OWL edition comes to."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...system import plugins
from ...system.files import decode, open_bytes
from .ontology import UNREAD
from .store import Triple
from .vocabulary import OBO_IN_OWL, OWL, RDFS, SUBCLASS, TYPE
from .wording import OBO

_TRAITS = {f"is_{name.lower()}": name for name in ("Transitive", "Symmetric", "Functional")}
_PREFIXES = {"dc": "http://purl.org/dc/elements/1.1/", "foaf": "http://xmlns.com/foaf/0.1/"}
_PREFIXES |= dict.fromkeys(("dcterms", "terms"), "http://purl.org/dc/terms/")
_PREFIXES |= {"oboInOwl": OBO_IN_OWL, "rdfs": RDFS, "owl": OWL}
_WEAKENING = ("maxCardinality", "all_only", "gci_relation", "gci_filler")


def obo_triples(path: Path, left_out: Counter[str]) -> Iterator[Triple]:
    fastobo = plugins.extra("fastobo", "obo")
    with open_bytes(path) as stream:
        text = decode(stream.read(), path)
    try:
        # The parser wants a last line that ends, and no byte order mark.
        frames = fastobo.iter(io.BytesIO(f"{text}\n".encode()), threads=1)
        prefixes = dict(_PREFIXES)
        for clause in frames.header():
            if clause.raw_tag() == "idspace":
                prefixes[str(clause.prefix)] = str(clause.url)
            elif clause.raw_tag() == "import":
                left_out[f"imports, which are never fetched: {clause.raw_value()}"] += 1
        for frame in frames:
            if isinstance(frame, fastobo.term.TermFrame | fastobo.typedef.TypedefFrame):
                yield from _Frame(frame, prefixes, left_out)
            else:  # of which the parser gives nothing
                left_out["OBO instances"] += 1
    except SyntaxError as error:
        raise InputError(
            f"{path}:{error.lineno}: broken OBO ({error.msg}). Mend the file there."
        ) from None


class _Frame:
    def __init__(self, frame: Any, prefixes: Mapping[str, str], left_out: Counter[str]) -> None:
        self._frame, self._prefixes, self._left_out = frame, prefixes, left_out
        self._node, self._kind = self._iri(frame.id), type(frame).__name__

    def _iri(self, identifier: object) -> str:
        prefix, colon, rest = str(identifier).partition(":")
        if not colon or rest.startswith("//"):
            return str(identifier)
        return self._prefixes.get(prefix, f"{OBO}{prefix}_") + rest

    def __iter__(self) -> Iterator[Triple]:
        if any(each.raw_tag() == "is_obsolete" and each.obsolete for each in self._frame):
            self._left_out["obsolete terms"] += 1
        else:
            yield from filter(None, map(self._triple, self._frame))

    def _text(self, relation: str, text: object) -> Triple:
        return Triple(self._node, relation, str(text).strip(), literal=True)

    def _link(self, relation: str, target: object) -> Triple:
        return Triple(self._node, relation, self._iri(target))

    def _triple(self, clause: Any) -> Triple | None:
        is_term = self._kind == "TermFrame"
        match tag := clause.raw_tag():
            case "name":
                return self._text(f"{RDFS}label", clause.name)
            case "def":
                return self._text(f"{OBO}IAO_0000115", clause.definition)
            case "comment":
                return self._text(f"{RDFS}comment", clause.raw_value())
            case "synonym":
                scope = clause.synonym.scope.title()
                return self._text(f"{OBO_IN_OWL}has{scope}Synonym", clause.synonym.desc)
            case "is_a" | "relationship" | "intersection_of" if is_term:
                if _is_weakened(clause):
                    self._left_out[UNREAD] += 1
                    return None
                relation = getattr(clause, "typedef", None)
                return self._link(self._iri(relation) if relation else SUBCLASS, clause.term)
            case "is_a":
                return self._link(f"{RDFS}subPropertyOf", clause.typedef)
            case "inverse_of":
                return self._link(f"{OWL}inverseOf", clause.typedef)
            case "property_value" if is_term:
                pair = clause.property_value
                read = self._text if hasattr(pair, "datatype") else self._link
                return read(self._iri(pair.relation), pair.value)
            case _ if tag in _TRAITS and clause.raw_value() == "true":
                return Triple(self._node, TYPE, f"{OWL}{_TRAITS[tag]}Property")
        self._left_out[f"OBO lines: {tag}"] += 1
        return None


def _is_weakened(clause: Any) -> bool:
    """Say whether a line's modifiers deny it, or make it hold only in part."""
    modifiers = {str(each.key): str(each.value) for each in clause.qualifiers or ()}
    is_none = "0" in (modifiers.get("cardinality"), modifiers.get("minCardinality"))
    return is_none or any(name in modifiers for name in _WEAKENING)
