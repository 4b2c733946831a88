"""Counts, read against what the reference lists."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..text.terms import FUNCTION_WORDS
from ..types import TYPE_WORDS, Computation, Fact, Item, Table
from .arithmetic import agrees
from .clauses import enumerations
from .figures import Terms, Wording, computed_fact, counts_things, in_a_row, label_terms
from .kinds import SIDE, Bound, Quantity
from .parse import find_values
from .selecting import MONEY, Selection, columns_of, select

_PHRASE = re.compile(r"(?: of (?:the|your|our|these|those|its|their))?((?: [^\W\d][\w'’-]*){1,4})")
_EXAMPLES = re.compile(r"(?:,? (?:including|such as|like|namely)\b|:| \(| [–—-] ).*")
_OWN_LIST = re.compile(r"[A-Za-z' ’-]{0,50}(?::|, namely|, which are| \(| ?[–—]) ?([^:;()–—]+)")
_FOUND = re.compile(r"(?i)\b(?:found|find|are|is|have|got|see|returned|shows?)(?: \w+)? □")
_ANY_RESULT = label_terms("result option match choice item entry record row possibility")
_SAYS_NOTHING = _ANY_RESULT | label_terms(
    "found find total list listed show currently altogether different got see all only exactly "
    "separate distinct available just offer contain comprise consist now like interest suit "
    "not no non without still many"
)
_KINDS = (*TYPE_WORDS, "category", "kind")
_LIKELY_SHARE, _SURE_SHARE = 0.55, 0.75
# A list whose members are what the noun says ties with one whose relation is named, and leads it.
_BY_KIND, _TIE = 1.12, 0.15
_ONE = re.compile(
    r"(?i)(?:(?P<more>\bmore than )|(?<=\bonly )|(?<=\bjust )|(?<=\bexactly ))"
    r"(one)(?= (?!of\b)[a-z])"
)


class _Tally(NamedTuple):
    size: int
    rank: float
    is_sure: bool
    """Whether the claim's words leave no doubt that this is what it counts."""
    fact: Fact
    is_whole: bool = True
    is_named: bool = False
    """Whether the reference calls these things what the claim does."""


def phrase_after(text: str, end: int) -> str:
    """Return what is counted: the "open tickets" of "23 open tickets in total"."""
    found = _PHRASE.match(text, end)
    words = []
    for word in found[1].split() if found else ():
        if word.lower() in FUNCTION_WORDS:
            break
        words.append(word)
        if word.endswith("s") and not word.endswith(("ss", "'s", "us")):
            break
    return " ".join(words)


def unexplained_terms(table: Table, selection: Selection, said: Terms) -> Terms:
    """Return the claim's terms that may narrow the count in some way that is not known."""
    held = [
        frozenset().union(
            *(label_terms(f"{each.column} {each.text[:80]}") for each in item.entries)
        )
        for item in selection.items[:50]
    ]
    common = frozenset.intersection(*held) if held else frozenset()
    if any(not each.terms.isdisjoint(MONEY) for each in selection.conditions):
        common |= MONEY
    return said - label_terms(table.title) - selection.terms - common - _SAYS_NOTHING


def _kind_terms(table: Table) -> Terms:
    """Return what a table calls its rows."""
    kinds = (
        each.text for item in table.items[:50] for each in item.entries if each.column in _KINDS
    )
    if table.link:
        return label_terms(table.link[1]).union(*map(label_terms, kinds))
    first = {item.entries[0].column if item.entries else "" for item in table.items[:50]}
    first = first if len(first) == 1 else set()
    title, fact = label_terms(table.title), table.items[0].fact
    if table.kind == "list" and table.items[0].entries:
        title = frozenset()  # an instance's tags are not instances
    elif fact.role == "tool" and title <= _ANY_RESULT:
        title |= label_terms(fact.source)
    return title.union(*map(label_terms, (*kinds, *first)))


