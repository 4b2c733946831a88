import json
import re

import pytest
import torch
from fakes import ConstantScorer
from safetensors import safe_open
from safetensors.torch import load_file

import factcheck
from factcheck.evaluation.gold import Gold, Labelled
from factcheck.graph_models.network import EdgeNetwork
from factcheck.graph_models.tensor_files import write_tensors
from factcheck.graph_models.training import adapters
from factcheck.graph_models.training.accounts import account_rows
from factcheck.graph_models.training.blending import blended
from factcheck.graph_models.training.examples import LabelledSet, prepare
from factcheck.graph_models.training.generated import generated_rows
from factcheck.graph_models.training.labels import Target, targets_of
from factcheck.graph_models.training.loss import bags_of
from factcheck.graph_models.training.mixture import drawn, half_widened, source_of, split
from factcheck.graph_models.training.scene_rows import scene_rows, scene_sets
from factcheck.graph_models.training.workplace import workplace_rows
from factcheck.graph_models.weights_file import SHIPPED, load_weights
from factcheck.inputs.rows import Row

RESPONSE = "The hall opened in May. Monks built it with oak."
GOOD, UNKNOWN = Target.SUPPORTED, Target.UNKNOWN


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (
            {"spans": [{"start": 44, "end": 47, "label": "contradicted"}]},
            [[GOOD], [GOOD, Target.CONTRADICTED]],
        ),
        ({"original": RESPONSE.replace("oak", "stone")}, [[GOOD], [GOOD, Target.WRONG]]),
        (
            {"edges": [{"triple": ["hall", "made of", "oak"], "label": "unsupported"}]},
            [[GOOD], [UNKNOWN, Target.SUSPECT]],
        ),
        ({}, [[Target.SUSPECT], [Target.SUSPECT] * 2]),
    ],
)
def test_each_kind_of_label_reaches_its_edges(labels, expected):
    scorer = ConstantScorer(1)
    factcheck.check(RESPONSE, context="A fact.", scorer=scorer)
    targets = targets_of(
        [each.claims for each in scorer.seen], RESPONSE, Gold(hallucinated=True, **labels)
    )
    assert [each.edges for each in targets] == expected


@pytest.mark.parametrize("make", [generated_rows, workplace_rows, account_rows])
def test_generated_rows_are_seeded_balanced_and_cleanly_marked(make):
    rows = make(400, 1)
    assert rows == make(400, 1) != make(400, 2)
    assert 150 < sum(gold.hallucinated for _, gold in rows) < 250
    assert all(row.response.replace("\n", "").isprintable() for row, _ in rows)
    assert all(
        row.response[span.start : span.end].strip() for row, gold in rows for span in gold.spans
    )


def read(scene):
    return [
        (row.context, row.response, [(row.response[s.start : s.end], s.label) for s in gold.spans])
        for row, gold in scene_rows(scene)
    ]


def test_a_slot_makes_a_faithful_row_and_one_for_each_fault():
    context = ["Bikes go free."]
    assert read("doc: Bikes go free.\nreply: Bikes are [[free|!dear]][[|? on Sundays]].") == [
        (context, "Bikes are free.", []),
        (context, "Bikes are dear.", [("dear", "contradicted")]),
        (context, "Bikes are free on Sundays.", [(" on Sundays", "unsupported")]),
    ]


def test_a_twin_makes_the_same_words_right_and_wrong():
    assert read("doc: ((Al|Bo)) won.\nreply: ((Bo|Al)) lost.\nreply: ((Al)) came first.") == [
        (["Al won."], "Bo lost.", []),
        (["Al won."], "Al lost.", [("Al", None)]),
        (["Bo won."], "Al lost.", []),
        (["Bo won."], "Bo lost.", [("Bo", None)]),
        (["Al won."], "Al came first.", []),
        (["Bo won."], "Al came first.", [("Al", None)]),
    ]


def test_the_scenes_are_cleanly_marked_and_held_out_whole():
    for fitted, held_out in zip(*split(scene_sets(0), 0), strict=True):
        for row, gold in [*fitted.rows, *held_out.rows]:
            assert not re.search(r"\[\[|\]\]|\(\(|\)\)", row.response)
            assert all(span.start < span.end for span in gold.spans)
        own, others = ({source_of(p.name, row) for row in p.rows} for p in (fitted, held_out))
        assert others
        assert own.isdisjoint(others)


def test_held_out_rows_share_no_source_with_the_rest():
    rows = [
        Labelled(Row(f"Answer {n}.", context=[f"Source {n % 20}."]), Gold(hallucinated=False))
        for n in range(100)
    ]
    sources = [{row.context[0] for row, _ in part.rows} for (part,) in split([("mine", rows)], 0)]
    assert (len(sources[0]), len(sources[1]), sources[0] & sources[1]) == (17, 3, set())


