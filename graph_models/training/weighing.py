"""Which of a set's sentences are worth a pass through the encoder, and what each counts for."""

import random
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..features import copied_share
from .examples import Response
from .loss import Bag, bags_of
from .scene_rows import JOBS

_MOSTLY_FAITHFUL = 0.7
_SHORT = 48
_IN_A_JOB = {True: 1.25, False: 0.8}
_KEPT_IF_COPIED, _KEPT_IF_NEW = 0.12, 0.7


def weighed_bags(responses: Sequence[Response], seed: int) -> Iterator[Bag]:
    chance = random.Random(seed)
    for name, own in groupby(responses, lambda response: response.source.name):
        bags = list(bags_of(list(own)))
        faithful = sum(bag.faithful for bag in bags) / max(1, len(bags))
        if name in JOBS:
            # Each sentence has a wrong twin here. In a real answer, few sentences are wrong.
            yield from (
                bag._replace(weight=bag.weight * _IN_A_JOB[bag.faithful]) for bag in _distinct(bags)
            )
            continue
        if name.startswith("scenes/"):
            # Who did what to whom is slow to learn, and the pairs that teach it cost little.
            bags += [bag for bag in bags if bag.tokens <= _SHORT]
        if faithful > _MOSTLY_FAITHFUL:
            yield from _without_most_copies(bags, chance)
        elif 0 < faithful < 0.5:
            # With several wrong edits to each text, flagging would be the better guess.
            for bag in bags:
                yield bag._replace(
                    weight=bag.weight / 2 / (faithful if bag.faithful else 1 - faithful)
                )
        else:
            yield from bags


def _distinct(bags: Sequence[Bag]) -> list[Bag]:
    """A right sentence comes again before each fault, in whichever shard that lies."""
    return list({bag.graphs[0]["ids"].numpy().tobytes(): bag for bag in bags}.values())


def _without_most_copies(bags: Sequence[Bag], chance: random.Random) -> Iterator[Bag]:
    """Keep few of the faithful sentences that copy their evidence, which teach least.

    Those that are kept stand for some of the others, and so count for more.
    """
    for bag in bags:
        copied = copied_share(bag.graphs[0]["tokens"].numpy())
        kept = _KEPT_IF_NEW + (_KEPT_IF_COPIED - _KEPT_IF_NEW) * copied if bag.faithful else 1
        if chance.random() < kept:
            yield bag._replace(weight=bag.weight / kept**0.75)
