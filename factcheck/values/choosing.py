"""Choosing a claim's formula by its words, with a small network. It never sees a result."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from math import log1p
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from ..errors import ModelError
from ..system.checksums import damage_in
from ..text.terms import terms_of
from .figures import Figure, Terms, Wording, label_terms
from .formulas import (
    CUES,
    OPERATIONS,
    Formula,
    Grouping,
    closeness,
    cues_in,
    orientation,
    quoted,
)
from .kinds import Quantity
from .selecting import MONEY

WEIGHTS_NAME = "formulas.safetensors"
_GROUPINGS = get_args(Grouping)
_SAMPLE = 12  # operands described, of a long column
_ONLY_OPERATION = label_terms(
    "change percentage percent average mean difference increase decrease ratio sum total value "
    "amount between year fiscal much many combined together more less"
)

Matrix = NDArray[np.float32]


class _Describer:
    def __init__(self, claimed: Quantity, wording: Wording, formulas: Sequence[Formula]) -> None:
        self._claimed, self._wording = claimed, wording
        figures = list(dict.fromkeys(f for each in formulas for f in each.operands[:_SAMPLE]))
        self._closeness = {figure: closeness(figure, wording) for figure in figures}
        self._best = max(self._closeness.values(), default=0)
        labels = {
            label for figure in figures for label in (figure.name, figure.column, figure.about)
        }
        holders = Counter(term for label in labels for term in label & wording.terms)
        self._worth = {
            term: (0.25 if term in _ONLY_OPERATION else 1) / holders[term] ** 0.3
            for term in sorted(holders)
        }
        self._years = frozenset(term for term in self._worth if term.isdigit() and len(term) == 4)
        self._pairs = set(pairwise(wording.order))
        self._best_name = max((self._name_fit(figure) for figure in figures), default=0)
        self._own = {figure: self._of_figure(figure) for figure in figures}
        cues = cues_in(wording)
        self.of_claim = [
            *(name in cues for name in CUES),
            *(claimed.dimension == kind for kind in ("share", "points", "money", None)),
            claimed.noun == "time",
            claimed.change == "by",
            wording.is_bare,
            *(min(len(self._years), 3) == count for count in (1, 2, 3)),
            " and " in wording.clause,
        ]

    def _covered(self, terms: Terms) -> float:
        total = sum(self._worth.values()) or 1.0
        return sum(worth for term, worth in self._worth.items() if term in terms) / total

    def _name_fit(self, figure: Figure) -> float:
        return self._wording.share_of(figure.name) + self._covered(figure.name)

    def _of_figure(self, figure: Figure) -> list[float]:
        wording, value = self._wording, figure.value
        assert isinstance(value, Quantity)
        pairs = set(pairwise(terms_of(figure.item.name[:120])))
        years = {term for term in figure.terms if term.isdigit() and len(term) == 4}
        is_money = value.dimension == "money" or not figure.column.isdisjoint(MONEY)
        return [
            wording.share_of(figure.name),
            self._covered(figure.name),
            self._name_fit(figure) - self._best_name,
            self._name_fit(figure) == self._best_name,
            len(pairs & self._pairs) / (len(pairs) or 1),
            wording.share_of(figure.column),
            self._covered(figure.column),
            self._covered(figure.about - figure.terms),
            wording.share_of(figure.about) if figure.kind == "grid" else 0,
            (self._closeness[figure] - self._best) / 2,
            bool(years & self._years),
            bool(years and self._years and years.isdisjoint(self._years)),
            figure.item.is_total or "total" in figure.column,
            bool(quoted(figure, wording)),
            value.dimension == "share",
            is_money == (self._claimed.dimension == "money"),
            bool(value.unit and self._claimed.unit and value.dimension != self._claimed.dimension),
            bool(value.noun) and value.noun in wording.terms,
            figure.kind == "prose",
            figure.kind == "claim",
            figure.kind == "grid" and 1 / max(1, figure.place),
            figure.entry.fact.earlier,
        ]

    def of_formula(self, formula: Formula) -> list[float]:
        operands = formula.operands[:_SAMPLE]
        first, second = operands[:2]
        own = np.array([self._own[figure] for figure in operands], np.float32)
        terms = frozenset().union(
            label_terms(formula.condition), *(each.terms for each in operands)
        )
        wider = terms.union(label_terms(first.title), *(each.about for each in operands))
        apart = first.terms - second.terms, second.terms - first.terms
        places = [self._wording.place_of(each) for each in apart]
        sooner = None if None in places else np.sign((places[1] or 0) - (places[0] or 0))
        in_one = first.table == second.table
        unknown = self._wording.terms - wider - _ONLY_OPERATION
        return [
            *(formula.operation == name for name in OPERATIONS),
            *(formula.grouping == name for name in _GROUPINGS),
            *own[0],
            *own[1],
            *own.min(0),
            self._covered(terms),
            self._covered(wider),
            len(unknown) / (len(self._wording.terms) or 1),
            self._years <= terms,
            *(self._wording.share_of(each) for each in apart),
            log1p(len(formula.operands) - 2),
            first.shares_row(second),
            first.shares_column(second),
            first.entry.fact is second.entry.fact,
            first.item.about == second.item.about,
            first.name == second.name,
            in_one and abs(first.place - second.place) == 1,
            in_one and second.row > first.row and 1 / (second.row - first.row) ** 0.5,
            in_one and np.sign(second.place - first.place),
            orientation(first, second, self._wording),
            first.follows(second),
            sooner or 0,
            abs(first.amount) <= abs(second.amount),
        ]


def features(claimed: Quantity, wording: Wording, formulas: Sequence[Formula]) -> Matrix:
    """Describe each formula. Of the claimed value, only its unit is used."""
    describer = _Describer(claimed, wording, formulas)
    rows = [[*describer.of_claim, *describer.of_formula(formula)] for formula in formulas]
    return np.array(rows, np.float32)


@cache
def shipped_weights() -> Mapping[str, Matrix]:
    folder = Path(str(files("factcheck.graph_models") / "weights"))
    listed = (folder / "SHA256SUMS").read_text("ascii", "replace")
    checksum = listed.partition(f"  {WEIGHTS_NAME}")[0][-64:]
    if damage := damage_in(folder, {WEIGHTS_NAME: checksum}):
        raise ModelError(f"{folder}: {damage}. Install factcheck again.")
    return load((folder / WEIGHTS_NAME).read_bytes())


def likelihoods(described: Matrix, weights: Mapping[str, Matrix]) -> list[float]:
    """Return how likely each formula is to be meant. What is left over is that none is."""
    # Not by `@`, whose threads would take longer to wake than this takes to work out.
    hidden = np.maximum(np.einsum("ij,jk", described, weights["hidden"]) + weights["bias"], 0)
    scores = (hidden * weights["output"]).sum(1) + (described * weights["direct"]).sum(1)
    scores = scores.astype(np.float64)
    odds = np.exp(np.append(scores, 0) - max(0, scores.max()))
    return list((odds / odds.sum())[:-1])
