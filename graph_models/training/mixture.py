"""Which rows are trained on, how much each set counts, and which rows are held out."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from zlib import crc32

from factcheck.evaluation.gold import Gold, Labelled

from .accounts import account_rows
from .examples import LabelledSet
from .generated import generated_rows
from .located import with_located_faults
from .scene_rows import JOBS
from .splices import spliced_rows
from .strays import stray_rows
from .workplace import workplace_rows

Sets = Iterable[tuple[str, list[Labelled]]]


class Share(NamedTuple):
    weight: float = 1.0
    taken: tuple[float, ...] = (1, 1, 1, 0.2)
    """The share of its rows that each pass takes. A pass goes on where the last one stopped."""


PASSES = 4
_LAST_JOBS = "bulletins entitlements grids guidance ledgers sources talks".split()
# The sets behind the shipped weights. Those that teach least for their cost are sampled, and crowd
# and model labels count for less.
_SHARES = {
    "ragtruth": Share(1.5, (1, 1, 1, 0.4)),
    "ragtruth-qa": Share(1.1, (1, 0.85, 0.85, 0.15)),
    "faithjudge": Share(1.1, (0.3, 0.4, 0.4, 0.05)),
    "vitaminc": Share(0.7, (0.4, 0.45, 0.35, 0.2)),
    "infotabs": Share(0.8, (0.2, 0.3, 0.22, 0.25)),
    "summedits": Share(0.9, (0.2, 0.35, 0.35, 0.2)),
    "defacto": Share(0.9, (0.65, 0.65, 0.65, 0.4)),
    "bump": Share(0.8, (0.55, 0.9, 0.9, 0.2)),
    "factcg": Share(0.8, (0.75, 0.8, 0.8, 0.2)),
    "qasem": Share(0.6),
    "sgd": Share(1, (0.55, 0.35, 0.35, 0.2)),
    "tatqa": Share(0.7, (0.5, 0.35, 0.35, 0.2)),
    "d2t": Share(0.4, (0.1, 0.1, 0.2, 0.1)),
    "quintd-records": Share(0.3, (0.1, 0.1, 0.1, 0.05)),
    **{
        f"scenes/{name}": Share(1, taken)
        for taken, names in {
            (1, 1, 1, 0.1): "details",
            (0.55, 0.45, 0, 0.1): "agents",
            (0.65, 0.4, 0.4, 0.1): "manuals",
            (1, 0.5, 0.5, 0.1): "graphs relations roles tools",
            (1, 0.6, 0, 0.1): "articles",
            (1, 0.6, 0.6, 0.1): "explanations scope",
            (0, 1, 0, 0.1): "citations summaries",
            (0, 1, 1, 0.1): "boxes links turns updates",
        }.items()
        for name in names.split()
    },
    **dict.fromkeys(JOBS, Share(1, (0, 0, 1, 0.1))),
    **{f"scenes/{name}": Share(1, (0, 0, 0, 0.45)) for name in (*_LAST_JOBS, "contrasts")},
}
_GENERATED_ROWS, _WORKPLACE_ROWS, _SPLICED_ROWS = 675, 500, 1040
_STRAY_ROWS, _ACCOUNT_ROWS = 330, 120
_ONE_IN = 7
_HELD_OUT_PERCENT, _LEAST_PERCENT, _MANY_ROWS, _MAX_HELD_OUT = 15, 8, 2000, 300


def source_of(name: str, labelled: Labelled) -> str:
    row = labelled.row
    if name == "factcg":  # each claim stands twice, with and without its evidence
        return row.response
    if name == "sgd" or name.startswith("scenes/"):  # an id names its dialogue, and then its turn
        return str(row.id).rpartition("-")[0]
    reference = ascii((row.context, row.kg))
    if name == "vitaminc":  # the page's title
        return reference.partition("\\n")[0]
    if name.startswith(("ragtruth", "faithjudge")):  # these share sources, spaced differently
        return "".join(re.findall(r"\\n|(\w)", reference))[:150]
    return reference


def _with_originals(rows: Iterable[Labelled]) -> list[Labelled]:
    """Put the faithful original before its edits, once."""
    found, seen = [], set()
    for row, gold in rows:
        if gold.original and (key := ascii((gold.original, row.context))) not in seen:
            seen.add(key)
            found.append(Labelled(replace(row, response=gold.original), Gold(hallucinated=False)))
        found.append(Labelled(row, gold))
    return found


def _kept_back(name: str, rows: Sequence[Labelled], seed: int) -> list[str]:
    sources = sorted(
        {source_of(name, row) for row in rows},
        key=lambda key: (crc32(f"{seed}{key}".encode()), key),
    )
    percent = _LEAST_PERCENT if len(rows) > _MANY_ROWS else _HELD_OUT_PERCENT
    return sources[: max(1, len(sources) * percent // 100)] if len(sources) >= 4 else []


def _arranged(source: LabelledSet, rows: Iterable[Labelled]) -> LabelledSet:
    # The rows of one source stand together, since they share parsing and many sentences.
    together = sorted(rows, key=lambda labelled: source_of(source.name, labelled))
    return replace(source, rows=_with_originals(together))


def whole(sets: Iterable[LabelledSet]) -> list[LabelledSet]:
    return [_arranged(source, source.rows) for source in sets]


def drawn(sets: Iterable[LabelledSet], number: int, seed: int) -> list[LabelledSet]:
    """Return what the pass of that `number` takes of each set."""
    found = []
    for source in sets:
        rows = random.Random(seed).sample(list(source.rows), len(source.rows))
        *before, share = _SHARES.get(source.name, Share()).taken[: number + 1]
        start = round(sum(before) % 1 * len(rows))
        rows = rows[start:] + rows[:start]
        # Four in five are faithful, so a large share takes all of the others.
        if source.name == "faithjudge" and share > 0.2:
            rows.sort(key=lambda labelled: not labelled.gold.hallucinated)
        found.append(_arranged(source, rows[: round(share * len(rows))]))
    return found


def half_widened(sets: Iterable[LabelledSet]) -> list[LabelledSet]:
    """Give half of each set's sources the evidence of a second look. A job is read both ways."""

    def is_read(name: str, wide: bool, labelled: Labelled) -> bool:
        return name in JOBS or crc32(source_of(name, labelled).encode()) % 2 == wide

    return [
        replace(
            source, rows=list(filter(partial(is_read, source.name, wide), source.rows)), wide=wide
        )
        for source in sets
        for wide in (False, True)
    ]


