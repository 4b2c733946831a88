"""The `openie` extractor's F1 on CaRB's dev set: `python benchmarks/carb.py carb-dev.tsv`.

Follows the scoring in the CaRB paper (Bhardwaj et al., 2019): words are matched part by part, on
tuples made binary. Recall takes each gold tuple's best match; precision matches one to one.
"""

import re
import sys
from collections import Counter, defaultdict
from importlib.metadata import entry_points
from pathlib import Path

from factcheck.text.rewrite import Rewrite
from factcheck.types import Document, Sentence

Parts = list[Counter[str]]


def parts(subject: str, relation: str, value: str) -> Parts:
    return [Counter(re.findall(r"\w+", part.lower())) for part in (subject, relation, value)]


def match(gold: Parts, found: Parts) -> tuple[float, float]:
    """Return precision and recall over words. Tuples whose relations share no word score zero."""
    shared = [(theirs & ours).total() for theirs, ours in zip(gold, found, strict=True)]
    if not shared[1]:
        return 0.0, 0.0
    precision, recall = (sum(shared) / sum(part.total() for part in each) for each in (found, gold))
    return precision, recall


def main(path: Path) -> None:
    gold: defaultdict[str, list[Parts]] = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        sentence, relation, *arguments = line.split("\t")
        subject, *rest = [text for text in arguments if not text.startswith("C: ")] or [""]
        value = " ".join(re.sub(r"^[TL]: ", "", text) for text in rest)
        gold[sentence].append(parts(subject, relation, value))
    extractor = entry_points(group="factcheck.extractors")["openie"].load()()
    graphs = extractor.extract([Document([Sentence(0, Rewrite(text))]) for text in gold])
    precision = recall = 0.0
    for tuples, (graph,) in zip(gold.values(), graphs, strict=True):
        found = [parts(*(phrase.text for phrase in edge.phrases)) for edge in graph.edges]
        scores = {(i, j): match(a, b) for i, a in enumerate(tuples) for j, b in enumerate(found)}
        for i in range(len(tuples)):
            recall += max((scores[i, j][1] for j in range(len(found))), default=0)
        while scores:
            best = max(scores, key=lambda pair: scores[pair][0])
            precision += scores[best][0]
            scores = {k: v for k, v in scores.items() if k[0] != best[0] and k[1] != best[1]}
    precision /= sum(len(graph.edges) for (graph,) in graphs)
    recall /= sum(map(len, gold.values()))
    f1 = 2 * precision * recall / (precision + recall)
    print(f"{len(gold)} sentences: precision {precision:.1%}, recall {recall:.1%}, F1 {f1:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
