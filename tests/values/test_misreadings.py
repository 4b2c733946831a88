"""Text that code once took for something else. The scorer passes everything."""

from collections.abc import Mapping

import pytest
from fakes import ConstantScorer

import factcheck
from factcheck.values import find_values
from factcheck.values.figures import time_of

FILMS = """| Film | Released |
|---|---|
| Salt Harbour | 2019 |
| Total Eclipse | 2020 |
| Low Tide | 2021 |
| The Pilot | 2022 |"""


def read(text, **given):
    scorer = ConstantScorer(1)
    return factcheck.check(text, scorer=scorer, **given), scorer.seen


@pytest.mark.parametrize(
    ("claim", "right", "wrong"),
    [
        ("50 cents", "$0.50", "$50"),
        ("$0.50", "50 cents", "5 cents"),
        ("+44 555-123-4567", "555-123-4567", "+1 555-123-4567"),
        ("5 bedrooms and more space", "5 bedrooms", "7 bedrooms"),
        ("-1/2", "-0.5", "0.5"),
        ("1 1/2 million", "1,500,000", "1.5"),
        ("minus two and a half degrees", "-2.5 degrees", "-1.5 degrees"),
        ("SEK 54 million", "SEK 54 m", "SEK 54"),
    ],
)
def test_an_amount_follows_only_from_its_equal(claim, right, wrong):
    (value,) = find_values(claim)
    assert [value.follows_from(find_values(each)[0]) for each in (right, wrong)] == [True, False]


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("20% × $50 = {}.", "$10", "$1,000"),
        ("$200 + 10% = {}.", "$220", "$210"),
        ("($900 − $100) × 80% = {}.", "$640", "$720"),
        ("2 km + 500 m = {}.", "2.5 km", "502 km"),
        ("2 km + 500 m = {}.", "2,500 m", "2.5 m"),
    ],
)
def test_written_arithmetic_minds_its_units(text, right, wrong):
    outcomes = (read(text.format(each), context="A note.")[1][0] for each in (right, wrong))
    assert [each.computations[0].outcome for each in outcomes] == ["agrees", "differs"]


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("There are {} films.", 4),
        ("{} films were released in 2019 and 2020.", 2),
        ("{} films were released after 2020.", 2),
        ("{} films were released before 2022.", 3),
    ],
)
def test_rows_are_counted_by_their_years(text, right):
    reports = (read(text.format(count), context=FILMS)[0] for count in (right, right + 1))
    assert [report.passed for report in reports] == [True, False]


def test_only_a_month_places_a_label_in_time():
    assert [time_of(each) for each in ("Margin", "Junior", "Marketing")] == [None] * 3
    assert time_of("Mar") == time_of("March") < time_of("Sept")


def test_a_fiscal_year_is_no_invented_id():
    assert read("Sales rose in FY2023.", context="Sales rose in fiscal 2023.")[0].passed


def test_a_superscript_is_no_digit_of_its_number():
    _, (seen,) = read("It cost $48<sup>1</sup> on the 4<sup>th</sup>.", context="It cost $48.")
    assert seen.claims.statement.text == "It cost $48^1 on the 4th."


def test_a_numeral_in_a_name_is_not_the_asker():
    _, (seen,) = read("Yes.", context="A note.", question="Was Elizabeth I born in 1533?")
    assert "Elizabeth I" in seen.claims.statement.text


@pytest.mark.parametrize("relation", ["father of", "partner at", "placed by"])
def test_a_preposition_changes_what_a_relation_implies(relation):
    graph = [("Ivo Rask", relation, "Ann Holm"), ("Ann Holm", "country", "Norway")]
    _, (seen,) = read("Ivo Rask and Ann Holm are in Norway.", kg=graph)
    assert not any(fact.exclusive for fact in seen.evidence)
    assert {(fact.triple[0], fact.triple[2]) for fact in seen.evidence} <= {t[::2] for t in graph}


class Stock(Mapping):
    price = "$40"

    def __getitem__(self, key):
        return self.price

    def __iter__(self):
        return iter(["price"])

    def __len__(self):
        return 1


def test_a_record_that_changes_in_place_is_read_again():
    checker, stock = factcheck.Checker(scorer=ConstantScorer(1)), Stock()
    assert checker.check("The price is $40.", context=[stock]).passed
    stock.price = "$55"
    assert not checker.check("The price is $40.", context=[stock]).passed


BUDGET = (
    "Capital budget (£000)\n\n| Project | Budget |\n|---|---|\n| Roof | 640 |\n| Weir | 7,250 |"
)
CARGO = (
    "Throughput, thousand tonnes\n\n| Cargo | 2031 |\n|---|---|\n| Ore | 9,110 |\n| Timber | 865 |"
)
CALLS = "| Quarter | Calls |\n|---|---|\n| Q1 | 450 |\n| Q2 | {} |"
RUNS = {"jobs": [{"name": n, "result": "failed" if n < "d" else "passed"} for n in "abcde"]}


