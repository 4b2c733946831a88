"""Checking many rows: the engines that run them, and output that can be resumed."""
