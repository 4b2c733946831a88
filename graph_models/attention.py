"""Attention over a graph's links.

This is torch-geometric's `TransformerConv`, and a test holds it to that. Importing that library
takes longer than loading every model here.
"""

import math

from torch import Tensor, nn


def pool(values: Tensor, owners: Tensor, count: int, how: str) -> Tensor:
    """Reduce the rows of each of `count` owners by "sum", "mean", "amax" or "amin"."""
    index = owners.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    empty = values.new_zeros(count, *values.shape[1:])
    return empty.scatter_reduce(0, index, values, how, include_self=False)


class GraphAttention(nn.Module):
    def __init__(self, size: int, heads: int, link_features: int) -> None:
        super().__init__()
        self._shape = -1, heads, size // heads
        self.lin_key = nn.Linear(size, size)
        self.lin_query = nn.Linear(size, size)
        self.lin_value = nn.Linear(size, size)
        self.lin_edge = nn.Linear(link_features, size, bias=False)
        self.lin_skip = nn.Linear(size, size)

    def forward(self, nodes: Tensor, ends: Tensor, links: Tensor) -> Tensor:
        source, target = ends
        link = self.lin_edge(links)
        queries = self.lin_query(nodes).index_select(0, target).view(self._shape)
        keys = (self.lin_key(nodes).index_select(0, source) + link).view(self._shape)
        values = (self.lin_value(nodes).index_select(0, source) + link).view(self._shape)
        scores = (queries * keys).sum(-1) / math.sqrt(self._shape[-1])
        shares = (scores - pool(scores.detach(), target, len(nodes), "amax")[target]).exp()
        shares = shares / pool(shares, target, len(nodes), "sum")[target]
        messages = (values * shares[..., None]).flatten(1)
        own: Tensor = self.lin_skip(nodes)
        return own.index_add(0, target, messages)
