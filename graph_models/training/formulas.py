"""Fit the network that chooses a claim's formula.

    python -m factcheck.graph_models.training.formulas DATA

DATA holds `train/tatqa.jsonl.gz`, whose rows have derivations, and `train/ragtruth.jsonl.gz`,
whose sentences show what computes nothing. A fifth of the tables are held out for the figures
that this prints, and then the shipped weights are fitted on all. Afterwards, list their new
checksum in `weights/SHA256SUMS`.
"""

import gzip
import json
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from factcheck.references import ReferenceCache
from factcheck.references.index import index_terms
from factcheck.text.segment import segment
from factcheck.types import Query
from factcheck.values import Quantity, find_values
from factcheck.values.arithmetic import proportions_in
from factcheck.values.choosing import WEIGHTS_NAME, features, likelihoods
from factcheck.values.computing import Material
from factcheck.values.figures import wording_of
from factcheck.values.formulas import Formula, formulas_for, operations_for

from ..tensor_files import write_tensors
from ..weights_file import SHIPPED
from .sums import Sum, invented_sums

_INVENTED = 4500
_ORDINARY = 300
_HIDDEN, _MEMBERS = 32, 4
_EPOCHS, _BATCH = 14, 32
_REAL_REPEATS = 3
_SHAPES = {
    r"N-N": "difference",
    r"N-N/N|N/N-N": "change",
    r"N/N": "ratio",
    r"N(\+N)+": "sum",
    r"N(\+N)+/N": "mean",
}


class Example(NamedTuple):
    described: Tensor
    right: Tensor
    """For each formula, and last for none of them, whether it is what the claim means."""
    origin: str
    held_out: bool


def _rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def _derived(row: dict[str, Any]) -> Sum:
    derivation = re.sub(r"\* 100$|[ $%,()\[\]]|[a-z]+", "", row["gold"]["derivation"])
    numbers = [float(number) for number in re.findall(r"\d*\.?\d+", derivation)]
    shape = re.sub(r"(?<!N)-", "", re.sub(r"\d*\.?\d+", "N", derivation))
    operation = next((name for form, name in _SHAPES.items() if re.fullmatch(form, shape)), "other")
    if shape == "N-N/N":
        numbers = [numbers[1] if numbers[0] == numbers[2] else numbers[0], numbers[2]]
    elif operation in ("mean", "change"):
        numbers.pop()
    return Sum(
        row["context"], row["question"], row["response"], row["response"], operation, numbers
    )


def _ordinary(rows: Sequence[dict[str, Any]]) -> Iterator[Sum]:
    """Yield faithful sentences whose amounts are quoted from their source."""
    for row in rows:
        source = json.dumps(row["context"])
        for sentence in () if row["gold"]["hallucinated"] else segment(row["response"]):
            for value in find_values(sentence.text):
                if isinstance(value, Quantity) and value.unhedged in source:
                    yield Sum(row["context"], "", sentence.text, value.text, None, ())


def _is_meant(formula: Formula, claim: Sum) -> bool:
    values = (each.value for each in formula.operands)
    own = [round(abs(v.amount) / v.scale, 4) for v in values if isinstance(v, Quantity)]
    if formula.operation != claim.operation:
        return False
    if formula.operation in ("change", "ratio", "share", "part", "less", "plus"):
        return own == list(claim.operands)
    return sorted(own) == sorted(claim.operands)


def example_of(claim: Sum, origin: str) -> Example | None:
    start = claim.claim.index(claim.result)
    values = (*proportions_in(claim.claim), *find_values(claim.claim))
    value = next((each for each in values if each.span[0] <= start < each.span[1]), None)
    if not isinstance(value, Quantity):
        return None
    wording = wording_of(claim.claim, value.span, claim.claim, claim.question)
    if not (operations := operations_for(value, wording)):
        return None
    query = Query(claim.claim, index_terms(f"{claim.question} {claim.claim}"), claim.question)
    references = ReferenceCache().load(claim.context, None)
    tables = Material([each.retrieve([query])[0] for each in references], (), None).tables
    if not (formulas := list(formulas_for(operations, wording, tables))):
        return None
    right = [_is_meant(formula, claim) for formula in formulas]
    described = torch.from_numpy(features(value, wording, formulas))
    held_out = zlib.crc32(json.dumps(claim.context).encode()) % 5 == 0
    return Example(described, torch.tensor([*right, not any(right)]), origin, held_out)


