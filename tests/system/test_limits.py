"""Input past a limit is refused quickly, under a cap on memory and time."""

import gzip
import json
import subprocess
import sys

import pytest

import factcheck
from factcheck.references.sheets import sheet_facts

resource = pytest.importorskip("resource")
FAKES = ["--extractor", "silent", "--scorer", "overlap"]


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def packed(piece, times):
    return gzip.compress(piece * (1_000_000 // len(piece))) * times


CASES = {
    "response": ("check", "a.md", lambda: b"It is. " * 150_000, "limit of 1,000,000 characters"),
    "field": ("check", "a.md", lambda: json.dumps({"k " * 9000: 1}).encode(), "limit is 3,000"),
    "packed text": ("check", "a.md.gz", lambda: packed(b"a", 4000), "limit of 50,000,000 bytes"),
    "row": ("batch", "a.jsonl.gz", lambda: packed(b"a", 4000), ":1: the line is over the limit"),
    "table row": ("batch", "a.csv.gz", lambda: packed(b"a,", 4000), ":1: the line is over"),
    "table width": (
        "batch",
        "a.csv",
        lambda: b"a," * 30_000,
        ":1: the row is over the limit of 20",
    ),
    "packed rows": ("batch", "a.jsonl.gz", lambda: packed(b" " * 999 + b"\n", 200), "unpacks to"),
    "nesting": ("batch", "a.jsonl", lambda: b'{"context":' + b"[" * 500_000, "nests too deeply"),
    "record": (
        "batch",
        "a.jsonl",
        lambda: b'{"response":"It is.","context":' + b'{"a":' * 99 + b"1" + b"}" * 100,
        "nested more than 64 deep",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_refusal(case, tmp_path, monkeypatch):
    command, name, content, message = CASES[case]
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each of its threads reserves memory
    (tmp_path / name).write_bytes(content())
    (tmp_path / "facts.md").write_text("It is.")
    result = subprocess.run(
        [sys.executable, "-m", "factcheck", command, name, "--context", "facts.md", *FAKES],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        preexec_fn=capped,
    )
    assert result.returncode == 2
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_table_too_large_to_hold_is_refused_before_any_fact_is_made(tmp_path):
    header = ",".join(f"c{number}" for number in range(10_000))
    (path := tmp_path / "wide.csv").write_text(header + "\nred,5" * 201)
    with pytest.raises(factcheck.InputError, match=r"wide.csv:202: .* limit of 2,000,000 cells"):
        next(sheet_facts(path))


def test_a_stream_that_never_ends_a_sentence_is_bounded_too():
    stream = factcheck.Checker(extractor="silent", scorer="overlap").stream(context="It is.")
    with pytest.raises(factcheck.InputError, match="over the limit"):
        for piece in ['{"a": "', *["x" * 100_000] * 11]:
            stream.feed(piece)


def test_an_enormous_key_is_no_evidence(checker):
    report = checker.check("The depot is red.", context={"depot " * 50_000: "red"})
    assert not report.passed
