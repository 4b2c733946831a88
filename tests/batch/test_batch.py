import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from fakes import NO_MODELS
from providers import provider
from scripted_llm import over_http

from factcheck.testing import FakeChecker

COMMAND = [sys.executable, "-m", "factcheck", "batch"]
SLOWLY = ["--extractor", "silent", "--scorer", "slow"]
FACT, WRONG = "The bridge cost $48 million.", "The bridge cost $84 million."


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def rows(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text(
        jsonl(
            {
                "response": f"Crate {n} is {'red' if n % 3 else 'tan'}.",
                "context": [f"Crate {n} is red."],
            }
            for n in range(160)
        )
    )
    return path


@pytest.fixture
def expected(rows, cli, tmp_path):
    assert cli("batch", rows, "-o", "expected.jsonl", *NO_MODELS).returncode == 0
    return (tmp_path / "expected.jsonl").read_bytes()


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


def test_a_bad_row_gets_an_error_and_the_others_go_on(cli, tmp_path):
    lines = [
        b"\xef\xbb\xbf" + json.dumps({"id": 7, "response": WRONG, "context": [FACT]}).encode(),
        b"",
        b'{"response": ',
        b'{"response": 5, "context": ["a"]}',
        b'{"response": "caf\xe9", "context": ["a"]}',
        b'{"response": "It is so."}',
        b'{"response": "It is so.", "triples": ["secrets.ttl"]}',
        b'{"response": "\\ud83d", "context": ["a"]}',
        b"[" * 100_000,
        json.dumps({"Response": FACT, "Context": FACT}).encode(),
    ]
    (tmp_path / "in.jsonl").write_bytes(b"\r\n".join(lines))
    result = cli("batch", "in.jsonl", "-o", "out.jsonl", *NO_MODELS)
    first, *bad, last = read(tmp_path / "out.jsonl")
    assert (result.returncode, first["id"], first["passed"], last["passed"]) == (2, 7, False, True)
    assert [report["error"].split(": ")[0] for report in bad] == [
        f"in.jsonl:{n}" for n in range(3, 10)
    ]
    assert not any(report["passed"] for report in bad)
    assert "1 passed, 1 flagged, 7 not checked" in result.stderr


@pytest.mark.parametrize(
    ("row", "options"),
    [
        (
            {
                "user_input": "Cost?",
                "response": WRONG,
                "retrieved_contexts": [FACT],
                "reference": WRONG,
            },
            [],
        ),
        ({"question": "Cost?", "answer": WRONG, "contexts": [FACT]}, []),
        (
            {"input": "Cost?", "actualOutput": WRONG, "retrievalContext": [FACT], "context": None},
            [],
        ),
        (
            {
                "messages": [
                    {"role": "system", "content": FACT},
                    {"role": "assistant", "content": WRONG},
                ]
            },
            [],
        ),
        (
            {
                "custom_id": "a",
                "error": None,
                "response": {"body": {"choices": [{"message": {"content": WRONG}}]}},
            },
            ["--context", "facts.txt"],
        ),
        (
            {"out": [{"text": WRONG}], "docs": [FACT]},
            ["--field", "response=out.0.text", "--field", "context=docs"],
        ),
    ],
)
def test_row_shapes(cli, tmp_path, row, options):
    (tmp_path / "facts.txt").write_text(FACT)
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(jsonl([row]).encode()))
    (claim,) = json.loads(cli("batch", "in.jsonl.gz", *options, *NO_MODELS).stdout)["claims"]
    assert (claim["reason"], claim["evidence"][0]["text"]) == ("value differs", FACT)


@pytest.mark.parametrize("separator", ",;\t")
def test_csv(cli, tmp_path, separator):
    table = "Export\r\n\r\nID|Actual Output|Retrieval Context\r\n"
    table += f"""a|"Thanks!\n{WRONG}"|"['{FACT}']"\r\n||\r\n"""
    (tmp_path / "in.csv").write_text(table.replace("|", separator), "utf-8-sig", newline="")
    report = json.loads(cli("batch", "in.csv", *NO_MODELS).stdout)
    assert (report["id"], report["claims"][0]["evidence"][0]["text"]) == ("a", FACT)


def test_standard_input_and_workers_give_the_same_output(rows, expected):
    done = subprocess.run(
        [*COMMAND, "-", "--workers", "2", *NO_MODELS], input=rows.read_bytes(), capture_output=True
    )
    assert (done.returncode, done.stdout) == (0, expected)


def test_it_resumes_after_a_kill_and_a_torn_line(rows, expected, tmp_path, cli):
    out = tmp_path / "out.jsonl"
    with subprocess.Popen([*COMMAND, rows, "-o", out, *SLOWLY]) as run:
        wait_until(lambda: out.exists() and out.stat().st_size > 5000, run)
        assert "another run" in cli("batch", rows, "-o", out, *SLOWLY).stderr
        run.kill()
    assert out.stat().st_size < len(expected)
    os.truncate(out, out.stat().st_size - 20)
    result = cli("batch", rows, "-o", out, *SLOWLY)
    assert (result.returncode, out.read_bytes()) == (0, expected)
    assert "from an earlier run" in result.stderr


