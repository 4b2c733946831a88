"""A few pairs through the encoder, with the cores sharing each layer.

Dealt out a pair to a core, one long pair would leave the other cores idle. Rows and heads are
computed apart in 8 bits, so the numbers are those of `through`.
"""

import math
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from .deberta import HEADS, TOTAL_STEP, WIDTH, Layer, head_groups, side_by_side
from .workers import on_all_cores, thread_count

_MAX_ROWS = 256
_ROW_STEP = TOTAL_STEP // 2


def in_step(layers: Sequence[Layer], pairs: Sequence[Tensor]) -> list[Tensor]:
    ((states, places),) = on_all_cores(torch.inference_mode()(side_by_side), [pairs])
    with torch.inference_mode():
        projected, attended = torch.empty(len(states), 3 * WIDTH), torch.empty_like(states)
        attended[places[-1].stop :] = 0
    count = thread_count() * math.ceil(len(states) / (thread_count() * _MAX_ROWS))
    size = _ROW_STEP * math.ceil(len(states) / (count * _ROW_STEP))
    blocks = [slice(start, start + size) for start in range(0, len(states), size)]
    shares = [
        (place, place.stop - place.start - len(pair), heads)
        for place, pair in zip(places, pairs, strict=True)
        for heads in head_groups(place.stop - place.start)
    ]

    @torch.inference_mode()
    def map_rows(ending: Layer | None, starting: Layer | None, rows: slice) -> None:
        if ending:
            states[rows] = ending.after_attention(states[rows], attended[rows])
        if starting:
            projected[rows] = starting.maps["attend"](states[rows])

    @torch.inference_mode()
    def attend(layer: Layer, share: tuple[slice, int, slice]) -> None:
        rows, padding, heads = share
        by_head = attended[rows].view(-1, HEADS, WIDTH // HEADS)
        by_head[:, heads] = layer.attention(projected[rows], padding, heads)

    for before, layer in zip([None, *layers], [*layers, None], strict=True):
        on_all_cores(partial(map_rows, before, layer), blocks)
        if layer:
            on_all_cores(partial(attend, layer), shares, lambda each: each[0].stop - each[0].start)
    return [states[place][: len(pair)] for place, pair in zip(places, pairs, strict=True)]
