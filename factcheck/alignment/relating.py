"""Finding where a sentence says no more than how two of a graph's entities are related."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..text.rewrite import Span, overlap
from ..text.terms import NEGATION, term_of, terms_of
from ..types import Alignment, Link, Phrase

_ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)
_LETTERS = re.compile(r"[^\W\d_]{2}")
_MAX_WORDS = 14  # beside the two names. A longer sentence says more than how they are related
_CLAUSE_WORDS = 9
_JOINS = re.compile(r"[,;:(—]| (?:and|but|who|which|that|while) ")
_BEFORE_THE_SUBJECT = re.compile(r"(?:The (?:[a-z]+ )?)?")
_VERB_PHRASE = re.compile(r"(?:['’]s)?(?: (?!(?:an?|and|or|but) )[a-z]+){1,5} ")
_NEXT_ITEM = re.compile(r"(?:,|,? and) (?:the )?")
_ITEM_ENDS = re.compile(r"[,.;]| and |$")
_LINKS = re.compile(r" (?:is|was|are|were) ")
_EQUATES = re.compile(r" (?:is|was|are|were) (?:the |an? )?$")


class Said(NamedTuple):
    edges: tuple[int, ...]
    ends: Sequence[Link]
    wording: tuple[str, str, str]
    """The words before the two entities, between them and after them."""
    is_whole: bool = False

    @property
    def is_a_verb(self) -> bool:
        before, between, after = self.wording
        is_bare = not terms_of(f"{before} {after}") and between.startswith(" ")
        return is_bare and bool(_VERB_PHRASE.fullmatch(between)) and not _LINKS.match(between)

    @property
    def is_about_a_third(self) -> bool:
        """As "A's capital lies on B" is, but not "A's capital is B"."""
        before, between, _ = self.wording
        describes = between[:1] in "'’" or before.removesuffix("the ").endswith(" of ")
        return describes and bool(terms_of(between)) and not _EQUATES.search(between)


def link_of(phrase: Phrase, alignment: Alignment) -> Link | None:
    """Return the link that a phrase ends in, as "the river Inn" does. Not "a bend of the Inn"."""
    statement = alignment.claims.statement
    for link in alignment.links if phrase.span else ():
        # "Ada Moss of the Harbour Trust" is Ada Moss.
        name = statement.text[slice(*link.span)]
        is_full_name = name.istitle() and " " in name
        if is_full_name and phrase.text.startswith(f"{name} of ") and phrase.text[-1:].isalpha():
            return link
    for link in reversed(alignment.links if phrase.span else ()):
        name = statement.text[slice(*link.span)]
        if phrase.span and overlap(statement.to_source(link.span), phrase.span):
            before = _ARTICLE.sub("", phrase.text.removesuffix(name)).split()
            is_head = phrase.text.endswith(name) and all(map(term_of, before))
            return link if is_head and all(word.islower() for word in before) else None
    return None


def relations_said(alignment: Alignment, are_joined: Callable[[Link, Link], bool]) -> list[Said]:
    """`are_joined` says whether the graph has a fact between two links."""
    text = alignment.claims.statement.text
    # A year or an amount may be a node, but is compared as a value.
    links = [link for link in alignment.links if _LETTERS.search(text, *link.span)]
    if len(links) < 2 or NEGATION.search(text) or alignment.computations:
        return []
    links = _without_verbs(text, links, are_joined)
    if whole := _in_the_whole(alignment, links):
        return [whole]
    opening = list(_in_the_opening(alignment, links))
    taken = {place for said in opening for place in said.edges}
    return opening + [said for said in _in_edges(alignment, links) if said.edges[0] not in taken]


def _without_verbs(
    text: str, links: list[Link], are_joined: Callable[[Link, Link], bool]
) -> list[Link]:
    """In "Spain borders France", a class called Border is not meant."""
    subject, *others = links
    value = next((link for link in others if text[link.span[0]].isupper()), None)
    if not (value and _VERB_PHRASE.fullmatch(text, subject.span[1], value.span[0])):
        return links
    return [subject, *(x for x in others if x.span >= value.span or are_joined(subject, x))]


def _in_the_whole(alignment: Alignment, links: Sequence[Link]) -> Said | None:
    """The parser has no say in a sentence about just two things."""
    graph = alignment.claims
    text = graph.statement.text
    values = (each.value.span for each in alignment.values)
    has_values = not all(any(overlap(span, link.span) for link in links) for span in values)
    if len(links) != 2 or has_values:
        return None
    names = [graph.statement.to_source(link.span) for link in links]
    # A title such as "Rain after dark" is parsed too, and its edges say nothing of their own.
    relating = (
        edge.relation.text and not all(any(_holds(n, span) for n in names) for span in edge.adds)
        for edge in graph.edges
    )
    is_whole = sum(map(bool, relating)) <= 1
    (start, first_end), (second_start, end) = (link.span for link in links)
    wording = text[:start], text[first_end:second_start], text[end:]
    words = " ".join(wording)
    # The parser makes two edges of "had an influence on", but one short clause has one relation.
    is_one_clause = len(words.split()) <= _CLAUSE_WORDS and not _JOINS.search(words)
    if terms_of(words) and len(words.split()) <= _MAX_WORDS and (is_whole or is_one_clause):
        return Said(tuple(range(len(graph.edges))), links, wording, is_whole)
    return None


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _in_the_opening(alignment: Alignment, links: Sequence[Link]) -> Iterator[Said]:
    """Nor in a name, a verb and a list of names, where it often takes the verb for a noun."""
    graph = alignment.claims
    text = graph.statement.text
    named = [link for link in links if text[link.span[0]].isupper()]
    if len(named) < 2 or not _BEFORE_THE_SUBJECT.fullmatch(text, 0, named[0].span[0]):
        return
    subject, *items = named
    start, end = subject.span[1], items[0].span[0]
    said = [*(link.span for link in links), *(each.value.span for each in alignment.values)]
    is_plain = not any(overlap((start, end), span) for span in said)
    if not (is_plain and _VERB_PHRASE.fullmatch(text, start, end) and terms_of(text[start:end])):
        return
    wording = "", text[start:end], "."
    for item in items:
        is_listed = item is items[0] or _NEXT_ITEM.fullmatch(text, end, item.span[0])
        joint, end = text[end : item.span[0]], item.span[1]
        opens_a_clause = items[1:2] == [item] and joint.startswith(", and")
        if opens_a_clause or not (is_listed and _ITEM_ENDS.match(text, end)):
            return
        place = graph.statement.to_source(item.span)
        edges = [i for i, e in enumerate(graph.edges) if any(overlap(place, a) for a in e.adds)]
        yield Said(tuple(edges), (subject, item), wording)
        if item is not items[0] and " and " in joint:
            return


def _in_edges(alignment: Alignment, links: Sequence[Link]) -> Iterator[Said]:
    graph = alignment.claims
    text = graph.statement.text

    def is_named(end: Link) -> bool:
        """Not "the river", which only describes, nor the "cell" of "X is a cell found in Y"."""
        return text[end.span[0]].isupper() or (end == links[0] and not _described(text, end))

    said = [*(each.value.span for each in alignment.values), *(link.span for link in links)]
    spoken_for = list(map(graph.statement.to_source, said))
    for place, edge in enumerate(graph.edges):
        subject, value = link_of(edge.subject, alignment), link_of(edge.object, alignment)
        relation = edge.relation
        if not (subject in links and value in links and subject and value and subject != value):
            continue
        # In "was built in 2018 by", the relation's own words pass over the year.
        is_plain = relation.span and not any(
            overlap(relation.span, span) and graph.sentence.text[slice(*span)] in relation.text
            for span in spoken_for
        )
        is_between_names = is_named(subject) and not _described(text, value)
        goes_on = text.startswith(" to ", value.span[1])  # "A requires B to pay"
        if is_plain and is_between_names and not goes_on and terms_of(relation.text):
            yield Said((place,), (subject, value), ("", f" {relation.text} ", "."))


def _described(text: str, link: Link) -> bool:
    start = link.span[0]
    return text[start].islower() and text[:start].lower().endswith("the ")
