"""Turning the network's logits into probabilities, and choosing thresholds, on held-out rows."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from ..network import EdgeNetwork, support_odds
from .examples import Response
from .head import run
from .labels import Target

_MAX_FALSE_ALARMS = 0.12
_PRECISE = 0.9


@torch.no_grad()
def edge_odds(network: EdgeNetwork, response: Response) -> Tensor:
    return support_odds(run(network, response.graphs)[1])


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
    # The set that weighs most is the kind of text that the checker is meant for.
    main = max(sets.values(), key=lambda rows: (responses[rows[0]].source.weight, len(rows)))
    thresholds = torch.arange(1, 100) / 100
    flagged = (scores[main] < thresholds[:, None]).float()
    alarms, hits = flagged[:, ~wrong[main]].sum(1), flagged[:, wrong[main]].sum(1)

    def highest(allowed: Tensor) -> float:
        return round(float(thresholds[allowed].max()), 2) if allowed.any() else 0.01

    balanced = highest(alarms <= _MAX_FALSE_ALARMS * (~wrong[main]).sum())
    # A precision counted on few rows flatters, so the calibrated scores must promise it too.
    expected_alarms = flagged @ scores[main]
    rare = torch.maximum(alarms, expected_alarms) <= (1 - _PRECISE) * (hits + alarms)
    precise = highest(rare & (thresholds <= balanced))
    return {"balanced": balanced, "precise": precise}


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
