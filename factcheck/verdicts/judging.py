"""From a sentence's judgements to its claims."""

from collections.abc import Collection, Sequence

from ..alignment.faults import Fault
from ..reports import Claim
from ..types import Alignment, Judgement, Role
from .case import Case, Ruling
from .citing import as_evidence, cite, shown
from .explaining import explain
from .rules import RULES


def judge(
    alignment: Alignment, judgements: Sequence[Judgement], threshold: float, roles: Collection[Role]
) -> list[Claim]:
    claims = []
    for edge, judgement in zip(alignment.claims.edges, judgements, strict=True):
        cited = [alignment.evidence[index] for index in judgement.cites] or cite(alignment, edge)
        case = Case(alignment, edge, judgement, cited, roles)
        claims.append(_claim(case, *_decide(case, threshold)))
    return claims


def _decide(case: Case, threshold: float) -> tuple[Ruling, float]:
    for rule in RULES:
        if ruling := rule(case):
            return ruling, 0.0
    score = round(case.judgement.supported, 4)
    if score < threshold:
        return explain(case, case.cited, case.judgement.blame), score
    return Ruling("supported", "stated in the reference", case.words, case.cited), score


def _claim(case: Case, ruling: Ruling, score: float) -> Claim:
    edge, sentence = case.edge, case.alignment.claims.sentence
    start, end = sentence.locate(ruling.span)
    return Claim(
        subject=edge.subject.text,
        relation=edge.relation.text,
        object=edge.object.text,
        negated=edge.negated,
        modality=edge.modality,
        attribution=edge.attribution,
        start=start,
        end=end,
        sentence=(sentence.start, sentence.end),
        verdict=ruling.verdict,
        reason=ruling.reason,
        score=score,
        evidence=shown(case, ruling.cited),
        correction=ruling.correction,
        error=case.judgement.error,
        tokens=case.judgement.tokens,
    )


def fault_claim(fault: Fault, score: float = 0.0) -> Claim:
    sentence, (start, end) = fault.sentence, fault.span
    return Claim(
        subject="",
        relation="",
        object=sentence.plain.source[start - sentence.start : end - sentence.start],
        start=start,
        end=end,
        sentence=(sentence.start, sentence.end),
        verdict=fault.verdict,
        reason=fault.reason,
        score=score,
        evidence=list(map(as_evidence, fault.evidence)),
    )
