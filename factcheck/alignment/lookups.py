"""Looking for a sentence's own words in the references: a foreign quotation, or a denied topic."""

import re
from collections.abc import Iterator, Sequence

from ..claims.tags import ASSERTING, Stretch, Tag, Tagger, Utterance
from ..references.index import index_terms
from ..text.language import is_foreign
from ..text.rewrite import hull
from ..text.terms import NEGATION, fold, terms_of
from ..types import Candidate, Query, Reference, Sentence
from ..values import find_values
from .faults import Fault

_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f]+(?: [^\W\d_\x00-\u024f]+)*")
_MAX_SHOWN = 3
_NAME = re.compile(r"(?<= )[A-Z\d][\w-]*|^[A-Z]\w+(?=['’]s )")
_OPENS_THE_TOPIC = re.compile(r"\b(?:\w+ for|an?|any|[Nn]o|his|her|wh(?:o|ich|ere|en|y)|how) $")
_SOME = re.compile(r"(?:an?|any|[Nn]o) ")
_ONE_OF_A_KIND = re.compile(r"(?:an?|[Nn]o|his|her) ")
_ASKS = re.compile(
    r"(?:(?P<value>when|how (?:many|much|long))|(?P<name>who|which|where)|why|how)\b"
)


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
    # In "The record for Moor gives no weight", the name is a part of the topic.
    around = (sentence.text[slice(*span)] for span, tag in stretches if tag == Tag.UNSURE)
    names = [name for part in around for name in _NAME.findall(part)]
    for topic in _topics(sentence.text, stretches):
        if not (terms := set(terms_of(topic)) - {"no"}):
            continue
        holders = [
            each.fact
            for each in _offered(topic, references)
            if terms <= each.terms
            and (each.terms | each.nearby_terms).issuperset(terms_of(" ".join(names)))
            and (each.fact.exclusive or each.fact.kind == "triple")
            and _may_answer(topic, each.fact.reading)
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


def _topics(text: str, stretches: Sequence[Stretch]) -> list[str]:
    """Take "results for Acme" as one topic, however it was tagged, and "fees or hours" as two."""
    spans = [span for span, tag in stretches if tag == Tag.TOPIC]
    if not spans:
        return []
    start, end = hull(spans)
    asserted = [span for span, tag in stretches if tag in ASSERTING]
    if asserted and asserted[0][0] < start < asserted[-1][0]:
        return []  # words between two claims are checked with them
    before = _OPENS_THE_TOPIC.search(text, 0, start)
    return re.split(r",? or |, ", text[before.start() if before else start : end])


def _may_answer(topic: str, statement: str) -> bool:
    """A statement can have every word of "who leads it" or "a forecast", and still not give it."""
    if NEGATION.search(statement) and not NEGATION.search(topic) and _SOME.match(topic):
        return False
    terms = [term for term in terms_of(topic) if term != "no"]
    if _ONE_OF_A_KIND.match(topic) and len(terms) == 1:
        # "The search for a successor" names none. Only a statement about one does.
        return terms_of(statement)[:1] == terms
    if not (asked := _ASKS.match(topic)):
        return True
    said = index_terms(topic)
    names = (term for name in _NAME.findall(statement) for term in terms_of(name))
    has_name = any(term not in said for term in names)
    has_value = any(each.term not in said for each in find_values(statement))
    return has_value if asked["value"] else has_name if asked["name"] else False
