"""Accuracy on the dev sets, with intervals: `python benchmarks/accuracy.py DATA`.

DATA holds dev/*.jsonl.gz, cases.jsonl and kg/codex-s.ttl. Each `--ablation` is a weights file
from benchmarks/ablation.py. Those share the shipped encoder, so it reads each sentence once.
"""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

from factcheck import Checker, Report
from factcheck.evaluation.gold import Labelled, labelled_sets
from factcheck.evaluation.results import Evaluation
from factcheck.reports.stored import read_reports
from factcheck.text.rewrite import overlap

SUMMARIES = ("qags-cnndm", "qags-xsum", "summeval")
MEASURES = ("balanced accuracy", "F1", "span F1", "false alarms", "precision", "recall")


def holds(labelled: Labelled, report: Report) -> bool:
    """A case holds if its verdict is right and, where it is false, the right words are flagged."""
    spans = [(span.start, span.end) for span in labelled.gold.spans or ()]
    if report.error or not spans:
        return report.passed
    return any(
        overlap((claim.start, claim.end), span) for claim in report.flagged for span in spans
    )


def variants(options: argparse.Namespace) -> dict[str, Checker]:
    if options.scorer != "gnn":
        return {options.scorer: Checker(extractor=options.extractor, scorer=options.scorer)}
    gnn: Any = import_module("factcheck.graph_models.gnn")
    shipped = gnn.GNNScorer()
    encode = shipped.encoder.states
    states = lru_cache(maxsize=1000)(lambda ids: encode([ids])[0])
    shipped.encoder.states = lambda pairs: [states(tuple(ids)) for ids in pairs]
    scorers = {"gnn": shipped} | {path.stem: gnn.GNNScorer(path) for path in options.ablation}
    for scorer in scorers.values():
        scorer.encoder = shipped.encoder
    checkers = {
        name: Checker(extractor=options.extractor, scorer=each) for name, each in scorers.items()
    }
    return checkers | {
        "gnn precise": Checker(extractor=options.extractor, scorer=shipped, preset="precise")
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
    for name, rows in labelled_sets([options.data / "cases.jsonl", options.data / "dev"]):
        if options.sets and name not in options.sets:
            continue
        if name == "codex":
            graph = str(options.data / "kg" / "codex-s.ttl")
            rows = [Labelled(replace(row, kg=graph), gold) for row, gold in rows]
        for variant, reports in run(checkers, rows).items():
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
            if name == "cases":
                held = sum(map(holds, rows, reports))
                yield f"| cases | {variant} | {held} of {len(rows)} hold |"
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
