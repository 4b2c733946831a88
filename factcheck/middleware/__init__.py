"""Checking what an LLM client returns. Adapters find the text; `guard` and `policy` decide."""

from ..inputs.conversation import using
from .tickets import report_of
from .wrapping import wrap

__all__ = ["report_of", "using", "wrap"]
