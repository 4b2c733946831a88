"""Measure what the encoder's 8-bit form needs: `python scripts/measure_activations.py DATA/train`.

It writes the mean and spread of each linear map's input channels over a sample of training rows.
"""

import random
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import torch

from factcheck.alignment.aligner import Aligner
from factcheck.alignment.reader import Reader
from factcheck.evaluation.gold import labelled_sets
from factcheck.graph_models import weights_file
from factcheck.graph_models.encoder import Encoder, load_tokenizer
from factcheck.graph_models.pairs import make_pair
from factcheck.graph_models.runtime import ACTIVATIONS, Runtime
from factcheck.graph_models.tensor_files import write_tensors
from factcheck.references import ReferenceCache
from factcheck.system import plugins
from factcheck.text.segment import segment

ROWS_A_SET = 8
moments = defaultdict(list)


def recorded(name, linear, states):
    moments[name].append(torch.stack([states.mean(0), states.square().mean(0)]))
    return linear(states)


encoder = Encoder(weights_file.load_weights(weights_file.SHIPPED).adapters, runtime=Runtime())
for index, layer in enumerate(encoder.layers):
    layer.maps = {key: partial(recorded, f"{index}.{key}", f) for key, f in layer.maps.items()}
aligner, tokenizer = Aligner(plugins.shared("extractor", "openie")), load_tokenizer()
for _, rows in labelled_sets([Path(sys.argv[1])]):
    for row, _ in random.Random(0).sample(rows, ROWS_A_SET):
        references = ReferenceCache().load(row.context, row.kg)
        reading = Reader(aligner, row.question, references).add(segment(row.response))
        for alignment in reading.alignments[:2]:
            encoder.states(make_pair(tokenizer, alignment).ids)
measured = {}
for name, seen in moments.items():
    mean, square = torch.stack(seen).mean(0)
    measured[name] = torch.stack([mean, (square - mean**2).sqrt().clamp(min=1e-3)]).half()
write_tensors(ACTIVATIONS, measured)
