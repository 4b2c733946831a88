"""Accuracy on the dev sets, with intervals: `python benchmarks/accuracy.py DATA`.

DATA holds dev/*.jsonl.gz, cases.jsonl and the graphs in kg/. Each `--ablation` is a weights file
from benchmarks/ablation.py. Those share the shipped encoder, so it reads each sentence once.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from itertools import compress
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import torch
from cachetools import LRUCache

from factcheck import Checker, Report
from factcheck.evaluation.gold import Labelled, labelled_sets
from factcheck.evaluation.results import Evaluation
from factcheck.reports.stored import read_reports
from factcheck.text.rewrite import overlap

SUMMARIES = ("qags-cnndm", "qags-xsum", "summeval")
GRAPHS = ("mondial.ttl.gz", "cells.owl.gz", "small-ontology.ttl")
PRECISE = "gnn precise"
MEASURES = ("balanced accuracy", "F1", "span F1", "false alarms", "precision", "recall")


def holds(labelled: Labelled, report: Report) -> bool:
    """A case holds if its verdict is right and, where it is false, the right words are flagged."""
    spans = [(span.start, span.end) for span in labelled.gold.spans or ()]
    if report.error or not spans:
        return report.passed
    return any(
        overlap((claim.start, claim.end), span) for claim in report.flagged for span in spans
    )


def remembering(read: Any) -> Any:
    """Let the variants share the encoder's states."""
    kept: LRUCache[tuple[int, ...], Any] = LRUCache(1000)

    @torch.inference_mode()
    def read_once(pairs: Sequence[Sequence[int]], use: Any) -> list[Any]:
        found = {ids: kept[ids] for ids in map(tuple, pairs) if ids in kept}
        new = [ids for ids in map(tuple, pairs) if ids not in found]
        found |= zip(new, read(new, lambda _, states: states), strict=True)
        kept.update(found)
        return [use(at, found[tuple(ids)]) for at, ids in enumerate(pairs)]

    return read_once


def sets_in(data: Path) -> Iterator[tuple[str, list[Labelled]]]:
    def against(graph: Path, rows: Iterable[Labelled]) -> list[Labelled]:
        return [Labelled(replace(row, kg=str(graph)), gold) for row, gold in rows]

    for name, rows in labelled_sets([data / "cases.jsonl", data / "dev"]):
        yield name, against(data / "kg" / "codex-s.ttl", rows) if name == "codex" else rows
    paragraphs: list[Labelled] = []
    for file in GRAPHS:
        ((_, rows),) = labelled_sets([data / "kg" / f"{file.partition('.')[0]}.answers.jsonl"])
        paragraphs += against(data / "kg" / file, rows)
    yield "paragraphs", paragraphs


def variants(options: argparse.Namespace) -> dict[str, Checker]:
    if options.scorer != "gnn":
        return {options.scorer: Checker(extractor=options.extractor, scorer=options.scorer)}
    gnn: Any = import_module("factcheck.graph_models.gnn")
    shipped = gnn.GNNScorer()
    shipped.encoder.read = remembering(shipped.encoder.read)
    scorers = {"gnn": shipped} | {path.stem: gnn.GNNScorer(path) for path in options.ablation}
    for scorer in scorers.values():
        scorer.encoder = shipped.encoder
    checkers = {
        name: Checker(extractor=options.extractor, scorer=each) for name, each in scorers.items()
    }
    return checkers | {
        PRECISE: Checker(extractor=options.extractor, scorer=shipped, preset="precise")
    }


def run(checkers: dict[str, Checker], rows: Sequence[Labelled]) -> dict[str, list[Report]]:
    reports: dict[str, list[Report]] = {name: [] for name in checkers}
    for start in range(0, len(rows), 32):
        for name, checker in checkers.items():
            # Without exact values there is nothing to overrule with, or to respell.
            no_values = patch("factcheck.alignment.aligner.compare_values", return_value=())
            with no_values if name == "no-exact-values" else nullcontext():
                reports[name] += checker.check_many(row for row, _ in rows[start : start + 32])
    return reports


def table(options: argparse.Namespace) -> Iterator[str]:
    checkers = variants(options)
    summaries: dict[str, list[float]] = {name: [] for name in checkers}
    same: dict[str, list[bool]] = {"claims": [], "responses": []}
    yield f"| set | scorer | {' | '.join(MEASURES)} | calibration error |"
    yield "|---" * (len(MEASURES) + 3) + "|"
    for name, rows in sets_in(options.data):
        if options.sets and name not in options.sets:
            continue
        own = {key: each for key, each in checkers.items() if key != PRECISE or name == "ragtruth"}
        for variant, reports in run(own, rows).items():
            if errors := [report.error for report in reports if report.error]:
                raise SystemExit(f"{len(errors)} rows were not checked: {errors[0]}")
            if options.keep:
                lines = "".join(f"{report.to_json()}\n" for report in reports)
                (options.keep / f"{name}.{variant}.jsonl").write_text(lines)
            if options.against and variant == options.scorer:
                others = read_reports(options.against / f"{name}.{variant}.jsonl")
                for pair in zip(reports, others, strict=True):
                    same["responses"].append(pair[0].passed == pair[1].passed)
                    claims = zip(*(report.claims for report in pair), strict=True)
                    same["claims"] += [own.verdict == other.verdict for own, other in claims]
            if name in ("cases", "paragraphs"):
                held = Counter(
                    r.gold.hallucinated for r in compress(rows, map(holds, rows, reports))
                )
                wrong = sum(gold.hallucinated for _, gold in rows)
                passed = f"{held[False]} of {len(rows) - wrong} passed"
                yield f"| {name} | {variant} | {passed} | {held[True]} of {wrong} caught |"
                continue
            evaluation = Evaluation(rows, reports)
            measures, error = evaluation.measures(), evaluation.calibration_error()
            summaries[variant] += [measures["balanced accuracy"].value] * (name in SUMMARIES)
            cells = [str(measures.get(measure, "")) for measure in MEASURES]
            cells.append("" if error is None else f"{error:.3f}")
            yield f"| {name} | {variant} | {' | '.join(cells)} |"
    for unit, agreed in same.items() if options.against else ():
        yield f"| the same verdict on {100 * mean(agreed):.2f}% of {len(agreed):,} {unit} |"
    for variant, values in summaries.items():
        if len(values) == len(SUMMARIES):
            yield f"| mean of {', '.join(SUMMARIES)} | {variant} | {100 * mean(values):.1f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--extractor", default="openie")
    parser.add_argument("--scorer", default="gnn")
    parser.add_argument("--sets", nargs="*", help="only these, by name")
    parser.add_argument("--ablation", type=Path, nargs="*", default=[])
    parser.add_argument("--keep", type=Path, help="a folder to write the reports to")
    parser.add_argument("--against", type=Path, help="the --keep folder of another run")
    for line in table(parser.parse_args()):
        print(line, flush=True)
