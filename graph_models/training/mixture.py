"""Which rows are trained on, how much each set counts, and which rows are held out."""

import random
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

from factcheck.evaluation.gold import Gold, Labelled

from .examples import LabelledSet
from .generated import generated_rows
from .manuals import account_rows, manual_rows
from .splices import spliced_rows
from .strays import stray_rows
from .workplace import workplace_rows


class Share(NamedTuple):
    rows: int | None = None
    weight: float = 1.0


# The public sets behind the shipped weights. The large ones are sampled so that a run fits in an
# hour on two cores; crowd and model labels count for less. Any other set is used whole.
_SHARES = {
    "ragtruth": Share(None, 1.5),
    "summedits": Share(1700),
    "defacto": Share(1400, 0.8),
    "bump": Share(450),
    "factcg": Share(1000, 0.6),
    "qasem": Share(None, 0.6),
    "d2t": Share(110, 0.4),
    "quintd-records": Share(110, 0.3),
    "quintd-wikidata": Share(None, 0.8),
}
_GENERATED_ROWS, _WORKPLACE_ROWS, _SPLICED_ROWS = 2200, 600, 1000
_STRAY_ROWS, _ACCOUNT_ROWS = 600, 120
_HELD_OUT_PERCENT = 15


def source_of(name: str, labelled: Labelled) -> str:
    # In factcg each claim stands twice, with and without its evidence.
    row = labelled.row
    return row.response if name == "factcg" else ascii((row.context, row.kg))


def _with_originals(rows: Iterable[Labelled]) -> list[Labelled]:
    """Put the faithful original before its edits, once."""
    found, seen = [], set()
    for row, gold in rows:
        if gold.original and (key := ascii((gold.original, row.context))) not in seen:
            seen.add(key)
            found.append(Labelled(replace(row, response=gold.original), Gold(hallucinated=False)))
        found.append(Labelled(row, gold))
    return found


def split(
    sets: Iterable[tuple[str, list[Labelled]]], seed: int
) -> tuple[list[LabelledSet], list[LabelledSet]]:
    """Return the sets to fit on and the sets to set thresholds on. They share no source."""
    fitted: list[LabelledSet] = []
    held_out: list[LabelledSet] = []
    for name, rows in sets:
        share = _SHARES.get(name, Share())
        rows = random.Random(seed).sample(rows, min(len(rows), share.rows or len(rows)))
        rows.sort(key=lambda labelled: source_of(name, labelled))
        sources = sorted(
            {source_of(name, row) for row in rows}, key=lambda key: crc32(f"{seed}{key}".encode())
        )
        kept_back = set(sources[: max(1, len(sources) * _HELD_OUT_PERCENT // 100)])
        held = [source_of(name, row) in kept_back for row in rows]
        if len(sources) < 4:  # all rows are about the same few references, so split the rows
            held = [index % 5 == 0 for index in range(len(rows))]
        for part, wanted in ((fitted, False), (held_out, True)):
            chosen = (row for row, is_held in zip(rows, held, strict=True) if is_held == wanted)
            part.append(LabelledSet(name, _with_originals(chosen), share.weight))
    return fitted, held_out


def made_sets(fitted: list[LabelledSet], seed: int) -> list[LabelledSet]:
    """Return rows that need no labelling: generated from invented graphs, and spliced."""
    rows = [row for source in fitted for row in source.rows]
    scale = min(1.0, len(rows) / 5000)
    manuals = manual_rows()
    return [
        LabelledSet("generated", generated_rows(round(_GENERATED_ROWS * scale), seed)),
        LabelledSet("workplace", workplace_rows(round(_WORKPLACE_ROWS * scale), seed)),
        LabelledSet("manuals", manuals[: round(len(manuals) * scale)], 1.5),
        LabelledSet("accounts", account_rows(round(_ACCOUNT_ROWS * scale), seed)),
        LabelledSet("spliced", spliced_rows(rows, round(_SPLICED_ROWS * scale), seed), 0.7),
    ]


def stray_set(fitted: list[LabelledSet], seed: int) -> LabelledSet:
    rows = [row for source in fitted for row in source.rows]
    return LabelledSet("stray", stray_rows(rows, min(_STRAY_ROWS, len(rows) // 10), seed))
