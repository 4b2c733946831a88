"""Choosing how the encoder's numbers are held on this machine, and building its layers so."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save

from factcheck.errors import SettingsError
from factcheck.system.checksums import damage_in, sha256_of
from factcheck.system.downloads import cache_folder
from factcheck.system.writing import write_whole

from . import shipped
from .deberta import (
    FROZEN_LAYERS,
    LAYERS,
    MAPS,
    TAGGER_LAYERS,
    Layer,
    Weights,
    layer_matrices,
    layer_positions,
)
from .linear import ByteLinear, Linear, has_native_bfloat16, multiplies_bytes_exactly, quantise
from .tensor_files import under, write_tensors
from .workers import on_all_cores

ACTIVATIONS = shipped.FOLDER / "activations.safetensors"
"""The mean and spread of each linear map's inputs, from `scripts/measure_activations.py`."""
_CONVERSION_VERSION = 4


class Runtime(NamedTuple):
    device: str = "cpu"
    dtype: torch.dtype = torch.float32
    eight_bit: bool = False
    """The linear maps multiply bytes, and only attention uses `dtype`."""

    def __str__(self) -> str:
        return "int8 " * self.eight_bit + str(self.dtype).removeprefix("torch.")


_frozen: dict[tuple[Runtime, int], list[Layer]] = {}


def best_runtime() -> Runtime:
    """Use a narrow type only where the CPU multiplies it natively."""
    precision = os.environ.get("FACTCHECK_PRECISION", "").lower() or "fast"
    if precision not in ("fast", "full"):
        raise SettingsError(f"FACTCHECK_PRECISION is {precision!r}. Set it to fast or full.")
    if torch.cuda.is_available():
        return Runtime("cuda")
    return _fast_cpu_runtime() if precision == "fast" else Runtime()


@cache
def _fast_cpu_runtime() -> Runtime:
    dtype = torch.bfloat16 if has_native_bfloat16() else torch.float32
    return Runtime("cpu", dtype, multiplies_bytes_exactly())


def build_layers(weights: Weights, adapters: Weights, count: int, runtime: Runtime) -> list[Layer]:
    """Build the first `count` layers. The tagger and the scorers share those with no adapters."""
    layers: list[Layer] = []
    for start, end in pairwise((0, FROZEN_LAYERS, TAGGER_LAYERS, LAYERS)):
        if start >= count:
            break
        if f"{start}.{MAPS[0]}.down" in adapters:
            layers += _build(weights, adapters, range(start, end), runtime)
            continue
        if (runtime, start) not in _frozen:
            _frozen[runtime, start] = _build(weights, {}, range(start, end), runtime)
        layers += _frozen[runtime, start]
    return layers[:count]


def _build(weights: Weights, adapters: Weights, indexes: range, runtime: Runtime) -> list[Layer]:
    converted = _converted(weights, adapters, indexes) if runtime.eight_bit else {}

    def in_floating_point(index: int) -> Layer:
        maps = {
            name: Linear(*matrices, runtime.dtype, gelu=name == "expand")
            for name, matrices in layer_matrices(weights, index, adapters).items()
        }
        return Layer(weights, index, layer_positions(weights, index).to(runtime.dtype), maps)

    def in_bytes(index: int) -> Layer:
        maps = {
            name: ByteLinear(
                under(converted, f"{index}.{name}."), name == "expand", name == "contract"
            )
            for name in MAPS
        }
        return Layer(weights, index, converted[f"{index}.positions"].to(runtime.dtype), maps)

    return on_all_cores(in_bytes if runtime.eight_bit else in_floating_point, indexes)


def _converted(weights: Weights, adapters: Weights, indexes: range) -> Weights:
    """Return the 8-bit form of the weights, from the cache if it is there and whole."""
    sample = {"classifier.weight": weights["classifier.weight"]}  # tells encoders apart
    measured = shipped.verified(ACTIVATIONS).read_bytes()
    source = hashlib.sha256(save({**sample, **adapters}) + measured).hexdigest()
    path = cache_folder() / f"int8-v{_CONVERSION_VERSION}-{indexes[0]}-{source[:16]}.safetensors"
    checksum = path.with_suffix(".sha256")
    with suppress(OSError):
        if not damage_in(path.parent, {path.name: checksum.read_text("ascii", "replace")}):
            return load_file(path)
    activations = load_file(ACTIVATIONS)

    def convert(index: int) -> Weights:
        parts = {f"{index}.positions": layer_positions(weights, index).half().contiguous()}
        for name, matrices in layer_matrices(weights, index, adapters).items():
            quantised = quantise(*matrices, *activations[f"{index}.{name}"].float())
            parts |= {f"{index}.{name}.{part}": value for part, value in quantised.items()}
        return parts

    layers = on_all_cores(convert, indexes)
    converted = {name: value for parts in layers for name, value in parts.items()}
    with suppress(OSError):  # a read-only cache only costs the conversion at each start
        write_tensors(path, converted)
        write_whole(checksum, sha256_of(path).encode())
    return converted
