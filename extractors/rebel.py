"""REBEL: Wikidata's relations, written by a BART model. Its licence is non-commercial."""

import os
import re
from collections.abc import Sequence
from threading import Lock
from typing import Any

import torch

from factcheck.errors import ModelError
from factcheck.references.kg.wording import triple_sentence
from factcheck.system import plugins
from factcheck.system.downloads import cause_of, hub_closed_if_offline
from factcheck.text.rewrite import Rewrite
from factcheck.types import Alignment, ClaimGraph, Edge, Fact, Phrase, Sentence

from .anchoring import Found, ModelExtractor, anchored

MODEL = "Babelscape/rebel-large"
_BATCH = 8
# As on the model's card, but only the best beam is kept.
_GENERATION = {"max_length": 256, "length_penalty": 0.0, "num_beams": 3}
_MARK = re.compile(r"(<triplet>|<subj>|<obj>)")
_STATED = 0.5


def parse_triples(output: str) -> list[tuple[str, str, str]]:
    """Read `<triplet> head <subj> tail <obj> relation`, passing over what is incomplete."""
    pieces = _MARK.split(re.sub(r"</?s>|<pad>", "", output))
    triples = []
    head = tail = ""
    for mark, text in zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True):
        if mark == "<obj>" and head and tail and text:
            triples.append((head, text, tail))
        head, tail = (text, "") if mark == "<triplet>" else (head, text if mark == "<subj>" else "")
    return list(dict.fromkeys(triples))


class RebelExtractor(ModelExtractor):
    """`model` is a name on Hugging Face or a folder; by default, FACTCHECK_REBEL_MODEL or REBEL."""

    def __init__(self, model: str | os.PathLike[str] | None = None) -> None:
        transformers = plugins.extra("transformers", "rebel")
        name = str(model or os.environ.get("FACTCHECK_REBEL_MODEL") or MODEL)
        try:
            with hub_closed_if_offline():
                self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                    name, trust_remote_code=False
                )
                self._model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                    name, use_safetensors=True, trust_remote_code=False
                )
        except Exception as error:  # each file's reader has its own exception types
            raise ModelError(
                f"REBEL cannot be loaded from {name} ({cause_of(error)}). With a network "
                "connection, run: factcheck download --extractor rebel"
            ) from error
        super().__init__()
        self._model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self._generating = Lock()
        self.fingerprint = f"rebel-1 {name}"

    def generate(self, statements: Sequence[str]) -> list[str]:
        outputs: list[str] = []
        for start in range(0, len(statements), _BATCH):
            with self._generating, torch.inference_mode():
                # Whatever is cut off here gets no triple, and so is checked as a claim of its own.
                inputs = self._tokenizer(
                    list(statements[start : start + _BATCH]),
                    max_length=256,
                    padding=True,
                    truncation=True,
                    return_tensors="pt",
                ).to(self._model.device)
                ids = self._model.generate(
                    inputs["input_ids"], attention_mask=inputs["attention_mask"], **_GENERATION
                )
                outputs += self._tokenizer.batch_decode(ids, skip_special_tokens=False)
        return outputs

    def triples(self, statements: Sequence[str]) -> Sequence[Sequence[Found]]:
        return list(map(stated_triples, statements, self.generate(statements)))


def stated_triples(statement: str, output: str) -> list[Found]:
    """Keep what the sentence says. REBEL also writes what it remembers, and ignores negation."""
    found = []
    for head, relation, tail in parse_triples(output):
        subject = anchored(statement, head)
        value = anchored(statement, tail, subject.span)
        if subject.span and value.span and subject.span != value.span:
            found.append(Found(subject, Phrase(relation), value))
    questions = [_entailment(statement, triple) for triple in found]
    judgements = plugins.shared("scorer", "nli").score(questions) if found else []
    return [
        triple
        for triple, (judged,) in zip(found, judgements, strict=True)
        if judged.supported >= _STATED
    ]


def _entailment(statement: str, triple: Found) -> Alignment:
    text = triple_sentence(triple.subject.text, triple.relation.text, triple.object.text)
    claim = ClaimGraph(Sentence(0, Rewrite(text)), (Edge(*triple[:3], adds=((0, len(text)),)),))
    return Alignment(claim, (Fact(statement, statement, ""),), (), {}, ())
