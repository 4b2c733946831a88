"""Fitting the graph network on the states of the finished encoder."""

import math
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from factcheck.system.progress import track

from ..batching import collate
from ..encoder import Encoder
from ..joint_graph import Graph
from ..network import EdgeNetwork
from ..tensor_files import write_tensors
from ..workers import on_all_cores
from .adapters import rate_at
from .examples import Response, digest
from .loss import Bag, total_loss

_SENTENCES_A_SHARD = 500
_BAGS_A_STEP = 32


def add_states(responses: Sequence[Response], adapters: dict[str, Tensor], folder: Path) -> None:
    """Give each graph that lacks them the adapted encoder's `states` and `entailment`."""
    encoder = Encoder(adapters)
    distinct = {id(graph): graph for each in responses for graph in each.graphs}
    graphs = [graph for graph in distinct.values() if "states" not in graph]
    adapter_sums = [float(adapters[name].double().sum()) for name in sorted(adapters)]

    @torch.inference_mode()
    def encode(graph: Graph) -> Tensor:
        return encoder.states([graph["ids"].tolist()])[0].to(torch.float16)

    starts = range(0, len(graphs), _SENTENCES_A_SHARD)
    for start in track(starts, "Encoding", len(starts)):
        shard = graphs[start : start + _SENTENCES_A_SHARD]
        key = digest(adapter_sums, [graph["ids"].tolist() for graph in shard])
        path = folder / f"states-{key}.safetensors"
        if not path.exists():
            write_tensors(
                path, {str(i): states for i, states in enumerate(on_all_cores(encode, shard))}
            )
        stored = load_file(path)
        for index, graph in enumerate(shard):
            graph["states"] = stored[str(index)]
            first = graph["states"][:1].to(encoder.device, torch.float32)
            graph["entailment"] = encoder.logits(first)[None].cpu()


def run(network: EdgeNetwork, graphs: Sequence[Graph]) -> tuple[Graph, Tensor, Tensor]:
    batch = collate(graphs)
    logits, blame = network(batch, batch["states"].float(), batch["entailment"])
    return batch, logits, blame


def fit_head(
    network: EdgeNetwork, bags: Sequence[Bag], epochs: int, rate: float, seed: int
) -> None:
    torch.manual_seed(seed)
    chance = random.Random(seed)
    order = [bag for _ in range(epochs) for bag in chance.sample(list(bags), len(bags))]
    steps = math.ceil(len(order) / _BAGS_A_STEP)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    network.train()
    for step in track(range(steps), "Fitting the network", steps):
        taken = order[step * _BAGS_A_STEP : (step + 1) * _BAGS_A_STEP]
        outputs = run(network, [graph for bag in taken for graph in bag.graphs])
        optimizer.zero_grad()
        torch.autograd.backward(total_loss(taken, *outputs) / _BAGS_A_STEP)
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.param_groups[0]["lr"] = rate * rate_at(step, steps)
        optimizer.step()
    network.eval()
