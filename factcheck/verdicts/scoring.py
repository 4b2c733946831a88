"""Running a scorer over alignments, and holding it to its contract."""

from collections.abc import Sequence
from itertools import islice

from ..errors import PluginError
from ..types import Alignment, Judgement, Scorer


def score(scorer: Scorer, responses: Sequence[Sequence[Alignment]]) -> list[list[list[Judgement]]]:
    """Score several responses in one call. Return judgements by response, sentence and edge."""
    alignments = [alignment for response in responses for alignment in response]
    judgements = scorer.score(alignments) if alignments else []
    counts = [len(alignment.claims.edges) for alignment in alignments]
    if list(map(len, judgements)) != counts or not all(
        0 <= judgement.supported <= 1 for sentence in judgements for judgement in sentence
    ):
        raise PluginError("The scorer must return a probability for each edge, in order.")
    remaining = iter(judgements)
    return [list(islice(remaining, len(response))) for response in responses]
