"""What claims are checked against: passages, records and graphs."""

from .loading import Context, KnowledgeGraph, ReferenceCache
from .passages import Passage

__all__ = [
    "Context",
    "KnowledgeGraph",
    "Passage",
    "ReferenceCache",
]
