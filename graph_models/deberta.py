"""DeBERTa's forward pass, for one unpadded pair at a time.

transformers projects all 512 relative positions again in each layer of each pass, and leaves the
weights unpacked. Doing both once gives the same numbers several times faster on a CPU.
"""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional

LAYERS, HEADS, WIDTH = 12, 12, 768
_HEAD_WIDTH = WIDTH // HEADS
_BUCKETS, _MAX_POSITION = 256, 512
_SCALE = 1 / math.sqrt(3 * _HEAD_WIDTH)

Weights = Mapping[str, Tensor]
Projection = Callable[[Tensor], Tensor]


class Linear:
    """A frozen linear map, packed once for oneDNN where that is available."""

    def __init__(
        self, weight: Tensor, bias: Tensor, dtype: torch.dtype, gelu: bool = False
    ) -> None:
        self._weight, self._bias, self._gelu = weight.to(dtype), bias.to(dtype), gelu
        self._packed = weight.is_cpu and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        self._packed &= bool(torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]
        if self._packed:
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, 160)

    def __call__(self, states: Tensor) -> Tensor:
        states = states.to(self._bias.dtype)
        if not self._packed:
            mapped = functional.linear(states, self._weight, self._bias)
            return functional.gelu(mapped) if self._gelu else mapped
        activation, algorithm = ("gelu", "none") if self._gelu else ("none", "")
        fused: Tensor = torch.ops.mkldnn._linear_pointwise(
            states, self._weight, self._bias, activation, [], algorithm
        )
        return fused


def layer_norm(weights: Weights, name: str) -> Projection:
    scale, shift = (weights[f"{name}.LayerNorm.{part}"].float() for part in ("weight", "bias"))
    return lambda states: functional.layer_norm(states, (WIDTH,), scale, shift, 1e-7)


def layer_matrices(weights: Weights, index: int) -> dict[str, tuple[Tensor, Tensor]]:
    """Return the weight and bias of a layer's four linear maps."""
    sources = {
        "attend": [f"attention.self.{part}_proj" for part in ("query", "key", "value")],
        "merge": ["attention.output.dense"],
        "expand": ["intermediate.dense"],
        "contract": ["output.dense"],
    }

    def joined(names: list[str], part: str) -> Tensor:
        prefix = f"deberta.encoder.layer.{index}"
        return torch.cat([weights[f"{prefix}.{name}.{part}"] for name in names]).float()

    return {key: (joined(names, "weight"), joined(names, "bias")) for key, names in sources.items()}


@lru_cache(maxsize=64)
def _relative_buckets(length: int, device: torch.device) -> tuple[slice, Tensor, Tensor]:
    """Return the position buckets that a pair of this length uses, and each token pair's."""
    with torch.inference_mode(False):
        distance = torch.arange(1 - length, length)
        half = _BUCKETS // 2
        growth = torch.log(distance.abs().clamp(min=half) / half) / math.log(
            (_MAX_POSITION - 1) / half
        )
        far = (torch.ceil(growth * (half - 1)).long() + half) * distance.sign()
        buckets = (torch.where(distance.abs() <= half, distance, far) + _BUCKETS).clamp(
            0, 2 * _BUCKETS - 1
        )
        used = slice(int(buckets[0]), int(buckets[-1]) + 1)
        places = torch.arange(length)
        index = (buckets - used.start)[places[:, None] - places + length - 1].to(device)
        return used, index.expand(HEADS, -1, -1), index.T.contiguous().expand(HEADS, -1, -1)


class Layer:
    """One transformer layer. `maps` lets training put its adapters in place of the linear maps."""

    def __init__(
        self, weights: Weights, index: int, dtype: torch.dtype, maps: Mapping[str, Projection]
    ) -> None:
        prefix = f"deberta.encoder.layer.{index}"
        positions = layer_norm(weights, "deberta.encoder")(
            weights["deberta.encoder.rel_embeddings.weight"].float()
        )

        def project(part: str) -> Tensor:
            name = f"{prefix}.attention.self.{part}_proj"
            mapped = functional.linear(
                positions, weights[f"{name}.weight"].float(), weights[f"{name}.bias"].float()
            )
            return (
                (_SCALE * mapped)
                .view(-1, HEADS, _HEAD_WIDTH)
                .permute(1, 2, 0)
                .contiguous()
                .to(dtype)
            )

        self._position_keys, self._position_queries = project("key"), project("query")
        self._maps = maps
        self._attention_norm = layer_norm(weights, f"{prefix}.attention.output")
        self._output_norm = layer_norm(weights, f"{prefix}.output")

    def __call__(self, states: Tensor) -> Tensor:
        length = len(states)
        used, by_query, by_key = _relative_buckets(length, states.device)
        heads = self._maps["attend"](states).view(length, 3, HEADS, _HEAD_WIDTH)
        queries, keys, values = heads.permute(1, 2, 0, 3).contiguous()
        bias = (queries @ self._position_keys[:, :, used]).gather(2, by_query)
        bias = bias + (keys @ self._position_queries[:, :, used]).gather(2, by_key).mT
        attention = torch.baddbmm(bias, queries, keys.mT, alpha=_SCALE).softmax(-1)
        attended = (attention @ values).transpose(0, 1).reshape(length, WIDTH)
        states = self._attention_norm(states + self._maps["merge"](attended))
        return self._output_norm(states + self._maps["contract"](self._maps["expand"](states)))


def frozen_layer(weights: Weights, index: int, dtype: torch.dtype, adapters: Weights) -> Layer:
    """Build a layer for inference, with any low-rank `adapters` folded into its weights."""
    maps = {}
    for name, (weight, bias) in layer_matrices(weights, index).items():
        if (down := adapters.get(f"{index}.{name}.down")) is not None:
            weight = weight + adapters[f"{index}.{name}.up"].to(weight) @ down.to(weight)
        maps[name] = Linear(weight, bias, dtype, gelu=name == "expand")
    return Layer(weights, index, dtype, maps)
