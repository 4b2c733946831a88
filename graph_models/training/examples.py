"""Labelled rows as graphs, kept on disk so that a run can resume."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file

from factcheck.alignment.aligner import Aligner
from factcheck.alignment.reader import Reader
from factcheck.claims.conversation import read_conversation
from factcheck.claims.tags import Tagger
from factcheck.errors import InputError, NoReferenceError
from factcheck.evaluation.gold import Labelled
from factcheck.inputs.rows import Row
from factcheck.references import ReferenceCache
from factcheck.references.loading import listed
from factcheck.system import plugins
from factcheck.system.cores import usable_cores
from factcheck.system.progress import track
from factcheck.text.segment import segment
from factcheck.types import Alignment

from ..encoder import CHECKSUM, load_tokenizer
from ..features import FEATURE_VERSION
from ..joint_graph import Graph, joint_graph
from ..pairs import make_pair
from ..tensor_files import write_tensors
from .labels import is_located, route_targets, targets_of

_ROWS_A_SHARD = 100


@dataclass(frozen=True)
class LabelledSet:
    name: str
    rows: Sequence[Labelled]
    weight: float = 1.0
    wide: bool = False
    """Whether its sentences get the evidence of a second look."""


@dataclass(frozen=True)
class Response:
    """A row's sentences. Each graph also holds its targets."""

    source: LabelledSet
    graphs: list[Graph]
    hallucinated: bool
    located: bool


@cache
def _tools() -> tuple[Aligner, Tagger, ReferenceCache]:
    aligner = Aligner(plugins.shared("extractor", "openie"))
    return aligner, plugins.shared("tagger", "lstm"), ReferenceCache()


def alignments_of(row: Row, wide: bool = False) -> list[Alignment]:
    """Read a row as the checker does. The user's words are in, since labels may rest on them."""
    aligner, tagger, references = _tools()
    conversation = read_conversation(listed(row.context), tagger, bool(row.kg))
    try:
        if not (loaded := references.load(conversation.context, row.kg)):
            raise NoReferenceError('The row has no reference. Give "context" or "triples".')
    except InputError as error:
        raise type(error)(f"{row.place}: {error}") from None
    reader = Reader(aligner, tagger, row.question, loaded, conversation)
    reading = reader.add(segment(row.response))
    if wide:
        return reader.align_with_the_user([search.widened() for search in reading.searches])
    if reader.holds_back_the_user:
        return reader.align_with_the_user(reading.searches)
    return reading.alignments


def _write_shard(path: Path, rows: Sequence[Labelled], wide: bool) -> None:
    torch.set_num_threads(1)
    tokenizer = load_tokenizer()
    # Edits of one text repeat most of its sentences, which are stored once.
    numbers: dict[object, int] = {}
    tensors: dict[str, torch.Tensor] = {}
    sentences: list[list[int]] = []
    for row, gold in rows:
        alignments = alignments_of(row, wide)
        targets = targets_of([each.claims for each in alignments], row.response, gold)
        sentences.append([])
        labelled = list(zip(alignments, targets, strict=True))
        labelled += [route for each in labelled for route in route_targets(*each)]
        for alignment, (edges, blame) in labelled:
            pair = make_pair(tokenizer, alignment)
            key = tuple(pair.ids), tuple(edges)
            if key not in numbers:
                numbers[key] = len(numbers)
                graph = joint_graph(alignment, pair)
                graph["edge_target"], graph["blame_target"] = (
                    torch.tensor(edges),
                    torch.tensor(blame),
                )
                tensors |= {f"{numbers[key]}.{name}": value for name, value in graph.items()}
            sentences[-1].append(numbers[key])
    write_tensors(path, tensors, sentences)


def _read_shard(path: Path, source: LabelledSet, rows: Sequence[Labelled]) -> Iterator[Response]:
    with safe_open(path, "pt") as stored:
        sentences = json.loads(stored.metadata()["factcheck"])
    graphs: dict[int, Graph] = {}
    for key, value in load_file(path).items():
        number, _, name = key.partition(".")
        graphs.setdefault(int(number), {})[name] = value
    for (_, gold), numbers in zip(rows, sentences, strict=True):
        found = [graphs[number] for number in numbers]
        yield Response(source, found, gold.hallucinated, is_located(gold))


def digest(*content: object) -> str:
    return hashlib.sha256(ascii((FEATURE_VERSION, CHECKSUM, content)).encode()).hexdigest()[:20]


def content_of(rows: Sequence[Labelled]) -> list[object]:
    return [(row.response, row.question, row.context, row.kg, gold) for row, gold in rows]


def prepare(sets: Sequence[LabelledSet], folder: Path) -> list[Response]:
    """Align every row, on all cores, skipping the shards that `folder` already has."""
    shards = [
        (folder / f"rows-{digest(content_of(rows), source.wide)}.safetensors", source, rows)
        for source in sets
        for start in range(0, len(source.rows), _ROWS_A_SHARD)
        if (rows := source.rows[start : start + _ROWS_A_SHARD])
    ]
    if missing := {path: (path, rows, s.wide) for path, s, rows in shards if not path.exists()}:
        # Processes, because parsing holds the interpreter's lock.
        workers = min(usable_cores(), len(missing), 8)
        with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
            written = pool.map(_write_shard, *zip(*missing.values(), strict=True))
            for _ in track(written, "Reading rows", len(missing)):
                pass
    return [response for shard in shards for response in _read_shard(*shard)]
