"""Setting each value of a statement against the values of its evidence."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, NamedTuple

from ..text.rewrite import Span
from ..text.terms import WORD, term_of, terms_of
from .kinds import Date, Quantity, Value
from .labels import scale_in
from .relative import values_as_of

Status = Literal["equal", "elsewhere", "differs", "doubtful", "absent"]
"""
equal      the evidence that speaks of the same thing has this value
elsewhere  the evidence has this value, but a better-fitting piece has another
differs    the evidence plainly speaks of the same thing, and gives another value
doubtful   the evidence has other values of this kind, which may be about something else
absent     the evidence has no value of this kind
"""

_SURE_FIT = 0.6
_BESIDE = 0.7  # at most one word away
_AS_WELL = 0.1
_CLEAR_LEAD = 0.25
_SAME_DIGITS = 0.25
_OF_A_BOUND = frozenset(terms_of("after later before prior earlier"))


@dataclass(frozen=True)
class Comparison:
    value: Value
    status: Status
    stated: Value | None = None
    evidence: int | None = None
    """Which piece of evidence holds `stated`."""
    fit: float = 0.0
    """From 0 to 1, how much of the wording round the claimed value stands round the stated one."""
    dissent: tuple[int, ...] = ()
    """Other pieces that fit as well as this one, and disagree with it."""


class StatedText(NamedTuple):
    """A piece of evidence, its heading, and the terms that its heading and pronouns stand for."""

    text: str
    lead: str = ""
    nearby_terms: frozenset[str] = frozenset()
    subject: str = ""
    """The entity or record that it is about, where that is known."""
    unscaled: str = ""
    """A table row's amounts as they are written, without the table's scale."""
    today: date | None = None
    """The day that its "tomorrow" counts from."""
    are_outflows: bool = False
    """Whether it is a table's row of costs or debts, in brackets."""
    is_beside_the_point: bool = False
    """Whether its file is about something else."""


class _Mention(NamedTuple):
    value: Value
    evidence: int
    closeness: dict[str, float]
    about_another: bool
    about_this: bool
    unscaled: bool


def _closeness(text: str, value: Value, values: Sequence[Value]) -> dict[str, float]:
    """Weigh each term of `text` by how near it stands to `value`, from 1 down."""
    near: dict[str, float] = {}
    words = [
        (match.start(), term)
        for match in WORD.finditer(text)
        if (term := term_of(match[0]))
        and not any(other.span[0] <= match.start() < other.span[1] for other in values)
    ]
    place = sum(start < value.span[0] for start, _ in words) - 0.5
    for index, (_, term) in enumerate(words):
        near[term] = max(near.get(term, 0), 1 / (1 + (abs(index - place) - 0.5) / 3))
    return near


def _rejoined(text: str) -> str:
    """Give a second reading of "26, 000" and "98. 7", which tokenizers leave, and of "2007-08"."""
    text = re.sub(r"(?<=\d,) (?=\d{3}\b)|(?<=\d\.) (?=\d)", "", text)
    return re.sub(r"\b(19|20)(\d\d) ?(?:--?|–|/) ?(\d\d)\b(?![-/]\d)", r"\1\2-\1\3", text)


def compare_values(
    statement: str,
    evidence: Sequence[StatedText],
    weights: Mapping[str, float],
    owner: Callable[[Span], tuple[str, str]] = lambda span: ("", ""),
    today: date | None = None,
) -> tuple[Comparison, ...]:
    """Compare the values of `statement` with those of `evidence`.

    `owner` gives the subject, and the other words, of the triple that holds a value.
    """
    claimed = values_as_of(statement, today)
    if not claimed:
        return ()
    mentions = []
    said = set(terms_of(statement))
    subjects = [set(terms_of(each.subject)) for each in evidence]
    named = [len(subject & said) / len(subject) if subject else None for subject in subjects]
    best_named = max(filter(None, named), default=0)
    for index, piece in enumerate(evidence):
        text, unscaled = piece.text, piece.unscaled
        # One product's price says nothing against the price of the product that the claim names.
        about_another = (share := named[index]) is not None and share < best_named
        about_another |= piece.is_beside_the_point
        heading = dict.fromkeys(piece.nearby_terms, 1.0)
        for source in dict.fromkeys((text, _rejoined(text), piece.lead, unscaled)):
            values = values_as_of(source, piece.today)
            if piece.are_outflows:
                values = tuple(
                    replace(each, may_be_outflow=True) if isinstance(each, Quantity) else each
                    for each in values
                )
            place = unscaled if source is unscaled else text
            mentions += [
                _Mention(
                    value,
                    index,
                    _closeness(place, value, values) | heading,
                    about_another,
                    share == 1,
                    source is unscaled,
                )
                for value in values
            ]
    gives_scale = bool(scale_in(statement))
    comparisons = (
        _compare(
            value,
            _closeness(statement, value, claimed),
            owner(value.span),
            [each for each in mentions if not each.unscaled or _quotes(value, each, gives_scale)],
            claimed,
            weights,
        )
        for value in claimed
    )
    # "How can I help today?" dates nothing, and the model should not be told that it does.
    return tuple(
        each
        for each in comparisons
        if each.status != "absent" or not (isinstance(each.value, Date) and each.value.relative)
    )


