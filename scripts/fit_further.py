"""Make the shipped weights: python scripts/fit_further.py DATA/train START WORK OUTPUT

START is what `factcheck train --from-scratch` wrote.
"""

import sys
from pathlib import Path

from factcheck.evaluation.gold import labelled_sets
from factcheck.graph_models.training.further import fit_further
from factcheck.graph_models.weights_file import load_weights, save_weights

if __name__ == "__main__":
    data, start, work, output = map(Path, sys.argv[1:])
    save_weights(fit_further(labelled_sets([data]), load_weights(start), work), output)
