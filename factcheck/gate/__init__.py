"""The CI gate: which files, against what, and which findings count."""
