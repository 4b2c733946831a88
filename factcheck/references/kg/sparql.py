"""A SPARQL 1.1 endpoint as a store."""

import os
import weakref
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from itertools import count
from threading import RLock
from typing import Any

import httpx
from cachetools import TTLCache
from pyoxigraph import NamedNode

from ...errors import EndpointError, InputError
from ...system.http import RejectedError, post, public_name
from .mapping import GraphMapping
from .store import Pattern, Triple, is_blank
from .wording import XSD, literal_text

CACHE_SECONDS = 300
_PATTERNS_A_QUERY = 60
_PAGE = 5000
ENGLISH = '(!isLiteral(?o) || lang(?o) = "" || lang(?o) = "mul" || langMatches(lang(?o), "en"))'
_VARIABLES = "?s ?p ?o ?p2 ?o2 ?fame"
_LEAST_ROW_LIMIT = 1000  # a server that gives fewer rows at once is not worth paging
# What Virtuoso keeps about itself, beside its users' graphs.
_VIRTUOSO = "<http://www.openlinksw.com/schemas/virtrdf#>"
_HOUSEKEEPING = (
    f"{_VIRTUOSO}, <http://www.w3.org/ns/ldp#>, <http://www.w3.org/2002/07/owl#>, "
    "<urn:activitystreams-owl:map>, <urn:core:services:sparql>, <http://localuriqaserver/sparql>, "
    "<http://localhost:8890/sparql>, <http://localhost:8890/DAV/>"
)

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
        address = httpx.URL(url)
        # A Wikibase has no named graphs, and its engine refuses to be asked about them.
        self._is_one_graph = mapping.wikibase or address.host == "query.wikidata.org"
        self._names_its_graphs = bool(mapping.graphs) or "default-graph-uri" in address.params
        self._server = ""
        self._client = httpx.Client(headers=headers, timeout=mapping.timeout)
        self.lock = RLock()
        weakref.finalize(self, self._client.close)

    def _holds(self, body: str) -> bool:
        try:
            return bool(self._send(f"SELECT * WHERE {{ {body} }} LIMIT 1"))
        except RejectedError:  # a store of plain triples
            return False

    @cached_property
    def _has_named_graphs(self) -> bool:
        return not self._is_one_graph and self._holds("GRAPH ?g { ?s ?p ?o }")

    @cached_property
    def is_virtuoso(self) -> bool:
        """A proxy may hide its name, and a chosen dataset its own graph. Either will do."""
        has_its_graph = self._has_named_graphs and self._holds(f"GRAPH {_VIRTUOSO} {{ ?s ?p ?o }}")
        return has_its_graph or self._server.startswith("Virtuoso")

    def anywhere(self, body: str) -> str:
        """Match a pattern in every graph. Servers differ on what the default graph holds."""
        if self._names_its_graphs or not self._has_named_graphs:
            return body
        named = f"GRAPH ?g {{ {body} }}"
        if self.is_virtuoso:  # which keeps every triple in a named graph
            return f"{named} FILTER(?g NOT IN ({_HOUSEKEEPING}))"
        return f"{{ {body} }} UNION {{ {named} }}"

    def select(self, body: str, modifiers: str = "", variables: str = "*") -> list[Row]:
        return self._send(f"SELECT {variables} {self._dataset}WHERE {{ {body} }} {modifiers}")

    def _send(self, query: str) -> list[Row]:
        with self.lock:
            response = post(self._client, self._url, data={"query": query})
            self._server = response.headers.get("Server", "")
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

    def _select_at_once(self, bodies: Sequence[str]) -> list[list[Row]]:
        """The last list has one row. Without it, the server has cut the result short."""
        branches = [f"{{ {body} BIND({index} AS ?i) }}" for index, body in enumerate([*bodies, ""])]
        found: list[list[Row]] = [[] for _ in branches]
        rows = self.select(
            " UNION ".join(branches), "ORDER BY ?i", self._wanted(f"?i {_VARIABLES}")
        )
        for row in rows:
            found[int(row["i"]["value"])].append(row)
        return found

    def select_each(self, bodies: Sequence[str]) -> list[list[Row]]:
        """Answer several graph patterns in one request, or in more if the server limits rows."""
        found = self._select_at_once(bodies)
        if found.pop():
            return found
        if sum(map(len, found)) < _LEAST_ROW_LIMIT:
            raise EndpointError(f"{self.name} cut a result short. Raise the server's row limit.")
        if half := len(bodies) // 2:
            return self.select_each(bodies[:half]) + self.select_each(bodies[half:])
        return [[row for page in self._pages(bodies[0], _VARIABLES) for row in page]]

    def _wanted(self, variables: str) -> str:
        """Virtuoso rounds a double to six digits, unless it is asked for its text."""
        values = [name for name in ("?o", "?o2") if self.is_virtuoso and name in variables.split()]
        return " ".join([variables, *(f"(STR({name}) AS {name}_text)" for name in values)])

    def has_more_than(self, triples: int) -> bool:
        everything = self.anywhere("?s ?p ?o")
        return bool(self.select(everything, f"OFFSET {triples} LIMIT 1", "DISTINCT ?s ?p ?o"))

    def all_triples(self) -> Iterator[Triple]:
        for number, page in enumerate(self._pages(self.anywhere("?s ?p ?o"), "?s ?p ?o")):
            yield from (
                triple_of(row["s"], row["p"], term_in(row, "o"), str(number)) for row in page
            )

    def blank_structure(
        self, parts: Collection[str], links: Collection[str]
    ) -> list[Triple] | None:
        """Fetch, in one result, the triples of `parts` and those of `links` to a blank node.

        Return None if the server gives too few rows at once for that.
        """
        bodies = [f"?s <{name}> ?o" for name in sorted(parts)]
        bodies += [f"?s <{name}> ?o FILTER(isBlank(?o))" for name in links]
        found = self._select_at_once(list(map(self.anywhere, bodies)))
        if not found.pop():
            return None
        return [
            triple_of(row["s"], {"value": name}, term_in(row, "o"), "owl")
            for name, rows in zip([*sorted(parts), *links], found, strict=True)
            for row in rows
        ]

    def _pages(self, body: str, variables: str) -> Iterator[list[Row]]:
        """Page until a page is empty, because a server may give fewer rows than were asked for."""
        wanted, order = f"DISTINCT {variables}", f"ORDER BY {variables} "
        if self.is_virtuoso:  # it refuses to sort past 10,000 rows in a query that has a limit
            body = f"{{ SELECT {wanted} {{ {body} }} {order}}}"
            wanted, order = self._wanted(variables), ""
        offset = 0
        while rows := self.select(body, f"{order}OFFSET {offset} LIMIT {_PAGE}", wanted):
            yield rows
            offset += len(rows)