@pytest.mark.parametrize(
    ("text", "right", "wrong", "reference"),
    [
        ("Kubernetes {} or newer is required.", "1.29", "1.28", "Require Kubernetes 1.29+."),
        ("The capital budget has {} for the weir.", "£7,250,000", "£725,000", BUDGET),
        ("The throughput of timber was {}.", "865,000 tonnes", "865 tonnes", CARGO),
        ("It stores {} seeds.", "250,000", "750,000", "It stores a quarter of a million seeds."),
        ("Revenue was {} rupees.", "8.5 million", "85 million", "Revenue was 85 lakh rupees."),
        ("It is cutting its staff {} 320.", "by", "to", "It will reduce its staff by 320."),
        ("{} jobs failed, though others passed.", "Three", "Two", RUNS),
    ],
)
def test_code_passes_the_right_amount_and_flags_the_wrong(text, right, wrong, reference):
    def passes(amount):
        context = reference.format(amount) if isinstance(reference, str) else reference
        return read(text.format(amount), context=context)[0].passed

    assert (passes(right), passes(wrong)) == (True, False)


def test_a_rule_put_from_its_other_side_is_left_to_the_scorer():
    rule = "Anyone with fewer than three years of residence is refused."
    assert read("You need at least 3 years of residence.", context=rule)[0].passed


@pytest.mark.parametrize(("later", "agrees"), [(200, True), (315, False)])
def test_more_than_halved_means_less_than_half_is_left(later, agrees):
    text = f"Calls more than halved in Q2, falling from 450 to {later}."
    _, (seen,) = read(text, context=CALLS.format(later))
    assert any(each.outcome == "agrees" for each in seen.computations) == agrees


def faults(text, **given):
    report = read(text, **given)[0]
    return {(text[each.start : each.end], each.correction) for each in report.flagged}


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (
            "It narrowed by {}, from 31.4% to 30.1%.",
            "1.3 percentage points",
            "2.3 percentage points",
        ),
        ("Sales were $14.0 million, down {} from $17.5 million.", "20%", "9%"),
        ("Staff grew {} to 460 from 400.", "15%", "25%"),
        ("Rent went from $900 to $1,050, a rise of {}.", "$150", "$250"),
    ],
)
def test_a_change_must_fit_the_two_ends_that_come_with_it(text, right, wrong):
    assert "result differs" not in reasons(text.format(right))
    assert (wrong, right) in faults(text.format(wrong), context="A note.")


def reasons(text, context="A note."):
    return {each.reason for each in read(text, context=context)[0].flagged}


def test_rounded_ends_and_a_sources_own_figure_leave_a_change_alone():
    assert "result differs" not in reasons("Sales rose 14% from $1.1 billion to $1.2 billion.")
    stated = "In constant currency, sales rose 3% from $200 million to $220 million."
    assert not reasons(stated, stated)


COSTS = "| $m | 2024 | 2023 | Outlook |\n|---|---|---|---|\n| Wages | 487 | 451 | 490 - 510 |"


def test_an_amount_of_another_year_is_wrong_and_corrected():
    wrong = faults("Wages were $451 million in 2024.", context=COSTS)
    assert wrong == {("$451 million", "$487 million")}
    for text in ("Wages were $451 million in 2023.", "The year before 2024, wages were $451m."):
        assert not faults(text, context=COSTS)


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("The outlook for wages is $490–510 million.", COSTS),
        ("You are set up for a cheque, which takes 7 to 10 days.", "A cheque takes 7 to 10 days."),
        ("Your stay is from April 3 to 11.", "Your stay is from 3 April to 11 April."),
        ("The rider costs $192 a year.", "The rider costs $16 a month."),
    ],
)
def test_code_finds_each_value_of_these(text, context):
    report, (alignment,) = read(text, context=context)
    assert report.passed
    assert {each.status for each in alignment.values} == {"equal"}


def test_a_stated_yearly_price_is_not_overruled_by_twelve_months():
    plan = {"name": "Plus", "monthly price": "$20", "yearly price": "$200"}
    assert reasons("The yearly price of Plus is $240.", [plan])
    assert not reasons("The yearly price of Plus is $200.", [plan])


def test_an_unticked_box_is_not_done():
    _, (alignment,) = read("The audit is completed.", context="- [ ] Audit completed")
    assert [each.reading for each in alignment.evidence] == ["Not done yet: Audit completed"]


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("The outlook is £64–68m.", "The outlook is £64 million to £68 million."),
        ("The request timeout is 2 seconds.", "request_timeout_ms: 2000"),
        ("This closes #94.", "Closes https://example.com/lamp/issues/94"),
    ],
)
def test_a_value_is_found_in_another_notation(text, context):
    _, (alignment,) = read(text, context=context)
    assert {each.status for each in alignment.values} == {"equal"}


def test_a_count_does_not_take_the_next_amounts_currency():
    amounts = [(each.amount, each.unit) for each in find_values("They won 2 $9 million grants.")]
    assert amounts == [(2, None), (9e6, "dollar")]


