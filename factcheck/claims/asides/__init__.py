"""Telling the words that claim something from those that do not."""

from .triage import Aside, Triage

__all__ = ["Aside", "Triage"]
