"""Writing safetensors files, and picking tensors out of them."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from safetensors.torch import save
from torch import Tensor


def write_whole(path: Path, tensors: Mapping[str, Tensor], about: object = None) -> None:
    """Write a safetensors file that is never seen half written."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    try:
        partial.write_bytes(save(tensors, {"factcheck": json.dumps(about, sort_keys=True)}))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def under(tensors: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {
        name.removeprefix(prefix): value
        for name, value in tensors.items()
        if name.startswith(prefix)
    }
