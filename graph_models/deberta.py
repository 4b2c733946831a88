"""DeBERTa's forward pass, in which no pair's numbers depend on another's.

transformers projects all 512 relative positions again in each layer of each pass, and leaves the
weights unpacked. Doing both once gives the same numbers several times faster on a CPU.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise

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
_LENGTH_STEP, TOTAL_STEP = 8, 32
_REACH_STEP = 256
_BAND = 64
_SHORT, _LONG = 64, 192  # tokens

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
    return scores.as_strided((len(band), rows, length), (rows * width, width - 1, 1), rows)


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

    def attention(self, projected: Tensor, padding: int, heads: slice) -> Tensor:
        """Return what some `heads` attend to. No token attends to the last `padding` ones."""
        length = len(projected)
        position_keys, position_queries = (table[heads] for table in self._by_distance(length))
        own = projected.view(length, 3, HEADS, _HEAD_WIDTH).permute(1, 2, 0, 3)[:, heads]
        queries, keys, values = own.to(
            position_keys.dtype, copy=True, memory_format=torch.contiguous_format
        )
        scores = queries.new_empty(len(queries), length, length)
        starts = range(0, length, _BAND)
        for start in starts:
            scores[..., start : start + _BAND] = _by_token(keys, position_queries, start).mT
        for start in starts:
            scores[:, start : start + _BAND].add_(_by_token(queries, position_keys, start))
        scores.baddbmm_(queries, keys.mT, alpha=_SCALE)
        if padding:
            scores[..., -padding:] = -math.inf
        attended: Tensor = scores.softmax(-1) @ values
        return attended.transpose(0, 1)

    def after_attention(self, states: Tensor, attended: Tensor) -> Tensor:
        states = self._attention_norm(states + self.maps["merge"](attended))
        return self._output_norm(states + self.maps["contract"](self.maps["expand"](states)))


def head_groups(length: int) -> list[slice]:
    """Divide the heads so that the scores of a group stay in a core's cache."""
    size = HEADS if length <= _SHORT else HEADS // 2 if length <= _LONG else HEADS // 4
    return [slice(start, start + size) for start in range(0, HEADS, size)]


def side_by_side(pairs: Sequence[Tensor]) -> tuple[Tensor, list[slice]]:
    """Pad the pairs and join them. Also return the rows of each, with its padding."""
    padded = [functional.pad(pair, (0, 0, 0, -len(pair) % _LENGTH_STEP)) for pair in pairs]
    ends = list(accumulate(map(len, padded), initial=0))
    spare = pairs[0].new_zeros(-ends[-1] % TOTAL_STEP if len(pairs) > 1 else 0, WIDTH)
    return torch.cat([*padded, spare]), [slice(*each) for each in pairwise(ends)]


def through(layers: Sequence[Layer], pairs: Sequence[Tensor]) -> list[Tensor]:
    """Return each pair's states after `layers`. The pairs share one pass over each linear map."""
    states, places = side_by_side(pairs)
    sizes = [place.stop - place.start for place in places]
    sizes.append(len(states) - sum(sizes))
    for layer in layers:
        *projected, spare = torch.split(layer.maps["attend"](states), sizes)
        attended = [
            torch.cat(
                [
                    layer.attention(own, len(own) - len(pair), heads)
                    for heads in head_groups(len(own))
                ],
                1,
            ).flatten(1)
            for own, pair in zip(projected, pairs, strict=True)
        ]
        attended.append(attended[0].new_zeros(len(spare), WIDTH))
        states = layer.after_attention(states, torch.cat(attended))
    return [states[place][: len(pair)] for place, pair in zip(places, pairs, strict=True)]
