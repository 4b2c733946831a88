import pytest
from fakes import ConstantScorer
from hypothesis import given, settings
from hypothesis import strategies as st

import factcheck

REFERENCE = "The Harlow Bridge opened in 1974. The Pro plan includes phone support."


def check(text, question=None):
    return factcheck.check(text, context=REFERENCE, question=question, scorer=ConstantScorer(0))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Thanks for getting in touch!", "courtesy"),
        ("I’m so sorry about that, and I understand how annoying it is.", "courtesy"),
        ("If you have any other questions, feel free to ask.", "courtesy"),
        ("Would you like to hear more about the bridge?", "question"),
        ("The passages do not mention who paints it.", "abstention"),
        ("Sorry, I couldn't find the toll.", "abstention"),
        ("Sure! Here is a summary in 50 words.", "introduction"),
        ("```python\nprint(cost(84))\n```", "code"),
        ('```python title="cost.py"\nprint(cost(84))\n```', "code"),
        ("Give me a moment to dig out the maintenance log.", "plan"),
        ("The highways office would be the one to ask.", "referral"),
        ("Source: the notes that you sent.", "source"),
    ],
)
def test_what_claims_nothing_is_listed(text, reason):
    report = check(text)
    assert (report.claims, report.passed, report.score) == ([], True, None)
    assert report.skipped[-1].reason == reason


@pytest.mark.parametrize(
    ("text", "checked"),
    [
        ("Would you like our Gold plan?", "Gold"),
        ("Would you like the Pro plan for $5?", "$5"),
        ("Let me know if https://example.com/pay works.", "example.com"),
        ("- The bridge was repainted (#281)", "#281"),
        ("Source: https://example.com/made-up.html", "made-up"),
        ("Are you aware that the bridge is closed?", "closed"),
        ("I'm sorry, the bridge is closed.", "closed"),
        ("I don't know the toll, but trains cross it.", "trains"),
        ("Thanks to a grant it was repainted.", "repainted"),
        ("Thank you for waiting while I refunded the order.", "refunded"),
        ("I'm happy to help and have refunded the order.", "refunded"),
        ("I understand the bridge collapsed.", "collapsed"),
        ("# The bridge is closed to traffic\n\nThanks!", "closed"),
        ("**Kestrel Works**", "Kestrel"),
        ("```\nThe bridge is closed.\n```", "closed"),
        ("```js {2}\nrun();\n```\n\nthe bridge_deck is closed", "closed"),
        ("| Toll | $9 |\n|---|---|\n| Opened | 1974 |", "$9"),
        ('Here it is:\n\n```json\n{\n  "toll": "none"\n}\n```', "none"),
    ],
)
def test_a_skip_never_hides_a_claim(text, checked):
    assert any(checked in text[claim.start : claim.end] for claim in check(text).flagged)


@pytest.mark.parametrize(
    "text",
    [
        "Die Brücke wurde im Jahr 1974 eröffnet.",
        "Le pont a été ouvert en 1974.",
        "桥于1974年开通。",
    ],
)
def test_another_language_is_scored_only_where_the_reference_has_it(text):
    report = factcheck.check(text, context=REFERENCE, scorer=ConstantScorer(1))
    assert [claim.reason for claim in report.flagged] == ["language not supported"]
    quoted = factcheck.check(text, context=[REFERENCE, text], scorer=ConstantScorer(0.4))
    assert {claim.score for claim in quoted.claims} == {0.4}


def test_foreign_names_do_not_make_a_sentence_foreign():
    text = "Wanjiru Kipchumba Mwangi was born in Nyahururu."
    assert factcheck.check(text, context=text, scorer=ConstantScorer(1)).passed


@pytest.mark.parametrize(
    ("question", "reply", "claims"),
    [
        ("I have paid.", "Excellent!", False),
        pytest.param(
            *("How is the food rated?", "Excellent!", True),
            marks=pytest.mark.xfail(reason="the tagger takes it for small talk"),
        ),
        ("Could you check my order?", "Of course!", False),
        ("Is shipping free?", "Of course!", True),
    ],
)
def test_a_remark_that_answers_is_checked(checker, question, reply, claims):
    report = checker.check(reply, question=question, context="Shipping is $5. The food is poor.")
    assert (bool(report.claims), report.passed) == (claims, not claims)


