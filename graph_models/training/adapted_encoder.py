"""The encoder as it is trained: frozen, but for low-rank adapters above its lowest layers."""

import math
from collections.abc import Mapping
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from .. import shipped
from ..deberta import FROZEN_LAYERS, LAYERS, Layer, Projection, layer_matrices, layer_positions
from ..encoder import Encoder, load_weights
from ..linear import ByteLinear, Linear, quantise
from ..runtime import ACTIVATIONS, best_runtime

_RANK = 16
_SCALE = 2.0


class _FrozenMap(torch.autograd.Function):
    """A linear map whose weights take no gradient, so both directions can use packed weights."""

    @staticmethod
    def forward(context: Any, states: Tensor, forward: Projection, backward: Projection) -> Tensor:
        context.backward_map = backward
        return forward(states).to(states.dtype)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.backward_map(gradient.contiguous()).to(gradient.dtype), None, None


class AdaptedEncoder(Encoder):
    def __init__(self) -> None:
        super().__init__(layers=FROZEN_LAYERS)
        _, self._dtype, eight_bit = best_runtime()
        self._activations = load_file(shipped.verified(ACTIVATIONS)) if eight_bit else {}
        weights = load_weights(self.device)
        self.parameters: dict[str, nn.Parameter] = {}
        for index in range(FROZEN_LAYERS, LAYERS):
            maps = {
                name: self._adapt(f"{index}.{name}", *matrices, gelu=name == "expand")
                for name, matrices in layer_matrices(weights, index).items()
            }
            positions = layer_positions(weights, index).to(self._dtype)
            self.layers.append(Layer(weights, index, positions, maps))

    def _adapt(self, name: str, weight: Tensor, bias: Tensor, gelu: bool) -> Projection:
        outputs, inputs = weight.shape
        down = nn.Parameter((torch.randn(_RANK, inputs) / math.sqrt(3 * inputs)).to(weight))
        up = nn.Parameter(weight.new_zeros(outputs, _RANK))
        self.parameters |= {f"{name}.down": down, f"{name}.up": up}
        forward, backward = self._frozen_maps(name, weight, bias)

        def project(states: Tensor) -> Tensor:
            states = states.to(self._dtype)
            frozen = _FrozenMap.apply(states, forward, backward)  # type: ignore[no-untyped-call]
            mapped = frozen.addmm_(states @ down.to(states).T, up.to(states).T, alpha=_SCALE)
            return functional.gelu(mapped) if gelu else mapped

        return project

    def _frozen_maps(
        self, name: str, weight: Tensor, bias: Tensor
    ) -> tuple[Projection, Projection]:
        """Return a map and its transpose. In 8 bits a step is a quarter faster, and as good."""
        transposed, zeros = weight.T.contiguous(), bias.new_zeros(weight.shape[1])
        if not self._activations:
            return Linear(weight, bias, self._dtype), Linear(transposed, zeros, self._dtype)
        forward = quantise(weight, bias, *self._activations[name].float())
        backward = quantise(transposed, zeros, torch.zeros_like(bias), torch.ones_like(bias))
        return (
            ByteLinear(forward, gelu=False, after_gelu=name.endswith("contract")),
            ByteLinear(backward, gelu=False, after_gelu=False),
        )

    def adapters(self) -> dict[str, Tensor]:
        """Return the adapters as they are stored: scaled, and in half precision."""
        return {
            name: (value.detach().cpu() * (_SCALE if name.endswith("up") else 1)).half()
            for name, value in self.parameters.items()
        }

    def load(self, adapters: Mapping[str, Tensor]) -> None:
        """A layer that has no adapters among these starts from nothing."""
        for name, value in adapters.items():
            self.parameters[name].data.copy_(value.float() / (_SCALE if name.endswith("up") else 1))
