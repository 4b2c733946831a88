"""The NLI encoder: getting it, loading it and running it."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Regex, Tokenizer, normalizers
from torch import Tensor
from torch.nn import functional

from factcheck.downloads import fetch_once, verify
from factcheck.errors import ModelError

from .deberta import LAYERS, Weights, frozen_layer, layer_norm

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
_FILES = {
    "config.json": "a6c616d6dabeacf90fd0e776c741d3f0f30a05533ccf0bd3b5b62e94cfaa8d57",
    "tokenizer.json": "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
    "model.safetensors": "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
}
CHECKSUM = _FILES["model.safetensors"]


def _download(folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    for name, checksum in _FILES.items():
        hf_hub_download(REPOSITORY, name, revision=_REVISION, local_dir=folder)
        verify(folder / name, checksum)
    shutil.rmtree(folder / ".cache", ignore_errors=True)


def model_folder() -> Path:
    return fetch_once(f"deberta-v3-base-nli-{_REVISION[:8]}", _download)


def load_tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(model_folder() / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    # "[SEP]" in checked text stays text. It is a piece of the vocabulary too, so it is respelt.
    tokenizer.encode_special_tokens = True
    marks = normalizers.Replace(Regex(r"\[(?=(?:SEP|CLS|PAD|UNK|MASK)\])"), "(")
    tokenizer.normalizer = normalizers.Sequence([tokenizer.normalizer, marks])
    return tokenizer


def load_weights(device: str) -> Weights:
    folder = model_folder()
    try:
        return load_file(folder / "model.safetensors", device)
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f"The encoder in {folder} is damaged ({error}). "
            "Delete that folder and run `factcheck download`."
        ) from error


def best_runtime() -> tuple[str, torch.dtype]:
    """Choose the device, and bfloat16 only where the CPU multiplies it natively."""
    if torch.cuda.is_available():
        return "cuda", torch.float32
    return "cpu", torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Encoder:
    """Gives each token's state, and the pair's entailment, neutral and contradiction logits."""

    def __init__(
        self,
        adapters: Weights | None = None,
        layers: int = LAYERS,
        runtime: tuple[str, torch.dtype] | None = None,
    ) -> None:
        self.device, dtype = runtime or best_runtime()
        self.fingerprint = f"{CHECKSUM[:12]} {dtype}"
        weights = load_weights(self.device)
        # Left mapped from the file: only the rows of words that occur are ever read.
        self._embeddings = weights["deberta.embeddings.word_embeddings.weight"]
        self._norm = layer_norm(weights, "deberta.embeddings")
        self._layers = [frozen_layer(weights, i, dtype, adapters or {}) for i in range(layers)]
        labels = json.loads((model_folder() / "config.json").read_bytes())["label2id"]
        order = [labels[name] for name in ("entailment", "neutral", "contradiction")]
        parts = ("weight", "bias")
        self._pooler = [weights[f"pooler.dense.{part}"].float() for part in parts]
        self._classifier = [weights[f"classifier.{part}"].float()[order] for part in parts]

    def states(self, ids: Sequence[int]) -> Tensor:
        embedded = self._embeddings[torch.tensor(ids, device=self.device)]
        return self.resume(self._norm(embedded.float()), 0)

    def resume(self, states: Tensor, layers_done: int) -> Tensor:
        states = states.to(self.device, torch.float32)
        for layer in self._layers[layers_done:]:
            states = layer(states)
        return states

    def logits(self, states: Tensor) -> Tensor:
        pooled = functional.gelu(functional.linear(states[0], *self._pooler))
        return functional.linear(pooled, *self._classifier)
