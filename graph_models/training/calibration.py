"""Turning the network's logits into probabilities, and choosing thresholds, on held-out rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ..gnn import PLAINLY_SUPPORTED
from ..joint_graph import Graph
from ..network import EdgeNetwork, support_odds
from .examples import LabelledSet, Response, prepare
from .head import add_states, run
from .labels import Target

_THRESHOLDS = torch.arange(1, 100) / 100
_ALARM_COST = 1.25  # against a miss. A checker that cries wolf gets switched off
_AS_GOOD = 0.005
_FEW_ROWS = 20
_PRECISE = 0.9


@torch.no_grad()
def edge_odds(network: EdgeNetwork, response: Response) -> Tensor:
    return support_odds(run(network, response.graphs)[1])


def calibrate_both_looks(
    network: EdgeNetwork, adapters: dict[str, Tensor], sets: Sequence[LabelledSet], work: Path
) -> dict[str, float]:
    """Calibrate on what the checker would end with: a second look where the first is unsure."""
    first = prepare(sets, work)
    add_states(first, adapters, work)
    calibrate(network, first)

    @torch.no_grad()
    def last(narrow: Graph, wide: Graph) -> Graph:
        is_sure = network.support(run(network, [narrow])[1]).min() >= PLAINLY_SUPPORTED
        return narrow if is_sure or torch.equal(narrow["ids"], wide["ids"]) else wide

    second = prepare([replace(source, wide=True) for source in sets], work)
    responses = [
        replace(narrow, graphs=list(map(last, narrow.graphs, wide.graphs)))
        for narrow, wide in zip(first, second, strict=True)
    ]
    add_states(responses, adapters, work)
    return calibrate(network, responses)


def calibrate(network: EdgeNetwork, responses: Sequence[Response]) -> dict[str, float]:
    """Set the network's calibration, and return the threshold of each preset."""
    responses = [response for response in responses if response.graphs]
    odds = [edge_odds(network, response) for response in responses]
    network.calibration.copy_(_fit_scale_and_shift(responses, odds))
    scale, shift = network.calibration
    scores = torch.stack([torch.sigmoid(scale * each.min() + shift) for each in odds])
    wrong = torch.tensor([response.hallucinated for response in responses])
    sets: defaultdict[str, list[int]] = defaultdict(list)
    for index, response in enumerate(responses):
        sets[response.source.name].append(index)
    weights = torch.tensor([response.source.weight for response in responses])
    flagged = (scores < _THRESHOLDS[:, None]).float()
    balanced = _best_over_sets(flagged, wrong, weights, sets.values())
    # Precision depends on how common faults are, so only the sets that weigh most decide it.
    main = weights > 1 if weights.max() > 1 else weights > 0
    return {
        "balanced": balanced,
        "precise": min(balanced, _highest_precise(flagged[:, main], wrong[main], scores[main])),
    }


def _best_over_sets(
    flagged: Tensor, wrong: Tensor, weights: Tensor, sets: Iterable[list[int]]
) -> float:
    """Maximise the mean, over sets, of the share caught less the cost of the share of alarms."""
    gains = torch.zeros(len(wrong))
    for rows in sets:
        for is_wrong, worth in ((True, 1.0), (False, -_ALARM_COST)):
            own = [row for row in rows if wrong[row] == is_wrong]
            gains[own] = weights[own] * worth / max(len(own), _FEW_ROWS)
    totals = flagged @ gains
    # The middle of those that are as good, since the very best is partly chance.
    as_good = _THRESHOLDS[totals >= totals.max() - _AS_GOOD * gains[wrong].sum()]
    return round(float(as_good.median()), 2)


def _highest_precise(flagged: Tensor, wrong: Tensor, scores: Tensor) -> float:
    # A precision counted on few rows flatters, so the calibrated scores must promise it too.
    alarms = torch.maximum(flagged[:, ~wrong].sum(1), flagged @ scores)
    allowed = alarms <= (1 - _PRECISE) * flagged.sum(1)
    return round(float(_THRESHOLDS[allowed].max()), 2) if allowed.any() else 0.01


def _fit_scale_and_shift(responses: Sequence[Response], odds: Sequence[Tensor]) -> Tensor:
    """Platt scaling, on the edges whose own label is known."""
    targets = torch.cat([graph["edge_target"] for each in responses for graph in each.graphs])
    known = (targets >= 0) & (targets < Target.SUSPECT)
    inputs, supported = torch.cat(list(odds))[known], (targets[known] == 0).float()
    identity = torch.tensor([1.0, 0.0])
    if min(supported.sum(), (1 - supported).sum()) < 20:
        return identity
    fitted = identity.clone().requires_grad_()
    optimizer = torch.optim.Adam([fitted], 0.02)
    for _ in range(400):
        optimizer.zero_grad()
        logits = fitted[0] * inputs + fitted[1]
        torch.autograd.backward(functional.binary_cross_entropy_with_logits(logits, supported))
        optimizer.step()
    return fitted.detach()
