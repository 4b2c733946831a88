"""Refit the network with one part taken out: `python benchmarks/ablation.py TRAIN WORK OUT`.

Each is fitted afresh on the shipped encoder's states of a sample of the training rows, and so is
the whole network, to compare them with. WORK holds those states.
"""

import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import torch

from factcheck.evaluation.gold import labelled_sets

VARIANTS: dict[str, dict[str, object]] = {
    "whole": {},
    "no-message-passing": {"rounds": 0},
    "no-exact-values": {"exact_values": False},
}
ROWS_A_SET, HELD_OUT_A_SET, EPOCHS, RATE, DROPOUT = 16, 25, 4, 1e-3, 0.35


def sampled(sets: list[Any], count: int) -> list[Any]:
    return [replace(each, rows=each.rows[:: len(each.rows) // count + 1]) for each in sets]


if __name__ == "__main__":
    data, work, output = map(Path, sys.argv[1:])
    recipe: Any = import_module("factcheck.graph_models.training.recipe")
    given, held_out = recipe.parts_of(labelled_sets([data]), 0)
    sets = recipe.sets_of_pass(given, recipe.PASSES - 1, 0)
    work.mkdir(parents=True, exist_ok=True)
    held_out = sampled(held_out, HELD_OUT_A_SET)
    fitted = recipe.prepare(sampled(sets, ROWS_A_SET), work)
    adapters = recipe.load_weights(recipe.SHIPPED).adapters
    recipe.add_states(fitted, adapters, work)
    for name, parts in VARIANTS.items():
        torch.manual_seed(0)
        network = recipe.EdgeNetwork(dropout=DROPOUT, **parts)
        recipe.fit_head(network, list(recipe.bags_of(fitted)), EPOCHS, RATE, 0)
        thresholds = recipe.calibrate_both_looks(network, adapters, held_out, work)
        recipe.save_weights(
            recipe.Trained(network, adapters, thresholds), output / f"{name}.safetensors"
        )
