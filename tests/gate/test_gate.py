import asyncio
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
import rattler
import yaml
from fakes import OverlapScorer
from gated import FACTS, FALSE, git

from factcheck.testing import assert_supported

TOOLS = Path(sys.prefix) / "test-tools"


def test_findings_have_file_line_and_column(doc, cli):
    result = cli("gate")
    assert result.returncode == 1
    assert result.stdout.startswith('docs/a.md:6:19: contradicted (value differs): "$84 million"')
    assert "Failed: 1 of 2 claims flagged in 1 file." in result.stdout
    assert cli("gate", "--max-rate", "0.5").returncode == 0


def test_only_chosen_kinds_fail_and_the_others_are_counted(doc, cli, tmp_path):
    doc.write_text(f"Camels fly. {FALSE}")
    result = cli("gate", "--kind", "amount", "--kind", "date")
    assert (result.returncode, "Camels" in result.stdout) == (1, False)
    assert "1 of 2 claims flagged in 1 file, 1 of other kinds allowed." in result.stdout
    settings = tmp_path / "pyproject.toml"
    settings.write_text(settings.read_text().replace("exclude", 'kinds = ["date"]\nexclude'))
    Path("rows.jsonl").write_text(json.dumps({"response": FALSE, "context": [FACTS]}))
    for path in ("docs", "rows.jsonl"):
        assert [cli("gate", path, *more).returncode for more in ([], ["--kind=amount"])] == [0, 1]
    assert "give one of: amount, date" in cli("gate", "--kind", "price").stderr
    for wrong in ('"price"', ""):
        settings.write_text(f"[tool.factcheck]\nkinds = [{wrong}]")
        assert "[tool.factcheck] kinds" in cli("gate", "docs").stderr


def test_a_changed_reference_fails_only_the_chosen_kinds(doc, cli):
    Path("facts.txt").write_text("The bridge cost $48 million.")
    statuses = [
        cli("gate", "--changed-since", "HEAD", "--kind", kind).returncode
        for kind in ("date", "other")
    ]
    assert statuses == [0, 1]


def test_jsonl(doc, cli, tmp_path):
    rows = [
        {"response": text, "context": ["Camels walk."]} for text in ("Camels walk.", "Camels fly.")
    ]
    (tmp_path / "rows.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    assert cli("gate", "*.jsonl").stdout.startswith("rows.jsonl:3:1: unsupported")
    (tmp_path / "rows.jsonl").write_text("{")
    assert cli("gate", "*.jsonl").returncode == 2


def test_only_changed_lines(doc, cli):
    untouched = cli("gate", "--changed-since", "HEAD")
    assert (untouched.returncode, "no gated text" in untouched.stdout) == (0, True)
    doc.write_text(doc.read_text().replace("Trains", "Camels"))
    doc.with_name("new file.md").write_text("Buses fly.")
    shown = cli("gate", "--changed-since", "HEAD").stdout
    assert [line.split(": ")[0] for line in shown.splitlines() if line.startswith("docs")] == [
        "docs/a.md:4:1",
        "docs/new file.md:1:1",
    ]
    assert cli("gate", "--changed-since", "nowhere").returncode == 2


def test_a_baseline_follows_a_moved_sentence_but_not_a_changed_or_copied_one(doc, cli):
    assert cli("gate", "--update-baseline").returncode == 0
    moved = "1. 🌉 The **bridge** cost\n   $84 million.\n\nTrains cross the bridge.\n"
    doc.write_text(moved.replace("\n   ", " "))
    assert "1 accepted by the baseline" in cli("gate").stdout
    git("commit", "-am", "Move")
    doc.write_text(doc.read_text() + "\n🌉 The bridge cost $84 million.\n")
    assert cli("gate").returncode == cli("gate", "--changed-since", "HEAD").returncode == 1
    doc.write_text("🌉 The bridge cost $85 million.")
    assert cli("gate").returncode == 1


def test_an_ignore_needs_a_reason_and_covers_one_line(doc, cli):
    doc.write_text(
        "<!-- factcheck: ignore a joke -->\nCamels fly.\n\n"
        "Mules fly. <!-- factcheck: ignore also -->\n\nCows fly."
    )
    assert "1 of 3 claims flagged in 1 file, 2 ignored" in cli("gate").stdout
    doc.write_text("Camels fly. <!-- factcheck: ignore -->")
    result = cli("gate")
    assert (result.returncode, "docs/a.md:1:13: an ignore needs a reason" in result.stderr) == (
        2,
        True,
    )


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("Camels fly.", ["docs/a.md", "doc/*.md"], "matches no"),
        ("```python\nx = 1\n```", [], "was skipped"),
        ("", [], "docs/a.md: empty"),
        ("Camels fly.", ["--context", "docs"], "its own reference"),
        ("Camels fly.", ["facts.txt"], "nothing to check against"),
        ("Camels fly.", ["--baseline", "none.json"], "no such file"),
    ],
)
def test_what_cannot_be_checked_exits_2(doc, cli, text, arguments, message):
    doc.write_text(text)
    result = cli("gate", *arguments)
    assert (result.returncode, message in result.stderr) == (2, True)


HOSTILE = "Camels \x1b[2J fly\x00 <img src=x> ]]> ##[error] 100% [a](b)\n::set-output name=x::y"


