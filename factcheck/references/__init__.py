"""What claims are checked against: passages, records and graphs."""

from .graph import GraphReference
from .index import TextReference
from .loading import Context, KnowledgeGraph, ReferenceCache
from .passages import Passage

__all__ = [
    "Context",
    "GraphReference",
    "KnowledgeGraph",
    "Passage",
    "ReferenceCache",
    "TextReference",
]