def term_in(row: Row, name: str) -> dict[str, str]:
    """Return a variable's value, mending what Virtuoso does to large floats and to durations."""
    term = row[name]
    value, datatype = term["value"], term.get("datatype", "").removeprefix(XSD).lower()
    if not (text := row.get(f"{name}_text", {}).get("value")):
        return term
    if datatype.endswith("duration") and "P" not in value:  # whole months, or seconds
        sign, size = "-" * text.startswith("-"), text.lstrip("-")
        is_months = value.lstrip("-").isdecimal() and datatype != "daytimeduration"
        value = f"{sign}P{size}M" if is_months else f"{sign}PT{size}S"
    elif datatype == "double" or (datatype == "float" and "e+" in value):
        value = text
    return term | {"value": value}


def triple_of(
    subject: dict[str, Any], relation: dict[str, Any], value: dict[str, Any], scope: str
) -> Triple:
    """A blank node's id means something only in its own result, which `scope` names."""
    start, end = (
        f"_:{scope}-{term['value']}" if term["type"] == "bnode" else term["value"]
        for term in (subject, value)
    )
    end = literal_text(end, value.get("datatype"))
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
        bodies = [_body(pattern, self._endpoint) for pattern in patterns]
        for pattern, rows in zip(patterns, self._endpoint.select_each(bodies), strict=True):
            triples: dict[Triple, None] = {}
            for row in rows:
                subject, relation, value = (
                    {"type": "uri", "value": node} if node else term_in(row, name)
                    for name, node in zip("spo", pattern[:3], strict=True)
                )
                triple = triple_of(subject, relation, value, scope)
                triples[triple] = None
                if "p2" in row and is_blank(triple.object):
                    inside = triple_of(row["o"], row["p2"], term_in(row, "o2"), scope)
                    blanks[triple.object][inside] = None
            fetched[pattern] = list(triples)
        self._blanks.update({node: list(inside) for node, inside in blanks.items()})
        return fetched


def _body(pattern: Pattern, endpoint: Endpoint) -> str:
    places = list(zip(("?s", "?p", "?o"), pattern[:3], strict=True))
    terms = " ".join(iri(node) or "" if node else name for name, node in places)
    unknown = " ".join(name for name, node in places if not node)

    def limited(body: str, variables: str, limit: int) -> str:
        """A triple that several graphs hold counts once."""
        return f"{{ SELECT DISTINCT {variables} {{ {endpoint.anywhere(body)} }} LIMIT {limit} }}"

    if pattern.object:
        return limited(terms, unknown or "*", pattern.limit)
    plain = limited(f"{terms} FILTER{ENGLISH}", unknown, pattern.limit)
    # No OPTIONAL here: an engine may answer that by reading the whole graph.
    inside = f"{terms} FILTER(isBlank(?o)) ?o ?p2 ?o2"
    return f"{plain} UNION {limited(inside, f'{unknown} ?p2 ?o2', 10 * pattern.limit)}"