def test_an_amount_is_checked_against_its_working_in_brackets():
    rates = "A day costs $15. The stay is 9 days."
    assert not faults("The fee is $135 (9 × $15).", context=rates)
    assert faults("The fee is $145 (9 × $15).", context=rates) == {("$145", "$135")}


def test_leave_to_offer_up_to_an_amount_does_not_rule_out_that_amount():
    policy = "You may offer a credit of up to $50."
    assert not reasons("I can offer a credit of $50.", policy)
    assert reasons("I can offer a credit of $80.", policy)


def test_a_conversion_with_its_point_misplaced_is_wrong():
    report = "The margin widened by 150 basis points."
    assert not reasons("The margin widened by 1.5 percentage points.", report)
    assert reasons("The margin widened by 15 percentage points.", report)


@pytest.mark.parametrize("figure", ["$37", "37%", "37 minutes"])
def test_a_figure_that_nothing_gives_is_flagged_whatever_the_scorer_says(figure):
    text = f"Going by ferry saves {figure}."
    assert faults(text, context="The ferry is the better way.") == {(figure, None)}
    assert not faults(text, context=f"The ferry saves {figure}.")


def test_a_gap_is_shown_as_the_larger_amount_less_the_smaller():
    report, _ = read("Wages were $36 million lower in 2023 than in 2024.", context=COSTS)
    working = next(e for c in report.claims for e in c.evidence if e.source == "computed")
    assert working.text.startswith("$487 million − $451 million = $36 million")


FARMS = """| Farm | Capacity (MW) | Q1 | Q2 | Q3 |
|---|---|---|---|---|
| Skerry | 300 | 41 | 44 | 52 |
| Holm | 120 | 20 | 18 | 19 |"""


@pytest.mark.parametrize(
    "text",
    ["The farms sell all 420 MW of their capacity.", "Skerry has the most of the capacity."],
)
def test_all_or_most_of_an_amount_says_nothing_of_each_row(text):
    assert "result differs" not in reasons(text, FARMS)


def test_a_trend_is_checked_though_an_amount_follows_it():
    assert "result differs" not in reasons("Skerry rose every quarter, ending at 52.", FARMS)
    assert "result differs" in reasons("Holm rose every quarter, ending at 19.", FARMS)


def test_a_firm_s_file_is_no_evidence_for_another_firm(tmp_path):
    for firm, staff in (("Brenner", 410), ("Tidewick", 95)):
        text = f"{firm} report\n\nThis year {firm} grew. The group employs {staff} people."
        (tmp_path / f"{firm.lower()}.md").write_text(text)
    _, (alignment,) = read("Brenner employs 410 people.", context=tmp_path)
    assert {"brenner.md" in each.source for each in alignment.evidence} == {True}


STAFF = """| | Sep 30, 2031 | Jun 30, 2031 |
|---|---|---|
| Employees | 1,384 | 1,471 |
| Profit before tax | £66.6m | £63.6m |
| Profit for the year | £49.7m | £47.1m |"""


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("There were {} employees on September 30, 2031.", "1,384", "1,471"),
        ("Profit for the year was {}.", "£49.7m", "£66.6m"),
    ],
)
def test_an_amount_from_a_neighbouring_cell_is_corrected(text, right, wrong):
    assert not faults(text.format(right), context=STAFF)
    assert faults(text.format(wrong), context=STAFF) == {(wrong, right)}


def test_a_row_that_the_sentence_also_names_keeps_its_amount():
    assert not faults("Before tax, profit for the year was £66.6m.", context=STAFF)


def test_the_question_gives_the_year_of_a_bare_amount():
    asked = {"context": COSTS, "question": "What were the costs in 2024?"}
    assert faults("Wages were $451 million.", **asked) == {("$451 million", "$487 million")}
    assert not faults("A year earlier, wages were $451 million.", **asked)


@pytest.mark.parametrize(
    ("text", "context", "right", "wrong"),
    [
        ("{} 9,000 people came.", "Nearly 9,000 people came.", "Almost", "More than"),
        ("You get 75% of £168 = {}.", "75% of the £168 fare is refunded.", "£126", "£136"),
        ("You owe {}2,480.", [{"amount_due": 2480, "currency": "GBP"}], "£", "€"),
        ("The capacity is {}.", [{"name": "Cell", "capacity_kWh": 12}], "12 kWh", "12 MWh"),
        ("This is curl {}.", "curl (7.88.1-10+deb12u3)", "7.88.1-10+deb12u3", "7.88.1-10+deb12u4"),
        ("This is curl {}.", "curl (7.88.1-10+deb12u3)", "7.88.1", "7.88.2"),
        (
            "Dellow became mayor in May 2015 at the age of {}.",
            "Dellow (born 22 September 1975) was sworn in on 6 May 2015.",
            *("39", "40"),
        ),
        (
            "The bridge opened in September 2020, {} and a half years after work began.",
            "Work on the bridge began in March 2016. It opened in September 2020.",
            *("four", "three"),
        ),
    ],
)
def test_code_alone_tells_these_apart(text, context, right, wrong):
    assert [bool(reasons(text.format(each), context)) for each in (right, wrong)] == [False, True]