def split(sets: Sets, seed: int) -> tuple[list[LabelledSet], list[LabelledSet]]:
    """Return the sets to fit on and the sets to set thresholds on. They share no source."""
    sets = [(name, with_located_faults(name, rows)) for name, rows in sets]
    own = {name: _kept_back(name, rows, seed) for name, rows in sets}
    kept_back = {source for sources in own.values() for source in sources}
    fitted, held_out = [], []
    for name, rows in sets:
        parts: tuple[list[Labelled], list[Labelled]] = [], []
        for index, row in enumerate(rows):
            # Where all rows are about the same few references, the rows themselves are split.
            parts[source_of(name, row) in kept_back if own[name] else index % 5 == 0].append(row)
        weight = _SHARES.get(name, Share()).weight
        held = random.Random(seed).sample(parts[1], min(len(parts[1]), _MAX_HELD_OUT))
        fitted.append(LabelledSet(name, parts[0], weight))
        held_out.append(LabelledSet(name, held, weight))
    return fitted, whole(held_out)


def joined_scenes(sets: Sequence[LabelledSet]) -> list[LabelledSet]:
    """Make two sets of them, so that they do not outvote the real ones on a threshold."""
    short = [row for each in sets if each.name not in JOBS for row in each.rows[::_ONE_IN]]
    jobs = [row for each in sets if each.name in JOBS for row in each.rows]
    jobs = [row for at, row in enumerate(jobs) if not (row.gold.hallucinated and at % 4)]
    return [LabelledSet("scenes", short), LabelledSet("jobs", jobs)]


def made_sets(fitted: list[LabelledSet], seed: int) -> list[LabelledSet]:
    """Return rows that need no labelling: generated from invented graphs, spliced and stray."""
    rows = [row for source in fitted for row in source.rows]
    scale = min(1.0, len(rows) / 5000)
    return [
        LabelledSet("generated", generated_rows(round(_GENERATED_ROWS * scale), seed), 0.7),
        LabelledSet("workplace", workplace_rows(round(_WORKPLACE_ROWS * scale), seed)),
        LabelledSet("accounts", account_rows(round(_ACCOUNT_ROWS * scale), seed)),
        LabelledSet("spliced", spliced_rows(rows, round(_SPLICED_ROWS * scale), seed), 0.7),
        LabelledSet("stray", stray_rows(rows, min(_STRAY_ROWS, len(rows) // 10), seed), 0.7),
    ]
