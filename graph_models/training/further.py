"""Fitting trained weights further on conversations, beside earlier kinds of row."""

import random
from collections.abc import Iterable, Mapping
from pathlib import Path

from torch import Tensor

from factcheck.evaluation.gold import Labelled

from ..weights_file import Trained
from .adapters import fit_adapters
from .agents import agent_rows
from .calibration import calibrate
from .examples import LabelledSet, content_of, digest, prepare
from .generated import generated_rows
from .head import finish_states
from .loss import bags_of
from .manuals import manual_rows
from .mixture import Share, source_of, split, stray_set
from .splices import spliced_rows
from .workplace import workplace_rows

_SHARES = {
    "ragtruth": Share(200, 1.5),
    "ragtruth-qa": Share(200, 1.2),
    "sgd": Share(1600),
    "vitaminc": Share(700, 0.8),
    "infotabs": Share(200, 0.6),
    "summedits": Share(100),
    "defacto": Share(350, 0.8),
    "factcg": Share(150, 0.6),
    "quintd-wikidata": Share(50, 0.8),
}
_HELD_OUT = {"ragtruth": None, "sgd": 100}
_EASY_KEPT = 0.6  # of the faithful sentences of long answers, which teach least for their cost


def sets_for(
    sets: Iterable[tuple[str, list[Labelled]]], seed: int
) -> tuple[list[LabelledSet], list[LabelledSet]]:

    def some(rows: Iterable[Labelled], count: int | None) -> list[Labelled]:
        # A run of rows, since the edits of one text stand together and share most sentences.
        return list(rows)[:count]

    fitted, held_out = split(((name, rows) for name, rows in sets if name in _SHARES), seed)
    kept_back = {source_of(each.name, row) for each in held_out for row in each.rows}
    chosen = []
    for each in fitted:
        rows = [row for row in each.rows if source_of(each.name, row) not in kept_back]
        runs = [rows[at : at + 4] for at in range(0, len(rows), 4)]
        shuffled = (row for run in random.Random(seed).sample(runs, len(runs)) for row in run)
        count, weight = _SHARES[each.name]
        chosen.append(LabelledSet(each.name, some(shuffled, count), weight))
    public = [row for each in chosen for row in each.rows if each.name != "sgd"]
    businesses = agent_rows()
    made = [
        LabelledSet("generated", generated_rows(400, seed + 1)),
        LabelledSet("workplace", workplace_rows(100, seed + 1)),
        LabelledSet("manuals", manual_rows()[::2]),
        LabelledSet("spliced", spliced_rows(public, 200, seed + 1), 0.7),
        LabelledSet("stray", stray_set([LabelledSet("all", public)], seed).rows[:100]),
        LabelledSet("agents", [row for rows in businesses[2:] for row in rows]),
    ]
    validation = [
        LabelledSet(each.name, some(each.rows, _HELD_OUT[each.name]), each.weight)
        for each in held_out
        if each.name in _HELD_OUT
    ]
    validation.append(LabelledSet("agents", [row for rows in businesses[:2] for row in rows]))
    return [*chosen, *made], validation


def fit_further(
    sets: Iterable[tuple[str, list[Labelled]]], start: Trained, work: Path, seed: int = 0
) -> Trained:
    """Run again with the same `work`, it resumes."""
    fitted, held_out = sets_for(sets, seed)
    work.mkdir(parents=True, exist_ok=True, mode=0o700)
    chance = random.Random(seed)
    responses, bags = prepare([*fitted, *held_out], work), []
    for each in fitted:
        own = list(bags_of([response for response in responses if response.source is each]))
        if each.name.startswith("ragtruth"):
            own = [
                bag._replace(weight=bag.weight / _EASY_KEPT) if bag.faithful else bag
                for bag in own
                if not bag.faithful or chance.random() < _EASY_KEPT
            ]
        if each.name in ("agents", "manuals"):  # each right reply has several wrong twins
            own = [bag._replace(weight=2 * bag.weight) if bag.faithful else bag for bag in own]
        bags += own
    validation = [r for each in held_out for r in responses if r.source is each]
    key = digest(seed, start.checksum, [content_of(each.rows) for each in fitted])
    adapters, network = fit_adapters(bags, work / f"further-{key}.safetensors", seed, start)
    # The point halfway keeps more of what the start knew than the end point does.
    adapters = _halfway(start.adapters, adapters)
    network.load_state_dict(_halfway(start.network.state_dict(), network.state_dict()))
    finish_states(validation, adapters, work)
    return Trained(network.eval(), adapters, calibrate(network, validation))


def _halfway(start: Mapping[str, Tensor], end: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: (start[name] + end[name]) / 2 for name in start}
