"""A SPARQL 1.1 endpoint as a store."""

import os
import weakref
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import count
from threading import RLock
from typing import Any

import httpx
from cachetools import TTLCache
from pyoxigraph import NamedNode

from ...errors import EndpointError, InputError
from ...system.http import post, public_name
from .mapping import GraphMapping
from .store import Pattern, Triple, is_blank

CACHE_SECONDS = 300
_PATTERNS_A_QUERY = 60
_PAGE = 5000
ENGLISH = '(!isLiteral(?o) || lang(?o) = "" || lang(?o) = "mul" || langMatches(lang(?o), "en"))'

Row = dict[str, dict[str, str]]


def iri(node: str) -> str | None:
    """Write a node as a SPARQL term. What is not a valid IRI never enters a query."""
    try:
        return str(NamedNode(node))
    except ValueError:
        return None


class Endpoint:
    """Sends one query at a time, as public endpoints ask."""

    def __init__(self, url: str, mapping: GraphMapping) -> None:
        try:
            self.name = public_name(url)
        except httpx.InvalidURL as error:
            raise InputError(f"The endpoint's URL is not valid ({error}). Mend it.") from None
        contact = f" ({mapping.contact})" if mapping.contact else ""
        headers = {
            "Accept": "application/sparql-results+json",
            "User-Agent": f"factcheck-kg-bot/{version('factcheck-kg')}{contact} "
            f"httpx/{httpx.__version__}",
        }
        if mapping.token_variable:
            if not (token := os.environ.get(mapping.token_variable, "").strip()):
                raise InputError(
                    f"{self.name}: {mapping.token_variable} is not set. Put the token in it."
                )
            headers["Authorization"] = f"Bearer {token}"
        self._url = url
        self._dataset = "".join(f"FROM {iri(graph)} " for graph in mapping.graphs)
        self._client = httpx.Client(headers=headers, timeout=mapping.timeout)
        self.lock = RLock()
        weakref.finalize(self, self._client.close)

    def select(self, body: str, modifiers: str = "") -> list[Row]:
        query = f"SELECT * {self._dataset}WHERE {{ {body} }} {modifiers}"
        with self.lock:
            response = post(self._client, self._url, data={"query": query})
        try:
            rows: list[Row] = response.json()["results"]["bindings"]
            if "X-SQL-State" not in response.headers:  # how Virtuoso marks a timed-out result
                return rows
        except (ValueError, KeyError, TypeError):
            pass
        raise EndpointError(
            f"{self.name} sent no whole SPARQL result. Check that this is the query address, "
            "and that the server's time limit is not too short."
        )

    def select_each(self, bodies: Sequence[str]) -> list[list[Row]]:
        """Answer several graph patterns in one request."""
        branches = [f"{{ {body} BIND({index} AS ?i) }}" for index, body in enumerate([*bodies, ""])]
        found: list[list[Row]] = [[] for _ in branches]
        for row in self.select(" UNION ".join(branches), "ORDER BY ?i"):
            found[int(row["i"]["value"])].append(row)
        # The last branch always gives one row. Without it, the server has cut the result short.
        if not found.pop():
            raise EndpointError(f"{self.name} cut a result short. Raise the server's row limit.")
        return found

    def has_more_than(self, triples: int) -> bool:
        return bool(self.select("?s ?p ?o", f"OFFSET {triples} LIMIT 1"))

    def all_triples(self) -> Iterator[Triple]:
        """Page until a page is empty, because a server may give fewer rows than were asked for."""
        offset = 0
        while rows := self.select("?s ?p ?o", f"ORDER BY ?s ?p ?o OFFSET {offset} LIMIT {_PAGE}"):
            yield from (triple_of(row["s"], row["p"], row["o"], str(offset)) for row in rows)
            offset += len(rows)


def triple_of(
    subject: dict[str, Any], relation: dict[str, Any], value: dict[str, Any], scope: str
) -> Triple:
    """A blank node's id means something only in its own result, which `scope` names."""
    start, end = (
        f"_:{scope}-{term['value']}" if term["type"] == "bnode" else term["value"]
        for term in (subject, value)
    )
    return Triple(
        start, relation["value"], end, "literal" in value["type"], value.get("xml:lang", "")
    )


class SparqlStore:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._cache: TTLCache[Pattern, list[Triple]] = TTLCache(50_000, CACHE_SECONDS)
        # A blank node cannot be asked about later, so its facts come with the triple that names it.
        self._blanks: TTLCache[str, list[Triple]] = TTLCache(1_000_000, 2 * CACHE_SECONDS)
        self._results = count()

    def match(self, patterns: Sequence[Pattern]) -> list[list[Triple]]:
        with self._endpoint.lock:
            found = {each: hit for each in patterns if (hit := self._cache.get(each)) is not None}
            missing = []
            for pattern in dict.fromkeys(each for each in patterns if each not in found):
                if all(node is None or iri(node) for node in pattern[:3]):
                    missing.append(pattern)
                else:
                    inside = self._blanks.get(pattern.subject or "", [])
                    found[pattern] = inside if pattern[1:3] == (None, None) else []
            for start in range(0, len(missing), _PATTERNS_A_QUERY):
                fetched = self._fetch(missing[start : start + _PATTERNS_A_QUERY])
                self._cache.update(fetched)
                found |= fetched
        return [found[pattern] for pattern in patterns]

    def _fetch(self, patterns: Sequence[Pattern]) -> dict[Pattern, list[Triple]]:
        scope = str(next(self._results))
        fetched = {}
        blanks: defaultdict[str, dict[Triple, None]] = defaultdict(dict)
        for pattern, rows in zip(
            patterns, self._endpoint.select_each(list(map(_body, patterns))), strict=True
        ):
            triples: dict[Triple, None] = {}
            for row in rows:
                subject, relation, value = (
                    row.get(name) or {"type": "uri", "value": str(node)}
                    for name, node in zip("spo", pattern[:3], strict=True)
                )
                triple = triple_of(subject, relation, value, scope)
                triples[triple] = None
                if "p2" in row and is_blank(triple.object):
                    blanks[triple.object][triple_of(row["o"], row["p2"], row["o2"], scope)] = None
            fetched[pattern] = list(triples)
        self._blanks.update({node: list(inside) for node, inside in blanks.items()})
        return fetched


def _body(pattern: Pattern) -> str:
    terms = " ".join(
        iri(node) or "" if node else f"?{v}" for v, node in zip("spo", pattern[:3], strict=True)
    )
    if pattern.object:
        return f"{{ SELECT * {{ {terms} }} LIMIT {pattern.limit} }}"
    plain = f"{{ SELECT * {{ {terms} FILTER{ENGLISH} }} LIMIT {pattern.limit} }}"
    # No OPTIONAL here: an engine may answer that by reading the whole graph.
    inside = f"{terms} FILTER(isBlank(?o)) ?o ?p2 ?o2"
    return f"{plain} UNION {{ SELECT * {{ {inside} }} LIMIT {10 * pattern.limit} }}"