def _fit_one(examples: Sequence[Example], seed: int) -> dict[str, Tensor]:
    torch.manual_seed(seed)
    width = examples[0].described.shape[1]
    weights = {
        "hidden": torch.randn(width, _HIDDEN) * 0.1,
        "bias": torch.zeros(_HIDDEN),
        "output": torch.randn(_HIDDEN) * 0.1,
        "direct": torch.zeros(width),
    }
    optimizer = torch.optim.AdamW(
        [w.requires_grad_() for w in weights.values()], 6e-3, weight_decay=0.15
    )
    steps = _EPOCHS * -(-len(examples) // _BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, steps)
    for _ in range(_EPOCHS):
        order = torch.randperm(len(examples)).tolist()
        for start in range(0, len(order), _BATCH):
            batch = [examples[place] for place in order[start : start + _BATCH]]
            described = torch.cat([each.described for each in batch])
            hidden = (described @ weights["hidden"] + weights["bias"]).relu()
            scores = hidden @ weights["output"] + described @ weights["direct"]
            parts = torch.split(scores, [len(each.described) for each in batch])
            padded = torch.nn.utils.rnn.pad_sequence(list(parts), True, -1e4)
            logits = torch.cat([torch.zeros(len(batch), 1), padded], 1)
            right = torch.nn.utils.rnn.pad_sequence([each.right.roll(1) for each in batch], True)
            loss = logits.logsumexp(1) - logits.masked_fill(~right, -1e4).logsumexp(1)
            optimizer.zero_grad()
            torch.autograd.backward(loss.mean())
            optimizer.step()
            schedule.step()
    return {name: tensor.detach() for name, tensor in weights.items()}


def fit(examples: Sequence[Example]) -> dict[str, Tensor]:
    """Fit several small networks, and lay them side by side as one that gives their mean."""
    repeated = [e for e in examples for _ in range(_REAL_REPEATS if e.origin == "tatqa" else 1)]
    members = [_fit_one(repeated, seed) for seed in range(_MEMBERS)]
    return {
        "hidden": torch.cat([each["hidden"] for each in members], 1),
        "bias": torch.cat([each["bias"] for each in members]),
        "output": torch.cat([each["output"] for each in members]) / _MEMBERS,
        "direct": torch.stack([each["direct"] for each in members]).mean(0),
    }


def report(weights: dict[str, Tensor], examples: Sequence[Example]) -> None:
    arrays = {name: tensor.numpy() for name, tensor in weights.items()}
    counts: Counter[tuple[str, str]] = Counter()
    for each in examples:
        chances = likelihoods(each.described.numpy(), arrays)
        chances.append(1 - sum(chances))
        counts[each.origin, "rows"] += 1
        counts[each.origin, "have a formula"] += not each.right[-1]
        counts[each.origin, "chosen right"] += bool(each.right[chances.index(max(chances))])
    for (origin, what), count in sorted(counts.items()):
        print(f"{origin}: {count} {what}")


def examples_in(data: Path) -> list[Example]:
    def examples(claims: Iterator[Sum], origin: str) -> list[Example]:
        return [example for claim in claims if (example := example_of(claim, origin))]

    return [
        *examples(map(_derived, _rows(data / "train/tatqa.jsonl.gz")), "tatqa"),
        *examples(invented_sums(_INVENTED, seed=0), "invented"),
        *examples(_ordinary(_rows(data / "train/ragtruth.jsonl.gz")), "ordinary")[:_ORDINARY],
    ]


def main(data: Path) -> None:
    torch.set_num_threads(1)
    examples = examples_in(data)
    weights = fit([each for each in examples if not each.held_out])
    report(weights, [each for each in examples if each.held_out])
    write_tensors(SHIPPED.with_name(WEIGHTS_NAME), fit(examples))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
