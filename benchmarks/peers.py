"""Other detectors' architectures with random weights, which cost what the real ones do.

Each reads the whole prompt once, as its package does. Our tokenizer counts its tokens.
"""

import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import torch
from torch import Tensor, nn

import factcheck
from factcheck.inputs.rows import Row

Detector = Callable[[Row], float | None]
"""Checks a row. It may return its own estimate of the seconds that the whole check takes."""

_LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 28,
    "num_attention_heads": 16,
    "intermediate_size": 2624,
}
_ETTIN_68M = {
    "hidden_size": 512,
    "num_hidden_layers": 19,
    "num_attention_heads": 8,
    "intermediate_size": 768,
}
_FLAN_T5_BASE = {
    "d_model": 768,
    "d_ff": 2048,
    "num_layers": 12,
    "num_heads": 12,
    "feed_forward_proj": "gated-gelu",
}


def ours(name: str) -> Any:
    return import_module(f"factcheck.graph_models.{name}")


def _premise(row: Row) -> str:
    return " ".join([row.question or "", *map(str, row.context)])


def _whole_prompt(model: Any) -> Detector:
    tokenizer = ours("encoder").load_tokenizer()
    model.eval()

    @torch.inference_mode()
    def detect(row: Row) -> None:
        model(torch.tensor([tokenizer.encode(_premise(row), row.response).ids]) % 30_000)

    return detect


def _modernbert(**sizes: int) -> Any:
    transformers: Any = import_module("transformers")
    return transformers.ModernBertForTokenClassification(transformers.ModernBertConfig(**sizes))


def hhem() -> Detector:
    transformers: Any = import_module("transformers")
    config = transformers.T5Config(**_FLAN_T5_BASE)
    return _whole_prompt(transformers.T5ForTokenClassification(config))


class _OnOurRuntime(nn.Module):
    def __init__(self, plain: nn.Linear) -> None:
        super().__init__()
        linear, runtime = ours("linear"), ours("runtime").best_runtime()
        weight, bias = plain.weight.detach(), torch.zeros(plain.out_features)
        if runtime.eight_bit:
            even = torch.zeros(plain.in_features), torch.ones(plain.in_features)
            self._map = linear.ByteLinear(linear.quantise(weight, bias, *even), False, False)
        else:
            self._map = linear.Linear(weight, bias, runtime.dtype)

    def forward(self, states: Tensor) -> Tensor:
        mapped: Tensor = self._map(states[0])[None].to(states.dtype)
        return mapped


def lettucedetect_on_our_runtime() -> Detector:
    model = _modernbert()
    for parent in list(model.model.layers.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, _OnOurRuntime(child))
    return _whole_prompt(model.to(ours("runtime").best_runtime().dtype))


def grapheval() -> Detector:
    """One full-context pass a triple on our encoder. One pass a core is timed, then scaled."""
    encoder, tokenizer = ours("encoder").Encoder(), ours("encoder").load_tokenizer()
    triples_of = factcheck.Checker(scorer=_NoScorer())
    cores = torch.get_num_threads()

    def detect(row: Row) -> float:
        claims = triples_of.check(row.response, context="None.", question=row.question).claims
        texts = [f"{each.subject} {each.relation} {each.object}" for each in claims[:cores]]
        start = time.perf_counter()
        pairs = [[tokenizer.encode(_premise(row), text).ids] for text in texts]
        ours("workers").on_all_cores(torch.inference_mode()(encoder.states), pairs)
        return (time.perf_counter() - start) * -(-len(claims) // cores)

    return detect


class _NoScorer:
    fingerprint, reads_evidence_graphs = "none", False

    def __init__(self) -> None:
        self.thresholds: Any = {"balanced": 0.5}

    def score(self, alignments: Any) -> Any:
        return [[factcheck.types.Judgement(1, 0)] * len(a.claims.edges) for a in alignments]


def default_checker() -> Detector:
    checker = factcheck.Checker()

    def detect(row: Row) -> None:
        checker.check(row.response, context=row.context, question=row.question)

    return detect


DETECTORS: dict[str, Callable[[], Detector]] = {
    "factcheck": default_checker,
    "LettuceDetect base": lambda: _whole_prompt(_modernbert()),
    "LettuceDetect large": lambda: _whole_prompt(_modernbert(**_LARGE)),
    "TinyLettuce-68M": lambda: _whole_prompt(_modernbert(**_ETTIN_68M)),
    "HHEM": hhem,
    "LettuceDetect base on our runtime": lettucedetect_on_our_runtime,
    "GraphEval's recipe on our runtime": grapheval,
}