def _stated(table: Table, words: str) -> str:
    """Put `words` in the place of the members: "Edda Marsh directed 3 films"."""
    if not table.link:
        return f"{table.title}: there are {words}" if table.title else f"There are {words}"
    subject, relation, value = table.link
    if relation in _KINDS and not subject:
        return f"There are {words}"
    is_verb = bool(
        re.search(r"(?i)(?:^has .*|ed|[^s]s|\b(?:in|of|by|to|at|with|wrote|won))$", relation)
    )
    if subject:
        return (
            f"{subject} {relation} {words}" if is_verb else f"{subject} has {words} as {relation}"
        )
    return f"{words} {relation} {value}" if is_verb else f"{words} have {value} as {relation}"


def _called(items: Sequence[Item], noun: str) -> str:
    """Use the claim's noun unless the reference has its own. The model says if they agree."""
    kinds = [{e.text for e in item.entries if e.column in TYPE_WORDS} for item in items[:50]]
    shared = sorted(set.intersection(*kinds)) if kinds else []
    is_same = any(label_terms(kind) & label_terms(noun) for kind in shared)
    return noun if is_same or not shared else f"{shared[0].lower().removesuffix('s')}s"


def count_fact(table: Table, selection: Selection, noun: str) -> Fact:
    items, size = selection.items, len(selection.items)
    names = in_a_row([item.name for item in items])
    narrowing = [each.words for each in selection.conditions if each.column not in _KINDS]
    where = f" with {' and '.join(narrowing)}" if narrowing else ""
    at_least = "" if table.is_whole else "at least "
    working = f"{at_least}{size:,} listed ({' '.join(f'{table.title}{where}'.split())}): {names}"
    reading = _stated(table, f"{at_least}{size:,} {_called(items, noun)}{where}")
    reading += f": {names}." if table.kind != "records" and size <= 6 else "."
    sources = (item.fact for item in items or table.items)
    return computed_fact(working.replace(" ()", "").rstrip(": "), reading, sources)


def _in_tables(tables: Sequence[Table], phrase: str, wording: Wording) -> Iterator[_Tally]:
    noun = label_terms(phrase)
    head = label_terms(phrase.rpartition(" ")[2])
    lists = lists_among(tables)
    results = [table for table in lists if table.items[0].fact.role == "tool"]
    for table in lists:
        own = label_terms(table.link[0] + table.link[2]) if table.link else frozenset()
        is_kind = table.link is not None and table.link[1] in _KINDS and not table.link[0]
        names_kind = bool(head & (own if is_kind else _kind_terms(table)))
        names_link = bool(table.link and label_terms(table.link[1]) & wording.terms)
        is_field = any(noun & label_terms(each.column) for each in table.items[0].entries)
        is_latest = results[-1:] == [table] and bool(_FOUND.search(wording.clause)) and not is_field
        if not (names_kind or names_link or is_latest):
            # Records seldom say what they are. With no others, "three tickets are open" means them.
            is_alone = len(lists) == 1 and table.kind in ("records", "grid") and not is_field
            if not (is_alone and head and select(table, wording).conditions):
                continue
            names_kind = not table.title or table.kind == "grid" or not results
        if table.link and not (
            own <= wording.terms | wording.other_terms and noun.isdisjoint(own - head)
        ):
            continue
        selection = select(table, wording, own)
        unexplained = unexplained_terms(table, selection, wording.terms - head)
        if table.kind == "list" and sum(bool(head & _kind_terms(each)) for each in lists) == 1:
            # What has the only such list may go by any common noun: "the booking".
            unexplained -= label_terms(" ".join(re.findall(r"\b[a-z]+(?=.*□)", wording.clause)))
        is_named = names_kind or names_link or bool(head & _ANY_RESULT)
        is_plain = not (table.link and any(map(_may_be_several, table.items[:50])))
        # A "birth name" is only one of a person's names.
        is_plain &= not (table.link and names_kind and _is_narrower(table.link[1], head, wording))
        is_old = table in results[:-1] and any(each.title == table.title for each in results[-1:])
        yield _Tally(
            len(selection.items),
            _BY_KIND * names_kind
            + names_link
            + 0.5 * is_latest
            - 0.1 * len(unexplained)
            - is_old
            - is_kind / 2,
            is_named and is_plain and bool(head) and not unexplained and not is_old,
            count_fact(table, selection, phrase.rpartition(" ")[2] if is_named else "results"),
            table.is_whole,
            is_plain
            and not is_old
            and (names_kind if table.link else bool(head & label_terms(table.title))),
        )
        if selection.conditions and not table.link and table.items[0].fact.role == "tool":
            # "I found 3 flights, and the first is with Delta" names a row without narrowing.
            whole = Selection([item for item in table.items if not item.is_total], [])
            if selection.terms.isdisjoint(noun - head):
                rank = _BY_KIND * names_kind + 0.5 * is_latest - 0.1 * len(unexplained) - is_old
                counted = phrase.rpartition(" ")[2] if is_named else "results"
                yield _Tally(len(whole.items), rank, False, count_fact(table, whole, counted))


