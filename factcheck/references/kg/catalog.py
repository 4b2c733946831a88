"""A graph's words, in SQLite: what each node is called, and which nodes a name can mean."""

import json
import re
import sqlite3
import weakref
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter
from threading import Lock
from typing import Any, NamedTuple, Protocol

from ...text.terms import FUNCTION_WORDS, WORD, fold, search_terms, words_of_key
from ..index import index_terms, rarity
from .mapping import GraphMapping
from .store import Triple, is_blank
from .vocabulary import (
    ALIAS,
    EDGE,
    FAMILY_NAME,
    FULL_NAME,
    GIVEN_NAME,
    SUBCLASS,
    TYPE,
    is_fact,
    name_rank,
    named_by,
)
from .wording import entity_words, is_iri, literal_words, local_name, relation_words

MAX_NAMESAKES = 12
_BATCH = 100_000
_QUALIFIER = re.compile(r" ?\([^()]*\)|, .*")
_SCHEMA = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
    CREATE TEMP TABLE seen (node, rank, name, degree);
    CREATE TABLE names (node PRIMARY KEY, names) WITHOUT ROWID;
    CREATE TABLE keys (key, partial, node);
    CREATE TABLE terms (term PRIMARY KEY, holders) WITHOUT ROWID;
    CREATE TABLE relations (relation PRIMARY KEY, uses) WITHOUT ROWID;
"""
_NO_NAME, _CLASS = 98, 99  # ranks of the rows that only count a node's facts


class Namesakes(NamedTuple):
    entities: tuple[str, ...]
    partial: bool
    """Set where the name is only a part, or the initials, of theirs."""


class Catalog(Protocol):
    is_complete: bool
    """Whether it has read the whole graph."""

    def relations(self) -> Mapping[str, int]:
        """Return how often each relation is used, where that is known."""
        ...

    def find(self, names: Collection[str]) -> Mapping[str, Namesakes]: ...

    def names(self, nodes: Collection[str]) -> Mapping[str, list[str]]:
        """Return the label, then the aliases, of those nodes that have names of their own."""
        ...

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]: ...


@lru_cache(maxsize=65_536)
def key_of(name: str) -> str:
    return " ".join(fold(word).removesuffix("'s") for word in WORD.findall(name))


def partial_keys(name: str) -> set[str]:
    """Return what else people call the bearer of `name`: without its qualifier, parts, initials."""
    bare = _QUALIFIER.sub("", name).removeprefix("The ")
    parts = {bare}
    words = bare.split()
    if 2 <= len(words) <= 6 and words[0][0].isupper() and words[-1][0].isupper():
        parts |= {words[0], words[-1], f"{words[0]} {words[-1]}"}
    keys = set(map(key_of, parts)) - {key_of(name), ""}
    initials = "".join(word[0] for word in words if word.lower() not in FUNCTION_WORDS)
    # Capitals keep initials apart from ordinary words, whose keys are in lower case.
    return keys | {initials} if len(initials) > 1 and initials.isupper() else keys


class SqliteCatalog:
    is_complete = True

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = Lock()
        weakref.finalize(self, connection.close)
        self._relations = dict(self._rows("SELECT * FROM relations"))
        self._facts = sum(self._relations.values())

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()

    def _for_each(self, table: str, column: str, values: Collection[str]) -> list[Any]:
        wanted = json.dumps(list(values))
        return self._rows(
            f"SELECT {table}.* FROM json_each(?) JOIN {table} ON {column} = value", wanted
        )

    def relations(self) -> Mapping[str, int]:
        return self._relations

    def find(self, names: Collection[str]) -> Mapping[str, Namesakes]:
        found = {}
        query = "SELECT partial, node FROM keys WHERE key = ? ORDER BY partial, node LIMIT ?"
        # Most runs of words are no name, and one query finds that of them all.
        keys = json.dumps([key_of(name) for name in names])
        held = "SELECT value FROM json_each(?) WHERE value IN (SELECT keys.key FROM keys)"
        known = {key for (key,) in self._rows(held, keys)}
        for name in names:
            rows = self._rows(query, key_of(name), MAX_NAMESAKES) if key_of(name) in known else []
            if not rows and name.isupper():
                rows = self._rows(query, name.replace(".", ""), MAX_NAMESAKES)
            if rows:
                best = rows[0][0]
                found[name] = Namesakes(
                    tuple(n for partial, n in rows if partial == best), bool(best)
                )
        return found

    def names(self, nodes: Collection[str]) -> Mapping[str, list[str]]:
        return {node: json.loads(names) for node, names in self._for_each("names", "node", nodes)}

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]:
        holders = dict(self._for_each("terms", "term", terms))
        return {
            term: rarity(min(holders[term], self._facts), self._facts)
            for term in terms
            if term in holders
        }


def ranked_names(ranked: Iterable[tuple[int, str]]) -> list[str]:
    """Order a node's names, joining its given and family name into one."""
    ranked = sorted(ranked)
    parts = {rank: name for rank, name in ranked if rank in (GIVEN_NAME, FAMILY_NAME)}
    whole = [entry for entry in ranked if entry[0] < GIVEN_NAME]
    if parts:
        whole.append((FULL_NAME, " ".join(parts.values())))
    return list(dict.fromkeys(" ".join(name.split()) for _, name in sorted(whole)))


