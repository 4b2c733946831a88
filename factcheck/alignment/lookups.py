"""Looking for a sentence's own words in the references: a foreign quotation, or a denied topic."""

import re
from collections.abc import Iterator, Sequence

from ..claims.tags import Stretch, Tag, Tagger, Utterance
from ..references.index import index_terms
from ..text.language import is_foreign
from ..text.rewrite import hull
from ..text.terms import fold, terms_of
from ..types import Candidate, Query, Reference, Sentence
from .faults import Fault

_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f]+(?: [^\W\d_\x00-\u024f]+)*")
_MAX_SHOWN = 3


def _offered(text: str, references: Sequence[Reference]) -> Iterator[Candidate]:
    query = Query(text, index_terms(text), "")
    return (each for reference in references for each in reference.retrieve([query])[0].candidates)


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))


def is_readable(text: str, references: Sequence[Reference]) -> bool:
    """Say whether a text is English, but for what the references have word for word."""
    if not is_foreign(text):
        return True
    stated = [_bare(each.fact.reading) for each in _offered(text, references)]

    def is_quoted(words: str) -> bool:
        return any(_bare(words) in each for each in stated)

    rest = _OTHER_SCRIPT.sub(lambda name: "" if is_quoted(name[0]) else name[0], text)
    return is_quoted(text) or not is_foreign(rest)


def false_silence(
    sentence: Sentence,
    stretches: Sequence[Stretch],
    references: Sequence[Reference],
    tagger: Tagger,
) -> Iterator[Fault]:
    """Flag "the documents don't mention X" where one statement has every word of X."""
    spans = [span for span, tag in stretches if tag == Tag.TOPIC]
    # "Results for Acme" is one topic, however it was tagged. "Fees or hours" are two.
    topics = re.split(r",? or |, ", sentence.text[slice(*hull(spans))]) if spans else []
    # In "The record for Moor gives no weight", the name is a part of the topic.
    around = (sentence.text[slice(*span)] for span, tag in stretches if tag == Tag.UNSURE)
    names = [word for part in around for word in part.split()[1:] if not word.islower()]
    for topic in topics:
        if not (terms := set(terms_of(topic))):
            continue
        holders = [
            each.fact
            for each in _offered(topic, references)
            if terms <= each.terms
            and (each.terms | each.nearby_terms).issuperset(terms_of(" ".join(names)))
            and (each.fact.exclusive or each.fact.kind == "triple")
        ][:_MAX_SHOWN]
        # A title or a question only names the topic.
        tagged = tagger.tag([Utterance(fact.reading) for fact in holders])
        facts = [
            fact
            for fact, found in zip(holders, tagged, strict=True)
            if all(tag == Tag.CLAIM for _, tag in found)
        ]
        if facts:
            span = hull(span for span, tag in stretches if tag in (Tag.UNSURE, Tag.TOPIC))
            yield Fault(sentence, sentence.locate(span), "contradicted", "topic is covered", facts)
            return
