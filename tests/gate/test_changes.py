"""`--changed-since`, and the hook."""

import json
import shlex
import sys
from pathlib import Path

import pytest
import yaml
from gated import FACTS, FALSE, SETTINGS, TRUE, commit, git


@pytest.fixture
def gate(doc, cli):
    return lambda *arguments: cli("gate", "--changed-since", "HEAD", *arguments)


@pytest.mark.parametrize(
    "hiding",
    [
        "<!--\n\n@\n\n-->",
        "<!-- factcheck: ignore a joke -->\n@",
        "```python\n\n@ = 1\n\n```",
    ],
)
def test_text_that_comes_out_of_hiding_has_changed(doc, gate, hiding):
    text = hiding.replace("@", f"{TRUE}\n\n{FALSE}" if "\n\n" in hiding else FALSE)
    doc.write_text(f"{text}\n")
    commit()
    kept = (line for line in text.split("\n") if not line.startswith(("<!--", "-->", "```")))
    doc.write_text("\n".join(kept) + "\n")
    assert gate().returncode == 1


def test_a_row_has_changed_with_its_header(doc, gate):
    doc.write_text("| Trains | cost |\n|---|---|\n| bridge | $48 million |\n")
    commit()
    doc.write_text(doc.read_text().replace("cost", "toll"))
    assert "of 2 claims flagged" in gate().stdout


def test_a_pronoun_has_changed_with_what_it_stands_for(doc, gate):
    Path("facts.txt").write_text(
        "Orsk Bridge is long. Orsk Bridge cost $48 million. Harlow Tunnel is long."
    )
    doc.write_text("Orsk Bridge is long.\n\nIt cost $48 million.\n\nCamels fly.\n")
    commit()
    doc.write_text(doc.read_text().replace("Orsk Bridge", "Harlow Tunnel"))
    places = gate("--extractor", "openie", "--scorer", "gnn").stdout.splitlines()
    assert {line.split(":")[1] for line in places if line.startswith("docs")} == {"3"}


def test_old_findings_stay_out_when_the_text_around_them_changes(doc, gate):
    doc.write_text(doc.read_text().replace(TRUE, f"{FACTS}\n\n<!-- a note -->"), newline="\r\n")
    Path("pyproject.toml").write_text(f'[project]\nversion = "2"\n{SETTINGS}')
    assert "Passed: 0 of 1 claim" in gate().stdout


@pytest.mark.parametrize("context", ["refs/cost.txt", "refs", "refs/**/*.txt"])
@pytest.mark.parametrize("change", ["edit", "delete", "settings"])
def test_a_changed_reference_puts_every_line_in_doubt(doc, gate, context, change):
    Path("refs").mkdir()
    Path("refs/cost.txt").write_text(FALSE)
    Path("refs/trains.txt").write_text(TRUE)
    settings = SETTINGS.replace('"facts.txt"', f'"{context}", "refs/trains.txt"')
    Path("pyproject.toml").write_text(settings)
    commit()
    assert gate().returncode == 0
    if change == "delete":
        Path("refs/cost.txt").unlink()
    else:
        path, text = ("refs/cost.txt", FACTS) if change == "edit" else ("pyproject.toml", SETTINGS)
        Path(path).write_text(text)
    assert gate().returncode == (2 if (context, change) == ("refs/cost.txt", "delete") else 1)


def test_the_source_of_a_rebuilt_index_counts(doc, gate, cli):
    Path("g.json").write_text('[["bridge", "cost", "$84 million"]]')
    commit()
    Path("g.json").write_text('[["bridge", "cost", "$48 million"]]')
    cli("index", "g.json", "-o", "index")
    assert "Checked whole" in gate("--kg", "index").stdout


def test_a_reference_that_git_does_not_know_is_named(doc, gate):
    Path("commits.txt").write_text(TRUE)
    result = gate("--context", "commits.txt")
    assert (result.returncode, "taken as unchanged: commits.txt" in result.stdout) == (0, True)


def test_a_page_that_is_not_read_counts_once_it_changes(doc, gate):
    Path("docs/b.rtf").write_text(TRUE)
    commit()
    assert gate("docs").returncode == 0
    Path("docs/b.rtf").write_text(FALSE)
    assert gate("docs").returncode == 2


def test_only_new_rows_are_checked_and_a_copy_is_not_accepted(doc, gate, cli):
    row, path = json.dumps({"response": FALSE, "context": FACTS}) + "\n", Path("rows.jsonl")
    path.write_text(row)
    commit()
    path.write_text(row.replace(FALSE, TRUE) + row)
    assert "Passed: 0 of 1 claim" in gate(path).stdout
    cli("gate", path, "--update-baseline")
    path.write_text(row * 2)
    assert gate(path).stdout.startswith("rows.jsonl:2:")


@pytest.fixture
def hook(root):
    (hook,) = yaml.safe_load((root / ".pre-commit-hooks.yaml").read_text())
    assert hook["always_run"]
    return hook["entry"].split()[1:]


def test_the_hook_checks_everything_unless_it_is_given_a_range(doc, cli, hook, monkeypatch):
    assert cli(*hook).returncode == 1
    commit()
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD~")
    assert cli(*hook).returncode == 0
    doc.write_text("Camels fly.")
    commit()
    assert cli(*hook).returncode == 1


def test_the_hook_checks_a_first_commit_whole(doc, cli, hook, monkeypatch):
    git("checkout", "--orphan", "fresh")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert cli(*hook).returncode == 1


def test_the_hook_checks_what_a_commit_changes_in_a_linked_worktree(doc, hook, monkeypatch):
    script = Path(".git/hooks/pre-commit")
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-m', 'factcheck', *hook])}")
    script.chmod(0o755)
    git("worktree", "add", "linked")
    monkeypatch.chdir("linked")
    page = Path("docs/a.md")
    page.write_text(f"{page.read_text()}\n{TRUE}\n")
    assert "Passed: 0 of 1 claim" in git("commit", "-am", "True").stderr
    page.write_text(f"{page.read_text()}\nCamels fly.\n")
    refused = git("commit", "-am", "False", check=False)
    assert (refused.returncode, "Failed: 1 of 1 claim" in refused.stderr) == (1, True)
