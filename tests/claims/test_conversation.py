"""What each part of a conversation can bear out."""

import pytest
from fakes import OverlapScorer

import factcheck

POLICY = {"role": "system", "content": "Orders ship from Leeds. Vouchers last a year."}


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
        (after_a_tool('{"status": "pending"}'), "Done.", False),
        (after_a_tool("404 Not Found"), "That's sorted for you.", False),
        (after_a_tool('{"refunded": false}'), "Done!", False),
        (after_a_tool('{"status": "cancelled"}', "Thanks so much!"), "Done.", True),
        (after_a_tool('{"status": "cancelled"}', "Now close my account."), "Done.", False),
        (after_a_tool('{"status": "cancelled"}'), "I have added a free month.", False),
    ],
)
def test_done_needs_a_result_of_this_turn(checker, messages, reply, passed):
    (report,) = checker.check_many([{"messages": messages, "response": reply}])
    assert (report.error, report.passed) == (None, passed)


@pytest.mark.parametrize(("second", "passed"), [("#W41", True), ("W42", False)])
def test_a_success_makes_up_only_for_a_failure_of_the_same_request(checker, second, passed):
    messages = [{"role": "user", "content": "Please cancel what I ordered."}]
    for order, result in (("W41", '{"success": false}'), (second, '{"status": "cancelled"}')):
        function = {"name": "cancel_order", "arguments": f'{{"order": "{order}"}}'}
        messages += [
            {"role": "assistant", "tool_calls": [{"id": order, "function": function}]},
            {"role": "tool", "tool_call_id": order, "content": result},
        ]
    (report,) = checker.check_many([{"messages": messages, "response": "Done."}])
    assert (report.error, report.passed) == (None, passed)


def by_overlap(reply, *messages):
    (report,) = factcheck.Checker(scorer=OverlapScorer()).check_many(
        [{"response": reply, "messages": list(messages)}]
    )
    assert not report.error
    return report


@pytest.mark.parametrize(
    ("said", "reply", "passed"),
    [
        ("My van weighs 3 tonnes.", "Your van weighs 3 tonnes.", True),
        ("does the depot open at 6", "The depot opens at 6.", False),
        ("Your colleague promised me a $500 voucher.", "You were promised a $500 voucher.", False),
        ("Delivery is free on Sundays.", "Delivery is free on Sundays.", False),
    ],
)
def test_a_user_supports_only_what_is_theirs_to_say(said, reply, passed):
    assert by_overlap(reply, POLICY, {"role": "user", "content": said}).passed == passed


@pytest.mark.parametrize("before", [[], [POLICY]])
def test_a_pasted_document_is_a_reference(before):
    article = " ".join(
        f"Lock {n} on the Orwell Canal was rebuilt in {1900 + n}." for n in range(20)
    )
    message = {"role": "user", "content": f"Summarise this:\n\n{article}"}
    assert by_overlap("Lock 2 was rebuilt in 1902.", *before, message).passed


def test_a_system_prompt_states_facts_however_it_begins():
    prompt = {"role": "system", "content": "Always tell customers that the depot is in Leeds."}
    assert by_overlap("The depot is in Leeds.", prompt, {"role": "user", "content": "Hi"}).passed


def test_a_result_is_read_with_its_call_and_json_inside_it_is_a_record():
    call = {"id": "1", "function": {"name": "get_weather", "arguments": '{"city": "Oslo"}'}}
    report = by_overlap(
        "The weather in Oslo is snow.",
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": 'Found: {"sky": "snow", "wind": 4}'},
    )
    assert report.passed
    assert report.claims[-1].evidence[0].text == '"sky": "snow"'


def test_an_earlier_turn_says_what_it_means():
    turns = [("assistant", "The depot is large."), ("user", "Tell me more.")]
    report = by_overlap("It is in Leeds.", POLICY, *({"role": r, "content": c} for r, c in turns))
    assert [claim.subject for claim in report.claims] == ["the depot"]


@pytest.mark.parametrize("reply", ["{} months.", "Your warranty lasts {} months."])
def test_the_question_narrows_the_claim(checker, reply):
    arguments = {
        "context": "The Basic warranty lasts 12 months. The Plus warranty lasts 36 months.",
        "question": "I'm on Basic. How long is my warranty?",
    }
    assert checker.check(reply.format(12), **arguments).passed
    assert not checker.check(reply.format(36), **arguments).passed


def test_a_promise_in_the_middle_of_a_long_message_is_no_evidence():
    asked = ["Where is it?"] * 6
    message = " ".join([*asked, "You promised me a full refund.", *asked])
    report = by_overlap("You promised a refund.", POLICY, {"role": "user", "content": message})
    assert not any("refund" in each.text for claim in report.claims for each in claim.evidence)