class CatalogWriter:
    """Takes a graph's triples as they stream past, in bounded memory."""

    def __init__(self, connection: sqlite3.Connection, mapping: GraphMapping) -> None:
        self._connection, self._mapping = connection, mapping
        self._relations: Counter[str] = Counter()
        connection.executescript(_SCHEMA)

    def add(self, triples: Iterable[Triple]) -> None:
        degrees: Counter[tuple[str, int]] = Counter()
        literals: Counter[str] = Counter()
        rows: list[tuple[str, int, str, int]] = []
        for triple in triples:
            if (rank := name_rank(triple, self._mapping)) is not None:
                rows.append((triple.subject, rank, triple.object, 0))
            # An edge with properties is counted once, not again on each side of their holder.
            is_copy = not triple.literal and (
                triple.subject.startswith(EDGE) or triple.object.startswith(EDGE)
            )
            if not is_copy and is_fact(triple, self._mapping):
                self._relations[triple.relation] += 1
                degrees[triple.subject, _NO_NAME] += 1
                if triple.literal:
                    literals[triple.object] += 1
                else:
                    is_class = triple.relation in (TYPE, SUBCLASS)
                    degrees[triple.object, _CLASS if is_class else _NO_NAME] += 1
        rows += [(node, rank, "", degree) for (node, rank), degree in degrees.items()]
        self._connection.executemany("INSERT INTO seen VALUES (?, ?, ?, ?)", rows)
        self._count((index_terms(literal_words(value)), uses) for value, uses in literals.items())

    def _count(self, holdings: Iterable[tuple[Iterable[str], int]]) -> None:
        holders: Counter[str] = Counter()
        for terms, uses in holdings:
            for term in terms:
                holders[term] += uses
        self._connection.executemany(
            "INSERT INTO terms VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET holders = holders + excluded.holders",
            sorted(holders.items()),
        )

    def _named_nodes(self) -> Iterator[tuple[str, list[str], int]]:
        aliases = self._mapping.aliases
        seen = self._connection.execute("SELECT * FROM seen ORDER BY node")
        for node, group in groupby(seen, itemgetter(0)):
            rows = list(group)
            ranked = [(rank, name) for _, rank, name, _ in rows if name.strip()]
            if aliases:
                ranked += [
                    (ALIAS, name) for name in aliases.get(node) or aliases.get(local_name(node), ())
                ]
            labelled = any(rank < ALIAS or rank >= GIVEN_NAME for rank, _ in ranked)
            if not labelled and not is_blank(node) and "/statement/" not in node:
                is_class = any(rank == _CLASS for _, rank, _, _ in rows)
                own = words_of_key(local_name(node)) if is_class else entity_words(node)
                # Wikibase's Q42 is no name, and any label, however foreign, is better.
                ranked.append(
                    (FULL_NAME if not re.fullmatch(r"Q\d+", own) else GIVEN_NAME - 1, own)
                )
            if ranked:
                yield node, ranked_names(ranked), sum(row[3] for row in rows)

    def finish(self) -> None:
        run = self._connection.executemany
        nodes, properties = self._named_nodes(), set(filter(is_iri, self._relations))
        while batch := list(islice(nodes, _BATCH)):
            run(
                "INSERT INTO names VALUES (?, ?)", [(n, json.dumps(names)) for n, names, _ in batch]
            )
            # A node with no facts is nothing to link to. Nor is a property with a definition.
            linkable = [entry for entry in batch if entry[2] and entry[0] not in properties]
            run("INSERT INTO keys VALUES (?, ?, ?)", _key_rows(linkable))
            self._count((index_terms(" ; ".join(names)), uses) for _, names, uses in linkable)
        run("INSERT INTO relations VALUES (?, ?)", self._relations.items())
        for relation, uses in self._relations.items():
            query = "SELECT json_extract(names, '$[0]') FROM names WHERE node = ?"
            (label,) = self._connection.execute(query, [named_by(relation)]).fetchone() or [
                relation
            ]
            self._count([(search_terms(relation_words(label)), uses)])
        self._connection.executescript(
            "DROP TABLE seen; CREATE INDEX by_key ON keys (key, partial, node);"
        )


def _key_rows(nodes: Iterable[tuple[str, list[str], int]]) -> Iterator[tuple[str, bool, str]]:
    for node, names, _ in nodes:
        keys = {key: True for name in names for key in partial_keys(name)}
        keys |= {key_of(name): False for name in names}
        yield from ((key, partial, node) for key, partial in keys.items())


def catalog_of(triples: Iterable[Triple], mapping: GraphMapping) -> SqliteCatalog:
    """Build a catalog in memory."""
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    writer = CatalogWriter(connection, mapping)
    writer.add(triples)
    writer.finish()
    return SqliteCatalog(connection)
