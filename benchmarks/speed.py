"""Time a response beside LettuceDetect base: `python benchmarks/speed.py ragtruth.jsonl.gz`.

The peer is a stand-in: its architecture (ModernBERT base) with random weights, which cost the same,
run in PyTorch on the whole prompt as its package runs it. Our tokenizer counts its tokens.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any

import torch

import factcheck
from factcheck.row_files import read_rows
from factcheck.rows import Row

ROWS = 40


def lettucedetect() -> Callable[[Row], object]:
    transformers: Any = import_module("transformers")
    model = transformers.ModernBertForTokenClassification(transformers.ModernBertConfig()).eval()
    tokenizer = import_module("factcheck.graph_models.encoder").load_tokenizer()

    @torch.inference_mode()
    def detect(row: Row) -> object:
        prompt = " ".join([row.question or "", *map(str, row.context)])
        ids = torch.tensor([tokenizer.encode(prompt, row.response).ids]) % 50_000
        return model(ids)

    return detect


def main(path: Path) -> None:
    # One row a source, so that no reference is met twice.
    warm_up, *rows = list({ascii(row.context): row for row in read_rows(path)}.values())[::2][
        : ROWS + 1
    ]
    checker = factcheck.Checker()

    def check(row: Row) -> object:
        return checker.check(row.response, context=row.context, question=row.question)

    runners = {"factcheck": check, "LettuceDetect base (stand-in)": lettucedetect()}
    seconds: defaultdict[str, list[float]] = defaultdict(list)
    for row in (warm_up, *rows):
        for name, run in runners.items():
            start = time.perf_counter()
            run(row)
            seconds[name] += [time.perf_counter() - start] * (row is not warm_up)
    for name, times in seconds.items():
        print(
            f"{name}: mean {mean(times):.2f} s, median {median(times):.2f} s, "
            f"95th {quantiles(times, n=20)[-1]:.2f} s"
        )
    ours, theirs = map(sum, seconds.values())
    print(f"{len(rows)} rows, {torch.get_num_threads()} cores: {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
