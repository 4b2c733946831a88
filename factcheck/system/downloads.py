"""Fetching models on first use: whole or not at all, and once however many processes ask."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from ..errors import ModelError
from .writing import whole_folder


def cache_folder() -> Path:
    return Path(os.environ.get("FACTCHECK_HOME") or user_cache_path("factcheck"))


def is_offline() -> bool:
    flags = "FACTCHECK_OFFLINE", "HF_HUB_OFFLINE"
    return any(os.environ.get(flag, "0") not in ("", "0") for flag in flags)


def fetch_once(name: str, download: Callable[[Path], None]) -> Path:
    """Return the cached folder `name`, first filling it through `download` if it is missing."""
    folder = cache_folder() / name
    if folder.is_dir():
        return folder
    advice = (
        "Run `factcheck download` with a network connection. For an offline machine, run it "
        f"elsewhere and copy the folder that it names to {folder.parent}."
    )
    if is_offline():
        raise ModelError(f"The model {name} is not on this machine, and it is offline. {advice}")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{name}.lock")):
            if not folder.is_dir():
                with whole_folder(folder) as partial:
                    download(partial)
    except Exception as error:  # each download client has its own exception types
        cause = str(error).partition("\n")[0][:200]
        raise ModelError(f"The model {name} could not be fetched ({cause}). {advice}") from error
    return folder


def verify(path: Path, sha256: str) -> None:
    with path.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != sha256:
            raise ValueError(f"{path.name} does not have the expected checksum")
