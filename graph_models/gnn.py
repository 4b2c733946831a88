"""The default scorer: a graph network on the states of the adapted encoder."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Self

from cachetools import LRUCache
from torch import Tensor

from factcheck.types import Alignment, Edge, Judgement, Route

from .batching import collate
from .encoder import Encoder, load_tokenizer
from .joint_graph import Graph, joint_graph
from .pairs import make_pair
from .weights_file import SHIPPED, load_weights

PLAINLY_SUPPORTED = 0.7
"""A sentence with an edge below this gets a second look: what bears it out may have been left."""
_AT_ONCE = 256
_MATCHES_KEPT = 20_000
_MATCHED = 0.5
_PATH_ODDS = 0.15  # some path joins almost any two entities, so one must fit well to count
_BLAME_SHARE = 0.5  # a span is blamed if it is at least this likely to be wrong, beside the worst

Wording = tuple[object, ...]


class GNNScorer:
    """One encoder pass a sentence serves all of its edges."""

    reads_evidence_graphs = True

    def __init__(self, weights: Path = SHIPPED) -> None:
        trained = load_weights(weights)
        self._network = trained.network
        self._pair = partial(make_pair, load_tokenizer(), with_question=trained.reads_question)
        self.encoder = Encoder(trained.adapters)
        # With the names masked, the same few pairs come again and again.
        self._matches: LRUCache[Wording, Judgement] = LRUCache(_MATCHES_KEPT)
        self._lock = Lock()
        self.thresholds = trained.thresholds
        self.fingerprint = f"gnn {trained.checksum[:16]} {self.encoder.fingerprint}"

    @classmethod
    def from_file(cls, weights: str | os.PathLike[str]) -> Self:
        return cls(Path(weights))

    def score(self, alignments: Sequence[Alignment]) -> list[list[Judgement]]:
        parts = (alignments[at : at + _AT_ONCE] for at in range(0, len(alignments), _AT_ONCE))
        return [judgements for part in parts for judgements in self._score(part)]

    def _score(self, alignments: Sequence[Alignment]) -> list[list[Judgement]]:
        routes = (route for each in alignments for own in each.groundings for route in own.routes)
        masked = {_wording(route.masked): route.masked for route in routes}
        with self._lock:
            matches = {key: self._matches[key] for key in masked if key in self._matches}
        new = [key for key in masked if key not in matches]
        whole = [each for each in alignments if not _is_settled_by_routes(each)]
        judged = self._judge([*map(masked.__getitem__, new), *whole])
        matches |= {key: next(judged)[0] for key in new}
        with self._lock:
            self._matches.update(matches)
        return [
            _with_routes(
                each, None if _is_settled_by_routes(each) else _asking(next(judged)), matches
            )
            for each in alignments
        ]

    def _judge(self, alignments: Sequence[Alignment]) -> Iterator[list[Judgement]]:
        graphs = [joint_graph(each, self._pair(each)) for each in alignments]
        pairs = [graph["ids"].tolist() for graph in graphs]
        outputs = self.encoder.read(pairs, lambda at, states: self._classify(graphs[at], states))
        return map(_judgements, alignments, outputs)

    def _classify(self, graph: Graph, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        entailment = self.encoder.logits(states)[None]
        logits, blame = self._network(collate([graph]), states.cpu(), entailment.cpu())
        supported = self._network.support(logits)
        return supported, (1 - supported) * logits[:, 1:].softmax(1)[:, 0], blame.sigmoid()


def _judgements(alignment: Alignment, outputs: tuple[Tensor, Tensor, Tensor]) -> list[Judgement]:
    supported, contradicted, blame = (output.tolist() for output in outputs)
    remaining = iter(blame)
    judgements = []
    for edge, *probabilities in zip(alignment.claims.edges, supported, contradicted, strict=True):
        wrong = list(islice(remaining, len(edge.adds)))
        spans = (s for s, p in zip(edge.adds, wrong, strict=True) if p >= _BLAME_SHARE * max(wrong))
        judgements.append(Judgement(probabilities[0], probabilities[1], tuple(spans)))
    return _no_surer_than_what_they_extend(alignment.claims.edges, judgements)


def _no_surer_than_what_they_extend(
    edges: Sequence[Edge], judgements: Sequence[Judgement]
) -> list[Judgement]:
    """If nobody won the medal, nobody won it in 1990."""
    by_words = {
        (edge.subject, edge.text): each for edge, each in zip(edges, judgements, strict=True)
    }
    capped = []
    for edge, own in zip(edges, judgements, strict=True):
        words = edge.text.split(" ")
        starts = (" ".join(words[:count]) for count in range(1, len(words)))
        extended = filter(None, (by_words.get((edge.subject, start)) for start in starts))
        weakest = min([own, *extended], key=lambda each: each.supported)
        capped.append(own if edge.negated else replace(weakest, blame=own.blame))
    return capped


def _asking(judgements: Sequence[Judgement]) -> list[Judgement]:
    return [
        replace(each, wants_more_evidence=each.supported < PLAINLY_SUPPORTED) for each in judgements
    ]


def _wording(masked: Alignment) -> Wording:
    return masked.claims, masked.evidence


def _is_settled_by_routes(alignment: Alignment) -> bool:
    return any(grounding.is_whole for grounding in alignment.groundings)


def _along(route: Route, match: Judgement, is_about_a_third: bool) -> Judgement:
    supported = match.supported
    if len(route.facts) > 1 and not is_about_a_third:
        supported = _PATH_ODDS * supported / (_PATH_ODDS * supported + 1 - supported)
    return replace(match, supported=supported, cites=route.facts, blame=())


def _with_routes(
    alignment: Alignment, own: list[Judgement] | None, matches: Mapping[Wording, Judgement]
) -> list[Judgement]:
    """An edge between two entities is supported no better than by its best fact or path."""
    judgements = own or [Judgement(1.0, 0.0)] * len(alignment.claims.edges)
    for edges, routes, _, is_about_a_third in alignment.groundings:
        found = (
            _along(route, matches[_wording(route.masked)], is_about_a_third) for route in routes
        )
        best = max(found, key=lambda each: each.supported, default=Judgement(0.0, 0.0))
        for place in edges:
            if best.supported <= judgements[place].supported:
                judgements[place] = best
            elif best.supported >= _MATCHED:
                judgements[place] = replace(judgements[place], cites=best.cites)
    return judgements
