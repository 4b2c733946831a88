"""The zero-shot scorer: the encoder's own entailment judgement, with nothing fitted."""

from collections.abc import Sequence
from types import MappingProxyType

import torch

from factcheck.text.rewrite import Span, overlap
from factcheck.text.terms import terms_of
from factcheck.types import Alignment, Judgement

from .encoder import Encoder, load_tokenizer
from .pairs import make_pair, premise_of
from .workers import on_all_cores

_BALANCED = 0.5


class NLIScorer:
    """Reads each sentence once. If it fails, looks for the edge at fault."""

    thresholds = MappingProxyType({"balanced": _BALANCED})
    reads_evidence_graphs = False

    def __init__(self) -> None:
        self._encoder = Encoder()
        self._tokenizer = load_tokenizer()
        self.fingerprint = f"nli-1 {self._encoder.fingerprint}"

    def score(self, alignments: Sequence[Alignment]) -> list[list[Judgement]]:
        pairs = [make_pair(self._tokenizer, each, with_question=False).ids for each in alignments]
        sentences = on_all_cores(self._entail, pairs, len)
        return list(map(self._share_out, alignments, sentences))

    @torch.inference_mode()
    def _entail(self, ids: Sequence[int]) -> Judgement:
        logits = self._encoder.logits(self._encoder.states([ids])[0])
        supported, _, contradicted = logits.softmax(0).tolist()
        return Judgement(supported, contradicted)

    def _share_out(self, alignment: Alignment, sentence: Judgement) -> list[Judgement]:
        """Give a failing sentence's score to the edges whose words the evidence lacks."""
        edges = alignment.claims.edges
        if sentence.supported >= _BALANCED:
            return [sentence] * len(edges)
        premise = premise_of(alignment)[0]
        stated = set(terms_of(premise))
        statement = alignment.claims.statement

        unmatched = [
            statement.to_source(each.value.span)
            for each in alignment.values
            if each.status != "equal"
        ]

        def is_new(span: Span) -> bool:
            if any(overlap(span, value) for value in unmatched):
                return True
            return not stated.issuperset(terms_of(statement.excerpt(span)))

        blames = [tuple(filter(is_new, edge.adds)) for edge in edges]
        if not any(blames):
            # Every word is there, so they are wrongly joined. Reading each edge alone shows where.
            alone = [sentence]
            if len(edges) > 1:
                pairs = [self._tokenizer.encode(premise, edge.text).ids for edge in edges]
                alone = on_all_cores(self._entail, pairs)
            worst = min(alone, key=lambda judgement: judgement.supported)
            return [sentence if judgement is worst else judgement for judgement in alone]
        cleared = Judgement(_BALANCED + sentence.supported / 2, 0.0)
        return [
            Judgement(sentence.supported, sentence.contradicted, blame) if blame else cleared
            for blame in blames
        ]
