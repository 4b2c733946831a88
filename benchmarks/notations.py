"""Convert real AMR graphs and REBEL outputs: `python benchmarks/notations.py FOLDER`.

FOLDER holds amr-little-prince.txt.gz and rebel-outputs.jsonl.
"""

import gzip
import json
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path


def main(folder: Path) -> None:
    penman, amr, rebel = map(
        import_module, ("penman", "factcheck.extractors.amr_edges", "factcheck.extractors.rebel")
    )
    counts: Counter[str] = Counter()
    text = gzip.decompress((folder / "amr-little-prince.txt.gz").read_bytes()).decode()
    for graph in penman.iterdecode(text, model=import_module("penman.models.amr").model):
        converted = amr.AmrEdges(graph, graph.metadata["snt"])
        counts["AMR graphs"] += 1
        for edge in converted:
            counts["edges"] += 1
            counts["edges tied to words"] += any(phrase.span for phrase in edge[:3])
        for node in {node for node, *rest in graph.triples if rest == [":polarity", "-"]}:
            counts["negations"] += 1
            counts["negations kept"] += any(edge.negated for edge in converted.edges_of(node))
    for line in (folder / "rebel-outputs.jsonl").read_text("utf-8").splitlines():
        counts["REBEL outputs"] += 1
        counts["whole triples"] += len(rebel.parse_triples(json.loads(line)["output"]))
    print(", ".join(f"{count:,} {name}" for name, count in counts.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
