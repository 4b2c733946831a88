"""Hugging Face models on this machine. They give likelihoods, so they rank a choice's options."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import torch

from ..errors import ModelError
from ..llm import transcript
from ..system.downloads import is_offline
from ..system.plugins import extra
from .questions import LETTERS, Question
from .requests import Request, Respondent

_NEW_TOKENS = {"yes-no": 10, "choice": 10, "cloze": 32, "open": 32}


def open_local(name: str) -> Respondent:
    transformers = extra("transformers", "probe")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = {"local_files_only": is_offline(), "trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(name, **source)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
        masked = any(kind.endswith("MaskedLM") for kind in config.architectures or ())
        kind = "Masked" if masked else "Seq2Seq" if config.is_encoder_decoder else "Causal"
        model = getattr(transformers, f"AutoModelFor{kind}LM").from_pretrained(
            name, dtype=torch.float32, use_safetensors=True, **source
        )
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise ModelError(
            f"The model {name} cannot be loaded ({cause}). Give a language model with "
            "safetensors weights, or NAME@URL for an endpoint."
        ) from None
    model.to("cuda" if torch.cuda.is_available() else "cpu")
    return (_Masked if masked else _Generative)(name, tokenizer, model)


class _Local:
    def __init__(self, name: str, tokenizer: Any, model: Any) -> None:
        self.name, self._tokenizer, self._model = name, tokenizer, model

    def _encode(self, texts: Sequence[str], **options: Any) -> Any:
        encoded = self._tokenizer(list(texts), padding=True, return_tensors="pt", **options)
        return encoded.to(self._model.device)


class _Masked(_Local):
    masked = True

    def _tokens(self, name: str) -> list[int]:
        return list(self._tokenizer.encode(f" {name}", add_special_tokens=False))

    def can_answer(self, question: Question) -> bool:
        """A mask holds one token, so a cloze is fair only if a true object is one, as in LAMA."""
        names = (name for each in question.fact.truths.values() for name in each)
        return question.form == "choice" or any(
            len(tokens := self._tokens(name)) == 1 and tokens[0] != self._tokenizer.unk_token_id
            for name in names
        )

    @torch.inference_mode()
    def _at_masks(self, question: Question, count: int) -> torch.Tensor:
        mask = self._tokenizer.mask_token
        before, _, after = question.statement("\0").replace(mask, " ").partition("\0")
        inputs = self._encode([before + " ".join([mask] * count) + after])
        logits = self._model(**inputs).logits[inputs["input_ids"] == self._tokenizer.mask_token_id]
        return torch.log_softmax(logits, -1)

    def _likelihood(self, question: Question, name: str) -> float:
        tokens = self._tokens(name) or [self._tokenizer.unk_token_id]
        return float(self._at_masks(question, len(tokens))[range(len(tokens)), tokens].mean())

    def reply(self, requests: Sequence[Request]) -> Iterator[tuple[Request, str]]:
        for request in requests:
            question = request.question
            if question.form == "choice":
                scores = [self._likelihood(question, name) for name in question.option_names]
                yield request, LETTERS[scores.index(max(scores))]
            else:
                yield request, self._tokenizer.decode(self._at_masks(question, 1).argmax(-1))


class _Generative(_Local):
    masked = False

    def __init__(self, name: str, tokenizer: Any, model: Any) -> None:
        super().__init__(name, tokenizer, model)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        self._causal = not model.config.is_encoder_decoder

    def can_answer(self, question: Question) -> bool:
        return True

    def reply(self, requests: Sequence[Request]) -> Iterator[tuple[Request, str]]:
        for form, group in groupby(requests, lambda request: request.question.form):
            alike = list(group)
            if form == "choice" and self._causal:
                yield from ((request, self._rank(request.question)) for request in alike)
            else:
                yield from zip(alike, self._generate(alike, _NEW_TOKENS[form]), strict=True)

    @torch.inference_mode()
    def _rank(self, question: Question) -> str:
        """Choose the option whose whole statement is likeliest, as BEAR does."""
        start = self._tokenizer.bos_token or self._tokenizer.eos_token
        texts = [start + self._as_text(question.statement(name)) for name in question.option_names]
        inputs = self._encode(texts, add_special_tokens=False, padding_side="right")
        following = torch.log_softmax(self._model(**inputs).logits[:, :-1], -1)
        each = following.gather(2, inputs["input_ids"][:, 1:, None])[..., 0]
        return LETTERS[int((each * inputs["attention_mask"][:, 1:]).sum(1).argmax())]

    def _as_text(self, text: str) -> str:
        """Keep a graph's names from being read as the model's control tokens."""
        for token in self._tokenizer.all_special_tokens:
            text = text.replace(token, " ")
        return text

    def _prompt(self, request: Request) -> str:
        turns = [turn | {"content": self._as_text(turn["content"])} for turn in request.turns]
        if not self._tokenizer.chat_template:
            return f"{transcript(turns)}\nAnswer:"
        return str(
            self._tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        )

    @torch.inference_mode()
    def _generate(self, requests: Sequence[Request], tokens: int) -> list[str]:
        inputs = self._encode(
            list(map(self._prompt, requests)),
            add_special_tokens=not self._tokenizer.chat_template,
            padding_side="left" if self._causal else "right",
        )
        output = self._model.generate(
            **inputs,
            max_new_tokens=tokens,
            do_sample=False,
            pad_token_id=self._tokenizer.pad_token_id,
        )
        new = output[:, inputs["input_ids"].shape[1] :] if self._causal else output
        return [
            text.strip() for text in self._tokenizer.batch_decode(new, skip_special_tokens=True)
        ]