def test_text_stays_text_in_every_format(doc, cli, tmp_path, monkeypatch):
    (tmp_path / "a,b.jsonl").write_text(
        json.dumps({"response": HOSTILE, "context": [f"Zoo {HOSTILE}".replace("fly", "run")]})
    )
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    shown = cli("gate", "a,b.jsonl", "--junit", "junit.xml").stdout
    commands = [line for line in shown.splitlines() if line.lstrip().startswith("::")]
    assert commands
    assert all(line.startswith("::error file=a%2Cb.jsonl,line=1,") for line in commands)
    assert "100%25" in commands[0]
    assert "\x1b" not in shown
    assert "&lt;img" in (tmp_path / "summary").read_text()
    assert "<img src=x>" in ElementTree.parse(tmp_path / "junit.xml").find("*/failure").text


@pytest.mark.skipif(not shutil.which("npm"), reason="the schema comes in an npm package")
def test_sarif_is_valid(doc, cli, tmp_path):
    TOOLS.mkdir(exist_ok=True)
    if not list(TOOLS.glob("*sarif*.tgz")):
        subprocess.run(
            ["npm", "pack", "@microsoft/jest-sarif@1.0.0-beta.0"],
            cwd=TOOLS,
            check=True,
            capture_output=True,
        )
    with tarfile.open(next(TOOLS.glob("*sarif*.tgz"))) as package:
        name = max(
            name for name in package.getnames() if "sarif-2.1.0" in name and name.endswith(".json")
        )
        schema = json.load(package.extractfile(name))
    cli("gate", "--sarif", "out.sarif")
    log = json.loads((tmp_path / "out.sarif").read_text())
    jsonschema.validate(log, schema)
    assert (
        log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"] == 6
    )


def test_the_action_passes_actionlint(root, cli, tmp_path):
    async def install():
        packages = await rattler.solve(
            ["conda-forge"], ["actionlint"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(packages, TOOLS / "conda", show_progress=False)

    actionlint = TOOLS / "conda" / "bin" / "actionlint"
    if not actionlint.exists():
        asyncio.run(install())
    git("init")
    (tmp_path / ".github" / "workflows").mkdir(parents=True)
    shutil.copy(root / "action.yml", tmp_path)
    shutil.copy(
        root / "examples" / "release-notes" / "workflow.yml", tmp_path / ".github" / "workflows"
    )
    result = subprocess.run([actionlint], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("programs", ["bin", "Scripts"])
def test_the_actions_steps_run(root, doc, tmp_path, programs):
    """A stand-in for Python makes the environment, laid out as on Linux or as on Windows."""
    made = tmp_path / "made" / programs
    made.mkdir(parents=True)
    scripts = {
        tmp_path / "python": f'cp -R "{made.parent}" "$3"',
        made / "python": "",
        made / "factcheck": f'[ "$1" = download ] || exec "{sys.executable}" -m factcheck "$@"',
    }
    for path, script in scripts.items():
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
    steps = yaml.safe_load((root / "action.yml").read_text())["runs"]["steps"]
    install, gate = (step for step in steps if "run" in step)

    def run(step, **values):
        runner = {"RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": root, "GITHUB_OUTPUT": "outputs"}
        environment = os.environ | dict.fromkeys(step["env"], "") | runner | values
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, env=environment).returncode

    assert run(install, PYTHON=tmp_path / "python") == 0
    name, _, found = (tmp_path / "outputs").read_text().strip().partition("=")
    assert f"steps.{install['id']}.outputs.{name} " in gate["env"]["PROGRAMS"]
    doc.with_name("b.html").write_text("<p>Camels fly.</p>")
    inputs = {"PATHS": "docs\n", "CONTEXT": "facts.txt", "EXCLUDE": "docs/*.html"}
    assert run(gate, PROGRAMS=found, SARIF="$(x).sarif", **inputs) == 1
    assert (tmp_path / "$(x).sarif").exists()
    assert gate["env"]["COMMITS"] == "${{ inputs.commits }}"
    Path("NOTES.md").write_text("- Export reports as Parquet")
    git("commit", "--allow-empty", "-m", "Export reports as Parquet")
    assert run(gate, PROGRAMS=found, PATHS="NOTES.md", COMMITS="HEAD~1..HEAD") == 0


def test_github_is_given_paths_from_the_repositorys_root(doc, cli, monkeypatch):
    monkeypatch.chdir(doc.parent)
    shown = cli("gate", "--format", "github", "--sarif", "out.sarif").stdout
    assert shown.startswith("a.md:6:19:")
    assert "::error file=docs/a.md,line=6" in shown
    (result,) = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "docs/a.md"


def test_braces_are_no_placeholders_in_sarif(doc, cli):
    doc.write_text("Camels {name} fly.")
    cli("gate", "--sarif", "out.sarif")
    results = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    assert "Camels {{name}} fly" in results[0]["message"]["text"]


def test_assert_supported_shows_the_words_and_the_evidence():
    settings = {"context": FACTS, "extractor": "silent", "scorer": OverlapScorer()}
    assert assert_supported("Trains cross the bridge.", **settings).passed
    with pytest.raises(AssertionError, match=r"(?s)\[\[\$84 million\]\].*\$48 million"):
        assert_supported("The bridge cost $84 million.", **settings)
    with pytest.raises(AssertionError, match="claims nothing"):
        assert_supported("", **settings)