def test_a_second_pass_takes_new_rows_and_widens_some():
    rows = [
        Labelled(Row(f"Answer {n}.", context=[f"Page {n}"]), Gold(hallucinated=False))
        for n in range(100)
    ]
    (first,), (second,) = (drawn([LabelledSet("vitaminc", rows)], n, 0) for n in range(2))
    assert len({row.response for row, _ in [*first.rows, *second.rows]}) == 40 + 45
    narrow, wide = half_widened([second])
    assert (narrow.wide, wide.wide, len(narrow.rows) + len(wide.rows)) == (False, True, 45)
    assert 10 < len(wide.rows) < 35


def test_a_later_pass_starts_from_the_earlier_one(tmp_path, monkeypatch):
    bags = list(bags_of(prepare([LabelledSet("made", workplace_rows(2, 0))], tmp_path)))
    first = adapters.fit_adapters(bags, tmp_path / "first", 0)
    monkeypatch.setattr(adapters, "_LATER_RATE", 0.0)
    kept, network = adapters.fit_adapters(bags, tmp_path / "still", 1, first)
    assert all(torch.equal(kept[name], value) for name, value in first[0].items())
    assert torch.equal(network.blame.weight, first[1].blame.weight)


def test_a_blend_lies_between_its_ends():
    torch.manual_seed(0)
    ends = [
        ({"2.merge.down": torch.randn(4, 9), "2.merge.up": torch.randn(9, 4)}, EdgeNetwork())
        for _ in range(2)
    ]
    first, second, blend = (
        (own["2.merge.up"] @ own["2.merge.down"], network.blame.weight)
        for own, network in (*ends, blended(*ends, 0.25))
    )
    for one, other, between in zip(first, second, blend, strict=True):
        assert torch.allclose(between, 0.75 * one + 0.25 * other, atol=1e-5)


def test_an_interrupted_run_resumes_to_the_same_adapters(tmp_path, monkeypatch):
    bags = list(bags_of(prepare([LabelledSet("made", workplace_rows(8, 0))], tmp_path)))
    monkeypatch.setattr(adapters, "_BAGS_A_STEP", 3)
    monkeypatch.setattr(adapters, "_CHECKPOINT_STEPS", 1)
    whole, _ = adapters.fit_adapters(bags, tmp_path / "whole", 0)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        rate_at = adapters.rate_at
        patch.setattr(adapters, "rate_at", lambda step, steps: rate_at(step, steps) / (step != 2))
        adapters.fit_adapters(bags, tmp_path / "broken", 0)
    resumed, _ = adapters.fit_adapters(bags, tmp_path / "broken", 0)
    assert all(torch.equal(whole[name], resumed[name]) and whole[name].any() for name in whole)


def test_tuning_teaches_a_house_rule(cli, tmp_path):
    """These labels count a sign-off as faithful, which the shipped weights do not."""

    def row(n, wrong):
        said = f"Locker {n} is {'green' if wrong else 'blue'}."
        gold = {
            "hallucinated": wrong,
            "spans": [{"start": len(said) - 6, "end": len(said) - 1}] * wrong,
        }
        return {
            "response": f"{said} Our crew loves Mondays.",
            "context": [f"Locker {n} is blue."],
            "gold": gold,
        }

    (tmp_path / "mine.jsonl").write_text(
        "\n".join(json.dumps(row(n, n % 2 == 1)) for n in range(120))
    )
    assert cli("train", "mine.jsonl", "-o", "mine.safetensors").returncode == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.jsonl", "mine.safetensors"]
    unseen = [row(500, False), row(501, True)]
    before, after = (
        factcheck.Checker(weights=each).check_many(unseen) for each in (None, "mine.safetensors")
    )
    assert [report.passed for report in before + after] == [False, False, True, False]


@pytest.mark.parametrize("output", ["mine.jsonl", "notes.txt"])
def test_training_destroys_no_file(cli, tmp_path, output):
    row = json.dumps({"response": "It rains.", "context": "Rain.", "gold": {"hallucinated": False}})
    for name in ("mine.jsonl", "notes.txt"):
        (tmp_path / name).write_text(row)
    result = cli("train", "mine.jsonl", "-o", output)
    assert (result.returncode, (tmp_path / output).read_text()) == (2, row)
    assert "would be lost" in " ".join(result.stderr.split())


def test_weights_refuse_other_features(tmp_path):
    with safe_open(SHIPPED, "pt") as stored:
        about = json.loads(stored.metadata()["factcheck"])
    assert SHIPPED.stat().st_size <= 20_000_000
    for change, message in (
        ({"features": 0}, "Fit it again"),
        ({"encoder": "0"}, "Fit it again"),
        ({"format": 99}, "newer"),
    ):
        write_tensors(tmp_path / "w", load_file(SHIPPED), about | change)
        with pytest.raises(factcheck.ModelError, match=message):
            load_weights(tmp_path / "w")
