"""A graph's statements as evidence, in words."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ...text.terms import terms_of
from ...types import Candidate, Fact, Query
from ...values.labels import move_unit
from ..index import TextReference, index_terms
from ..passages import passage_facts
from .catalog import Catalog
from .linking import Mention
from .schema import Schema
from .statements import UNKNOWN, Statement
from .store import Triple
from .wording import entity_words, is_iri, is_passage, literal_words, triple_sentence

_NOTES = 4  # of an edge's properties are shown though the sentence does not ask for them
_RIVALS = 12


class Offer(NamedTuple):
    statement: Statement
    priority: float


def _triples(statement: Statement) -> Iterator[Triple]:
    yield from (statement.triple, *statement.qualifiers)
    for step in statement.basis:
        yield from _triples(step)


def candidates_of(
    offers: Sequence[Offer],
    written: Mapping[str, Mention],
    compatible: Collection[str],
    catalog: Catalog,
    schema: Schema,
    source: str,
    terms: Collection[str] = (),
) -> list[Candidate]:
    """Word each offer once. A value in `compatible` does not rule out what the sentence says.

    The sentence's `terms` choose among an edge's properties, and among a long text's sentences.
    """
    offers = [offer for offer in offers if not _is_stale(offer.statement, terms)]
    triples = [triple for offer in offers for triple in _triples(offer.statement)]
    names = catalog.names(
        {t.subject for t in triples} | {t.object for t in triples if not t.literal}
    )
    vias = [offer.statement.via for offer in offers if offer.statement.via]
    relations = schema.describe([*(triple.relation for triple in triples), *vias])

    def name(node: str, as_written: bool) -> str:
        label = names[node][0] if node in names else entity_words(node)
        # The model reads an entity under the alias that the text uses, or it could not match them.
        if not as_written or node not in written:
            return label
        own, full = (set(terms_of(each)) for each in (written[node].text, label))
        drops_middle_names = 2 <= len(own) <= len(full) - 2
        return written[node].text if drops_middle_names or not own <= full else label

    def value_of(triple: Triple, as_written: bool) -> str:
        return literal_words(triple.object) if triple.literal else name(triple.object, as_written)

    def parts(statement: Statement, as_written: bool) -> tuple[str, str, str]:
        triple = statement.triple
        words = " ".join(relations[each].words for each in (statement.via, triple.relation) if each)
        return name(triple.subject, as_written), *move_unit(words, value_of(triple, as_written))

    def sentence(statement: Statement, as_written: bool) -> str:
        subject, words, value = parts(statement, as_written)
        relation = relations[statement.triple.relation]
        text = triple_sentence(subject, words, value, statement.triple.literal or relation.locates)
        if relation.wording and not statement.via:
            text = f"{subject} {relation.wording} {value}."
        if statement.ended:
            text = text.replace(" is ", " was ", 1)
        notes = [
            ": ".join(move_unit(relations[t.relation].words, value_of(t, as_written)))
            for t in statement.qualifiers
            if not _is_long(t)
        ]
        return f"{text[:-1]} ({', '.join(_bearing_on(terms, notes))})." if notes else text

    def long_texts(statement: Statement) -> Iterator[tuple[str, str]]:
        """Yield each with what it is about: its entity, or the edge that it describes."""
        triple = statement.triple
        if _is_long(triple):
            about = name(triple.subject, True)
            yield triple.object, f"{about}, {relations[triple.relation].words}"
            return
        for note in filter(_is_long, statement.qualifiers):
            about = triple_sentence(*parts(statement, True), triple.literal)[:-1]
            yield note.object, f"{about}, {relations[note.relation].words}"

    found: dict[str, Candidate] = {}
    passages: dict[str, list[Candidate]] = {}
    # Of two ways to the same words, the graph's own statement is the one to show.
    for statement, priority in sorted(
        offers, key=lambda offer: (-offer.priority, len(offer.statement.basis))
    ):
        triple = statement.triple
        shown = statement.basis or (statement,)
        nodes = [node for step in shown for node in step.triple[:3] if not is_passage(node)]
        iris = tuple(dict.fromkeys(n for n in nodes if is_iri(n) and not n.startswith("file:")))
        origin = shown[0].triple.subject if shown[0].triple.subject in iris else source
        for text, about in () if statement.basis else long_texts(statement):
            (retrieval,) = _passage(text, about, origin, iris).retrieve([Query("", terms, "")])
            passages.setdefault(f"{about} {text}", [*retrieval.candidates])
        if _is_long(triple) or (reading := sentence(statement, True)) in found:
            continue
        fact = Fact(
            text=" ".join(sentence(step, False) for step in shown),
            reading=reading,
            source=origin,
            kind="triple",
            triple=parts(statement, True),
            exclusive=relations[triple.relation].exclusive
            and triple.object not in compatible
            and triple.object != UNKNOWN
            and not statement.ended,
            ended=statement.ended,
            iris=iris,
            nodes=(triple.subject, triple.relation, "" if triple.literal else triple.object),
        )
        found[reading] = Candidate(
            fact, 0, index_terms(reading), relations[triple.relation].terms, priority
        )
    sentences = [each for key in sorted(passages) for each in passages[key]]
    return [found[reading] for reading in sorted(found)] + sentences


def _is_stale(statement: Statement, terms: Collection[str]) -> bool:
    """An outranked figure, such as an old population, bears only on a sentence about its time."""
    if not (statement.is_outranked and statement.triple.literal):
        return False
    notes = " ; ".join(note.object for note in statement.qualifiers if note.literal)
    return not any(term in terms for term in terms_of(notes))


def _is_long(triple: Triple) -> bool:
    return triple.literal and is_passage(triple.object)


@lru_cache(maxsize=256)
def _passage(text: str, about: str, source: str, iris: tuple[str, ...]) -> TextReference:
    return TextReference(
        replace(fact, lead=", ".join(filter(None, (about, fact.lead))), span=None, iris=iris)
        for fact in passage_facts(text, source)
    )


def _bearing_on(terms: Collection[str], notes: Sequence[str]) -> list[str]:
    """Keep the notes that share a word with the sentence, or may differ from a number in it."""
    if len(notes) <= _NOTES:
        return list(notes)
    kept = {note for note in notes if any(term in terms for term in terms_of(note))}
    if any(term[:1].isdigit() for term in terms):
        rivals = [note for note in notes if note not in kept and any(map(str.isdigit, note))]
        kept.update(rivals[:_RIVALS])
    kept.update([note for note in notes if note not in kept][: max(0, _NOTES - len(kept))])
    return [note for note in notes if note in kept]
