"""Telling a damaged file from a whole one, without reading a large one at every start."""

import hashlib
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

_LARGE = 32_000_000  # a smaller file is read in a few hundredths of a second
_NOTE = ".factcheck-verified"
_DAY = 86_400


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def damage_in(folder: Path, checksums: Mapping[str, str]) -> str | None:
    """Say what is wrong with the first file that does not have its SHA-256, if any."""
    for name, sha256 in checksums.items():
        try:
            if not _is_whole(folder / name, sha256):
                return f"{name} does not have the expected checksum"
        except OSError as error:
            return f"{name} cannot be read: {error.strerror}"
    return None


def forget_verified(folder: Path) -> None:
    """Have each file in `folder`, or in a folder of it, read in full when it is next verified."""
    _is_large_whole.cache_clear()
    for note in [*folder.glob(f"*{_NOTE}"), *folder.glob(f"*/*{_NOTE}")]:
        with suppress(OSError):
            note.unlink()


def _is_whole(path: Path, sha256: str) -> bool:
    status = path.stat()
    if status.st_size < _LARGE:
        return sha256_of(path) == sha256
    # Writing or copying changes the status. A failing disk does not, so a note lasts a day at most.
    state = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return _is_large_whole(path, sha256, f"{state} day {time.time() // _DAY:.0f}")


@cache
def _is_large_whole(path: Path, sha256: str, state: str) -> bool:
    note, proof = path.with_name(path.name + _NOTE), f"{sha256} {state}\n".encode()
    with suppress(OSError):
        if note.read_bytes() == proof:
            return True
    if sha256_of(path) != sha256:
        return False
    with suppress(OSError):  # in a read-only folder, each process reads the file once
        note.write_bytes(proof)
    return True
