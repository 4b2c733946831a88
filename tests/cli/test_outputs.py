"""No command's output destroys an input, or a file that somebody else wrote."""

import json
import os
import sys
from pathlib import Path

import pytest
from fakes import NO_MODELS

from factcheck import InputError
from factcheck.references.kg.sources import build_index

FACT = "The bridge cost $48 million."
GATE = f"gate a.md --context refs {' '.join(NO_MODELS)}"
BATCH = f"batch rows.jsonl {' '.join(NO_MODELS)}"
PROBE = "probe --kg islands.csv --model python:builtins.str --facts 2 --test open"


@pytest.fixture
def project(cli, root):
    Path("refs").mkdir()
    files = {
        "a.md": FACT,
        "refs/facts.txt": FACT,
        "rows.jsonl": json.dumps({"response": FACT, "context": FACT}),
        "g.json": '[["bridge", "cost", "$48 million"]]',
        "g.toml": 'source = "g.json"',
        "islands.csv": (root / "examples" / "probe" / "islands.csv").read_text(),
        "mine.html": "<title>Mine</title>",
        "mine.csv": "id,verdict\n",
        "mine.xml": '<?xml version="1.0"?>\n<testsuite name="pytest"/>',
        "mine.json": '{"version": 1, "id": "mine"}',
        "mine.bin": "\0" * 40 + "mine",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    os.link("refs/facts.txt", "linked.txt")
    assert cli(*f"{BATCH} -o out.jsonl".split()).returncode == 0


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{BATCH} --context refs -o refs/facts.txt --overwrite", "also an input"),
        (f"{BATCH} --context refs -o linked.txt --overwrite", "also an input"),
        (f"{BATCH} --context refs -o refs/new.jsonl", "inside the reference"),
        (f"{BATCH} --kg g.toml -o g.json --overwrite", "also an input"),
        (f"{BATCH} --weights mine.bin -o mine.bin --overwrite", "also an input"),
        (f"{BATCH} -o mine.json", "--overwrite"),
        (f"{BATCH} -o mine.bin", "--overwrite"),
        (f"{GATE} --sarif refs/facts.txt", "also an input"),
        (f"{GATE} --kg g.toml --junit g.json", "also an input"),
        (f"{GATE} --junit mine.xml", "not a JUnit report that factcheck wrote"),
        (f"{GATE} --sarif mine.json", "not a SARIF log that factcheck wrote"),
        (f"{GATE} --sarif new --junit new", "the same file"),
        (f"{GATE} --sarif no/new", "a folder that exists"),
        (f"{GATE} --update-baseline --baseline refs/new.json", "inside the reference"),
        ("report out.jsonl -o mine.html", "would be lost"),
        ("report out.jsonl -o mine.csv", "would be lost"),
        (f"{PROBE} -o mine.jsonl", "mine.html: this exists"),
    ],
)
def test_nothing_is_lost(cli, project, command, message):
    before = contents()
    result = cli(*command.split())
    assert (result.returncode, contents()) == (2, before)
    assert message in result.stderr


def test_standard_input_is_an_input_too(cli, project, monkeypatch):
    before = contents()
    with Path("rows.jsonl").open() as rows:
        monkeypatch.setattr(sys, "stdin", rows)
        assert cli("batch", "-", "-o", "rows.jsonl", "--overwrite", *NO_MODELS).returncode == 2
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        f"{GATE} --sarif new.sarif --junit new.xml --update-baseline",
        f"{GATE} --sarif {os.devnull} --junit {os.devnull}",
        "report out.jsonl",
        "report out.jsonl -o new.csv",
        PROBE,
        "index g.json -o index",
    ],
)
def test_a_command_replaces_its_own_output(cli, project, command):
    assert [cli(*command.split()).returncode for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["g.json", "triples/README.md"])
def test_an_index_that_holds_anything_else_is_not_replaced(cli, project, name):
    cli("index", "g.json", "-o", "index")
    Path("index", name).write_text(Path("g.json").read_text())
    before = contents()
    result = cli("index", "index/g.json" if name == "g.json" else "g.json", "-o", "index")
    assert (result.returncode, name in result.stderr, contents()) == (2, True, before)


def test_nor_is_one_that_gains_a_file_during_the_build(project):
    Path("index").mkdir()
    with pytest.raises(InputError):
        build_index("g.json", Path("index"), Path("index/notes.txt").write_text)
    assert Path("index/notes.txt").exists()


def test_indexing_leaves_a_namesakes_lock_file_and_its_own_source(cli, project):
    Path("poetry.lock").write_text("mine")
    assert cli("index", "g.json", "-o", "poetry").returncode == 0
    assert Path("poetry.lock").read_text() == "mine"
    result = cli(*f"{BATCH} --kg poetry -o g.json --overwrite".split())
    assert "also an input" in result.stderr
