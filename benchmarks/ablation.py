"""Refit the network with one part taken out: `python benchmarks/ablation.py TRAIN WORK OUT`.

WORK is the `--work` folder of the run that made the shipped weights. The adapters stay as shipped.
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from factcheck.evaluation.gold import labelled_sets

VARIANTS: dict[str, dict[str, object]] = {
    "no-message-passing": {"rounds": 0},
    "no-exact-values": {"exact_values": False},
}

if __name__ == "__main__":
    data, work, output = map(Path, sys.argv[1:])
    recipe: Any = import_module("factcheck.graph_models.training.recipe")
    encoded = recipe.encode(labelled_sets([data]), work, 0, recipe.load_weights(recipe.SHIPPED))
    for name, parts in VARIANTS.items():
        recipe.save_weights(recipe.fit(encoded, 0, **parts), output / f"{name}.safetensors")
