# The hook runs the `factcheck` on PATH: an environment of its own would hold a second PyTorch.
- id: factcheck
  name: factcheck
  description: Check the files in [tool.factcheck] against their references.
  entry: factcheck gate --hook
  language: system
  pass_filenames: false
  # A reference may be a file of any type, and deleting one matters too.
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
