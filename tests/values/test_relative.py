from datetime import date

import pytest

from factcheck.values import find_values
from factcheck.values.relative import today_in, values_as_of

FRIDAY = date(2019, 3, 1)


@pytest.mark.parametrize(
    "text",
    [
        "Today is Friday, 1 March 2019.",
        "You are a bot. Today's date is March 1st, 2019.",
        "The current time is 2019-03-01 15:00:00 EST.",
        "current date: 1 March 2019",
    ],
)
def test_a_reference_says_what_day_it_is(text):
    assert today_in(text) == FRIDAY


def test_another_date_is_not_today():
    assert today_in("Today we remember 1 March 2019. The current fee is due 5 May 2020.") is None


@pytest.mark.parametrize(
    ("said", "right", "wrong"),
    [
        ("today", "1 March 2019", "2 March 2019"),
        ("tomorrow", "March 2nd", "March 3rd"),
        ("the day after tomorrow", "2019-03-03", "2019-03-02"),
        ("yesterday", "28 February 2019", "29 February 2020"),
        ("next Friday", "8 March 2019", "1 March 2019"),
        ("this Sunday", "3 March 2019", "10 March 2019"),
        ("last Monday", "25 February 2019", "4 March 2019"),
        ("Tuesday next week", "5 March 2019", "12 March 2019"),
        ("the 9th of this month", "9 March 2019", "9 April 2019"),
        ("three weeks ago", "7 February 2019", "15 February 2019"),
        ("10 days from now", "11 March 2019", "10 March 2019"),
    ],
)
def test_a_date_counts_from_today(said, right, wrong):
    (value,) = values_as_of(said, FRIDAY)
    assert value.follows_from(*find_values(right))
    assert value.conflicts_with(*find_values(wrong))


def test_with_no_date_given_nothing_is_resolved():
    assert values_as_of("next Friday", None) == ()
