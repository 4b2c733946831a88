"""Exact values: numbers, units, dates, times, versions, identifiers and URLs."""

from .compare import Comparison, StatedText, compare_values
from .kinds import Clock, Date, Literal, Quantity, Value
from .parse import find_values

__all__ = [
    "Clock",
    "Comparison",
    "Date",
    "Literal",
    "Quantity",
    "StatedText",
    "Value",
    "compare_values",
    "find_values",
]
