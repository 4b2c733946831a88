"""Hard cases made from the training passages: sentences copied, cut short or wrongly joined.

Every word of a splice is in the reference, so only the way in which they connect gives it away.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from factcheck.evaluation.gold import Gold, GoldSpan, Labelled
from factcheck.text.segment import segment
from factcheck.text.terms import term_of

_JOINTS = frozenset(
    "was were is are has have had will said in at to for with by from after".split()
)


def spliced_rows(rows: Sequence[Labelled], count: int, seed: int) -> list[Labelled]:
    """Make up to `count` rows, half of them faithful, from the articles among `rows`."""
    chance = random.Random(seed)
    articles = {
        row.context[0]: row
        for row, _ in rows
        if isinstance(row.context, list)
        and len(row.context) == 1
        and isinstance(row.context[0], str)
    }
    made: list[Labelled] = []
    for article in chance.sample(list(articles), len(articles)):
        sentences = [
            words
            for sentence in segment(article)[:14]
            if 12 <= len(words := sentence.text.split()) <= 40 and '"' not in sentence.text
        ]
        splices = list(_splices(sentences))
        if len(made) >= count or not splices:
            continue
        # Some corpora are all in lower case, and a checker must not lean on capitals.
        case = str.lower if chance.random() < 0.3 else str
        row = replace(articles[article], question=None, context=[case(article)])
        head, tail = (case(" ".join(words)) for words in chance.choice(splices))
        span = GoldSpan(start=len(head) + 1, end=len(head) + 1 + len(" ".join(tail.split()[:4])))
        made.append(
            Labelled(replace(row, response=f"{head} {tail}"), Gold(hallucinated=True, spans=[span]))
        )
        faithful = case(_shortened(chance.choice(sentences), chance))
        made.append(Labelled(replace(row, response=faithful), Gold(hallucinated=False)))
    return made


def _splices(sentences: Sequence[list[str]]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the start of one sentence and the end of another, where both have the same word."""
    for first in sentences:
        for second in sentences:
            for cut, word in enumerate(first[2:-3], 2):
                if first is second or word not in _JOINTS or word not in second[2:-4]:
                    continue
                other = second.index(word, 2)
                own, others = (
                    {term_of(w) for w in words} - {None} for words in (first[:cut], second[:other])
                )
                # Two sentences about the same thing could be joined and stay true.
                pronouns = {"he", "she", "it", "they"} & {w.lower() for w in second[:other]}
                if own and others and own.isdisjoint(others) and not pronouns:
                    yield first[: cut + 1], second[other + 1 :]


def _shortened(words: list[str], chance: random.Random) -> str:
    """Drop an aside between commas, or a closing clause."""
    clauses = " ".join(words).split(", ")
    asides = [
        index
        for index, clause in enumerate(clauses)
        if index
        and (clause.isdigit() or clause.startswith(("who ", "which ", "from ", "but ", "and ")))
    ]
    if not asides:
        return " ".join(words)
    index = chance.choice(asides)
    if clauses[index].startswith(("but ", "and ")) or index + 1 == len(clauses):
        return ", ".join(clauses[:index]) + "."
    return ", ".join(clauses[:index]) + " " + ", ".join(clauses[index + 1 :])
