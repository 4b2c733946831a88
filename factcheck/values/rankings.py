"""Superlatives: finding where a thing stands among all that the reference lists."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..text.rewrite import Span, hull, overlap
from ..types import TYPE_WORDS, Computation, Entry, Table
from .figures import (
    Figure,
    Terms,
    Wording,
    are_alike,
    clause_around,
    computed_fact,
    in_a_row,
    label_terms,
    time_of,
)
from .kinds import Quantity
from .orders import (
    MEANS_NOTHING,
    MOST_IN_A_NAME,
    NAMED,
    order_of,
    ordered_figures,
    share_in,
    words_for,
)
from .parse import find_values
from .qualifiers import MOVES
from .scales import COMPARATIVE, COMPARATIVES, SUPERLATIVE, SUPERLATIVES, Scale, position
from .selecting import select

_RANK = re.compile(r"\b(?:(second|2nd|next)|(third|3rd))[ -]$", re.IGNORECASE)
_ENDS_CLAUSE = re.compile(r"\s*(?:[.,;]|$)| (?:to|of|one)\b")
_OPENS_A_LIST = re.compile(r"[^:.?]{0,60} (?:are|were|include):")
_APPOSED = re.compile(r": ([^:]+, (?:the|its|their) )$")
_CHANGE = label_terms("change growth increase")
_NO_SUPERLATIVE = re.compile(r"(?i)\bat $|\bone of (?:the|its|their) $|\bamong the $")


class _Series(NamedTuple):
    """Figures of one measure, each with the label that tells it from the others."""

    measure: str
    members: list[tuple[str, Figure]]
    scope: str
    explained: Terms
    is_dated: bool = False
    """Whether its table has the same measure for a later period."""


def _series(table: Table, wording: Wording, subject: Terms) -> Iterator[_Series]:
    figures = ordered_figures([table])
    title = label_terms(table.title)
    if table.kind == "prose":
        yield from _prose_series(figures, wording)
        return
    if not table.is_whole or (
        table.link
        and not label_terms(table.link[0] + table.link[2]) & wording.terms
        and table.link[1] not in TYPE_WORDS
    ):
        return
    names = (label_terms(item.name) for item in table.items)
    ignored = frozenset().union(*(name for name in names if name <= subject))
    selection = select(table, wording, ignored | (title if table.link else frozenset()))
    kept = set(selection.items)
    columns: defaultdict[str, list[tuple[str, Figure]]] = defaultdict(list)
    rows: defaultdict[object, list[tuple[str, Figure]]] = defaultdict(list)
    for figure in figures:
        if figure.item in kept:
            columns[figure.entry.column].append((figure.item.name, figure))
        if not table.link and "total" not in figure.column and not figure.column & _CHANGE:
            rows[figure.item].append((figure.entry.column, figure))
    scope = f"{table.title} {selection.words}".strip()
    latest = max((time_of(column) or 0 for column in columns), default=0)
    for column, members in columns.items():
        is_each_once = len({id(figure.item) for _, figure in members}) == len(members)
        # Accounts give the currency in only some of a column's cells.
        if is_each_once and len(_dimensions(members) - {None, "share"}) <= 1:
            is_dated = (time_of(column) or latest) < latest
            yield _Series(column, members, scope, title | selection.terms, is_dated)
    for members in rows.values():
        is_named = share_in(members[0][1].name, wording.terms | wording.other_terms) >= NAMED
        if (is_named or len(rows) == 1) and len(_dimensions(members) - {"share"}) <= 1:
            yield _Series(members[0][1].item.name, members, table.title, title)
    if MOVES.search(wording.clause):
        yield from _growth(
            [each for each in rows.values() if each[0][1].item in kept], scope, title
        )


def _dimensions(members: Sequence[tuple[str, Figure]]) -> set[str | None]:
    """A phone's price, weight and screen are no series, though they stand in one line."""
    values = (figure.value for _, figure in members)
    return {each.dimension for each in values if isinstance(each, Quantity)}


