"""Names looked up at an endpoint whose graph is too large to read. Only whole names link."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from cachetools import TTLCache
from pyoxigraph import Literal

from ...text.terms import FUNCTION_WORDS
from .catalog import MAX_NAMESAKES, Namesakes, ranked_names
from .mapping import GraphMapping
from .sparql import CACHE_SECONDS, ENGLISH, Endpoint, Row, iri, triple_of
from .vocabulary import ALIAS, RDFS, WIKIBASE, name_rank
from .wording import XSD

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_NAMING = [f"{RDFS}label", f"{_SKOS}altLabel", f"{_SKOS}prefLabel"]
_NAMING += ["http://schema.org/name", "https://schema.org/name", "http://xmlns.com/foaf/0.1/name"]
_A_QUERY = 150
_MAX_WORDS = 7
_BEST_KNOWN = 3  # an item this many times better known than its namesakes is the one meant


class LiveCatalog:
    is_complete = False

    def __init__(self, endpoint: Endpoint, mapping: GraphMapping, wikibase: bool) -> None:
        self._endpoint, self._mapping, self._wikibase = endpoint, mapping, wikibase
        own = mapping.label_properties + mapping.alias_properties
        self._naming = list(filter(None, map(iri, [*_NAMING[: 2 if wikibase else None], *own])))
        self._entities: TTLCache[str, list[str]] = TTLCache(100_000, CACHE_SECONDS)
        self._names: TTLCache[str, list[str]] = TTLCache(100_000, CACHE_SECONDS)

    def relations(self) -> Mapping[str, int]:
        """Wikidata's relations of place are listed, so that paths can climb them."""
        known = ("P17", "P131", "P30", "P361") if self._wikibase else ()
        return {f"http://www.wikidata.org/prop/direct/{name}": 0 for name in known}

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]:
        return {}

    def find(self, names: Collection[str]) -> Mapping[str, Namesakes]:
        found = self._cached(self._entities, filter(_could_be_name, names), self._fetch_entities)
        return {
            name: Namesakes(tuple(nodes[:MAX_NAMESAKES]), False) for name, nodes in found.items()
        }

    def names(self, nodes: Collection[str]) -> Mapping[str, list[str]]:
        return self._cached(self._names, filter(iri, nodes), self._fetch_names)

    def _cached(
        self,
        cache: TTLCache[str, list[str]],
        keys: Iterable[str],
        fetch: Callable[[Sequence[str]], Mapping[str, list[str]]],
    ) -> dict[str, list[str]]:
        with self._endpoint.lock:
            found = {key: cache.get(key) for key in sorted(keys)}
            missing = [key for key, value in found.items() if value is None]
            for start in range(0, len(missing), _A_QUERY):
                batch = missing[start : start + _A_QUERY]
                fetched = fetch(batch)
                for key in batch:
                    cache[key] = found[key] = fetched.get(key, [])
        return {key: value for key, value in found.items() if value}

    def _select_each(self, bodies: Sequence[str]) -> list[list[Row]]:
        return self._endpoint.select_each(list(map(self._endpoint.anywhere, bodies)))

    def _fetch_entities(self, names: Sequence[str]) -> Mapping[str, list[str]]:
        spellings = {
            form: name for name in names for form in (name[0].lower() + name[1:], name.title())
        }
        spellings |= {name: name for name in names}
        languages = ("en", "mul") if self._wikibase else ("en", None)
        terms = " ".join(
            str(Literal(form, language=tag)) for form in spellings for tag in languages
        )
        if self._endpoint.is_virtuoso:  # which holds "a" and "a"^^xsd:string to be different
            terms += "".join(f" {Literal(form)}^^<{XSD}string>" for form in spellings)
        fame = f"OPTIONAL {{ ?s <{WIKIBASE}sitelinks> ?fame }}" if self._wikibase else ""
        bodies = [f"VALUES ?o {{ {terms} }} ?s {naming} ?o {fame}" for naming in self._naming]
        bearers: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for row in (row for rows in self._select_each(bodies) for row in rows):
            node = row["s"]["value"]
            if row["s"]["type"] == "uri" and not (self._wikibase and "/entity/P" in node):
                bearers[spellings[row["o"]["value"]]][node] = int(
                    row.get("fame", {}).get("value", 0)
                )
        return {
            name: sorted(node for node in known if known[node] * _BEST_KNOWN >= max(known.values()))
            for name, known in bearers.items()
        }

    def _fetch_names(self, nodes: Sequence[str]) -> Mapping[str, list[str]]:
        terms = " ".join(filter(None, map(iri, nodes)))
        bodies = [
            f"VALUES ?s {{ {terms} }} ?s {naming} ?o FILTER{ENGLISH}" for naming in self._naming
        ]
        ranked: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for naming, rows in zip(self._naming, self._select_each(bodies), strict=True):
            for row in rows:
                triple = triple_of(row["s"], {"value": naming[1:-1]}, row["o"], "")
                rank = name_rank(triple, self._mapping)
                ranked[triple.subject].append((ALIAS if rank is None else rank, triple.object))
        return {node: ranked_names(found) for node, found in ranked.items()}


def _could_be_name(text: str) -> bool:
    """Ask only about runs of words that start and end as names do."""
    words = text.split()
    ends = words[0], words[-1]
    return len(words) <= _MAX_WORDS and all(
        w.lower() not in FUNCTION_WORDS or w[0].isupper() for w in ends
    )
