"""Blending the weights of two points of one run, which keeps what each knew."""

import torch
from torch import Tensor

from ..network import EdgeNetwork
from .adapters import Fitted


def blended(first: Fitted, second: Fitted, share: float) -> Fitted:
    """Return weights that lie a `share` of the way from the first to the second.

    The mean of two products is no product of means, so adapters are set side by side.
    """
    shares = (first[0], 1 - share), (second[0], share)

    def joined(name: str) -> Tensor:
        if name.endswith("down"):
            return torch.cat([own[name] for own, _ in shares if name in own])
        return torch.cat([own[name] * part for own, part in shares if name in own], 1)

    earlier, network = first[1].state_dict(), EdgeNetwork().eval()
    later = second[1].state_dict()
    network.load_state_dict({name: earlier[name].lerp(later[name], share) for name in later})
    return {name: joined(name) for name in second[0]}, network