def _growth(
    rows: Sequence[list[tuple[str, Figure]]], scope: str, title: Terms
) -> Iterator[_Series]:
    """Give each row's change over its last two periods, in percent and as an amount."""
    in_percent: list[tuple[str, Figure]] = []
    as_amount: list[tuple[str, Figure]] = []
    for row in rows:
        dated = [(time_of(name), f) for name, f in row if isinstance(f.value, Quantity)]
        latest = heapq.nlargest(
            2, (each for each in dated if each[0] is not None), lambda e: e[0] or 0
        )
        if len(latest) < 2 or latest[1][1].amount <= 0:
            return
        new, old = latest[0][1], latest[1][1]
        change = new.amount - old.amount
        for found, text in (
            (in_percent, f"{change / old.amount:.2%}"),
            (as_amount, f"{change:.2f}"),
        ):
            value = find_values(text)[0]
            entry = Entry("growth", text, value, new.entry.fact)
            found.append((new.item.name, replace(new, value=value, entry=entry)))
    yield _Series("growth", in_percent, scope, title)
    yield _Series("increase", as_amount, scope, title)


def _prose_series(figures: Sequence[Figure], wording: Wording) -> Iterator[_Series]:
    said = wording.terms | wording.other_terms
    for anchor in heapq.nlargest(4, figures, key=lambda each: len(each.name & wording.terms)):
        alike = [
            each
            for each in figures
            if each.value.comparable(anchor.value)
            and type(each.value) is type(anchor.value)
            and (
                each.name & anchor.name
                or each.entry.fact.lead == anchor.entry.fact.lead != ""
                or each.entry.fact is anchor.entry.fact
                or each.name & said
            )
        ]
        common = frozenset.intersection(*(each.name for each in alike)) if alike else frozenset()
        if len({each.name for each in alike}) == len(alike):
            place = words_for(common, anchor.item.name)
            words = anchor.item.name[slice(*place)].split() if place else []
            measure = " ".join(word for word in words if word.islower())
            explained = frozenset().union(*(each.about for each in alike))
            yield _Series(measure, [(each.item.name, each) for each in alike], "", explained)


class _Ranking(NamedTuple):
    rank: float
    series: _Series
    subject: Figure
    own: Terms
    ordered: list[tuple[str, Figure]]
    unexplained: Terms


