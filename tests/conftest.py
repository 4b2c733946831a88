import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import factcheck

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
# Commands in other processes find the fakes too, through the entry points beside them.
os.environ["PYTHONPATH"] = str(ROOT / "tests")
os.environ.pop("GITHUB_ACTIONS", None)


@pytest.fixture(scope="session")
def checker():
    return factcheck.Checker()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run the command in this process, where the models are already loaded."""
    from factcheck.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["factcheck", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code, *capsys.readouterr())

    return run
