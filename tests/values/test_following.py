"""Results whose words name no formula. The scorer passes everything, so only code flags here."""

import random

import pytest
from fakes import ConstantScorer

import factcheck

OFFERS = {
    "days": 4,
    "offers": [
        {"model": "Kessa Nine", "saver_daily": 29, "flex_daily": 34},
        {"model": "Orrin Tourer", "saver_daily": 47, "flex_daily": 58},
    ],
}
FUEL = "Fuel cost $118.2 million, against $124.9 million in 2023. Pilotage cost $9.4 million."
BILL = "The room is £320. Breakfast is £48. Parking is £36. The spa is £75. A cot is £10."
SALES = (
    "| Line | FY25 | FY24 |\n|---|---|---|\n| Reagents | 63.8 | 54.1 |\n| Service | 16.4 | 13.7 |"
)


def workings(text, context, **more):
    report = factcheck.check(text, context=context, scorer=ConstantScorer(1), **more)
    shown = (each for claim in report.claims for each in claim.evidence)
    agreed = {each.text for each in shown if each.source == "computed"}
    return agreed if report.passed else set()


@pytest.mark.parametrize(
    ("text", "right", "wrong", "context", "working"),
    [
        ("The Kessa Nine on Saver is {}.", "£116", "£161", OFFERS, "29 × 4 = £116"),
        (
            "It is {} less, from $124.9 million to $118.2 million.",
            "$6.7 million",
            "$7.6 million",
            FUEL,
            "$124.9 million − $118.2 million = $6.7 million",
        ),
        (
            "- Room: £320\n- Breakfast: £48\n- Parking: £36\n\nThat makes {}.",
            "£404",
            "£440",
            BILL,
            "£320 + £48 + £36 = £404",
        ),
        ("Reagents: 63.8 (up {})", "17.9%", "19.7%", SALES, "54.1) / 54.1 = 17.9%"),
    ],
)
def test_a_result_follows_from_what_the_text_has_given_or_named(
    text, right, wrong, context, working
):
    assert any(working in each for each in workings(text.format(right), context))
    assert not any(
        wrong in each.partition("=")[2] for each in workings(text.format(wrong), context)
    )


def test_an_amount_that_the_reference_lacks_is_no_operand():
    assert not workings("The room is £320. The boat trip is £95. That makes £415.", BILL)


def test_the_asker_may_suppose_a_count_but_not_a_price():
    nights = workings(
        "That would be £3,840.", "A room is £320 a night.", question="And a room for 12 nights?"
    )
    assert any("= £3,840" in each for each in nights)
    assert not workings("That would be £415.", "Rooms vary.", question="Is it £320 and £95?")


def test_a_stream_carries_amounts_from_sentence_to_sentence():
    text = "The room is £320. Breakfast is £48. Parking is £36. That makes £404."
    checker = factcheck.Checker(scorer=ConstantScorer(1))
    stream = checker.stream(context=BILL)
    for letter in text:
        stream.feed(letter)
    stream.close()
    assert stream.report().claims == checker.check(text, context=BILL).claims


def test_over_generated_bills_a_wrong_total_is_seldom_borne_out():
    rng, right, wrong, bills = random.Random(5), 0, 0, 60
    for _ in range(bills):
        prices = {name: rng.randint(20, 400) for name in ("room", "dinner", "boat", "spa")}
        context = " ".join(f"The {name} is £{price}." for name, price in prices.items())
        total = sum(prices.values())
        slip = total + rng.choice((-1, 1)) * rng.randint(1, total // 4)
        right += bool(workings(f"{context} That makes £{total}.", context))
        wrong += any(
            f"= £{slip} " in f"{w} " for w in workings(f"{context} That makes £{slip}.", context)
        )
    assert right == bills
    assert wrong <= 0.05 * bills


CLEANERS = """| | Lite | Pro | Pro Max |
|---|---|---|---|
| Suction (AW) | 120 | 185 | 230 |
| Price | £179 | £329 | £429 |
| Warranty | 2 years | 5 years | 5 years |"""


@pytest.mark.parametrize(
    ("text", "right", "wrong", "question"),
    [
        ("For an extra {}, you get more suction.", "£100", "£110", "From Pro to Pro Max?"),
        ("It costs {} more and cleans better.", "£150", "£140", "Is the Pro better than the Lite?"),
    ],
)
def test_a_gap_is_between_the_things_that_the_question_names(text, right, wrong, question):
    assert any(right in each for each in workings(text.format(right), CLEANERS, question=question))
    assert not workings(text.format(wrong), CLEANERS, question=question)