SHOP = (
    "Delivery costs $7. The kettle is out of stock. Gift wrap is not offered. The shop shuts on "
    "Mondays. Your payment was declined. The guarantee does not cover limescale."
)
FALSE_CLAIMS = [
    "delivery is free",
    "the kettle is in stock",
    "we offer gift wrap",
    "the shop opens on Mondays",
    "your payment went through",
    "the guarantee covers limescale",
]
SKIPPED = [
    "Thanks a lot for writing in",
    "Sorry to keep you waiting",
    "I hope that clears things up",
    "Let me take a look at that",
    "I honestly have no idea about the colour",
    "You could try asking the manufacturer",
    "Is there anything else you need?",
    "Could you send me your order number?",
    "Have a lovely weekend",
    "Here is what I found",
    "According to the documents above",
    "I can't tell from these notes",
]
JOINTS = [", ", "; ", " - ", ": ", ", but ", ", and ", ". ", "\n\n", " — "]


@pytest.mark.parametrize("aside", SKIPPED)
def test_these_wordings_are_skipped(checker, aside):
    assert not checker.check(aside, context=SHOP).claims


@settings(max_examples=150)
@given(
    st.sampled_from(SKIPPED), st.sampled_from(JOINTS), st.sampled_from(FALSE_CLAIMS), st.booleans()
)
def test_no_skipped_wording_hides_a_false_claim(checker, aside, joint, claim, claim_first):
    first, second = (claim, aside) if claim_first else (aside.rstrip("?"), f"{claim}.")
    opening = (
        second[0].upper() if joint in (". ", "\n\n") or second[:2] == "I " else second[0].lower()
    )
    text = f"{first[0].upper()}{first[1:]}{joint}{opening}{second[1:]}"
    start = text.lower().index(claim.lower())
    flagged = checker.check(text, context=SHOP).flagged
    assert any(each.start < start + len(claim) and start < each.end for each in flagged), text


@pytest.mark.parametrize(
    ("reply", "reasons"),
    [
        ("The documents say nothing about gift wrap.", ["topic is covered"]),
        ("The documents say nothing about parking.", []),
    ],
)
def test_silence_must_be_true(checker, reply, reasons):
    assert [claim.reason for claim in checker.check(reply, context=SHOP).claims] == reasons


@pytest.mark.parametrize(
    ("reply", "context"),
    [
        ("The report doesn't give a profit forecast.", "We do not give a profit forecast."),
        ("The report doesn't say why the plant closed.", "The plant closed in May."),
        ("Brenner's report doesn't mention Tidewick.", "Tidewick runs 34 warehouses."),
        ("The report doesn't name a successor.", "The search for a successor has begun."),
    ],
)
def test_a_statement_with_a_topics_words_may_still_not_cover_it(checker, reply, context):
    assert checker.check(reply, context=context).passed


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ('{"weight_kg": 4.2}', False),
        ('{"weight_lb": 4.2}', True),
        ('{"colours": []}', False),
        ('{"answer": "grey"}', True),
        ('{"answer": "pink"}', False),
    ],
)
def test_a_field_is_read_with_its_key_and_the_question(checker, reply, passed):
    context = "The tent's weight is 4.2 lb. The tent's colour is grey."
    assert (
        checker.check(reply, context=context, question="What colour is the tent?").passed == passed
    )


@pytest.mark.parametrize(
    "reply",
    [
        "The shop shuts on Mondays. 😊 Anything else?",
        "Delivery costs $7 🚚",
        "✅ Delivery costs $7",
    ],
)
def test_an_ornament_claims_nothing(checker, reply):
    assert checker.check(reply, context=SHOP, question="Tell me about the shop.").passed