def _may_be_several(item: Item) -> bool:
    return bool(re.search(", | and ", item.name))


def _is_a_value(item: Item) -> bool:
    values = find_values(item.name)
    return bool(values) and not re.search("[A-Za-z]{3}", item.name[: values[0].span[0]])


def _is_narrower(relation: str, head: Terms, wording: Wording) -> bool:
    own = label_terms(relation)
    return bool(own & head and own - wording.terms - _SAYS_NOTHING)


def lists_among(tables: Sequence[Table]) -> list[Table]:
    """A graph's lists that start from their entity come first, since they read best."""
    lists = (table for table in tables if table.items and _is_list(table))
    return sorted(lists, key=lambda table: bool(table.link and not table.link[0]))


def _is_list(table: Table) -> bool:
    if table.link:
        # "Cylinders: 12" lists no cylinders, and a lone value may hold a list of its own.
        members = table.items[:50]
        if table.link[0] and all(map(_is_a_value, members)):
            return False
        return len(members) > 1 or not _may_be_several(members[0])
    is_lone_record = table.kind == "records" and "[" not in (table.items[0].fact.path or "")
    return table.kind not in ("prose", "entities") and not (
        is_lone_record and len(table.items) == 1
    )


def _in_prose(facts: Sequence[Fact], phrase: str, wording: Wording) -> Iterator[_Tally]:
    plural = re.compile(rf"(?i)(?<!\d )\b{re.escape(phrase.rpartition(' ')[2] or '□')}\b")
    said = wording.terms - _SAYS_NOTHING
    for fact in facts:
        held = label_terms(f"{fact.lead} {fact.reading}")
        share = len(said & held) / (len(said) or 1)
        # "The members are A, B and C" lists members. "Each member needs A, B and C" does not.
        if share < _LIKELY_SHARE or not plural.search(f"{fact.lead} {fact.reading}"):
            continue
        lists = list(enumerations(fact.reading))
        lists = [each for each in lists if each[1][2:]] or lists  # a pair may be any two clauses
        # "188 cases and 16 recoveries" are not two cases.
        has_amounts = any(isinstance(each, Quantity) for each in find_values(fact.reading))
        if len(lists) == 1 and lists[0][2] and not has_amounts:
            size = len(names := lists[0][1])
            working = f"{size} listed: {in_a_row(names, 12)}"
            reading = f"{fact.reading.rstrip('.')}, which makes {size} {phrase.rpartition(' ')[2]}."
            is_sure = size > 2 and all(len(name.split()) <= 4 for name in names[1:-1])
            counted = computed_fact(working, reading, [fact])
            if share >= _SURE_SHARE:
                yield _Tally(size, 1 + share, is_sure, counted)
            elif is_sure:
                yield _Tally(size, share, False, counted, is_named=True)


def _own_list(statement: str, claimed: Quantity) -> Computation | None:
    """Hold "three deadlines: dial, fetch, push and queue" to its own list."""
    listed = _OWN_LIST.match(statement, claimed.span[1])
    lists = list(enumerations(listed[1])) if listed and claimed.bound == "exact" else []
    if not listed or len(lists) != 1 or lists[0][0] != (0, len(listed[1])):
        return None
    _, names, is_whole = lists[0]
    is_plain = is_whole and all(len(name.split()) <= 4 for name in names)
    if not is_plain or len(names) <= claimed.amount:  # a shorter list may only give examples
        return None
    working = f"{len(names)} listed in the response: {in_a_row(names, 12)}"
    return Computation(
        claimed.span, "differs", computed_fact(working, working, ()), str(len(names))
    )


