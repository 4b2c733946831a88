"""Low-rank adapters in the encoder's top layers, trained together with the graph network."""

import copy
import math
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from factcheck.system.progress import track

from ..deberta import FROZEN_LAYERS, LAYERS, Layer, Projection, layer_matrices, layer_positions
from ..encoder import Encoder, load_weights
from ..joint_graph import collate
from ..linear import Linear
from ..network import EdgeNetwork
from ..runtime import best_runtime
from ..tensor_files import write_tensors
from ..weights_file import Trained
from ..workers import on_all_cores
from .loss import Bag, total_loss

_RANK = 16
_SCALE = 2.0
_BAGS_A_STEP = 16
_BAGS_A_CORE = 4
_RATES, _FURTHER_RATES = (6e-4, 8e-4), (4e-4, 2e-4)  # of the adapters, and of the network
_CHECKPOINT_STEPS = 50


class _FrozenMap(torch.autograd.Function):
    """A linear map whose weights take no gradient, so both directions can use packed weights."""

    @staticmethod
    def forward(context: Any, states: Tensor, forward: Linear, backward: Linear) -> Tensor:
        context.backward_map = backward
        return forward(states)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.backward_map(gradient.contiguous()), None, None


class _AdaptedLayers:
    def __init__(self, start: Mapping[str, Tensor]) -> None:
        self._start = start
        self.device, self._dtype, _ = best_runtime()
        weights = load_weights(self.device)
        self.parameters: dict[str, nn.Parameter] = {}
        self._layers = []
        for index in range(FROZEN_LAYERS, LAYERS):
            maps = {
                name: self._adapt(f"{index}.{name}", *matrices, gelu=name == "expand")
                for name, matrices in layer_matrices(weights, index).items()
            }
            positions = layer_positions(weights, index).to(self._dtype)
            self._layers.append(Layer(weights, index, positions, maps))

    def _adapt(self, name: str, weight: Tensor, bias: Tensor, gelu: bool) -> Projection:
        outputs, inputs = weight.shape
        down = nn.Parameter((torch.randn(_RANK, inputs) / math.sqrt(3 * inputs)).to(weight))
        up = nn.Parameter(weight.new_zeros(outputs, _RANK))
        if self._start:
            down.data.copy_(self._start[f"{name}.down"])
            up.data.copy_(self._start[f"{name}.up"].float() / _SCALE)
        self.parameters |= {f"{name}.down": down, f"{name}.up": up}
        forward = Linear(weight, bias, self._dtype)
        backward = Linear(weight.T.contiguous(), bias.new_zeros(inputs), self._dtype)

        def project(states: Tensor) -> Tensor:
            states = states.to(self._dtype)
            frozen = _FrozenMap.apply(states, forward, backward)  # type: ignore[no-untyped-call]
            mapped = torch.addmm(frozen, states @ down.to(states).T, up.to(states).T, alpha=_SCALE)
            return functional.gelu(mapped) if gelu else mapped

        return project

    def __call__(self, states: Tensor) -> Tensor:
        states = states.to(self.device, torch.float32)
        for layer in self._layers:
            states = layer(states)
        return states

    def adapters(self) -> dict[str, Tensor]:
        """Return the adapters as they are stored: scaled, and in half precision."""
        return {
            name: (value.detach().cpu() * (_SCALE if name.endswith("up") else 1)).half()
            for name, value in self.parameters.items()
        }


def rate_at(step: int, steps: int) -> float:
    """Rise over the first twentieth of the steps, then fall to zero."""
    return min((step + 1) / (steps / 20 + 1), 1 - step / steps)


def fit_adapters(
    bags: Sequence[Bag], checkpoint: Path, seed: int, start: Trained | None = None
) -> tuple[dict[str, Tensor], EdgeNetwork]:
    """Go once over `bags`, from nothing or from `start`. A `checkpoint` that exists is resumed."""
    torch.manual_seed(seed)
    layers, head = _AdaptedLayers(start.adapters if start else {}), Encoder(layers=0)
    network = copy.deepcopy(start.network) if start else EdgeNetwork()
    parameters = [*layers.parameters.values(), *network.parameters()]
    rates = _FURTHER_RATES if start else _RATES
    optimizer = torch.optim.AdamW(
        [{"params": list(layers.parameters.values())}, {"params": list(network.parameters())}],
        fused=True,
    )
    order = random.Random(seed).sample(list(bags), len(bags))
    steps = math.ceil(len(order) / _BAGS_A_STEP)

    def gradients(share: Sequence[Bag]) -> tuple[Tensor, ...]:
        graphs = [graph for bag in share for graph in bag.graphs]
        states = [layers(graph["states"]) for graph in graphs]
        batch = collate([{k: v for k, v in graph.items() if k != "states"} for graph in graphs])
        entailment = torch.stack([head.logits(each) for each in states])
        outputs = network(batch, torch.cat(states).cpu(), entailment.cpu())
        return torch.autograd.grad(total_loss(share, batch, *outputs) / _BAGS_A_STEP, parameters)

    done = _restore(checkpoint, parameters, optimizer) if checkpoint.exists() else 0
    for step in track(range(done, steps), "Fitting adapters", steps - done):
        taken = order[step * _BAGS_A_STEP : (step + 1) * _BAGS_A_STEP]
        taken.sort(key=lambda bag: -sum(len(graph["ids"]) for graph in bag.graphs))
        count = math.ceil(len(taken) / _BAGS_A_CORE)
        shares = on_all_cores(gradients, [taken[start::count] for start in range(count)])
        for parameter, *parts in zip(parameters, *shares, strict=True):
            parameter.grad = torch.stack(parts).sum(0)
        nn.utils.clip_grad_norm_(parameters, 2.0)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * rate_at(step, steps)
        optimizer.step()
        if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == steps:
            _store(checkpoint, parameters, optimizer)
    return layers.adapters(), network


def _store(path: Path, parameters: Sequence[Tensor], optimizer: torch.optim.Optimizer) -> None:
    tensors = {
        f"{index}.{name}": value
        for index, parameter in enumerate(parameters)
        for name, value in {"value": parameter, **optimizer.state[parameter]}.items()
    }
    write_tensors(path, tensors)


def _restore(path: Path, parameters: Sequence[Tensor], optimizer: torch.optim.Optimizer) -> int:
    """Load a checkpoint and return how many steps it has behind it."""
    tensors = load_file(path)
    for key, value in tensors.items():
        index, _, name = key.partition(".")
        parameter = parameters[int(index)]
        if name == "value":
            parameter.data.copy_(value)
        else:
            optimizer.state[parameter][name] = value.to(parameter.device, copy=True)
    return int(tensors["0.step"])