def test_it_resumes_after_the_disk_fills(rows, expected, tmp_path, cli):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    out = tmp_path / "out.jsonl"
    full = subprocess.run(
        [*COMMAND, rows, "-o", out, *NO_MODELS], preexec_fn=limit_files, capture_output=True
    )
    assert (full.returncode, b"Make room" in full.stderr, out.stat().st_size) == (2, True, 9000)
    assert "160 rows" in cli("batch", rows, "-o", out, *NO_MODELS).stderr
    assert out.read_bytes() == expected


@pytest.mark.parametrize("change", ["row", "shorter", "reference", "threshold", "notes"])
def test_other_output_is_never_mixed_in_or_replaced(rows, tmp_path, cli, change):
    out, facts = tmp_path / "out.jsonl", tmp_path / "facts.txt"
    facts.write_text(FACT)
    command = ["batch", rows, "-o", out, "--context", facts, *NO_MODELS]
    cli(*command)
    if change == "threshold":
        command += ["--threshold", "0.9"]
    else:
        path, text = {
            "row": (rows, rows.read_text().replace('["Crate 99 is red', '["Crate 99 is blue')),
            "shorter": (rows, rows.read_text().partition("\n")[0]),
            "reference": (facts, WRONG),
            "notes": (out, "my notes"),
        }[change]
        path.write_text(text)
    before = out.read_bytes()
    refused = cli(*command)
    assert (refused.returncode, "--overwrite" in refused.stderr, out.read_bytes()) == (
        2,
        True,
        before,
    )
    assert cli(*command, "--overwrite").returncode == 0
    assert out.read_bytes() != before


@pytest.mark.parametrize(
    "row",
    [
        {"response": ""},
        {"response": " \n\u200b"},
        {"response": None, "answer": FACT},
        {"messages": [{"role": "assistant", "content": " "}]},
        {"custom_id": "a", "response": {"body": {"choices": [{"message": {"content": " "}}]}}},
    ],
)
def test_an_empty_response_is_not_checked(cli, tmp_path, row):
    (tmp_path / "in.jsonl").write_text(jsonl([row | {"context": FACT}]))
    result = cli("batch", "in.jsonl", *NO_MODELS)
    assert (result.returncode, json.loads(result.stdout)["passed"]) == (2, False)


def test_an_empty_cell_is_not_filled_from_the_ideal_answer(cli, tmp_path):
    (tmp_path / "in.csv").write_text(f"response,answer,context\n,{FACT},{FACT}\n")
    assert cli("batch", "in.csv", *NO_MODELS).returncode == 2


def test_only_rows_refuse_an_empty_response():
    """A wrapped client's reply may hold nothing but tool calls."""
    checker = FakeChecker()
    assert "empty" in checker.check_many([""])[0].error
    stream = checker.stream()
    assert (stream.close(), stream.report().passed, checker.check("").passed) == ([], True, True)


def test_the_input_is_never_the_output(rows, cli):
    before = rows.read_bytes()
    assert cli("batch", rows, "-o", rows, "--overwrite", *NO_MODELS).returncode == 2
    assert rows.read_bytes() == before


def test_ray_gives_the_same_output_even_if_a_worker_is_killed(rows, expected, tmp_path):
    out, pids = tmp_path / "out.jsonl", tmp_path / "pids"
    pids.mkdir()
    command = [*COMMAND, rows, "-o", out, "--engine", "ray", "--workers", "2", *SLOWLY]
    with subprocess.Popen(command, env=os.environ | {"SCORER_PIDS": str(pids)}) as run:
        wait_until(lambda: any(pids.iterdir()), run)
        os.kill(int(next(pids.iterdir()).name), signal.SIGKILL)
        assert out.stat().st_size < len(expected)
        cluster = {child.pid for child in psutil.Process(run.pid).children(recursive=True)}
        peers = {
            each.raddr.ip for each in psutil.net_connections() if each.pid in cluster and each.raddr
        }
        assert {peer.removeprefix("::ffff:") for peer in peers} == {"127.0.0.1"}
        assert run.wait(240) == 0
    assert out.read_bytes() == expected


# Ray's API server would ask the clouds' metadata addresses where it is running.
CLUSTER = """
import sys, ray, unittest.mock
with unittest.mock.patch("ray._private.node.Node.start_api_server"):
    cluster = ray.init("local", include_dashboard=False, num_cpus=2, _temp_dir=sys.argv[1])
print(cluster.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


def test_a_clusters_workers_get_the_settings_and_the_folder_and_log_no_key(tmp_path):
    (tmp_path / "facts.txt").write_text(FACT)
    (tmp_path / "in.jsonl").write_text(jsonl([{"response": FACT}]))
    on_loopback = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    environment, key = os.environ | on_loopback, "sk-never-in-a-log"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as logs,  # short, for its sockets
        subprocess.Popen(
            [sys.executable, "-c", CLUSTER, logs], env=environment, cwd=logs, **pipes
        ) as cluster,
        provider() as server,
    ):
        server.replies = [over_http]
        address = cluster.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        settings = {"URL": server.url, "MODEL": "m", "KEY": key}
        environment = environment | {f"FACTCHECK_LLM_{k}": v for k, v in settings.items()}
        options = "in.jsonl --context facts.txt --engine ray --extractor silent --scorer llm"
        done = subprocess.run(
            [*COMMAND, *options.split()],
            env=environment | {"RAY_ADDRESS": address},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["passed"]
        assert key in str(server.headers)
        files = [path for path in Path(logs).rglob("*") if path.is_file()]
        assert files and not [path for path in files if key.encode() in path.read_bytes()]
        assert key not in done.stderr
