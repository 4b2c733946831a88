"""The stored form of trained weights: one safetensors file that says what it was fitted on."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from factcheck.errors import ModelError
from factcheck.system.checksums import sha256_of

from . import shipped
from .encoder import CHECKSUM
from .features import FEATURE_VERSION
from .network import EdgeNetwork
from .tensor_files import under, write_tensors

FORMAT_VERSION = 1
SHIPPED = shipped.FOLDER / "gnn.safetensors"


@dataclass(frozen=True)
class Trained:
    network: EdgeNetwork
    adapters: dict[str, Tensor]
    thresholds: dict[str, float]
    checksum: str = ""
    features: int = FEATURE_VERSION

    @property
    def reads_question(self) -> bool:
        """Weights of feature version 1 never saw a question, so they are still shown none."""
        return self.features > 1


def save_weights(trained: Trained, path: Path) -> None:
    tensors = {f"network.{name}": value for name, value in trained.network.state_dict().items()}
    tensors |= {
        f"adapter.{name}": value.to(torch.float16) for name, value in trained.adapters.items()
    }
    about = {
        "format": FORMAT_VERSION,
        "features": trained.features,
        "encoder": CHECKSUM,
        "thresholds": trained.thresholds,
        "network": {"rounds": trained.network.rounds, "exact_values": trained.network.exact_values},
    }
    write_tensors(path, tensors, about | {"sha256": _digest(tensors, about)})


def _digest(tensors: Mapping[str, Tensor], about: Mapping[str, Any]) -> str:
    content = save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()})
    return hashlib.sha256(content + json.dumps(about, sort_keys=True).encode()).hexdigest()


def load_weights(path: Path) -> Trained:
    if path == SHIPPED:
        shipped.verified(path)
    try:
        with safe_open(path, "pt") as stored:
            about = json.loads(stored.metadata()["factcheck"])
            tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        if about["format"] > FORMAT_VERSION:
            raise ModelError(f"{path} was written by a newer factcheck. Upgrade factcheck-kg.")
        if not 1 <= about["features"] <= FEATURE_VERSION or about["encoder"] != CHECKSUM:
            raise ModelError(
                f"{path} was fitted on feature version {about['features']} and encoder "
                f"{about['encoder'][:12]}, and this release has {FEATURE_VERSION} and "
                f"{CHECKSUM[:12]}. Fit it again with `factcheck train`."
            )
        # Not every file of version 1 has a checksum.
        if "sha256" in about and about.pop("sha256") != _digest(tensors, about):
            raise ModelError(
                f"{path} is damaged: it does not have the checksum that it was written with. "
                "Copy it again, or fit it again with `factcheck train`."
            )
        network = EdgeNetwork(**about["network"]).eval()
        network.load_state_dict(under(tensors, "network."))
        adapters = under(tensors, "adapter.")
        return Trained(network, adapters, about["thresholds"], sha256_of(path), about["features"])
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"{path} cannot be read as weights ({str(error)[:120]}). "
            "Give a file that `factcheck train` wrote."
        ) from error
