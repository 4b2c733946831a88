"""What is known about each token without a model: overlap, rarity and exact values."""

import typing
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from factcheck.text.rewrite import Span
from factcheck.text.terms import WORD, LooseTerm, fold, search_terms, term_of
from factcheck.types import Alignment
from factcheck.values.compare import Status

from .pairs import Pair

FEATURE_VERSION = 4
"""Raise this with any change to the extractor, the evidence or the features, and refit."""

_STATUSES = typing.get_args(Status)
_WORD_FEATURES = 10
_KINDS = ("passage", "field", "triple")
_VALUES_START = _WORD_FEATURES + 3 + len(_KINDS)
VALUE_FEATURES = slice(_VALUES_START, _VALUES_START + len(_STATUSES) + 1)
TOKEN_FEATURES = VALUE_FEATURES.stop


class Tokens:
    """Finds the tokens of one side of a pair by their place in its text."""

    def __init__(self, tokens: Sequence[tuple[int, Span]]) -> None:
        self._first = tokens[0][0] if tokens else 0
        self._starts = [start for _, (start, _) in tokens]
        self._ends = [end for _, (_, end) in tokens]

    def within(self, span: Span) -> range:
        first, past = bisect_right(self._ends, span[0]), bisect_left(self._starts, span[1])
        return range(self._first + first, self._first + past)


def _word_features(
    text: str, other: str, alignment: Alignment
) -> Iterator[tuple[Span, list[float]]]:
    """Describe each word of `text` by what `other`, the pair's other side, has of it."""
    words = list(WORD.finditer(text))
    folded = [fold(word[0]) for word in words]
    others = [fold(word) for word in WORD.findall(other)]
    runs = {tuple(others[i : i + size]) for size in (1, 2, 4) for i in range(len(others))}
    other_terms = search_terms(other)
    for index, word in enumerate(words):
        term = term_of(word[0])
        loose = {LooseTerm.of(term), LooseTerm.of(term[:4])} if term else set()
        yield (
            word.span(),
            [
                term is not None,
                term in other_terms,
                not loose.isdisjoint(other_terms),
                term in alignment.weights,
                alignment.weights.get(term or "", 0),
                index > 0 and word[0][0].isupper(),
                (folded[index],) in runs,
                index == 0 or tuple(folded[index - 1 : index + 1]) in runs,
                index + 1 == len(words) or tuple(folded[index : index + 2]) in runs,
                index > 2 and tuple(folded[index - 3 : index + 1]) in runs,
            ],
        )


def token_features(alignment: Alignment, pair: Pair) -> NDArray[np.float32]:
    features = np.zeros((len(pair.ids), TOKEN_FEATURES), np.float32)
    claim, evidence = Tokens(pair.claim_tokens), Tokens(pair.evidence_tokens)
    statement = alignment.claims.statement.text
    for tokens, text, other in (
        (claim, statement, pair.premise),
        (evidence, pair.premise, statement),
    ):
        words = _word_features(text, other, alignment)
        if rows := {at: values for span, values in words for at in tokens.within(span)}:
            features[list(rows), :_WORD_FEATURES] = list(rows.values())
    features[claim.within((0, len(statement))), _WORD_FEATURES] = 1
    for span in alignment.ambiguous:
        features[claim.within(span), _WORD_FEATURES + 1] = 1
    for fact, start in zip(alignment.evidence, pair.fact_starts, strict=True):
        positions = evidence.within((start, start + len(fact.reading)))
        features[positions, _WORD_FEATURES + 2] = fact.exclusive
        features[positions, _WORD_FEATURES + 3 + _KINDS.index(fact.kind)] = 1
    for comparison in alignment.values:
        positions = claim.within(comparison.value.span)
        features[positions, _VALUES_START + _STATUSES.index(comparison.status)] = 1
        features[positions, VALUE_FEATURES.stop - 1] = comparison.fit
    return features


def copied_share(features: NDArray[np.float32]) -> float:
    """Return the share of a claim's content words that the evidence has, given `token_features`."""
    content = features[(features[:, _WORD_FEATURES] > 0) & (features[:, 0] > 0)]
    return float(content[:, 1].mean()) if len(content) else 0.0
