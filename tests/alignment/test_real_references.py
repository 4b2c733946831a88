"""What reaches the scorer from references as people have them: results, reports and graphs."""

import json

import networkx
import pytest
from fakes import ConstantScorer

import factcheck
from factcheck.graph_models.pairs import premise_of
from factcheck.text.segment import segment
from factcheck.values import find_values

STATEMENT = """| £m | 2031 | 2030 |
|---|---|---|
| Capital expenditure | (14.2) | (3.1) |
| Net profit/(loss) | (6.5) | (2.4) |
| Operating result | (4.8) | 22.2 |"""


def read(text, **row):
    scorer = ConstantScorer(1)
    (report,) = factcheck.Checker(scorer=scorer).check_many([{"response": text, **row}])
    assert report.error is None
    return report, scorer.seen


def after(name, arguments, result):
    call = {
        "id": "c",
        "type": "function",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }
    return [
        {"role": "user", "content": "Please go ahead."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": json.dumps(result)},
    ]


def test_the_id_of_a_nested_object_is_evidence():
    messages = after("cancel", {}, {"refund": {"id": "RF-770214", "amount": 208}})
    assert read("The number is RF-770214.", messages=messages)[0].passed
    assert not read("The number is RF-770241.", messages=messages)[0].passed


def test_a_calls_dates_keep_their_keys_and_gain_their_weekdays():
    messages = after("quote", {"pickup": "2026-06-05"}, {"free_from": "2026-06-09", "total": 40})
    premise = premise_of(read("It is free from Tuesday 9 June.", messages=messages)[1][0])[0]
    assert "pickup 5 June 2026" in premise
    assert "Tuesday 9 June 2026" in premise


def test_a_result_with_several_outcomes_is_left_to_the_scorer():
    failure = {"status": "failed", "error": "card declined"}
    parts = {"refunds": [{"label": "A1", "status": "refunded"}, {"label": "B2", **failure}]}
    claim = "I have refunded label A1."
    assert read(claim, messages=after("refund", {}, failure | parts))[0].passed
    (flagged, *_) = read(claim, messages=after("refund", {}, failure))[0].flagged
    assert flagged.reason == "not carried out"


@pytest.mark.parametrize(
    ("text", "passed"),
    [
        ("Capital expenditure was £14.2 million in 2031.", True),
        ("Net profit was £6.5 million in 2031.", False),
        ("The operating result was £4.8 million in 2031.", False),
        ("The operating result was a £4.8 million deficit in 2031.", True),
    ],
)
def test_brackets_in_every_period_may_only_mark_a_cost(text, passed):
    assert read(text, context=[STATEMENT])[0].passed == passed


@pytest.fixture
def reports(tmp_path):
    (tmp_path / "Orvane-AR-2031.md").write_text("# Orvane\n\nRevenue grew 9.8% to £386m.")
    (tmp_path / "tesk_2031.md").write_text("# Tesk\n\nRevenue rose 9.7% to $842m. It has a tug.")
    return tmp_path


@pytest.mark.parametrize("cited", ["(Orvane-AR-2031.md, p. 2)", "[Orvane-AR-2031.md, page 2]"])
def test_a_cited_file_and_its_page_are_no_part_of_the_claim(reports, cited):
    report, (seen, *_) = read(f"Orvane's revenue grew 9.8% {cited}.", context=[reports])
    assert report.passed
    assert seen.claims.statement.text == "Orvane's revenue grew 9.8%."
    assert [report.response[each.start : each.end][-2:] for each in report.skipped] == [" 2"]


def test_a_file_beside_a_real_one_must_exist(reports):
    report, _ = read("Revenue grew 9.8% (Orvane-AR-2031.md; other.md).", context=[reports])
    assert [(each.object, each.reason) for each in report.flagged] == [
        ("other.md", "source not found")
    ]


def test_a_file_about_another_firm_contradicts_nothing(reports):
    assert (
        read("Revenue rose 9.9%.", question="How did Tesk do?", context=[reports])[0]
        .flagged[0]
        .correction
        == "9.7%"
    )
    assert read("Revenue rose 9.8%.", question="How did Orvane do?", context=[reports])[0].passed


def test_a_page_number_ends_no_sentence():
    assert len(segment("It rose (report.pdf, p. 12). Then it fell.")) == 2


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("19–22 June", [(None, 6, 19), (None, 6, 22)]),
        ("19-22 June 2031", [(2031, 6, 19), (2031, 6, 22)]),
        ("June 19–22, 2031", [(None, 6, 19), (2031, 6, 22)]),
    ],
)
def test_both_ends_of_a_run_of_days_are_dates(text, readings):
    assert [each.readings[0] for each in find_values(text)] == readings


def test_a_percentage_before_an_amount_takes_no_scale_from_it():
    assert [each.amount for each in find_values("It rose 9.8% to £386m.")] == [9.8, 386e6]


def test_a_records_fraction_is_a_percentage():
    assert read("Its health is 71%.", context=[{"health": 0.71}])[1][0].values[0].status == "equal"


@pytest.fixture
def firms():
    graph = networkx.MultiDiGraph()
    for number in range(30):
        graph.add_node(f"Depot {chr(65 + number)}x", labels="Depot", bays=100 + number)
    graph.add_node("Ada Roe", labels="Person", title="Head of Buying")
    graph.add_node("Korvan Drives", labels="Firm", revenue_eur_m=188.4)
    graph.add_node("Steel Spoke", labels="Part")
    graph.add_edge("Korvan Drives", "Steel Spoke", relation="MAKES", lead_time_days=35)
    graph.add_edge("Ada Roe", "Korvan Drives", relation="WORKS_FOR")
    return graph


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("The lead time is 35 days.", "makes Steel Spoke (lead time: 35 days)"),
        ("Korvan Drives has revenue of €188.4 million.", "revenue is €188.4 million"),
        ("Ada Roe is the Head of Buying.", "Ada Roe has title Head of Buying"),
        ("Korvan Drives makes Steel Spokes.", "Korvan Drives makes Steel Spoke"),
    ],
)
def test_a_property_graphs_facts_are_found_and_worded(firms, text, evidence):
    scorer = ConstantScorer(1)
    assert factcheck.check(text, kg=firms, scorer=scorer).passed
    assert evidence in premise_of(scorer.seen[0])[0]
