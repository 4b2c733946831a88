"""Time the checker beside stand-ins of other detectors: `python benchmarks/speed.py ROWS.jsonl.gz`.

Each detector has a process of its own, and they take turns on each row. Run it on Linux, with
nothing else running.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any

from processes import measured, peak_megabytes

from factcheck.inputs.row_files import read_rows
from factcheck.inputs.rows import Row
from factcheck.text.segment import segment

OURS, BASE = "factcheck", "LettuceDetect base"
ENCODER_OPERATIONS = 2 * 12 * 12 * 768**2  # for one token, in the linear maps alone
LOAD_THE_ENCODER = """import sys, torch, transformers
transformers.AutoModelForSequenceClassification.from_pretrained(sys.argv[1])"""


def serve(name: str, pipe: Connection) -> None:
    from peers import DETECTORS

    detect = DETECTORS[name]()
    with suppress(EOFError):  # the runner is gone
        while row := pipe.recv():
            start = time.perf_counter()
            estimate = detect(row)
            pipe.send((estimate or time.perf_counter() - start, peak_megabytes()))


class Runner:
    def __init__(self, name: str) -> None:
        self._pipe, theirs = get_context("spawn").Pipe()
        self.megabytes = 0.0
        start = time.perf_counter()
        get_context("spawn").Process(target=serve, args=(name, theirs), daemon=True).start()
        self(Row("The bridge is long.", None, ["The bridge is long."]))
        self.cold_start = time.perf_counter() - start

    def __call__(self, row: Row) -> float:
        time.sleep(0.03)  # the last runner's threads spin for a moment
        self._pipe.send(row)
        seconds, self.megabytes = self._pipe.recv()
        return float(seconds)


def side_by_side(runners: dict[str, Runner], rows: Sequence[Row], folder: Path) -> Iterator[str]:
    turns = [[runner(row) for runner in runners.values()] for row in rows]
    times = dict(zip(runners, zip(*turns, strict=True), strict=True))
    yield "| detector | median s | 95th s | rows a minute | our lead | peak MB | cold start s |"
    for name, runner in runners.items():
        own = times[name]
        yield (
            f"| {name} | {median(own):.2f} | {quantiles(own, n=20)[-1]:.2f} | {60 / mean(own):.0f} "
            f"| {sum(own) / sum(times[OURS]):.1f} | {runner.megabytes:,.0f} "
            f"| {runner.cold_start:.1f} |"
        )
    plain = ({"response": r.response, "question": r.question, "context": r.context} for r in rows)
    (path := folder / "rows.jsonl").write_text("\n".join(map(json.dumps, plain)))
    batch = measured("-m", "factcheck", "batch", path)
    yield f"\n`factcheck batch`, whole process, {len(rows)} rows: {batch}"
    for name in list(runners)[1:]:
        yield f"  {sum(times[name]) / batch.seconds:.1f} times {name}, not counting its start"


def scaling(runners: dict[str, Runner], rows: Sequence[Row]) -> Iterator[str]:
    """Each reply is three sentences of a real response, against its own source and others'."""
    prose = [row for row in rows if all(isinstance(item, str) for item in row.context)]
    replies = [[each.text for each in segment(row.response)] for row in prose]
    words = [word for row in prose for item in row.context for word in item.split(" ")]

    def with_length(row: Row, length: int) -> Row:
        others = islice(cycle(words), max(0, length - len(" ".join(row.context).split())))
        return replace(row, context=[*row.context, " ".join(others)])

    cases = [
        (replace(row, response=" ".join(reply[:3])), " ".join(reply[-1:]))
        for row, reply in zip(prose, replies, strict=True)
        if reply[3:]
    ][:8]
    seconds: dict[object, float] = dict.fromkeys((BASE, 2_000, 20_000, 200_000), 0.0)
    # Fresh processes, so that none has parsed these sentences before.
    fresh = {length: Runner(OURS) for length in (2_000, 20_000, 200_000)}
    for row, other_reply in cases:
        seconds[BASE] += runners[BASE](with_length(row, 2_000))
        for length, runner in fresh.items():
            runner(replace(sized := with_length(row, length), response=other_reply))
            seconds[length] += runner(sized)
    yield (
        f"\nThree sentences against 2,000 words already seen: {seconds[2_000] / len(cases):.3f} s, "
        f"{seconds[BASE] / seconds[2_000]:.1f} times {BASE}"
    )
    for length in (20_000, 200_000):
        yield f"  against {length:,} words: {seconds[length] / seconds[2_000]:.2f} times as long"
    whole = replace(prose[0], question=None, context=[i for row in prose[:10] for i in row.context])
    parts = [replace(whole, response=row.response) for row in prose[:10]]
    lengths = []
    for work in (parts, [replace(whole, response="\n\n".join(row.response for row in parts))]):
        (runner := Runner(OURS))(replace(whole, response="The bridge is long."))
        lengths.append(mean(map(runner, work)))
    yield f"Ten responses as one: {lengths[1] / lengths[0]:.1f} times as long as one of them"


