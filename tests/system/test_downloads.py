import hashlib
import subprocess
import sys

import pytest

import factcheck
from factcheck.system.downloads import fetch_once, is_offline

WHOLE = {"f": hashlib.sha256(b"whole").hexdigest()}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("FACTCHECK_HOME", str(tmp_path))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.delenv("FACTCHECK_OFFLINE", raising=False)


def test_two_processes_download_once(tmp_path):
    script = (
        "import time; from factcheck.system.downloads import fetch_once\n"
        "def download(to): print('fetched'); time.sleep(1); (to / 'f').write_text('whole')\n"
        f"assert (fetch_once('model', download, {WHOLE}) / 'f').exists()"
    )
    runs = [
        subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in range(2)
    ]
    assert b"".join(run.communicate()[0] for run in runs).count(b"fetched") == 1
    assert [run.returncode for run in runs] == [0, 0]


def writing(content):
    return lambda folder: (folder / "f").write_bytes(content)


def test_a_damaged_download_is_never_used():
    with pytest.raises(factcheck.ModelError, match="checksum"):
        fetch_once("model", writing(b"who"), WHOLE)
    assert (fetch_once("model", writing(b"whole"), WHOLE) / "f").read_bytes() == b"whole"


def test_offline_the_error_says_what_to_run(monkeypatch, root):
    monkeypatch.setenv("FACTCHECK_OFFLINE", "1")
    command = [sys.executable, "-m", "factcheck", "batch", root / "examples" / "rows.jsonl"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Run `factcheck download`" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("flag", ["HF_HUB_OFFLINE", "FACTCHECK_OFFLINE"])
def test_an_offline_flag_can_be_switched_off(flag, monkeypatch):
    for value in ["", "0", "false", "False", "NO", "off", "1", "true", "YES", "on"]:
        monkeypatch.setenv(flag, value)
        assert is_offline() == (value in ("1", "true", "YES", "on")), value


def test_a_damaged_folder_is_replaced_only_by_a_whole_one(caplog):
    folder = fetch_once("model", writing(b"whole"), WHOLE)
    (folder / "f").write_bytes(b"wh")
    with pytest.raises(factcheck.ModelError, match=r"is damaged .* could not be fetched"):
        fetch_once("model", writing(b"who"), WHOLE)
    assert (folder / "f").read_bytes() == b"wh"
    (folder / "f").unlink()
    assert (fetch_once("model", writing(b"whole"), WHOLE) / "f").read_bytes() == b"whole"
    assert "Fetching it again" in caplog.text
