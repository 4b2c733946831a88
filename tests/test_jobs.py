"""The three jobs in examples/, run as their readers would run them."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


def run(*command):
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": programs}
    return subprocess.check_output(command, text=True, env=environment)


def test_the_support_bot(root):
    shown = run(sys.executable, root / "examples" / "support-bot" / "replay.py")
    alarms = re.search(r"(\d+) of 100 faithful replies were flagged", shown)
    caught = re.search(r"(\d+) of 50 errors were caught", shown)
    assert int(alarms[1]) <= 2, shown
    assert int(caught[1]) >= 36, shown


def test_the_ci_gate(root, tmp_path):
    shown = run("sh", root / "examples" / "ci-gate" / "walkthrough.sh", tmp_path / "project")
    first, _, _, last = shown.split("$ factcheck gate")[1:]
    assert re.findall(r"^exit (\d)", shown, re.MULTILINE) == ["1", "0", "0", "1"]
    assert re.findall(r"^(\S+?:\d+):", first, re.MULTILINE) == ["RELEASE_NOTES.md:8"]
    assert '"60%"' in last
    assert re.search(r"docs/configuration.md:8:.*brotli", last)


@pytest.mark.parametrize(
    "reference",
    [("--context", "catalogue.csv"), ("--kg", "catalogue.csv"), ("--kg", "catalogue.ttl")],
)
def test_the_catalogue_audit(root, cli, tmp_path, reference):
    """On a tenth of the descriptions, against the whole catalogue."""
    run(sys.executable, root / "examples" / "catalogue-audit" / "make_data.py", tmp_path)
    lines = (tmp_path / "descriptions.jsonl").read_text().splitlines()[-100:]
    (tmp_path / "some.jsonl").write_text("\n".join(lines))
    assert cli("batch", "some.jsonl", *reference, "-o", "reports.jsonl").returncode == 0
    assert cli("report", "reports.jsonl", "-o", "findings.csv").returncode == 0
    with (tmp_path / "findings.csv").open(encoding="utf-8-sig") as findings:
        flagged = {finding["id"] for finding in csv.DictReader(findings)}
    wrong = {row["id"] for row in map(json.loads, lines) if row["gold"]["hallucinated"]}
    assert len(wrong) > 5
    # A known false alarm: against "country of origin", this scores just about the threshold.
    doubted = {json.loads(line)["id"] for line in lines if "Each one is manufactured in" in line}
    assert len((flagged ^ wrong) - (doubted - wrong)) <= 2
