"""Fit the shipped tagger: python scripts/train_tagger.py DATA/train"""

import sys
from pathlib import Path

from factcheck.evaluation.gold import labelled_sets
from factcheck.graph_models.tagger import SHIPPED
from factcheck.graph_models.tensor_files import write_tensors
from factcheck.graph_models.training.tagged_rows import written_rows
from factcheck.graph_models.training.tagger import fit_tagger

sets = dict(labelled_sets([Path(sys.argv[1])]))
write_tensors(SHIPPED, fit_tagger(list(written_rows()), sets))
