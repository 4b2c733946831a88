"""The order of the stages after reading, which a whole check and a stream share."""

from collections.abc import Iterator, Sequence
from itertools import chain

from .alignment.faults import Fault
from .alignment.reader import Reader, Reading
from .reports import Claim
from .system import plugins
from .types import Alignment, Judgement, Scorer
from .verdicts.judging import fault_claim, judge
from .verdicts.ranks import may_rest_on_the_user
from .verdicts.scoring import score


def claims_of(
    readings: Sequence[tuple[Reader, Reading]], scorer: Scorer, threshold: float
) -> list[list[Claim]]:
    """Return each reading's claims, in the order of the text."""
    with plugins.blamed("Scoring"):
        scored = score(scorer, [reading.alignments for _, reading in readings])
        _look_again(readings, scored, scorer)
        return [
            _claims(reader, reading, judgements, scorer, threshold)
            for (reader, reading), judgements in zip(readings, scored, strict=True)
        ]


def _look_again(
    readings: Sequence[tuple[Reader, Reading]], scored: list[list[list[Judgement]]], scorer: Scorer
) -> None:
    """Where the scorer asks for more evidence, put a wider reading in the place of the first."""
    wider: list[dict[int, Alignment]] = []
    for (reader, reading), sentences in zip(readings, scored, strict=True):
        asking = [
            index
            for index, own in enumerate(sentences)
            if reading.alignments[index].is_first_look and any(j.wants_more_evidence for j in own)
        ]
        aligned = reader.align([reading.searches[index].widened() for index in asking])
        wider.append(dict(zip(asking, aligned, strict=True)))
    again = score(scorer, [list(each.values()) for each in wider])
    for (_, reading), sentences, new, judged in zip(readings, scored, wider, again, strict=True):
        for (index, alignment), judgements in zip(new.items(), judged, strict=True):
            reading.alignments[index], sentences[index] = alignment, judgements


def _claims(
    reader: Reader,
    reading: Reading,
    judgements: Sequence[list[Judgement]],
    scorer: Scorer,
    threshold: float,
) -> list[Claim]:
    sentences = [
        judge(alignment, judged, threshold, reading.roles)
        for alignment, judged in zip(reading.alignments, judgements, strict=True)
    ]
    if reader.holds_back_the_user:
        # What the better sources are silent on goes through again, with the user's words too.
        open_edges = _open_edges(reading, judgements, sentences)
        again = reader.align_with_the_user([reading.searches[index] for index in open_edges])
        for index, alignment, judged in zip(
            open_edges, again, score(scorer, [again])[0], strict=True
        ):
            for place, claim in enumerate(judge(alignment, judged, threshold, reading.roles)):
                if place in open_edges[index] and not claim.flagged:
                    sentences[index][place] = claim
    claims = chain(
        *sentences, map(fault_claim, reading.faults), _wrong_citations(reading, scorer, threshold)
    )
    return sorted(claims, key=lambda claim: claim.sentence)


def _open_edges(
    reading: Reading, judgements: Sequence[list[Judgement]], sentences: Sequence[list[Claim]]
) -> dict[int, list[int]]:
    """Return, by sentence, the unsupported edges that a user's words could still bear out."""
    found: dict[int, list[int]] = {}
    for index, alignment in enumerate(reading.alignments):
        edges = zip(alignment.claims.edges, judgements[index], sentences[index], strict=True)
        for place, (edge, judgement, claim) in enumerate(edges):
            is_open = claim.flagged and not claim.error
            if is_open and may_rest_on_the_user(alignment, edge, judgement, claim.verdict):
                found.setdefault(index, []).append(place)
    return found


def _wrong_citations(reading: Reading, scorer: Scorer, threshold: float) -> Iterator[Claim]:
    (scored,) = score(scorer, [[each.alignment for each in reading.cited]])
    for (sentence, span, alignment, edges), judged in zip(reading.cited, scored, strict=True):
        claims = judge(alignment, judged, threshold, reading.roles)
        if wrong := [claims[place] for place in edges if claims[place].flagged]:
            worst = min(wrong, key=lambda claim: claim.score)
            fault = Fault(sentence, span, "unsupported", "source does not support")
            yield fault_claim(fault, worst.score).model_copy(
                update={"evidence": worst.evidence, "error": worst.error}
            )
