"""`factcheck train`: from labelled rows to a weights file."""

from pathlib import Path

from factcheck.errors import InputError

from ..network import EdgeNetwork
from ..weights_file import SHIPPED, Trained, load_weights, save_weights
from .adapters import Fitted, fit_adapters
from .blending import blended
from .calibration import calibrate_both_looks
from .examples import LabelledSet, content_of, digest, prepare
from .head import add_states, fit_head
from .loss import bags_of
from .mixture import PASSES, Sets, drawn, half_widened, joined_scenes, made_sets, split, whole
from .scene_rows import scene_sets
from .weighing import weighed_bags

# The passes over whole jobs cost a little on prose, which a blend wins back.
_BEFORE_THE_JOBS, _SHARE_OF_THE_LAST = 1, 0.6
_DROPOUT = 0.35
_TUNING_EPOCHS, _TUNING_RATE = 4, 3e-4


def train(sets: Sets, output: Path, work: Path, seed: int, tune: bool) -> None:
    """Fit weights and write them to `output`. Run again with the same `work`, it resumes.

    With `tune`, the shipped adapters are kept and the shipped network is the starting point.
    """
    fitted, held_out = parts_of(sets, seed)
    work.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not tune:
        held_out += joined_scenes(split(scene_sets(seed), seed)[1])
    prepare(held_out, work)  # now, so that a bad row is found before the long work
    adapters, network = (_tuned if tune else _from_scratch)(fitted, work, seed)
    thresholds = calibrate_both_looks(network, adapters, held_out, work)
    save_weights(Trained(network, adapters, thresholds), output)


def parts_of(sets: Sets, seed: int) -> tuple[list[LabelledSet], list[LabelledSet]]:
    """Return the sets to fit on and the held-out ones."""
    fitted, held_out = split(sets, seed)
    for part, name in ((fitted, "training"), (held_out, "held-out")):
        if len({gold.hallucinated for source in whole(part) for _, gold in source.rows}) < 2:
            raise InputError(
                f"The {name} part of these rows needs both faithful and hallucinated responses. "
                "Give more of each: a few hundred rows are a good start."
            )
    return fitted, held_out


def sets_of_pass(fitted: list[LabelledSet], number: int, seed: int) -> list[LabelledSet]:
    """The first pass reads only first looks, which cost less than half as much."""
    given = drawn(fitted, number, seed)
    scenes = drawn(split(scene_sets(seed), seed)[0], number, seed)
    sets = [*given, *made_sets(given, seed + number), *scenes]
    return half_widened(sets) if number else sets


def fit_pass(sets: list[LabelledSet], work: Path, seed: int, start: Fitted | None) -> Fitted:
    bags = list(weighed_bags(prepare(sets, work), seed))
    key = digest(seed, [(source.weight, source.wide, content_of(source.rows)) for source in sets])
    return fit_adapters(bags, work / f"adapters-{key}.safetensors", seed, start)


def _from_scratch(sets: list[LabelledSet], work: Path, seed: int) -> Fitted:
    ends: list[Fitted] = []
    for number in range(PASSES):
        start = ends[-1] if ends else None
        ends.append(fit_pass(sets_of_pass(sets, number, seed), work, seed + number, start))
    return blended(ends[_BEFORE_THE_JOBS], ends[-1], _SHARE_OF_THE_LAST)


def _tuned(sets: list[LabelledSet], work: Path, seed: int) -> Fitted:
    given = whole(sets)
    shipped = load_weights(SHIPPED)
    responses = prepare(half_widened([*given, *made_sets(given, seed)]), work)
    add_states(responses, shipped.adapters, work)
    network = EdgeNetwork(dropout=_DROPOUT)
    network.load_state_dict(shipped.network.state_dict())
    fit_head(network, list(bags_of(responses)), _TUNING_EPOCHS, _TUNING_RATE, seed)
    return shipped.adapters, network
