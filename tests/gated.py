"""A small git repository with gated docs."""

import subprocess

FACTS = "The bridge cost $48 million. Trains cross the bridge."
TRUE, FALSE = "Trains cross the bridge.", "The bridge cost $84 million."
SETTINGS = """[tool.factcheck]
extractor = "silent"
scorer = "overlap"
exclude = ["docs/drafts"]
[[tool.factcheck.rules]]
files = ["docs/**/*.md"]
context = ["facts.txt"]
"""


def git(*arguments, check=True):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments]
    return subprocess.run(command, check=check, capture_output=True, text=True)


def commit():
    git("add", "--all")
    git("commit", "--allow-empty", "-m", "Edit")
