# The hook runs the `factcheck` on PATH: an environment of its own would hold a second PyTorch.
- id: factcheck
  name: factcheck
  description: Check the changed lines of the files in [tool.factcheck] against their references.
  entry: factcheck gate --changed-since HEAD
  language: system
  pass_filenames: false
  files: \.(md|markdown|mdx|txt|rst|jsonl)$
