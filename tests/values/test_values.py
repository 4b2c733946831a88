from itertools import combinations, pairwise

import pytest
from fakes import ConstantScorer
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import texts

import factcheck
from factcheck.values import find_values, units


def borne_out(claim, stated):
    others = find_values(stated)
    values = find_values(claim)
    assert values and others
    return all(any(value.follows_from(other) for other in others) for value in values)


@pytest.mark.parametrize(
    ("claim", "stated"),
    [
        ("forty-eight million dollars", "$48m"),
        ("1.2 km", "1,200 metres"),
        ("two and a half hours", "150 minutes"),
        ("one and a half million dollars", "$1,500,000"),
        ("9:40 pm", "2031-07-02T21:40:00Z"),
        ("about 8 acres", "3.2 hectares"),
        ("212 °F", "100 degrees Celsius"),
        ("60 mph", "96.6 km/h"),
        ("nearly $50 million", "$48 million"),
        ("over 4,000 staff", "4200"),
        ("$3.1 billion", "$3,124,000,000"),
        ("12 per cent", "12%"),
        ("5-7 days", "between five and seven days"),
        ("2 to 3 million", "from 2,000,000 to 3,000,000"),
        ("1 1/2 cups", "1.5 cups"),
        ("March 12th, 1974", "12 March 1974"),
        ("April 1961", "1961-04-09"),
        ("in 1974", "12/03/1974"),
        ("9 am to 5:30 p.m.", "09:00-17:30"),
        ("noon", "12:00"),
        ("Python 3.10", "v3.10.4"),
        ("www.Example.com/a/", "https://example.com/a."),
        ("(555) 010-2030", "555-010-2030"),
        ("-12°C", "–12°C"),
        ("minus 5 °C", "−5 °C"),
        ("-$42,000", "$(42,000)"),
        ("it fell 8%", "(8)%"),
        ("0,75 kg", "750 g"),
        ("€1,234.50", "1.234,50 €"),
        ("₹1,50,000", "150000 rupees"),
        ("90 days", "ninety (90) days"),
        ("14:05", "14:05:10"),
        ("up to 8 people", "8 people at most"),
        ("at least 18", "18 or older"),
        ("up to 23 kg", "must not exceed 23 kg"),
        ("the limit is $500", "up to $500"),
        ("$90", "HK$90"),
        ("0.25 percentage points", "25 basis points"),
        ("1 GB", "8 Gb"),
        ("$12.6 billion", "Sales ($m): 12,640"),
        ("$140.10", "140.1"),
    ],
)
def test_one_value_in_two_spellings(claim, stated):
    assert borne_out(claim, stated)


@pytest.mark.parametrize(
    ("claim", "stated"),
    [
        ("$84 million", "$48 million"),
        ("$50 million", "$48 million"),
        ("€48 million", "$48 million"),
        ("1,200 feet", "1,200 metres"),
        ("500 mg", "500 g"),
        ("more than $50 million", "$48 million"),
        ("over 50 kg", "50 kg"),
        ("nearly $45 million", "$48 million"),
        ("over $25", "over $50"),
        ("-5 °C", "5 °C"),
        ("21 March 1974", "12 March 1974"),
        ("12 March 1974", "in 1974"),
        ("1 February 2024", "01/02/2024"),
        ("5 pm", "5 am"),
        ("Python 3.1", "Python 3.10"),
        ("v2.1", "v2.10"),
        ("numpy 2.1 is needed", "chore: bump numpy to 2.10"),
        ("order B-240", "order B-204"),
        ("#407", "#470"),
        ("up to $5,000", "the limit is $500"),
        ("up to 500 GB", "it includes 50 GB"),
        ("at least 16 years", "the minimum age is 18 years"),
        ("20 hours", "less than 20 hours"),
        ("20 hours", "up to 20 hours"),
        ("<= 50 ms", ">= 50 ms"),
        ("<= 50 ms", "< 50 ms"),
        ("Python <=3.9", "Python >=3.9"),
        ("20°C", "–20°C"),
        ("-$250", "$250"),
        ("it grew 8%", "(8)%"),
        ("it rose by 30%", "it rose to 30%"),
        ("5 percentage points", "5%"),
        ("2:14:04", "2:14:58"),
        ("100 MB/s", "100 Mb/s"),
        ("US$90", "HK$90"),
        ("ninety (60) days", "ninety (90) days"),
        ("weight lb: 20", "20 kg"),
        ("https://example.com/a", "https://example.com/b"),
    ],
)
def test_different_values(claim, stated):
    assert not borne_out(claim, stated)


def test_all_units_of_a_dimension_convert():
    for (first, dimension), (second, other) in combinations(set(units._UNITS.values()), 2):
        if dimension == other != "money":
            assert units.conversion(first, second)[0] > 0


@settings(max_examples=500)
@given(texts | st.text("0123456789.,:/-$% kmap"))
def test_values_lie_in_order_in_their_text_and_never_conflict_with_themselves(text):
    values = find_values(text)
    assert all(text[slice(*value.span)] == value.text != "" for value in values)
    assert all(first.span[1] <= second.span[0] for first, second in pairwise(values))
    assert not any(value.conflicts_with(value) for value in values)
    for first, second in combinations(values, 2):
        assert not (first.follows_from(second) and first.conflicts_with(second))


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("The bridge cost $84 million.", [("$84 million", "contradicted")]),
        ("See https://example.com/tolls.", [("https://example.com/tolls", "unsupported")]),
        ("The bridge did not cost $84 million.", []),
        ("The tunnel's lighting was repaired for $2 million.", [("$2 million", "unsupported")]),
    ],
)
def test_an_aligned_mismatch_overrules_the_scorer(text, wrong):
    report = factcheck.check(text, context="The bridge cost $48 million.", scorer=ConstantScorer(1))
    assert [(text[each.start : each.end], each.verdict) for each in report.flagged] == wrong


@pytest.mark.parametrize(
    ("claim", "stated"),
    [("26,000 fans", "26, 000 fans"), ("98.7%", "98. 7%"), ("2007-2008", "2007-08")],
)
def test_a_number_that_a_tokenizer_split_is_no_mismatch(claim, stated):
    text, reference = (f"The record season had {value} in all." for value in (claim, stated))
    assert factcheck.check(text, context=reference, scorer=ConstantScorer(1)).passed


def test_a_match_alone_supports_nothing():
    text = "The bridge cost $48 million."
    assert not factcheck.check(text, context=text, scorer=ConstantScorer(0)).passed
