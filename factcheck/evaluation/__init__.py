"""Measuring a checker against labelled rows."""
