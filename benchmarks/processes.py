"""Running the command in a process of its own, to measure it whole."""

import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, peak {self.megabytes:.0f} MB"


def peak_megabytes(process: object = "self") -> float:
    """Unlike `getrusage`, this leaves out what the parent held when it forked."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) / 1024 if found else 0.0


def measured(*arguments: object, statuses: tuple[int, ...] = (0,)) -> Cost:
    start, peak = time.perf_counter(), 0.0
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        time.sleep(0.01)
        with suppress(OSError):
            peak = max(peak, peak_megabytes(process.pid))
    if process.returncode not in statuses:
        raise SystemExit(f"{arguments} exited with {process.returncode}")
    return Cost(time.perf_counter() - start, peak)
