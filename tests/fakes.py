"""Plug-ins with no model, for testing what surrounds one."""

from factcheck.types import ClaimGraph, Judgement


class ConstantScorer:
    fingerprint = "constant"
    reads_evidence_graphs = True

    def __init__(self, supported, contradicted=0.0):
        self.thresholds = {"balanced": 0.5}
        self._judgement = Judgement(supported, contradicted)
        self.seen = []

    def score(self, alignments):
        self.seen += alignments
        return [[self._judgement] * len(alignment.claims.edges) for alignment in alignments]


class SilentExtractor:
    """Finds nothing."""

    fingerprint = "silent"

    def extract(self, documents):
        return [[ClaimGraph(each, ()) for each in document.sentences] for document in documents]