def _quotes(value: Value, mention: _Mention, gives_scale: bool) -> bool:
    """Say whether a value only repeats a cell's digits. "$12,640" says more, and may be wrong."""
    is_bare = isinstance(value, Quantity) and (gives_scale or value.unit is None)
    return is_bare and value.follows_from(mention.value)


def _compare(
    value: Value,
    closeness: dict[str, float],
    owner: tuple[str, str],
    mentions: Sequence[_Mention],
    claimed: Sequence[Value],
    weights: Mapping[str, float],
) -> Comparison:
    if isinstance(value, Date) and value.side:
        closeness = {term: near for term, near in closeness.items() if term not in _OF_A_BOUND}
    # A word that no reference has counts against the fit: the claim may be about something else.
    importance = {term: near**2 * weights.get(term, 0.7) for term, near in closeness.items()}
    subject, predicate = (set(terms_of(words)) & closeness.keys() for words in owner)
    total = sum(importance.values()) or 1.0

    def fit(mention: _Mention) -> float:
        shared = (
            share * mention.closeness.get(term, 0) ** 0.5 for term, share in importance.items()
        )
        # In a long sentence, other clauses dilute the fit. The value's own triple does not.
        same_triple = subject and predicate and subject | predicate <= mention.closeness.keys()
        beside = same_triple and max(mention.closeness[term] for term in predicate) > _BESIDE
        return max(sum(shared) / total, _SURE_FIT if beside else 0.0)

    def result(status: Status, mention: _Mention) -> Comparison:
        dissent = (
            other.evidence
            for other in mentions
            if other.evidence != mention.evidence
            and not other.about_another
            and mention.value.conflicts_with(other.value)
            and fit(other) >= max(_SURE_FIT, fit(mention) - _AS_WELL)
        )
        return Comparison(
            value, status, mention.value, mention.evidence, fit(mention), tuple(dissent)
        )

    matching = [mention for mention in mentions if value.follows_from(mention.value)]
    # A stated value that another part of the sentence repeats is spoken for.
    rivals = [
        mention
        for mention in mentions
        if value.conflicts_with(mention.value) and _same_end(value, mention.value)
    ]
    free = [rival for rival in rivals if not any(own.follows_from(rival.value) for own in claimed)]
    if matching:
        best = max(
            matching,
            key=lambda m: (value.comparable(m.value), m.value.term == value.term, fit(m)),
        )
        rival = max(free, key=fit, default=None)
        # Some date or other is "after 1870", so the one that the words fit best decides.
        is_loose = isinstance(value, Date) and value.admits(best.value)
        lead = _AS_WELL if is_loose else _CLEAR_LEAD
        if rival and fit(rival) > max(map(fit, matching)) + lead:
            # The value is another row's, and the row that the claim names has its own.
            borrowed = all(mention.about_another for mention in matching)
            is_twisted = is_loose or rival.value.term == value.term  # "at least 5" for "up to 5"
            misplaced = ((borrowed and rival.about_this) or is_twisted) and fit(rival) >= _SURE_FIT
            return result("differs" if misplaced else "elsewhere", rival)
        return result("equal", best)
    if not rivals:
        return Comparison(value, "absent")
    # The same digits with another unit or sign are seldom chance.
    rival = max(free or rivals, key=lambda m: fit(m) + _SAME_DIGITS * (m.value.term == value.term))
    needed = _SURE_FIT - _SAME_DIGITS * (rival.value.term == value.term)
    # A table's "2018" may be the claim's "30 June 2018", whatever its other columns are.
    is_vaguer = isinstance(value, Date) and any(m.value.follows_from(value) for m in mentions)
    sure = (
        free
        and not (is_vaguer or _is_another_count(value, rival.value))
        and fit(rival) >= needed
        and not rival.about_another
    )
    return result("differs" if sure else "doubtful", rival)


def _is_another_count(claimed: Value, stated: Value) -> bool:
    """The "two" of "two libraries" is no misreading of a bare 36,500."""
    if not (isinstance(claimed, Quantity) and isinstance(stated, Quantity)):
        return False
    is_bare = not (stated.noun or stated.unit)
    return bool(claimed.noun) and is_bare and 0 < 100 * claimed.amount < min(1000, stated.amount)


def _same_end(claimed: Value, stated: Value) -> bool:
    """A range's end conflicts only with the same end. A lone value inside is left to the model."""
    if isinstance(claimed, Quantity) and isinstance(stated, Quantity):
        return claimed.range_end == stated.range_end or claimed.term == stated.term
    return True
