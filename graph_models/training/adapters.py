"""Training the encoder's adapters together with the graph network."""

import math
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from factcheck.system.progress import track

from ..batching import collate
from ..network import EdgeNetwork
from ..tensor_files import write_tensors
from ..workers import on_all_cores
from .adapted_encoder import AdaptedEncoder
from .loss import Bag, entailment_loss, total_loss

_BAGS_A_STEP = 20
_SHARES_A_STEP = 4
_FIRST_RATE, _LATER_RATE = 7e-4, 5.5e-4
_CHECKPOINT_STEPS = 100

Fitted = tuple[dict[str, Tensor], EdgeNetwork]


def rate_at(step: int, steps: int) -> float:
    """Rise over the first twentieth of the steps, then fall to zero."""
    return min((step + 1) / (steps / 20 + 1), 1 - step / steps)


def fit_adapters(
    bags: Sequence[Bag], checkpoint: Path, seed: int, start: Fitted | None = None
) -> Fitted:
    """Go once over `bags`, from `start` or from nothing. A `checkpoint` that exists is resumed.

    It also keeps each step's loss. In a first pass those bags were unseen: a learning curve.
    """
    torch.manual_seed(seed)
    encoder, network = AdaptedEncoder(), EdgeNetwork()
    if start:
        encoder.load(start[0])
        network.load_state_dict(start[1].state_dict())
    parameters = [*encoder.parameters.values(), *network.parameters()]
    optimizer = torch.optim.AdamW(parameters, fused=True)
    rate = _LATER_RATE if start else _FIRST_RATE
    order = random.Random(seed).sample(list(bags), len(bags))
    steps = math.ceil(len(order) / _BAGS_A_STEP)

    def gradients(share: Sequence[Bag]) -> tuple[Tensor, ...]:
        graphs = [graph for bag in share for graph in bag.graphs]
        states, batch = encoder.states([graph["ids"].tolist() for graph in graphs]), collate(graphs)
        entailment = torch.stack([encoder.logits(each) for each in states]).cpu()
        loss = total_loss(share, batch, *network(batch, torch.cat(states).cpu(), entailment))
        loss = (loss + entailment_loss(share, entailment)) / _BAGS_A_STEP
        return loss.detach(), *torch.autograd.grad(loss, parameters)

    losses = _restore(checkpoint, parameters, optimizer) if checkpoint.exists() else []
    for step in track(range(len(losses), steps), "Fitting adapters", steps - len(losses)):
        shares = _even_shares(order[step * _BAGS_A_STEP : (step + 1) * _BAGS_A_STEP])
        loss, *sums = (sum(parts) for parts in zip(*on_all_cores(gradients, shares), strict=True))
        for parameter, gradient in zip(parameters, sums, strict=True):
            parameter.grad = torch.as_tensor(gradient)
        nn.utils.clip_grad_norm_(parameters, 2.0)
        optimizer.param_groups[0]["lr"] = rate * rate_at(step, steps)
        optimizer.step()
        losses.append(float(loss))
        if len(losses) % _CHECKPOINT_STEPS == 0 or len(losses) == steps:
            _store(checkpoint, parameters, optimizer, losses)
    return encoder.adapters(), network.eval()


def _even_shares(bags: Sequence[Bag]) -> list[list[Bag]]:
    """Deal the bags out by their tokens, so that the cores end together."""
    shares: list[list[Bag]] = [[] for _ in range(min(_SHARES_A_STEP, len(bags)))]
    for bag in sorted(bags, key=lambda bag: -bag.tokens):
        min(shares, key=lambda share: sum(each.tokens for each in share)).append(bag)
    return shares


def _store(
    path: Path,
    parameters: Sequence[Tensor],
    optimizer: torch.optim.Optimizer,
    losses: Sequence[float],
) -> None:
    tensors = {
        f"{index}.{name}": value
        for index, parameter in enumerate(parameters)
        for name, value in {"value": parameter, **optimizer.state[parameter]}.items()
    }
    write_tensors(path, tensors | {"losses": torch.tensor(losses)})


def _restore(
    path: Path, parameters: Sequence[Tensor], optimizer: torch.optim.Optimizer
) -> list[float]:
    """Load a checkpoint and return the loss of each step that it has behind it."""
    tensors = load_file(path)
    losses = tensors.pop("losses")
    for key, value in tensors.items():
        index, _, name = key.partition(".")
        parameter = parameters[int(index)]
        if name == "value":
            parameter.data.copy_(value)
        else:
            optimizer.state[parameter][name] = value.to(parameter.device, copy=True)
    return losses.tolist()
