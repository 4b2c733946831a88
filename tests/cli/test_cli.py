import json
import subprocess
import sys

import pytest
from fakes import NO_MODELS

FACT, WRONG = "The bridge cost $48 million.", "The bridge cost $84 million."


@pytest.fixture
def files(tmp_path):
    for name, text in {
        "facts.txt": FACT,
        "right.txt": FACT,
        "wrong.txt": f"{WRONG} \x1b[2J[bold]Thanks!",
        "empty.txt": "",
        "bad.json": '{\n"a": }',
    }.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "wide.txt").write_text(FACT, "utf-16")


def test_check_marks_the_words_and_shows_the_evidence(cli, files):
    result = cli("check", "wrong.txt", "--context", "facts.txt")
    assert result.returncode == 1
    for part in (
        "[[$84 million]]",
        "value differs",
        "The bridge | cost | $84 million",
        f"{FACT} (facts.txt)",
        "bold",
    ):
        assert part in result.stdout
    assert "\x1b" not in result.stdout
    passed = cli("check", "right.txt", "--context", "facts.txt", "--format", "json")
    assert (passed.returncode, json.loads(passed.stdout)["passed"]) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt --context facts.txt", "missing.txt: no such file"),
        ("wrong.txt", "nothing to check against"),
        ("wrong.txt --context empty.txt", "reference is empty"),
        ("empty.txt --context facts.txt", "empty.txt: empty"),
        ("wrong.txt --context bad.json", "bad.json:2: broken JSON"),
        ("wrong.txt --context wide.txt", "wide.txt:1: not UTF-8"),
        ("wrong.txt --kg missing.ttl", "missing.ttl: no such file"),
        ("wrong.txt --context facts.txt --scorer best", "Unknown scorer"),
        ("wrong.txt --context facts.txt --weights facts.txt", "cannot be read as weights"),
    ],
)
def test_bad_input_exits_2(cli, files, arguments, message):
    result = cli("check", *arguments.split())
    assert (result.returncode, message in result.stderr) == (2, True)


def labelled(path, outcomes):
    rows = (
        {
            "id": n,
            "response": text,
            "context": [FACT],
            "gold": {"hallucinated": wrong, "spans": [{"start": 16, "end": 27}] * wrong},
        }
        for n, (text, wrong) in enumerate(outcomes)
    )
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_eval_measures_and_lists_errors(cli, tmp_path):
    outcomes = [(WRONG, True)] * 3 + [(FACT, True)] + [(FACT, False)] * 4 + [(WRONG, False)] * 2
    path = labelled(tmp_path / "set.jsonl", outcomes)
    found = json.loads(cli("eval", path, "--format", "json", *NO_MODELS).stdout)
    expected = {
        "balanced_accuracy": (3 / 4 + 4 / 6) / 2,
        "f1": 6 / 9,
        "span_f1": 6 / 9,
        "false_alarms": 2 / 6,
    }
    for name, value in expected.items():
        assert found[name]["low"] < found[name]["value"] == pytest.approx(value)
    assert [(error["id"], error["kind"]) for error in found["errors"]] == [
        (3, "missed"),
        (8, "false alarm"),
        (9, "false alarm"),
    ]
    assert "8  false alarm: $84 million" in cli("eval", path, *NO_MODELS).stdout


def test_eval_needs_labels(cli, tmp_path):
    (tmp_path / "set.jsonl").write_text(json.dumps({"response": FACT, "context": FACT}))
    assert "set.jsonl:1: gold is missing" in cli("eval", "set.jsonl").stderr


def test_calibrate_gives_the_rate_asked_for(cli, root):
    rows = root / "tests" / "data" / "more-cases.jsonl"
    threshold = json.loads(
        cli("calibrate", rows, "--false-alarm-rate", "0.25", "--format", "json").stdout
    )["threshold"]
    measured = json.loads(cli("eval", rows, "--threshold", threshold, "--format", "json").stdout)
    assert 0.1 < measured["false_alarms"]["value"] <= 0.25
    assert (
        "at least 99 faithful rows" in cli("calibrate", rows, "--false-alarm-rate", "0.01").stderr
    )


def test_importing_and_help_load_no_model_library():
    script = (
        "import sys, factcheck.cli\n"
        "factcheck.cli.app(['--help'], standalone_mode=False)\n"
        "assert not {'torch', 'spacy', 'transformers', 'tokenizers', 'ray'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_check_gives_one_finding_a_sentence(cli, tmp_path):
    (tmp_path / "answer.md").write_text("The mill cost $84 million and employs 70 people.")
    (tmp_path / "facts.md").write_text("The mill cost $48 million. The mill employs 17 people.")
    shown = cli("check", "answer.md", "--context", "facts.md").stdout
    assert (shown.count("claim: "), 'also: "70"' in shown) == (1, True)


def test_inspect_lists_what_a_folder_of_documents_gave(cli, tmp_path):
    (tmp_path / "help").mkdir()
    (tmp_path / "help" / "mill.md").write_text("The mill grinds rye.")
    (tmp_path / "help" / "mill.png").write_bytes(b"")
    result = cli("inspect", "help")
    assert result.returncode == 0
    assert "mill.md" in result.stdout and "mill.png" in result.stdout
