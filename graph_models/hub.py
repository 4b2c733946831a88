"""Getting a pinned model from Hugging Face."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from factcheck.system.downloads import fetch_once


def hub_folder(name: str, repository: str, revision: str, checksums: Mapping[str, str]) -> Path:
    """Return the folder that holds each file of `checksums`, verified against its SHA-256.

    It is `name`, followed by the start of `revision`. If missing or damaged, it is fetched.
    """

    def download(folder: Path) -> None:
        from huggingface_hub import hf_hub_download

        for file in checksums:
            hf_hub_download(repository, file, revision=revision, local_dir=folder)
        shutil.rmtree(folder / ".cache", ignore_errors=True)

    return fetch_once(f"{name}-{revision[:8]}", download, checksums)