def _ranked(
    series: _Series, scale: Scale, wording: Wording, sides: Sequence[Terms]
) -> _Ranking | None:
    members = [
        each for each in series.members if are_alike(series.members[0][1].value, each[1].value)
    ]
    if len(members) < 2:
        return None
    labels = [label_terms(name) for name, _ in members]
    common = frozenset.intersection(*labels)
    is_prose = members[0][1].kind == "prose"
    for side in sides:
        fits = [
            len((each - common) & side) if is_prose else share_in(each - common or each, side)
            for each in labels
        ]
        if max(fits) >= NAMED:
            break
    else:  # "The highest salary is 73,000" names a thing by its amount
        quoted = [any(each.term == f.value.term for each in wording.values) for _, f in members]
        fits = [
            float(is_quoted and quoted.index(True) == at) for at, is_quoted in enumerate(quoted)
        ]
        is_column = len({figure.entry.column for _, figure in members}) == 1
        if not (any(quoted) and is_column) or is_prose:
            return None
    # Of "Pro" and "Pro Max", the longer name is the one that is meant.
    keys = [(fit, len(each & side)) for fit, each in zip(fits, labels, strict=True)]
    if keys.count(max(keys)) > 1:
        return None
    at = keys.index(max(keys))
    subject, own = members[at][1], labels[at] - common
    asked = [
        each
        for each, label in zip(members, labels, strict=True)
        if share_in(label - common, wording.terms | wording.other_terms) >= NAMED
    ]
    if len(asked) > 1 and re.search(
        r" or |\b(?:of|between|among) .+ and ", wording.clause + wording.rest
    ):
        members = asked
    fit, way = scale.fit(subject)
    measure = label_terms(series.measure)
    fit += any(isinstance(f.value, Quantity) and f.value.noun in wording.terms for _, f in members)
    move = MOVES.search(wording.clause)
    if move and measure & _CHANGE:
        is_rate = (series.measure != "increase") == ("speed" in scale.dimensions)
        fit, way = 2.5 + 0.5 * is_rate, scale.way * (1 if move["up"] else -1)
    elif move or (measure & _CHANGE and not measure & wording.terms):
        fit -= 1
    positions = [position(figure, subject) for _, figure in members]
    if None in positions or len({len(each or ()) for each in positions}) > 1:
        return None
    order = sorted(range(len(members)), key=lambda at: positions[at] or (), reverse=way > 0)
    amounts = label_terms(" ".join(each.text for each in wording.values))
    columns = label_terms(" ".join(each.column for each in subject.item.entries[:20]))
    known = (
        amounts
        | columns
        | measure
        | series.explained
        | own
        | common
        | MEANS_NOTHING
        | subject.about
    )
    unexplained = wording.terms - known - label_terms(move[0] if move else "")
    unexplained -= frozenset().union(*(label_terms(name) for name, _ in asked))
    rank = fit + 2 * wording.share_of(measure) - 0.4 * len(unexplained) - series.is_dated / 4
    rank -= 0.2 * (side is sides[-1])  # "largest by sales" names a measure, and not what is ranked
    return _Ranking(rank, series, subject, own, [members[at] for at in order], unexplained)


def ranking_words(statement: str, question: str) -> list[re.Match[str]]:
    """Find the superlatives. Of two things, "the older" is one too."""
    words = []
    for word in SUPERLATIVE.finditer(statement):
        before, after = statement[: word.start()], statement[word.end() :]
        is_in_time = _ENDS_CLAUSE.match(after) or re.search(
            r"(?:is|was) (?:the|their|its|his|her) $", before
        )
        is_majority = word[0].lower() == "most" and not (before.endswith("the ") or is_in_time)
        is_majority |= f"{word[0]}{after}".lower().startswith("most of ")
        if not (is_majority or _NO_SUPERLATIVE.search(before)) and (
            word[0].lower() not in ("first", "last") or is_in_time
        ):
            words.append(word)
    is_a_choice = (
        re.search(r"(?i)\b(?:which|who)\b.* or .*\?", question) or "of the two" in statement
    )
    if is_a_choice and not words and " than " not in statement:
        return list(COMPARATIVE.finditer(statement))[:1]
    return words


def superlatives(
    words: Sequence[re.Match[str]], answer: str, question: str, tables: Sequence[Table]
) -> Iterator[Computation]:
    """`answer` is the response's own sentence, where that is little more than a name."""
    for word in words:
        statement = word.string
        start, end = clause_around(statement, word.span())
        before, after = statement[start : word.start()], statement[word.end() : end]
        if _OPENS_A_LIST.match(statement, word.end()):
            continue
        # Under a heading, "Chilled Meals, the largest category" says for itself what is ranked.
        before = found[1] if (found := _APPOSED.search(before)) else before
        nth = _RANK.search(before)
        place = (2 if nth[2] else 1) if nth else 0
        before = before[: nth.start()] if nth else before
        wording = Wording(f"{before}□{after}", question[-300:])
        scale = (COMPARATIVES | SUPERLATIVES)[word[0].lower()]
        sides = [label_terms(each) for each in (answer, before, after)]
        every = (each for table in tables for each in _series(table, wording, sides[1] | sides[2]))
        rankings = [*filter(None, (_ranked(each, scale, wording, sides) for each in every))]
        rankings = [each for each in rankings if place < len(each.ordered) and each.rank > -1]
        top = max((each.rank for each in rankings), default=0)
        best = [each for each in rankings if each.rank > top - 0.05]
        if best and _is_a_guess(best[0], scale, wording, place):
            continue
        if len({_wins(each, place) for each in best}) == 1:
            yield _superlative(
                word, _where_named(answer, statement) or (start, end), best[0], place
            )


