"""Time and memory of `factcheck batch` as the input grows.

`python benchmarks/batch_scale.py ROWS.jsonl.gz 500 5000` repeats real rows with the default models.
`python benchmarks/batch_scale.py fake 10000 1000000` makes rows, and uses no model.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path

from processes import measured

from factcheck.inputs.row_files import read_rows


def rows(source: str) -> Iterator[dict[str, object]]:
    if source == "fake":
        return (
            {
                "response": f"The crate is number {n}.",
                "context": [f"The crate is number {n // 100}."],
            }
            for n in count()
        )
    real = read_rows(Path(source))
    return cycle(
        {"response": r.response, "question": r.question, "context": r.context, "triples": r.kg}
        for r in real
    )


if __name__ == "__main__":
    source, *sizes = sys.argv[1:]
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1] / "tests")  # where the fakes are
    models = ["--extractor", "silent", "--scorer", "overlap"] if source == "fake" else []
    for size in map(int, sizes):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "in.jsonl")
            with path.open("w") as file:
                file.writelines(f"{json.dumps(row)}\n" for row in islice(rows(source), size))
            cost = measured(
                "-m", "factcheck", "batch", path, "-o", Path(folder, "out.jsonl"), *models
            )
            print(f"{size:,} rows: {cost}, {1000 * cost.seconds / size:.2f} ms a row", flush=True)
