"""A language model as the judge, of all edges or of those that the graph network is unsure of."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from types import MappingProxyType
from typing import Literal

from factcheck.errors import EndpointError
from factcheck.llm import LLM, Reply
from factcheck.system import plugins
from factcheck.types import Alignment, Judgement, Scorer

_TASK = """Judge each claim against the evidence listed for its sentence, and nothing else.
supported: the evidence states it or plainly implies it.
contradicted: the evidence states something that cannot be true together with it.
unsupported: neither, even if you know it to be true.
A claim is one part of its sentence. Judge that part, read as the sentence means it. Give one
verdict for every claim, with the ids of the evidence that it rests on."""

Place = tuple[int, int]
"""An alignment's index, and that of one of its edges."""


class _Verdict(Reply):
    claim: int
    evidence: list[int]
    verdict: Literal["supported", "contradicted", "unsupported"]


class _Verdicts(Reply):
    verdicts: list[_Verdict]


class LLMScorer:
    """One request judges all of a response's edges."""

    thresholds = MappingProxyType({"balanced": 0.5})
    reads_evidence_graphs = False

    def __init__(self, llm: LLM | None = None) -> None:
        self._llm = llm or LLM.from_environment()
        self.fingerprint = f"llm-1 {self._llm.fingerprint}"

    def score(self, alignments: Sequence[Alignment]) -> list[list[Judgement]]:
        places = [
            [(i, j) for j in range(len(each.claims.edges))] for i, each in enumerate(alignments)
        ]
        judged = self.judge(alignments, [place for sentence in places for place in sentence])
        return [[judged[place] for place in sentence] for sentence in places]

    def judge(
        self, alignments: Sequence[Alignment], places: Sequence[Place]
    ) -> dict[Place, Judgement]:
        responses = [
            list(group) for _, group in groupby(places, lambda p: alignments[p[0]].response)
        ]
        answers = self._llm.each(lambda asked: self._judge_response(alignments, asked), responses)
        return dict(
            zip(places, (judgement for answer in answers for judgement in answer), strict=True)
        )

    def _judge_response(
        self, alignments: Sequence[Alignment], places: Sequence[Place]
    ) -> list[Judgement]:
        sentences = [
            {
                "sentence": alignments[index].claims.statement.text,
                "evidence": [
                    {"id": number, "text": ": ".join(filter(None, (fact.lead, fact.reading)))}
                    for number, fact in enumerate(alignments[index].evidence)
                ],
                "claims": [
                    {"id": number, "text": alignments[index].claims.edges[edge].text}
                    for number, (_, edge) in group
                ],
            }
            for index, group in groupby(enumerate(places), lambda entry: entry[1][0])
        ]
        try:
            reply, tokens = self._llm.ask(_TASK, sentences, _Verdicts)
        except EndpointError as error:
            return [Judgement(0.0, 0.0, error=str(error), tokens=0) for _ in places]
        return [
            replace(
                _judgement(
                    [each for each in reply.verdicts if each.claim == number], alignments[index]
                ),
                tokens=tokens / len(places),
            )
            for number, (index, _) in enumerate(places)
        ]


def _judgement(verdicts: Sequence[_Verdict], alignment: Alignment) -> Judgement:
    if len(verdicts) != 1:
        return Judgement(
            0.0, 0.0, error="The LLM gave this claim no single verdict. Use a stronger model."
        )
    verdict, cites = verdicts[0].verdict, tuple(dict.fromkeys(verdicts[0].evidence))
    real = all(0 <= number < len(alignment.evidence) for number in cites)
    if verdict != "unsupported" and not (cites and real):
        return Judgement(
            0.0, 0.0, error="The LLM cited no evidence that it was given. Use a stronger model."
        )
    return Judgement(
        float(verdict == "supported"), float(verdict == "contradicted"), cites=cites if real else ()
    )


class CascadeScorer:
    """The graph network judges every edge, and the LLM those whose score lies in `unsure`."""

    def __init__(
        self,
        llm: LLM | None = None,
        unsure: tuple[float, float] = (0.15, 0.85),
        first: Scorer | None = None,
    ) -> None:
        self._second, self._unsure = LLMScorer(llm), unsure
        self._first: Scorer = first or plugins.shared("scorer", "gnn")
        self.thresholds, self.reads_evidence_graphs = (
            self._first.thresholds,
            self._first.reads_evidence_graphs,
        )
        self.fingerprint = f"cascade {unsure} {self._first.fingerprint} {self._second.fingerprint}"

    def score(self, alignments: Sequence[Alignment]) -> list[list[Judgement]]:
        judgements = [list(sentence) for sentence in self._first.score(alignments)]
        low, high = self._unsure
        # The LLM waits for the second look, if there is to be one.
        unsure = [
            (i, j)
            for i, each in enumerate(judgements)
            if not (alignments[i].is_first_look and any(edge.wants_more_evidence for edge in each))
            for j, edge in enumerate(each)
            if low <= edge.supported <= high
        ]
        for (i, j), second in self._second.judge(alignments, unsure).items():
            judgements[i][j] = replace(second, blame=judgements[i][j].blame)
        return judgements
