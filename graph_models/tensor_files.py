"""Writing safetensors files, and picking tensors out of them."""

import json
from collections.abc import Mapping
from pathlib import Path

from safetensors.torch import save
from torch import Tensor

from factcheck.system.writing import write_whole


def write_tensors(path: Path, tensors: Mapping[str, Tensor], about: object = None) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_whole(path, save(tensors, {"factcheck": json.dumps(about, sort_keys=True)}))


def under(tensors: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {
        name.removeprefix(prefix): value
        for name, value in tensors.items()
        if name.startswith(prefix)
    }