def _is_a_guess(ranking: _Ranking, scale: Scale, wording: Wording, place: int) -> bool:
    """A graph has many measures and groups. One that no word points to refutes nothing."""
    is_meant = scale.fit(ranking.subject)[0] >= 1 or wording.share_of(ranking.subject.column) > 0
    is_by_a_quoted_amount = any(isinstance(each, Quantity) for each in wording.values) and not any(
        each.follows_from(figure.value) for each in wording.values for _, figure in ranking.ordered
    )
    is_open = not is_meant or is_by_a_quoted_amount
    return ranking.subject.kind == "neighbours" and is_open and not _wins(ranking, place)


def _where_named(answer: str, statement: str) -> Span | None:
    """Find a short answer in its statement, whose question may name the other things too."""
    start = statement.rfind(words := answer.strip(" ."))
    return (start, start + len(words)) if words and start >= 0 else None


def _wins(ranking: _Ranking, place: int) -> bool:
    return order_of(ranking.subject, ranking.ordered[place][1]) in (0, None)


def _superlative(word: re.Match[str], clause: Span, ranking: _Ranking, place: int) -> Computation:
    series, statement = ranking.series, word.string
    shown = [f"{name} ({figure.value.text})" for name, figure in ranking.ordered[:7]]
    scope = ", ".join(filter(None, (series.scope, series.measure)))
    working = f"of the {len(ranking.ordered):,} listed ({scope}), in order: {in_a_row(shown)}"
    named = words_for(ranking.own, statement[slice(*clause)])
    amount = ranking.subject.value
    quoted = (each.span for each in find_values(statement) if each.follows_from(amount))
    is_named = named is not None
    named = (named[0] + clause[0], named[1] + clause[0]) if named else next(quoted, word.span())
    wins = _wins(ranking, place)
    winner = (
        next(n for n, f in ranking.ordered if f is ranking.subject)
        if wins
        else ranking.ordered[place][0]
    )
    is_prose = ranking.subject.kind == "prose"
    winner = statement[slice(*named)] if wins and is_prose else winner
    best = ranking.ordered[place][1].value.text
    degree = ("", "second ", "third ")[place] + word[0].lower()
    of = f" of {series.scope}" if series.scope else f" of the {len(ranking.ordered)}"
    reading = f"{winner} is the {degree}{of}"
    reading += f": it has the {degree} {series.measure}." if series.measure else "."
    if not is_named:
        reading, winner = f"The {degree} {series.measure}{of} is {best}, that of {winner}.", best
    elif degree == "peaked":
        reading = f"{series.measure} peaked in {winner}."
    elif word[0].lower() in ("first", "last"):
        reading = f"{winner} {series.measure} {degree}{of}."
    operands = (figure.entry.fact for _, figure in ranking.ordered)
    fact = computed_fact(working.replace(" ()", ""), reading, operands)
    span = hull((named, word.span()))
    if is_prose and len(ranking.own & label_terms(statement)) > MOST_IN_A_NAME:
        return Computation(span, "open")  # what fits is a whole clause, and no thing's name
    if wins:
        return Computation(span, "agrees", fact)
    # A word or two that are not understood are taken for the kind of thing: "the largest division".
    if len(ranking.unexplained) > 2 - is_prose or (is_prose and ranking.rank < 0.5):
        is_far_off = is_prose or len(ranking.unexplained) > MOST_IN_A_NAME
        return Computation(span, "open", None if is_far_off else fact)
    span = span if overlap(clause, word.span()) else named  # the question's words stay
    correction = statement[span[0] : named[0]] + winner + statement[named[1] : span[1]]
    return Computation(span, "differs", fact, None if is_prose else correction)
