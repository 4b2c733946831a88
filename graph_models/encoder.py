"""The NLI encoder: getting it, loading it and running it."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file
from tokenizers import Regex, Tokenizer, normalizers
from torch import Tensor
from torch.nn import functional

from .deberta import LAYERS, Weights, layer_norm, through
from .hub import hub_folder
from .in_step import in_step
from .runtime import Runtime, best_runtime, build_layers
from .workers import in_packs, on_all_cores, thread_count

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
_FILES = {
    "config.json": "a6c616d6dabeacf90fd0e776c741d3f0f30a05533ccf0bd3b5b62e94cfaa8d57",
    "tokenizer.json": "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
    "model.safetensors": "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
}
CHECKSUM = _FILES["model.safetensors"]
_PACK = 256  # tokens, of several pairs, that go through together
# Between these, the cores share each layer. With more for each core, they end together anyway.
_FEW_TOKENS, _MANY_TOKENS = 48, 1024

Result = TypeVar("Result")


def model_folder() -> Path:
    return hub_folder("deberta-v3-base-nli", REPOSITORY, _REVISION, _FILES)


def load_tokenizer() -> Tokenizer:
    return _tokenizer_in(model_folder())


@cache
def _tokenizer_in(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    # "[SEP]" in checked text stays text. It is a piece of the vocabulary too, so it is respelt.
    tokenizer.encode_special_tokens = True
    marks = normalizers.Replace(Regex(r"\[(?=(?:SEP|CLS|PAD|UNK|MASK)\])"), "(")
    tokenizer.normalizer = normalizers.Sequence([tokenizer.normalizer, marks])
    return tokenizer


def load_weights(device: str) -> Weights:
    return load_file(model_folder() / "model.safetensors", device)


class Encoder:
    """Gives each token's state, and the pair's entailment, neutral and contradiction logits."""

    def __init__(
        self,
        adapters: Weights | None = None,
        layers: int = LAYERS,
        runtime: Runtime | None = None,
    ) -> None:
        runtime = runtime or best_runtime()
        self.device = runtime.device
        self.fingerprint = f"{CHECKSUM[:12]} {runtime}"
        # Only whole numbers add up the same in any company.
        self._pack = _PACK if runtime.eight_bit else 0
        weights = load_weights(self.device)
        # Left mapped from the file: only the rows of words that occur are ever read.
        self._embeddings = weights["deberta.embeddings.word_embeddings.weight"]
        self._norm = layer_norm(weights, "deberta.embeddings")
        self.layers = build_layers(weights, adapters or {}, layers, runtime)
        labels = json.loads((model_folder() / "config.json").read_bytes())["label2id"]
        order = [labels[name] for name in ("entailment", "neutral", "contradiction")]
        parts = ("weight", "bias")
        self._pooler = [weights[f"pooler.dense.{part}"].float() for part in parts]
        self._classifier = [weights[f"classifier.{part}"].float()[order] for part in parts]

    def states(self, pairs: Sequence[Sequence[int]]) -> list[Tensor]:
        """Return the states of each pair of token ids, on this thread."""
        return through(self.layers, list(map(self._embedded, pairs)))

    def read(
        self, pairs: Sequence[Sequence[int]], use: Callable[[int, Tensor], Result]
    ) -> list[Result]:
        """On all cores, return what `use` makes of each pair's place in the list and its states."""
        places, cores = range(len(pairs)), thread_count()
        use = torch.inference_mode()(use)
        if self._pack and cores > 1 and _FEW_TOKENS <= sum(map(len, pairs)) <= cores * _MANY_TOKENS:
            states = in_step(self.layers, on_all_cores(self._embedded, pairs))
            return on_all_cores(lambda at: use(at, states[at]), places)

        @torch.inference_mode()
        def together(pack: list[int]) -> list[Result]:
            return list(map(use, pack, self.states([pairs[at] for at in pack])))

        return in_packs(together, places, lambda at: len(pairs[at]), self._pack)

    def _embedded(self, ids: Sequence[int]) -> Tensor:
        return self._norm(self._embeddings[torch.tensor(ids, device=self.device)].float())

    def logits(self, states: Tensor) -> Tensor:
        pooled = functional.gelu(functional.linear(states[0], *self._pooler))
        return functional.linear(pooled, *self._classifier)
