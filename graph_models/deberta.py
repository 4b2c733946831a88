"""DeBERTa's forward pass, in which no pair's numbers depend on another's.

transformers projects all 512 relative positions again in each layer of each pass, and leaves the
weights unpacked. Doing both once gives the same numbers several times faster on a CPU.
"""

import math
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

LAYERS, HEADS, WIDTH = 12, 12, 768
FROZEN_LAYERS = 2
"""The lowest layers, which have no adapters."""
TAGGER_LAYERS = 6
MAPS = ("attend", "merge", "expand", "contract")
_HEAD_WIDTH = WIDTH // HEADS
_BUCKETS, _MAX_POSITION = 256, 512
_SCALE = 1 / math.sqrt(3 * _HEAD_WIDTH)
# oneDNN compiles kernels for each length that it meets, so few are used.
_LENGTH_STEP, _TOTAL_STEP = 8, 32
_REACH_STEP = 256
_BAND = 128

Weights = Mapping[str, Tensor]
Projection = Callable[[Tensor], Tensor]


def layer_norm(weights: Weights, name: str) -> Projection:
    scale, shift = (weights[f"{name}.LayerNorm.{part}"].float() for part in ("weight", "bias"))
    return lambda states: functional.layer_norm(states, (WIDTH,), scale, shift, 1e-7)


def layer_matrices(
    weights: Weights, index: int, adapters: Weights | None = None
) -> dict[str, tuple[Tensor, Tensor]]:
    """Return the weight and bias of a layer's linear maps, with low-rank `adapters` folded in."""
    sources = (
        [f"attention.self.{part}_proj" for part in ("query", "key", "value")],
        ["attention.output.dense"],
        ["intermediate.dense"],
        ["output.dense"],
    )

    def joined(names: list[str], part: str) -> Tensor:
        prefix = f"deberta.encoder.layer.{index}"
        return torch.cat([weights[f"{prefix}.{name}.{part}"] for name in names]).float()

    matrices = {}
    for key, names in zip(MAPS, sources, strict=True):
        weight = joined(names, "weight")
        if adapters and (down := adapters.get(f"{index}.{key}.down")) is not None:
            weight += adapters[f"{index}.{key}.up"].to(weight) @ down.to(weight)
        matrices[key] = weight, joined(names, "bias")
    return matrices


def layer_positions(weights: Weights, index: int) -> Tensor:
    """Return each position bucket as a key and as a query: (2, heads, head width, buckets)."""
    positions = layer_norm(weights, "deberta.encoder")(
        weights["deberta.encoder.rel_embeddings.weight"].float()
    )
    names = (f"deberta.encoder.layer.{index}.attention.self.{p}_proj" for p in ("key", "query"))
    mapped = [
        functional.linear(positions, weights[f"{n}.weight"].float(), weights[f"{n}.bias"].float())
        for n in names
    ]
    return (_SCALE * torch.stack(mapped)).view(2, -1, HEADS, _HEAD_WIDTH).permute(0, 2, 3, 1)


def _buckets(length: int) -> Tensor:
    """Return the bucket of each distance from `-length` to `length`."""
    distance = torch.arange(-length, length + 1)
    half = _BUCKETS // 2
    growth = torch.log(distance.abs().clamp(min=half) / half) / math.log((_MAX_POSITION - 1) / half)
    far = (torch.ceil(growth * (half - 1)).long() + half) * distance.sign()
    near = distance.abs() <= half
    return (torch.where(near, distance, far) + _BUCKETS).clamp(0, 2 * _BUCKETS - 1)


def _by_token(vectors: Tensor, table: Tensor, start: int) -> Tensor:
    """Score a band of tokens against their distance to every token.

    A band meets fewer distances than the whole pair does, and its scores are viewed with no copy.
    """
    length, middle = vectors.shape[1], table.shape[2] // 2
    band = vectors[:, start : start + _BAND]
    rows = band.shape[1]
    scores = band @ table[..., middle - start - rows : middle + length - start]
    width = length + rows
    return scores.as_strided((HEADS, rows, length), (rows * width, width - 1, 1), rows)


class Layer:
    """One transformer layer. `maps` lets training put its adapters in place of the linear maps."""

    def __init__(
        self, weights: Weights, index: int, positions: Tensor, maps: Mapping[str, Projection]
    ) -> None:
        prefix = f"deberta.encoder.layer.{index}"
        self._positions, self.maps = positions, maps
        self._tables: tuple[Tensor, Tensor] | None = None
        self._attention_norm = layer_norm(weights, f"{prefix}.attention.output")
        self._output_norm = layer_norm(weights, f"{prefix}.output")

    def _by_distance(self, length: int) -> tuple[Tensor, Tensor]:
        """Return the key and the query of each distance in a pair of at least that `length`."""
        tables = self._tables
        if tables is None or tables[0].shape[2] <= 2 * length:
            keys, queries = self._positions
            with torch.inference_mode(False):  # training may use them next
                buckets = _buckets(length + -length % _REACH_STEP).to(keys.device)
                tables = self._tables = keys[..., buckets.flip(0)], queries[..., buckets]
        return tables

    def attention(self, projected: Tensor, padding: int) -> Tensor:
        """No token attends to the last `padding` ones."""
        length = len(projected)
        position_keys, position_queries = self._by_distance(length)
        heads = projected.view(length, 3, HEADS, _HEAD_WIDTH).permute(1, 2, 0, 3)
        queries, keys, values = heads.to(
            position_keys.dtype, copy=True, memory_format=torch.contiguous_format
        )
        scores = queries.new_empty(HEADS, length, length)
        starts = range(0, length, _BAND)
        for start in starts:
            scores[..., start : start + _BAND] = _by_token(keys, position_queries, start).mT
        for start in starts:
            scores[:, start : start + _BAND].add_(_by_token(queries, position_keys, start))
        scores.baddbmm_(queries, keys.mT, alpha=_SCALE)
        if padding:
            scores[..., -padding:] = -math.inf
        attended: Tensor = scores.softmax(-1) @ values
        return attended.transpose(0, 1).reshape(length, WIDTH)

    def after_attention(self, states: Tensor, attended: Tensor) -> Tensor:
        states = self._attention_norm(states + self.maps["merge"](attended))
        return self._output_norm(states + self.maps["contract"](self.maps["expand"](states)))


def through(layers: Sequence[Layer], pairs: Sequence[Tensor]) -> list[Tensor]:
    """Return each pair's states after `layers`. The pairs share one pass over each linear map."""
    paddings = [-len(pair) % _LENGTH_STEP for pair in pairs]
    sizes = [len(pair) + padding for pair, padding in zip(pairs, paddings, strict=True)]
    spare = pairs[0].new_zeros(-sum(sizes) % _TOTAL_STEP if len(pairs) > 1 else 0, WIDTH)
    padded = (functional.pad(pair, (0, 0, 0, p)) for pair, p in zip(pairs, paddings, strict=True))
    states = torch.cat([*padded, spare])
    for layer in layers:
        *projected, _ = torch.split(layer.maps["attend"](states), [*sizes, len(spare)])
        attended = list(map(layer.attention, projected, paddings))
        states = layer.after_attention(states, torch.cat([*attended, spare.to(attended[0])]))
    *own, _ = torch.split(states, [*sizes, len(spare)])
    return [each[: len(pair)] for each, pair in zip(own, pairs, strict=True)]
