"""Extractors: text to claim graph."""