def cold_start(folder: Path) -> str:
    from peers import ours

    (text := folder / "text.txt").write_text("The bridge cost $84 million.")
    (reference := folder / "reference.txt").write_text(text.read_text())
    commands = (
        ("-m", "factcheck", "check", text, "--context", reference),
        ("-c", LOAD_THE_ENCODER, ours("encoder").model_folder()),
    )
    turns = [[measured(*command).seconds for command in commands] for _ in range(5)]
    check, load = map(median, zip(*turns, strict=True))
    return (
        f"Cold `factcheck check`: {check:.2f} s. Loading the encoder in transformers: {load:.2f} s"
    )


def encoder_rate() -> str:
    import torch
    from peers import ours

    encoder, on_all_cores = ours("encoder").Encoder(), ours("workers").on_all_cores
    runtime, linear = ours("runtime").best_runtime(), ours("linear")
    weight, states = torch.ones(3072, 768), torch.ones(160, 768)
    if runtime.eight_bit:
        multiply = linear.ByteProduct(weight.char(), torch.ones(3072))
        arguments: Any = states.byte(), 0
    else:
        multiply = linear.Linear(weight, torch.ones(3072), runtime.dtype)
        arguments = (states.to(runtime.dtype),)

    def rate(work: Any, operations: float, runs: int) -> float:
        rates = []
        for _ in range(3):
            start = time.perf_counter()
            on_all_cores(torch.inference_mode()(lambda _: work().shape), range(runs))
            rates.append(runs * operations / (time.perf_counter() - start))
        return max(rates)

    peak = rate(lambda: multiply(*arguments), 2 * 160 * 768 * 3072, 2000)
    own = rate(lambda: encoder.states([range(5, 157)]), 152 * ENCODER_OPERATIONS, 40)
    return (
        f"Encoder ({runtime}), 152 tokens: {own / 1e9:,.0f} G operations a second, "
        f"{own / peak:.0%} of the {peak / 1e9:,.0f} G of a bare matrix product"
    )


def main(path: Path, count: int, against: Sequence[str] | None) -> None:
    from peers import DETECTORS

    distinct = list({ascii(row.context): row for row in read_rows(path)}.values())
    count = min(count, len(distinct))
    rows = [distinct[index * len(distinct) // count] for index in range(count)]
    runners = {name: Runner(name) for name in [OURS, *(against or list(DETECTORS)[1:])]}
    with tempfile.TemporaryDirectory() as folder:
        print(*side_by_side(runners, rows, Path(folder)), sep="\n", flush=True)
        if not against:
            print(*scaling(runners, rows), cold_start(Path(folder)), encoder_rate(), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--count", type=int, default=100, help="rows, each with its own reference")
    parser.add_argument("--against", nargs="+", help="time only these peers, and nothing else")
    options = parser.parse_args()
    main(options.rows, options.count, options.against)
