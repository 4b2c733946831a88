"""Find the unsupported claims in LLM output, and see the evidence."""

from ._checker import Checker, check
from .errors import (
    EndpointError,
    FactcheckError,
    InputError,
    ModelError,
    NoReferenceError,
    PluginError,
    SettingsError,
)
from .references import Passage
from .reports import Claim, Evidence, Report, Skip
from .types import Extractor, Reference, Scorer

__all__ = [
    "Checker",
    "Claim",
    "EndpointError",
    "Evidence",
    "Extractor",
    "FactcheckError",
    "InputError",
    "ModelError",
    "NoReferenceError",
    "Passage",
    "PluginError",
    "Reference",
    "Report",
    "Scorer",
    "SettingsError",
    "Skip",
    "check",
]
