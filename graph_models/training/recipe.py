"""`factcheck train`: from labelled rows to a weights file."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from factcheck.errors import InputError
from factcheck.evaluation.gold import Labelled

from ..network import EdgeNetwork
from ..weights_file import SHIPPED, Trained, load_weights, save_weights
from .adapters import fit_adapters
from .calibration import calibrate
from .examples import LabelledSet, Response, content_of, digest, prepare
from .head import finish_states, fit_head
from .loss import Bag, bags_of
from .mixture import made_sets, split, stray_set

_FAITHFUL_SEEN_TWICE = 0.4
_DROPOUT = 0.35
_EPOCHS, _RATE = 1, 1.5e-3
_TUNING_EPOCHS, _TUNING_RATE = 4, 3e-4


class Encoded(NamedTuple):
    fitted: list[Response]
    held_out: list[Response]
    adapters: dict[str, torch.Tensor]


def train(
    sets: Iterable[tuple[str, list[Labelled]]], output: Path, work: Path, seed: int, tune: bool
) -> None:
    """Fit weights and write them to `output`. Run again with the same `work`, it resumes.

    With `tune`, the shipped adapters are kept and the shipped network is the starting point.
    """
    shipped = load_weights(SHIPPED) if tune else None
    encoded = encode(sets, work, seed, shipped)
    save_weights(fit(encoded, seed, shipped.network if shipped else None), output)


def encode(
    sets: Iterable[tuple[str, list[Labelled]]], work: Path, seed: int, shipped: Trained | None
) -> Encoded:
    fitted, held_out = split(sets, seed)
    for part, name in ((fitted, "training"), (held_out, "held-out")):
        if len({gold.hallucinated for source in part for _, gold in source.rows}) < 2:
            raise InputError(
                f"The {name} part of these rows needs both faithful and hallucinated responses. "
                "Give more of each: a few hundred rows are a good start."
            )
    fitted += made_sets(fitted, seed)
    work.mkdir(parents=True, exist_ok=True, mode=0o700)
    responses, validation = prepare(fitted, work), prepare(held_out, work)
    adapters = shipped.adapters if shipped else _adapters(fitted, responses, work, seed)
    finish_states([*responses, *validation], adapters, work)
    # The encoder already tells what is off the topic. Only the network has to learn to heed it.
    strays = prepare([stray_set(fitted, seed)], work)
    finish_states(strays, adapters, work)
    return Encoded([*responses, *strays], validation, adapters)


def fit(encoded: Encoded, seed: int, start: EdgeNetwork | None = None, **parts: Any) -> Trained:
    torch.manual_seed(seed)
    network = EdgeNetwork(dropout=_DROPOUT, **parts)
    if start:
        network.load_state_dict(start.state_dict())
    epochs, rate = (_TUNING_EPOCHS, _TUNING_RATE) if start else (_EPOCHS, _RATE)
    fit_head(network, list(bags_of(encoded.fitted)), epochs, rate, seed)
    return Trained(network, encoded.adapters, calibrate(network, encoded.held_out))


def _adapters(
    sets: Sequence[LabelledSet], responses: Sequence[Response], work: Path, seed: int
) -> dict[str, torch.Tensor]:
    # Most sentences are faithful and teach little for their cost, so fewer of them come twice.
    chance = random.Random(seed)
    bags = list(bags_of(responses))
    again: list[Bag] = [
        bag for bag in bags if not bag.faithful or chance.random() < _FAITHFUL_SEEN_TWICE
    ]
    key = digest(seed, [(source.weight, content_of(source.rows)) for source in sets])
    return fit_adapters([*bags, *again], work / f"adapters-{key}.safetensors", seed)[0]
