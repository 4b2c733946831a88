"""Measure what the encoder's 8-bit form needs: `python scripts/measure_activations.py DATA/train`.

It writes the mean and spread of each linear map's input channels over a sample of training rows.
"""

import random
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import torch

from factcheck.evaluation.gold import labelled_sets
from factcheck.graph_models import weights_file
from factcheck.graph_models.encoder import Encoder, load_tokenizer
from factcheck.graph_models.pairs import make_pair
from factcheck.graph_models.runtime import ACTIVATIONS, Runtime
from factcheck.graph_models.tensor_files import write_tensors
from factcheck.graph_models.training.examples import alignments_of

ROWS_A_SET = 8
moments = defaultdict(list)


def recorded(name, linear, states):
    moments[name].append(torch.stack([states.mean(0), states.square().mean(0)]))
    return linear(states)


alignments = [
    alignment
    for _, rows in labelled_sets([Path(sys.argv[1])])
    for row, _ in random.Random(0).sample(rows, ROWS_A_SET)
    for alignment in alignments_of(row)[:2]
]
# Only now, since the tagger reads through the same lower layers.
encoder = Encoder(weights_file.load_weights(weights_file.SHIPPED).adapters, runtime=Runtime())
for index, layer in enumerate(encoder.layers):
    layer.maps = {key: partial(recorded, f"{index}.{key}", f) for key, f in layer.maps.items()}
for alignment in alignments:
    encoder.states([make_pair(load_tokenizer(), alignment).ids])
measured = {}
for name, seen in moments.items():
    mean, square = torch.stack(seen).mean(0)
    measured[name] = torch.stack([mean, (square - mean**2).sqrt().clamp(min=1e-3)]).half()
write_tensors(ACTIVATIONS, measured)