def ones_in(statement: str) -> Iterator[Quantity]:
    """Yield the "one" of "only one film". Elsewhere it is too often a pronoun to be read."""
    for match in _ONE.finditer(statement):
        bound: Bound = "above" if match["more"] else "exact"
        yield Quantity(match[0], match.span(), 1.0, 1, bound, figure=match.span(2))


def is_count(claimed: Quantity, statement: str) -> bool:
    is_whole = claimed.step == 1 and claimed.amount >= 0 and claimed.amount.is_integer()
    is_plain = not (claimed.unit or claimed.ordinal or claimed.range_end or claimed.change)
    is_apart = not (
        statement[: claimed.span[0]].endswith(("-", "#"))
        or re.match(r"[\w-]", statement[claimed.span[1] :])
    )
    return is_whole and is_plain and is_apart


def count(
    claimed: Quantity,
    statement: str,
    wording: Wording,
    tables: Sequence[Table],
    prose: Sequence[Fact],
) -> Computation | None:
    if own := _own_list(statement, claimed):
        return own
    phrase = phrase_after(statement, claimed.span[1])
    if wording.is_bare and (asked := re.search(r"(?i)how many", wording.clause)):
        phrase = phrase or phrase_after(wording.clause, asked.end())
    before, mark, after = wording.clause.partition("□")
    if mark and not re.search(r"(?i)how many", before):
        before = before.rpartition("? ")[2]
    wording = Wording(before + mark + _EXAMPLES.sub("", after), wording.rest, wording.is_bare)
    is_plural = counts_things(statement, claimed) or claimed.amount == 1 or wording.is_bare
    if phrase and not is_plural:
        return None
    tallies = [*_in_tables(tables, phrase, wording), *_in_prose(prose, phrase, wording)]
    top = max((each.rank for each in tallies), default=0)
    best = sorted(
        (each for each in tallies if each.rank >= top - _TIE), key=lambda each: -each.rank
    )
    for each in best:
        if agrees(claimed, each.size) and (each.is_whole or SIDE[claimed.bound] > 0):
            return Computation(claimed.span, "agrees", each.fact)
    best = [each for each in best if each.is_sure] or best
    if len({each.size for each in best}) != 1:
        return None
    if not best[0].is_whole:
        return Computation(claimed.span, "unknown") if best[0].is_sure else None
    if any(each.is_sure for each in best):
        return Computation(claimed.span, "differs", best[0].fact, f"{best[0].size:,}")
    is_worth_showing = best[0].is_named and best[0].size > 1
    return Computation(claimed.span, "open", best[0].fact) if is_worth_showing else None


def share_of_rows(
    claimed: Quantity, wording: Wording, tables: Sequence[Table]
) -> Computation | None:
    """Compute "60% of the tickets are open"."""
    noun = re.search(r"□ of (?:the |all |your |our )*(\w+s)\b", wording.clause)
    for table in (each for each in tables if noun and each.kind in ("records", "grid")):
        assert noun
        selection, head = select(table, wording), label_terms(noun[1])
        is_field = any(head & label_terms(column) for column in list(columns_of(table))[1:])
        if (
            is_field
            or not selection.conditions
            or unexplained_terms(table, selection, wording.terms - head)
        ):
            continue
        whole = sum(not item.is_total for item in table.items)
        amount = 100 * len(selection.items) / whole
        holds = agrees(claimed, amount)
        result = claimed.text if holds else f"{amount:.3g}%"
        working = f"{len(selection.items):,} / {whole:,} listed = {amount:.3g}% ({selection.words})"
        reading = f"{result} of the {noun[1]} have {selection.words}."
        fact = computed_fact(working, reading, (item.fact for item in selection.items))
        return Computation(
            claimed.span, "agrees" if holds else "differs", fact, None if holds else result
        )
    return None
