"""Fitting the graph scorer."""
