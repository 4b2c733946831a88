"""References in folders, and references that are not what they seem."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from fakes import NO_MODELS

import factcheck

FACT = "The bridge cost $48 million."


@pytest.fixture
def refs(cli):
    Path("refs").mkdir()
    Path("refs/trains.md").write_text("Trains cross the river.")
    Path("answer.md").write_text(FACT)
    Path("rows.jsonl").write_text(json.dumps({"response": FACT, "gold": {"hallucinated": False}}))
    return Path("refs").resolve()


def test_a_linked_folder_is_read(refs, tmp_path):
    Path("shared").mkdir()
    Path("shared/cost.txt").write_text(FACT)
    (refs / "more").symlink_to(tmp_path / "shared")
    Path("shared/back").symlink_to(refs)
    assert FACT in factcheck.Checker(context=refs).facts("What did the bridge cost?")


@pytest.mark.parametrize("name", ["cost.rtf", "cost.doc", "cost.xls", "cost.xyz"])
def test_a_page_that_is_not_read_is_an_error(refs, name):
    (refs / name).write_text(FACT)
    with pytest.raises(factcheck.InputError, match=f"{name}: factcheck does not read"):
        factcheck.Checker(context=refs)


def test_assets_are_listed_once(refs, caplog):
    (refs / "logo.png").write_bytes(b"\x89PNG")
    for _ in range(2):
        factcheck.Checker(context=refs)
    (message,) = caplog.messages
    assert message.startswith("Skipped") and message.endswith("refs/logo.png.")


@pytest.mark.parametrize(
    ("command", "name", "message"),
    [
        ("check answer.md --context", "a.rtf", "Save it as Markdown"),
        ("check --context refs", "a.pdf", "Save it as Markdown"),
        ("batch --context refs", "a.xlsx", "Save it as CSV"),
    ],
)
def test_a_format_with_no_reader_is_named(refs, cli, command, name, message):
    Path(name).write_text(FACT)
    result = cli(*command.split(), name, *NO_MODELS)
    assert (result.returncode, message in result.stderr) == (2, True)


@pytest.mark.parametrize("command", ["check answer.md", "batch rows.jsonl", "gate answer.md"])
def test_a_folder_is_no_graph(refs, cli, command):
    result = cli(*command.split(), "--kg", "refs", *NO_MODELS)
    assert (result.returncode, "refs: this folder is not a graph index" in result.stderr) == (
        2,
        True,
    )


@pytest.mark.parametrize(
    "command",
    ["check answer.md", "check -", "gate answer.md", "batch rows.jsonl", "eval rows.jsonl"],
)
def test_nothing_is_its_own_reference(refs, cli, command, monkeypatch):
    name = "rows.jsonl" if "rows" in command else "answer.md"
    os.link(name, refs / name)
    with Path(name).open() as text:
        monkeypatch.setattr(sys, "stdin", text)
        result = cli(*command.split(), "--context", "refs", *NO_MODELS)
    assert (result.returncode, f"{name} is its own reference" in result.stderr) == (2, True)


def test_eval_lists_what_it_leaves_in_a_folder(refs, cli):
    result = cli("eval", ".", "--context", "refs", *NO_MODELS)
    assert "Skipped (not JSONL): answer.md, refs." in result.stderr


@pytest.mark.parametrize(
    ("transfer", "is_early"), [(shutil.move, False), (shutil.copytree, False), (shutil.move, True)]
)
def test_an_index_finds_its_source_in_a_project_that_has_moved(cli, transfer, is_early):
    Path("old/data").mkdir(parents=True)
    Path("old/data/g.json").write_text('[["bridge", "cost", "$48 million"]]')
    cli("index", "old/data/g.json", "-o", "old/build/index")
    if is_early:
        path = Path("old/build/index/factcheck-index.json")
        manifest = json.loads(path.read_text())
        manifest["sources"][0].pop("relative", None)
        path.write_text(json.dumps(manifest))
    transfer("old", "new")
    assert cli("inspect", "new/build/index").returncode == 0
    Path("new/data/g.json").write_text('[["bridge", "cost", "$84 million"]]')
    assert "new/data/g.json has changed" in cli("inspect", "new/build/index").stderr
    Path("new/data/g.json").unlink()
    assert cli("inspect", "new/build/index").returncode == 0


def test_an_index_notices_a_link_that_points_elsewhere(cli):
    for cost in ("48", "84"):
        Path(f"{cost}.json").write_text(f'[["bridge", "cost", "${cost} million"]]')
    os.utime("84.json", (1, 1))
    Path("latest.json").symlink_to("48.json")
    cli("index", "latest.json", "-o", "index")
    Path("latest.json").unlink()
    Path("latest.json").symlink_to("84.json")
    assert "has changed" in cli("inspect", "index").stderr
