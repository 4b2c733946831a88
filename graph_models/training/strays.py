"""Sentences set against the reference of another row, which says nothing about them.

In labelled responses, a sentence that shares no words with its reference is most often harmless
filler. Without these rows, the network learns to pass whatever is entirely off the topic.
"""

import random
from collections.abc import Sequence
from dataclasses import replace

from factcheck.evaluation.gold import Gold, GoldSpan, Labelled
from factcheck.text.segment import segment
from factcheck.text.terms import terms_of

_MAX_SHARED = 0.34
_TRIES = 20


def stray_rows(rows: Sequence[Labelled], count: int, seed: int) -> list[Labelled]:
    chance = random.Random(seed)
    sentences = [
        sentence.text.rstrip(" .") + "."
        for row, _ in rows
        for sentence in segment(row.response)
        if sentence.kind in ("prose", "item") and 2 <= len(terms_of(sentence.text)) <= 12
    ]
    short = [text for text in sentences if len(text.split()) <= 6] or sentences
    made: list[Labelled] = []
    for _ in range(count * _TRIES if sentences else 0):
        row, text = chance.choice(rows).row, chance.choice(chance.choice((sentences, short)))
        known, said = set(terms_of(f"{row.context} {row.kg}")), set(terms_of(text))
        if len(said & known) <= _MAX_SHARED * len(said):
            span = GoldSpan(start=0, end=len(text), label="unsupported")
            stray = replace(row, response=text, question=None)
            made.append(Labelled(stray, Gold(hallucinated=True, spans=[span])))
        if len(made) == count:
            break
    return made
