"""Fitting the tagger's network on the frozen encoder's states."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn

from factcheck.claims.tags import POSSIBLE
from factcheck.evaluation.gold import Labelled
from factcheck.system.progress import track

from ..tag_network import TAGS, TagNetwork, Tokenised, UtteranceReader
from .adapters import rate_at
from .tagged_mixture import mixture
from .tagged_rows import Tagged

_EPOCHS, _BATCH, _RATE = 5, 32, 2e-3
_WRITTEN_TIMES = 2  # in each epoch, beside each real or made row once


class _Example(NamedTuple):
    states: Tensor
    roles: Tensor
    right: Tensor
    """For each token, the tags that are right."""


def _example(row: Tagged, tokens: Tokenised, states: Tensor) -> _Example:
    _, roles, own = tokens
    ends = list(accumulate(len(piece.text) for piece in row.pieces))
    right = [[False] * len(TAGS)] * len(roles)
    for at, (start, _) in own:
        tags = row.pieces[bisect_right(ends, start)].tags & POSSIBLE[row.kind]
        right[at] = [tag in tags for tag in TAGS]
    return _Example(states, roles, torch.tensor(right))


def _batches(examples: Sequence[_Example], chance: random.Random) -> Iterator[list[_Example]]:
    for _ in range(_EPOCHS):
        by_length: defaultdict[int, list[_Example]] = defaultdict(list)
        for example in chance.sample(examples, len(examples)):
            by_length[len(example.roles)].append(example)
        epoch = [
            alike[at : at + _BATCH]
            for alike in by_length.values()
            for at in range(0, len(alike), _BATCH)
        ]
        yield from chance.sample(epoch, len(epoch))


def _loss(network: TagNetwork, batch: Sequence[_Example]) -> Tensor:
    states, roles, right = (torch.stack(column) for column in zip(*batch, strict=True))
    known = right.any(2)
    losses = -network(states, roles).masked_fill(~right, -1e4).logsumexp(2) * known
    # By the root of its length, so that a bare "Done!" is not drowned by long sentences.
    loss: Tensor = (losses.sum(1) / known.sum(1).clamp(min=1).sqrt()).sum() / _BATCH
    return loss


def fit_tagger(
    written: Sequence[Tagged], sets: Mapping[str, list[Labelled]], seed: int = 0
) -> dict[str, Tensor]:
    torch.manual_seed(seed)
    chance, reader = random.Random(seed), UtteranceReader()
    rows = [*written, *mixture(written, sets, chance)]
    read = reader.read([row.utterance for row in rows], lambda _, tokens, states: (tokens, states))
    examples = [_example(row, *each) for row, each in zip(rows, read, strict=True)]
    batches = list(_batches(examples + examples[: len(written)] * (_WRITTEN_TIMES - 1), chance))
    network = TagNetwork()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    for step, batch in enumerate(track(batches, "Fitting the tagger", len(batches))):
        optimizer.zero_grad()
        torch.autograd.backward(_loss(network, batch))
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.param_groups[0]["lr"] = _RATE * rate_at(step, len(batches))
        optimizer.step()
    return {name: value.half() for name, value in network.state_dict().items()}
