"""Rows from `scenes/`: model-written references, each with replies that are right and wrong.

In the public sets most faults are whole invented clauses. A real reply's usual fault is a word or
two, which only such pairs teach. `scenes/README.md` gives the format.
"""

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from networkx import MultiDiGraph

from factcheck.evaluation.gold import Labelled
from factcheck.inputs.conversation import Message, sources_of
from factcheck.text.segment import segment

from .marks import mark, marked_row

FOLDER = Path(__file__).with_name("scenes")
JOBS = [
    f"scenes/{name}"
    for name in "answers bookings bulletins chains changes desks entitlements grids guidance "
    "hearings ledgers logs members networks offices reports services sources statements stories "
    "talks webs".split()
]
"""The scenes whose references and replies are as long and untidy as real ones."""
_SLOT = re.compile(r"\[\[(?!\[)(.*?)\]\](?!\])", re.DOTALL)
_TWIN = re.compile(r"\(\((?!\()(.*?)\)\)(?!\))", re.DOTALL)
_CONTRADICTED = {"!": True, "?": False}
_SHORT_SCENE = 600  # characters
_CLUTTERED, _LEADING = 0.35, 0.04

Line = tuple[str, str]


class _PropertyGraph(MultiDiGraph):  # type: ignore[misc]
    def __repr__(self) -> str:
        """Prepared rows are stored under a digest of this."""
        return repr((list(self.nodes(data=True)), list(self.edges(data=True))))


@cache
def _property_graph(lines: tuple[Line, ...]) -> _PropertyGraph:
    graph = _PropertyGraph()
    for kind, text in lines:
        named, brace, rest = text.partition(" {")
        parts, properties = named.split(" ; "), json.loads(brace + rest or "{}")
        if kind == "node":
            graph.add_node(parts[0], **properties | {"labels": parts[1]})
        elif parts[0] in graph and parts[2] in graph:
            graph.add_edge(parts[0], parts[2], None, **properties | {"relation": parts[1]})
        else:
            raise ValueError(f"An edge joins what is no node: {named!r}")
    return graph


@cache
def scene_sets(seed: int) -> list[tuple[str, list[Labelled]]]:
    return [(f"scenes/{path.stem}", _rows_in(path, seed)) for path in sorted(FOLDER.glob("*.txt"))]


def _rows_in(path: Path, seed: int) -> list[Labelled]:
    scenes = re.split(r"^==.*\n", path.read_text("utf-8"), flags=re.MULTILINE)[1:]
    short = [scene for scene in scenes if len(scene) < _SHORT_SCENE]
    others = [line for scene in short for line in _lines(scene) if line[0] in ("doc", "fact")]
    chance = random.Random(seed)
    rows = []
    for number, scene in enumerate(scenes):
        # Real evidence holds much that is beside the point, so some short scenes get others' lines.
        clutter: list[Line] = []
        if scene in short and others and chance.random() < _CLUTTERED:
            clutter = [
                (k, _on_side(t, 0)) for k, t in chance.choices(others, k=chance.randint(1, 4))
            ]
        for turn, (row, gold) in enumerate(scene_rows(scene, clutter, chance.random() < 0.5)):
            # A question is no evidence, even one that has all the words of its answer.
            if not row.question and "\n" not in row.response and chance.random() < _LEADING:
                row = replace(row, question=f"Is it true that {row.response.rstrip('.')}?")
            if gold.spans and f"scenes/{path.stem}" in JOBS:
                row = replace(row, response=_as_far_as(row.response, gold.spans[-1].end))
            rows.append(Labelled(replace(row, id=f"{path.stem}-{number}-{turn}"), gold))
    return rows


def _as_far_as(reply: str, fault: int) -> str:
    """What follows a wrong sentence is in the right reply too, and may lean on the wrong one."""
    return reply[: next((each.end for each in segment(reply) if each.end >= fault), None)]


def _lines(text: str) -> list[Line]:
    return [(kind, rest) for kind, _, rest in (x.partition(": ") for x in text.splitlines() if x)]


def scene_rows(
    scene: str, clutter: Sequence[Line] = (), is_last: bool = True
) -> Iterator[Labelled]:
    """`clutter` goes into the reference, before the scene's own lines or after them."""
    head, *branches = map(_lines, scene.split("\n--\n"))
    for branch in branches or [[]]:
        lines = [*head, *branch]
        for at, (kind, text) in enumerate(lines):
            if kind == "reply":
                own = lines[:at]
                yield from _replies([*own, *clutter] if is_last else [*clutter, *own], text)


def _replies(before: Sequence[Line], line: str) -> Iterator[Labelled]:
    asked, _, wording = line.replace("\\n", "\n").rpartition(" ?? ")
    for side in range(2 if _TWIN.search(wording) else 1):
        lines = [(kind, _on_side(text, side)) for kind, text in before]
        context, triples, question = _reference(lines)
        elements = tuple(line for line in lines if line[0] in ("node", "edge"))
        for marked in _versions(wording, side):
            row, gold = marked_row(marked, context or None, triples or None)
            row = replace(row, kg=_property_graph(elements)) if elements else row
            yield Labelled(replace(row, question=_on_side(asked, side) or question), gold)


def _reference(lines: Sequence[Line]) -> tuple[list[Any], list[list[str]], str | None]:
    context: list[Any] = []
    triples = []
    rules = [text for kind, text in lines if kind == "policy"]
    messages = [Message("system", "\n- ".join(rules), "system")] if rules else []
    for kind, text in lines:
        match kind:
            case "doc":
                context += filter(None, [text.replace("\\n", "\n")])
            case "record":
                context.append(json.loads(text))
            case "fact":
                subject, relation, value = text.split(" ; ")
                triples.append([subject, relation, value])
            case "call":
                call, _, result = text.partition(" -> ")
                name, _, arguments = call.partition(" ")
                messages.append(Message("tool", result, name, arguments))
            case "user" | "assistant":
                messages.append(Message(kind, text.replace("\\n", "\n"), kind))
            case "policy" | "reply" | "node" | "edge":
                pass
            case _:
                raise ValueError(f"A scene has a line of unknown kind: {kind[:60]!r}")
    said, _, question = sources_of(messages) if messages else ([], None, None)
    return [*context, *said], triples, question


def _on_side(text: str, side: int) -> str:
    return _TWIN.sub(lambda twin: twin[1].split("|")[-side], text)


def _versions(wording: str, side: int) -> Iterator[str]:
    """Yield the reply as it is right, and with each of its faults in turn."""

    def right(text: str) -> str:
        return _SLOT.sub(lambda slot: slot[1].split("|")[0], _on_side(text, side))

    if twins := _TWIN.findall(wording):
        is_paired = all("|" in twin for twin in twins)
        if is_paired or not side:
            yield right(wording)
        if is_paired or side:
            yield right(_TWIN.sub(lambda twin: mark(_on_side(twin[0], 1 - side), None), wording))
        return
    yield right(wording)
    for slot in _SLOT.finditer(wording):
        before, after = right(wording[: slot.start()]), right(wording[slot.end() :])
        for wrong in slot[1].split("|")[1:]:
            contradicted = _CONTRADICTED.get(wrong[:1])
            yield before + mark(wrong if contradicted is None else wrong[1:], contradicted) + after
