"""Testing a model on a graph: what it knows, how consistent it is, and what grounding gains."""

from .answers import Answer, read_answers
from .run import Probe
from .scores import scores

__all__ = ["Answer", "Probe", "read_answers", "scores"]
