"""Fetching models on first use: whole or not at all, and once however many processes ask."""

import logging
import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from ..errors import ModelError
from .checksums import damage_in
from .writing import whole_folder

_OFF = "", "0", "false", "no", "off"


def cache_folder() -> Path:
    return Path(os.environ.get("FACTCHECK_HOME") or user_cache_path("factcheck"))


def is_offline() -> bool:
    flags = "FACTCHECK_OFFLINE", "HF_HUB_OFFLINE"
    return any(os.environ.get(flag, "").strip().lower() not in _OFF for flag in flags)


def hub_closed_if_offline() -> AbstractContextManager[object]:
    """Hold a library that asks Hugging Face for files by itself to what is on this machine."""
    from unittest.mock import patch

    switch = "huggingface_hub.constants.HF_HUB_OFFLINE"
    return patch(switch, True) if is_offline() else nullcontext()


def fetch_once(name: str, download: Callable[[Path], None], checksums: Mapping[str, str]) -> Path:
    """Return the cached folder `name`, first filling it through `download` unless it is whole.

    `checksums` gives the SHA-256 of each file that will be read from it.
    """
    folder = cache_folder() / name
    if not (damage := damage_in(folder, checksums)):
        return folder
    is_there = folder.exists()
    state = f"in {folder} is damaged ({damage})" if is_there else f"{name} is not on this machine"
    advice = (
        "Run `factcheck download` with a network connection. For an offline machine, run it "
        f"elsewhere and copy the folder that it names to {folder.parent}."
    )
    if is_offline():
        raise ModelError(f"The model {state}, and downloads are switched off. {advice}")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{name}.lock")):
            if damage_in(folder, checksums):
                if is_there:
                    logging.getLogger(__name__).warning("The model %s. Fetching it again.", state)
                with whole_folder(folder) as partial:
                    download(partial)
                    verify(partial, checksums)
    except Exception as error:  # each download client has its own exception types
        raise ModelError(
            f"The model {state}, and could not be fetched ({cause_of(error)}). {advice}"
        ) from error
    return folder


def cause_of(error: Exception) -> str:
    """The start of a library's message, which can run to pages."""
    return str(error).partition("\n")[0][:200]


def verify(folder: Path, checksums: Mapping[str, str]) -> None:
    """Refuse a download that is not what was asked for."""
    if damage := damage_in(folder, checksums):
        raise ValueError(damage)
