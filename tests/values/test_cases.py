"""Cases of exact values and computed claims, with the real models."""

import json
from pathlib import Path

import pytest
from fakes import ConstantScorer

import factcheck
from factcheck.graph_models.pairs import premise_of, respelled
from factcheck.text.rewrite import overlap

DATA = Path(__file__).parents[1] / "data"
CASES = {
    row["id"]: row
    for name in ("values.jsonl", "more-values.jsonl", "further-values.jsonl")
    for row in map(json.loads, (DATA / name).read_text("utf-8").splitlines())
}
KNOWN_FAILURES = {
    # The judge doubts a year's column, and a result that its working words otherwise.
    *("further-018", "further-079"),
    # Code leaves these wrong values to the judge, which lets them by or blames other words.
    *(f"further-{number:03}" for number in (4, 7, 12, 39, 68)),
    # An order of events is read as a relation.
    "further-057",
}
# These hold, but so near the threshold that another processor's rounding may turn them.
BORDERLINE = {"computed-11", "numbers-002"}


@pytest.mark.parametrize("name", sorted(CASES.keys() - KNOWN_FAILURES - BORDERLINE))
def test_a_case_holds(checker, name):
    gold = CASES[name]["gold"]
    (report,) = checker.check_many([CASES[name]])
    assert report.error is None
    assert report.passed != gold["hallucinated"]
    flagged = [(claim.start, claim.end) for claim in report.flagged]
    for span in gold.get("spans", ()):
        assert any(overlap(each, (span["start"], span["end"])) for each in flagged)


@pytest.mark.parametrize(
    ("claim", "stated", "read", "beside"),
    [
        ("It has over 4,000 residents.", "It has 4,310 residents.", None, "4,310 (over 4,000)"),
        ("It cost nearly $50 million.", "It cost $48 million.", None, "(nearly $50 million)"),
        ("It has 5 megabits per second.", "It has 5 Mbps.", "It has 5 Mbps.", "5 Mbps"),
        ("It cost $3.1 billion.", "It cost $3,124,000,000.", None, "000 ($3.1 billion)"),
        ("It costs HK$90.", "It costs $90.", None, "$90"),
        ("It is about 1.2 km long.", "It is 1,200 m long.", "It is about 1,200 m long.", "1,200 m"),
    ],
)
def test_the_model_reads_what_the_claim_says(claim, stated, read, beside):
    scorer = ConstantScorer(1)
    factcheck.check(claim, context=stated, scorer=scorer)
    assert respelled(scorer.seen[0]).text == (read or claim)
    assert beside in premise_of(scorer.seen[0])[0]


@pytest.mark.parametrize(
    ("claim", "context"),
    [
        ("Keep the serum at 20 °C.", "Store at –20 °C."),
        ("The modem sends up to 150 MB/s.", {"max_throughput": "150 Mb/s"}),
        ("The talk runs for 2 hours and 45 minutes.", {"duration_minutes": 245}),
    ],
)
def test_an_amount_that_its_rival_rules_out_passes_with_no_scorer(claim, context):
    assert not factcheck.check(claim, context=context, scorer=ConstantScorer(1)).passed
