"""Rises and falls with no amount: "revenue fell in Q3", "costs grew every year"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..types import Computation, Fact, Table
from .calendar import MONTHS
from .figures import Figure, Wording, clause_around, computed_fact, label_terms, time_of
from .formulas import amounts_of
from .kinds import Quantity
from .orders import MEANS_NOTHING, words_for
from .scales import COMPARATIVE, SUPERLATIVE

_VERB = re.compile(
    r"\b(?:(?P<up>rose|risen|grew|grown|increased|climbed|jumped|(?:went|was|were|is|are) up)"
    r"|fell|fallen|dropped|declined|decreased|dipped|shrank|(?:went|was|were|is|are) down)\b"
)
_THROUGHOUT = re.compile(r"\b(?:(?:every|each) \w+|steadily|consistently|throughout)\b")
_OF_TIME = label_terms(
    "year quarter month period over between compared fiscal previous prior sharply"
)
_MONTH = re.compile("|".join(MONTHS))
_NAMED = 0.6

Course = list[tuple[str, Figure]]
"""One measure's periods, in order."""


def _courses(table: Table) -> Iterator[tuple[str, Course]]:
    """Periods may head the columns or the rows."""
    courses: defaultdict[tuple[str, object], Course] = defaultdict(list)
    openings: dict[Fact, Figure] = {}
    for figure in amounts_of([table]):
        name, column = figure.item.name, figure.entry.column
        if table.kind == "prose":
            # One sentence gives the course, and its first clause names the measure.
            fact = figure.entry.fact
            first = openings.setdefault(fact, figure)
            month = _MONTH.search(name)
            period = column or (month[0] if month else "")
            is_same = figure.name - label_terms(period) <= first.name
            if is_same and time_of(period) is not None and figure.value.comparable(first.value):
                courses[first.item.name, fact].append((period, figure))
        elif time_of(column) is not None:
            courses[name, figure.item].append((column, figure))
        elif time_of(name) is not None:
            courses[column, None].append((name, figure))
    for (measure, _), course in courses.items():
        if len({time_of(period) for period, _ in course}) == len(course) > 1:
            yield measure, sorted(course, key=lambda each: time_of(each[0]) or 0)


def _steps(course: Course, wording: Wording) -> Course:
    """Return the periods that the words compare."""
    labels = [label_terms(period) for period, _ in course]
    common = frozenset.intersection(*labels)
    named = [at for at, label in enumerate(labels) if (label - common) & wording.terms]
    first, last = (named[0], named[-1]) if len(named) > 1 else (0, len(course) - 1)
    if _THROUGHOUT.search(wording.clause):
        return course[first : last + 1]
    if len(named) == 1 and "since" not in wording.terms:
        return course[max(0, named[0] - 1) : named[0] + 1]
    if len(named) == 1:
        first = named[0]
    return [course[first], course[last]] if named or len(course) == 2 else []


def trends(statement: str, tables: Sequence[Table], prose: Sequence[Fact]) -> Iterator[Computation]:
    # A line that is no sentence is a table's caption, and may say whose figures these are.
    captions = label_terms(" ".join(f.reading for f in prose if not f.reading.endswith(".")))
    for verb in _VERB.finditer(statement):
        start, end = clause_around(statement, verb.span())
        if (every := _THROUGHOUT.search(statement, start, end)) and verb.end() < every.end():
            # What follows "rose every quarter," does not say by how much.
            end = every.end() if statement.startswith(",", every.end()) else end
        wording = Wording(statement[start:end], "")
        has_amount = any(isinstance(each, Quantity) for each in wording.values)
        if has_amount or COMPARATIVE.search(wording.clause) or SUPERLATIVE.search(wording.clause):
            continue
        subject = label_terms(statement[start : verb.start()])
        found = []
        for table in (each for each in tables if each.kind in ("grid", "records", "prose")):
            for measure, course in _courses(table):
                own, title = label_terms(measure), label_terms(table.title)
                periods = label_terms(" ".join(period for period, _ in course))
                others = subject - own - title - captions - periods - _OF_TIME - MEANS_NOTHING
                if table.kind == "prose":
                    place = words_for(own := own & subject, measure)
                    measure = measure[slice(*place)] if place else ""
                if len(own & subject) >= _NAMED * len(own) > 0 and not others:
                    found.append(
                        (
                            f"{measure} {' '.join(sorted(title & subject - own))}",
                            _steps(course, wording),
                        )
                    )
        if len(found) == 1 and len(found[0][1]) > 1:
            yield _trend(verb, wording, found[0][0].strip(), found[0][1])


def _trend(verb: re.Match[str], wording: Wording, measure: str, steps: Course) -> Computation:
    way = 1 if verb["up"] else -1
    holds = all(way * (new.amount - old.amount) > 0 for (_, old), (_, new) in pairwise(steps))
    course = " → ".join(f"{figure.value.text} ({period})" for period, figure in steps[:8])
    every = _THROUGHOUT.search(wording.clause)
    when = every[0] if every else f"in {steps[-1][0]}"
    reading = (
        f"{measure} {verb[0]} {when}, from {steps[0][0]} to {steps[-1][0]}." if holds else course
    )
    fact = computed_fact(f"{measure}: {course}", reading, (each.entry.fact for _, each in steps))
    if any(each.amount < 0 for _, each in steps):  # a loss that grows is a number that falls
        return Computation(verb.span(), "open")
    return Computation(verb.span(), "agrees" if holds else "differs", fact)
