"""Writing a file or a folder so that nobody sees it half written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError


def is_device(path: Path) -> bool:
    """Say whether this is a pipe, a terminal or the like, which is written to as it is."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    # Taking a lock empties its file, so the name must be nobody else's, as `poetry.lock` is.
    lock = path.with_name(f".{path.name}.factcheck-lock")
    try:
        with FileLock(lock, timeout=0):
            try:
                yield
            finally:
                with suppress(OSError):
                    lock.unlink()
    except Timeout:
        raise InputError(
            f"{path}: another run is writing to it. Wait, or name another output."
        ) from None


def write_whole(path: Path, content: bytes) -> None:
    if is_device(path):
        path.write_bytes(content)
        return
    path = path.resolve()  # a link stays a link
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        partial.touch()
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `folder` if the block ends well.

    The caller holds a lock, so whatever an interrupted run left can be cleared.
    """
    partial, old = (
        folder.with_name(f"{folder.name}.factcheck-{stage}") for stage in ("partial", "old")
    )
    for leftover in (partial, old):
        shutil.rmtree(leftover, ignore_errors=True)
    partial.mkdir()
    try:
        yield partial
        if folder.exists():
            folder.rename(old)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)
