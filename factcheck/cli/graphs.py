"""`factcheck index` and `factcheck inspect`."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..references.index import index_terms
from ..references.kg.reference import GraphReference
from ..references.kg.sources import build_index, open_graph
from ..reports.terminal import counted, printable
from ..text.rewrite import overlap
from ..text.terms import terms_of
from ..types import Query
from .inventory import holds_documents, inventory

_RELATIONS_SHOWN = 40
_FACTS_SHOWN = 8
_CODE = re.compile(r"[A-Za-z]{0,8}[ _:]?\d{3,}|P\d+")
_NAME = re.compile(r"\b[A-Z][\w'’-]*(?: [A-Z][\w'’-]*)*")

SourceArgument = Annotated[str, typer.Argument(metavar="SOURCE", help="As for --kg.")]


def index(
    source: SourceArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The index's folder.")
    ],
) -> None:
    """Index a graph, so that it opens at once and need not fit in memory."""
    build_index(source, output, lambda stage: print(stage, file=sys.stderr))
    print(f"Use --kg {output}")


def inspect(
    source: SourceArgument,
    text: Annotated[str | None, typer.Argument(help="A name or a sentence to link.")] = None,
) -> None:
    """Show what was understood of a graph or a folder of documents, or how a sentence links."""
    if not text and holds_documents(Path(source)):
        lines = list(inventory(Path(source)))
    else:
        graph = open_graph(source, left_out := Counter[str]())
        lines = [*_links(graph, text)] if text else [*_overview(graph), *_left_out(graph, left_out)]
    print(printable("\n".join(lines)))


def _left_out(graph: GraphReference, left_out: Counter[str]) -> Iterator[str]:
    for name, uses in graph.catalog.relations().items():
        if uses and _CODE.fullmatch(graph.schema.used[name].words):
            left_out[f"facts whose relation is a code with no label: <{name}>"] = uses
    if left_out:
        yield "Left out, or not fully understood:"
    for what, count in sorted(left_out.items(), key=lambda entry: (-entry[1], entry[0])):
        yield f"{count:>10,}  {what}"


def _overview(graph: GraphReference) -> Iterator[str]:
    if not graph.schema.complete:
        yield "This endpoint is too large to read whole, so only whole labels and aliases link."
        return
    uses = graph.catalog.relations()
    yield f"{counted(sum(uses.values()), 'fact')} and {counted(len(uses), 'relation')}:"
    for name in sorted(uses, key=lambda name: -uses[name])[:_RELATIONS_SHOWN]:
        relation = graph.schema.used[name]
        traits = {
            "one value": relation.exclusive,
            "symmetric": relation.symmetric,
            "transitive": relation.transitive,
            "containment": relation.contains,
            "has an inverse": bool(graph.schema.inverses.get(name)),
        }
        held = ", ".join(trait for trait, holds in traits.items() if holds)
        yield f"{uses[name]:>10,}  {relation.words}{f' ({held})' if held else ''}  <{name}>"
    if len(uses) > _RELATIONS_SHOWN:
        yield f"and {len(uses) - _RELATIONS_SHOWN:,} more."


def _links(graph: GraphReference, text: str) -> Iterator[str]:
    def described(nodes: tuple[str, ...]) -> str:
        names = graph.catalog.names(nodes)
        return "; ".join(f"{names.get(node, [node])[0]} <{node}>" for node in nodes[:5])

    mentions = graph.link(text, "").mentions
    for mention in mentions:
        how = "a part of the name" if mention.partial else "label or alias"
        if len(mention.entities) == 1:
            yield f'"{mention.text}" links by {how} to {described(mention.entities)}'
        else:
            yield f'"{mention.text}" is ambiguous: {described(mention.entities)}'
    for name in _NAME.finditer(text):
        if terms_of(name[0]) and not any(overlap(name.span(), each.span) for each in mentions):
            near = graph.catalog.find(name[0].split())
            nodes = tuple(node for namesakes in near.values() for node in namesakes.entities)
            hint = f" Near names are not matched: {described(nodes)}" if nodes else ""
            yield f'"{name[0]}" does not link: no label, alias or part of a name is spelt so.{hint}'
    (retrieval,) = graph.retrieve([Query(text, index_terms(text), "")])
    terms = index_terms(text)
    ranked = sorted(retrieval.candidates, key=lambda c: (-c.priority, -len(c.terms & terms)))
    yield "Facts:" if ranked else "No facts were found."
    yield from dict.fromkeys(f"  {candidate.fact.text}" for candidate in ranked[:_FACTS_SHOWN])
