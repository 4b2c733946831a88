"""Dropping, on the way up through the layers, the evidence that a sentence pays no heed to.

Most of a pair is evidence, and most of that is beside the point. The lowest layers read it all,
and no word of the sentence itself is ever dropped.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor

from .deberta import LENGTH_STEP, WIDTH, Layer, through

_CUTS = {2: 1.0, 4: 0.7, 6: 0.5}
"""The share of a pair's allowance of evidence tokens that goes into each of these layers."""
# With much less, the judge loses the far exception and the look-alike item.
_LEAST_ALLOWANCE, _OF_THE_EVIDENCE = 160, 0.25
_NEIGHBOURS = 4  # a word says little without those around it


class _Kept:
    """The tokens of one pair that are still read. The first `evidence` of them may go."""

    def __init__(self, states: Tensor, evidence: int) -> None:
        self._length = len(states)
        self._places = torch.arange(self._length, device=states.device)
        self._heed = states.new_zeros(evidence)
        own = self._length - evidence
        self._allowance = _LEAST_ALLOWANCE + own + _OF_THE_EVIDENCE * evidence

    def watch(self, attention: Tensor) -> None:
        """A token matters as much as the word of the sentence that attends to it most."""
        evidence = len(self._heed)
        self._heed += attention[:, evidence + 1 :, :evidence].float().mean(0).amax(0)

    def cut(self, states: Tensor, share: float) -> Tensor:
        evidence = len(self._heed)
        count = int(share * self._allowance)
        count += -(count + len(states) - evidence) % LENGTH_STEP  # in place of padding
        if count >= evidence:
            return states
        places = torch.arange(evidence, device=states.device)
        nearness = (_NEIGHBOURS + 1 - (places[:, None] - places[1:]).abs()).clamp(min=0)
        around = nearness.float() @ self._heed[1:]
        around[0] = torch.inf  # the first token stands for the pair
        chosen = around.argsort(descending=True, stable=True)[:count].sort().values
        kept = torch.cat([chosen, torch.arange(evidence, len(states), device=states.device)])
        self._places, self._heed = self._places[kept], self._heed[chosen]
        return states[kept]

    def in_place(self, states: Tensor) -> Tensor:
        return states.new_zeros(self._length, WIDTH).index_copy(0, self._places, states)


def through_with_pruning(
    layers: Sequence[Layer], pairs: Sequence[Tensor], evidence: Sequence[int]
) -> list[Tensor]:
    """Return each pair's states, with zeros for what was dropped of its first `evidence` tokens."""
    kept = list(map(_Kept, pairs, evidence))
    for start, end in pairwise([0, *_CUTS]):
        pairs = through(layers[start:end], pairs, [each.watch for each in kept])
        pairs = [each.cut(pair, _CUTS[end]) for each, pair in zip(kept, pairs, strict=True)]
    pairs = through(layers[max(_CUTS) :], pairs, [None] * len(pairs))
    return [each.in_place(pair) for each, pair in zip(kept, pairs, strict=True)]
