import pytest
from fakes import ConstantScorer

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
        ("Would you like to hear more about the Harlow Bridge?", "question"),
        ("The passages do not mention who paints it.", "abstention"),
        ("Sorry, I couldn't find the toll.", "abstention"),
        ("Sure! Here is a summary in 50 words.", "introduction"),
        ("```python\nprint(cost(84))\n```", "code"),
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
def test_another_language_is_unsupported(text):
    report = factcheck.check(text, context=text, scorer=ConstantScorer(1))
    assert [claim.reason for claim in report.flagged] == ["language not supported"]


def test_foreign_names_do_not_make_a_sentence_foreign():
    text = "Wanjiru Kipchumba Mwangi was born in Nyahururu."
    assert factcheck.check(text, context=text, scorer=ConstantScorer(1)).passed


def after_a_tool(result, *later):
    call = {"id": "1", "function": {"name": "cancel_order"}}
    return [
        {"role": "user", "content": "Cancel order 41."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": result},
        *({"role": "user", "content": text} for text in later),
    ]


@pytest.mark.parametrize(
    ("messages", "reply", "passed"),
    [
        (after_a_tool('{"status": "cancelled", "error": null}'), "All set!", True),
        (after_a_tool('{"status": "declined"}'), "All set!", False),
        (after_a_tool('{"status": "declined", "order": 41}'), "I have cancelled order 41.", False),
        (after_a_tool('{"success": false}'), "Done.", False),
        (after_a_tool('{"status": "cancelled"}', "Now close my account."), "Done.", False),
        (after_a_tool('{"status": "cancelled"}'), "I have added a free month.", False),
    ],
)
def test_done_needs_a_result_of_this_turn(checker, messages, reply, passed):
    (report,) = checker.check_many([{"messages": messages, "response": reply}])
    assert (report.error, report.passed) == (None, passed)


@pytest.mark.parametrize(
    ("question", "reply", "claims"),
    [
        ("I have paid.", "Excellent!", False),
        ("How is the food rated?", "Excellent!", True),
        ("Could you check my order?", "Of course!", False),
        ("Is shipping free?", "Of course!", True),
    ],
)
def test_a_remark_that_answers_is_checked(checker, question, reply, claims):
    report = checker.check(reply, question=question, context="Shipping is $5. The food is poor.")
    assert (bool(report.claims), report.passed) == (claims, not claims)
