"""Where code is unsure it says nothing. The scorer passes everything, so any flag is code's."""

import pytest
from fakes import ConstantScorer

import factcheck
from factcheck.values.spelling import spell_out

LIFE = [("Ivo Rask", "born", "2 September 1869"), ("Ivo Rask", "died", "17 February 1936")]
CASES = "There have been 188 confirmed cases and 16 recoveries."


def checked(text, reference):
    """Return the report, and the computed facts as the scorer reads them."""
    scorer = ConstantScorer(1)
    given = {"kg" if isinstance(reference, list) else "context": reference}
    report = factcheck.check(text, scorer=scorer, **given)
    facts = (fact for seen in scorer.seen for fact in seen.evidence)
    return report, [fact.reading for fact in facts if fact.source == "computed"]


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        (
            "Dray College has 9400 postgraduate students.",
            [
                ("Dray College", "number of postgraduate students", 9400),
                ("Dray College", "number of doctoral students", 1299),
            ],
        ),
        ("The Orla has 12 cylinders.", [("Orla", "cylinder count", 12)]),
        (
            "1147 Stavropolis was discovered by Ivo Rask.",
            [("1147 Stavropolis", "discovered by", "Ivo Rask")],
        ),
        ("Claudine was written by 2 people.", [("Claudine", "written by", "Les Pine, Tina Pine")]),
        ("Ivo Rask has more than three names.", [("Ivo Rask", "birth name", "Ivor Raskin")]),
        ("Ivo Rask moved to Oslo the year he turned 17.", LIFE),
        ("Ivo Rask died less than ten days after his wedding.", LIFE),
        ("Ivo Rask died over ten years ago.", LIFE),
        ("There are less than 190 confirmed cases and less than 20 recoveries.", CASES),
        ("Chapter 3 grossed more than $323 million.", "Chapter 3 has grossed $324 million."),
        ("Leeds lost 1-0.", "Leeds paid £500k for Rask. They have lost four games."),
        ("Smokers have a doubled risk.", "Smokers have double the risk."),
        ("It changed in the first half of the century.", "The faith changed in 934."),
        ("The loan is repaid over three years.", "The loan is repaid over a three-year period."),
        ("She won 13 of 22 races.", "She won no less than 13 of the 22 races."),
        ("Its ISO6392 code is nor.", [("Norwegian", "iso6392Code", "nor")]),
        ("Norwegian has the ISO 639-2 code nor.", [("Norwegian", "iso6392Code", "nor")]),
        ("Flight UA123 is late.", "Flight UA 123 is late."),
        ("Ivo Rask was born in the 1860s.", LIFE),
        ("The band was active in 1970.", [("The band", "years active", "1960 - 2001")]),
        ("The film has a rating higher than 77%.", "The film has a rating of 78%."),
        ("Mad Max has more than 370 reviews.", "Mad Max has 373 reviews."),
        ("Over 138,000 people have it.", "There are 138,078 cases, and 18,738 people have died."),
        ("The film grossed less than $500 million.", "The film grossed over $422 million."),
        ("Ivo Rask died before he turned 70.", LIFE),
        (
            "Fitting a meter takes about 60 minutes.",
            "Advisers work from 8 am to 6 pm. Fitting a meter takes an hour.",
        ),
        ("Shipping takes four days.", "Postal returns cost $4, taken from the refund."),
        ("Staff see increases up to 5%.", "Staff see increases of as much as 5%."),
        ("Cannonade won over half a million dollars.", [("Cannonade", "won", "$501,164")]),
        ("It passes at 4 NTU or less.", "It passes at <= 4 NTU."),
    ],
)
def test_faithful_text_is_neither_flagged_nor_given_a_working(text, reference):
    report, computed = checked(text, reference)
    assert not report.flagged
    assert not computed


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Staff work 35 hours.", "Staff work more than 35 hours."),
        ("Staff work 35 hours.", "Staff work over 35 hours."),
        ("She served for three years.", "She served for over three years."),
        ("Ivo Rask was born after 1870.", LIFE),
        ("Ivo Rask was born in the 1870s.", LIFE),
        ("Ivo Rask died over the age of 70.", LIFE),
        ("Apply before 30 June.", "Apply before 15 June."),
        ("The band was active from 1960 to 1970.", "The band was active from 1960 to 2001."),
        ("The film has a rating higher than 79%.", "The film has a rating of 78%."),
        ("The film grossed less than $400 million.", "The film grossed over $422 million."),
        ("Flight UA123 is late.", "Flight UA 1234 is late."),
        ("The juice costs €340.", "Label on the juice: volume 0,75 l; price 3,40 €."),
    ],
)
def test_their_wrong_twins_are_still_flagged(text, reference):
    assert checked(text, reference)[0].flagged


@pytest.mark.parametrize(
    ("text", "reference", "shown"),
    [
        ("Ivo Rask was born before 1870.", LIFE, "2 September 1869 is before 1870."),
        ("Ivo Rask died over the age of 60.", LIFE, "66"),
        (
            "The band was active for over three decades.",
            [("The band", "years active", "1960 - 1992")],
            "32 years, which is over three decades",
        ),
        (
            "Both jobs come to $15,000 in total.",
            "If a section of the pipe is beyond repair, the job of replacing it costs $9,000. "
            "Where roots have grown into the drain, the job of clearing it costs $6,000.",
            "The total for $9,000 and $6,000 is $15,000.",
        ),
    ],
)
def test_a_computed_fact_is_worded_plainly(text, reference, shown):
    report, computed = checked(text, reference)
    assert report.passed
    assert shown in " ".join(computed)


@pytest.mark.parametrize(
    ("hours", "words"),
    [
        ("12:0-0:0", "from 12 pm until 12 am"),
        ("11:0-2:0", "from 11 am until 2 am"),
        ("9:00-5:00", "9:00-5:00"),
    ],
)
def test_opening_hours_are_spelt_out_where_their_clock_is_known(hours, words):
    assert spell_out(hours) == words


SEGMENTS = """| | Sales | Profit |
|---|---|---|
| Ports | 412 | 49 |
| Tugs | 268 | 31 |
| Rail | 189 | 58 |
| Holding | 869 | 138 |"""
PHONES = """| | Tern | Auk | Skua |
|---|---|---|---|
| Price | $399 | $1,599 | $799 |
| Screen | 6.1 | 7.8 | 6.7 |
| Battery life | 26 hours | 19 hours | 22 hours |
| Warranty | 2 years | 5 years | 5 years |"""
JOBS = "| Job | Price |\n|---|---|\n| Pads | $189 |\n| Battery | $265 |\n| Filter | $48 |"


@pytest.mark.parametrize(
    ("text", "right", "wrong", "reference"),
    [
        ("{} is the largest by sales.", "Ports", "Tugs", SEGMENTS),
        ("The {} has the biggest screen.", "Auk", "Skua", PHONES),
        ("All three jobs would come to {}.", "$502", "$520", JOBS),
    ],
)
def test_code_ranks_and_adds_only_what_belongs_together(text, right, wrong, reference):
    assert checked(text.format(right), reference)[0].passed
    assert not checked(text.format(wrong), reference)[0].passed


def test_a_shortened_amount_finds_its_cell_among_many():
    rows = "\n".join(f"| Income of site {n} | {7_000 + 37 * n:,} |" for n in range(300))
    table = f"| ($ in thousands) | 2031 |\n|---|---|\n{rows}\n| Takings | 41,285 |"
    report, _ = checked("Income reached $41.3 million.", table)
    assert "41,285" in report.claims[0].evidence[0].text
