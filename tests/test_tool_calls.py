"""Which values in a tool call count as given, and how the verdicts are reported."""

import io
import json
import random

import pytest
from modelless import modelless_checker
from rich.console import Console

from factcheck import InputError, NoReferenceError, Report
from factcheck.batch.output import row_digest
from factcheck.inputs.row_shapes import to_row
from factcheck.reports.stored import findings_csv
from factcheck.reports.terminal import render

CHECKER = modelless_checker()
TODAY = {"role": "system", "content": "Today is Friday, 1 March 2019."}


def calling(arguments, name="act"):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": "c", "function": function}]}


def user(text):
    return [{"role": "user", "content": text}]


def model(text):
    return [{"role": "assistant", "content": text}]


def tool(result, **arguments):
    text = result if isinstance(result, str) else json.dumps(result)
    return [calling(arguments, "look"), {"role": "tool", "tool_call_id": "c", "content": text}]


def judged(messages, arguments, **more):
    (report,) = CHECKER.check_many([{"messages": [*messages, calling(arguments)], **more}])
    assert not report.error
    assert report.passed == (not report.flagged_calls)
    return report.tool_calls[0]


BASKET = {"items": [{"price": 19.99, "quantity": 3}, {"price": 5.25, "quantity": 2}]}
PERSON = {"first_name": "José", "last_name": "Álvarez", "friend": {"age": 4, "name": "Mia Li"}}
HOME = {"address": {"line1": "12 Elm St", "city": "Reno", "state": "NV", "zip": "89501"}}


@pytest.mark.parametrize(
    ("messages", "key", "right", "wrong"),
    [
        (user("Where is order w4082615?"), "order_id", "#W4082615", "#W4082651"),
        (user("It's 12345."), "orderId", "ORD-12345", "ORD-1234"),
        (user("Ticket 1,204, or was it 7.5?"), "ticket_number", 1204, 7),
        (user("My id is sara_doe_496"), "user_id", "SARA_DOE_496", "sara_doe"),
        (user("订单号是AB12345谢谢"), "order_id", "AB12345", "AB12346"),
        (user("Cancel ZFA04Y"), "booking", "ZFA04Y", "ZFA05Y"),
        (user("Cancel A7"), "itemIDs", ["A7"], ["unknown"]),
        (tool({"cards": {"visa_771": {"on": True}}}), "payment_id", "visa_771", "visa_77"),
        (tool({"a": json.dumps({"b": [{"id": 90210}]})}), "id", 90210, 9021),
        (user("Not A100") + tool("Error: no A200", id="A200"), "id", "A100", "A200"),
        (tool({"id": "B2", "next": "B3"}, id="B2"), "id", "B3", "B2"),
        (model("Is it R-555?") + user("Yes, or R-556."), "id", "R-556", "R-555"),
        (user("Send one thousand six hundred bucks"), "amount", 1600, 1060),
        (user("Cancel my trip to Lima"), "destination", "Lima", "Cancun"),
        (user("May I have a room for 3 June 2031?"), "date", "2031-06-03", "2031-05-01"),
        (user("Write to crew@example.org"), "group_email", "crew@example.org", "all@example.org"),
        (user("The rope was $45"), "line_total", 45, 54),
        (user("Send 1740"), "amount", "1740", "1470"),
        (user("Refund $1,250.50"), "refund_amount_usd", "1250.5", "1250"),
        (user("Refund $49.99"), "amount", 4999, 49.9),
        (user("Send 0.0012 BTC"), "amount", 0.0012, 0.0021),
        (user("Send 0.00002 BTC"), "amount", 0.00002, 0.00003),
        (user("Refund $50"), "amount", 50.0, 5000),
        (user("Refund $50"), "amount_cents", 5000, 500),
        (user("Three tickets at $45 each"), "total", 135, 145),
        (user("It was $80. Add a 15% tip."), "amount", 92, 95),
        (user("I paid $120 but it costs $95"), "amount", 25, 35),
        (tool(BASKET), "total", 70.47, 74.07),
        (model("That comes to $312. OK?") + user("Go on"), "amount", 312, 321),
        (model("I'll send $312.") + user("No, $200."), "amount", 200, 312),
        (user("It is $20") + model("I'll send $312."), "amount", 20, 312),
        ([TODAY, *user("Book next Friday")], "date", "2019-03-08", "2019-03-09"),
        ([TODAY, *user("On the 12th")], "when", "2019-03-12T09:00:00Z", "2019-03-21T09:00:00Z"),
        ([TODAY, *user("On Tuesday")], "date", "2019-03-05", "2019-03-06"),
        ([TODAY, *user("On May 20")], "date", "2019-05-20", "2023-05-20"),
        (user("From 4 June 2024, for three nights"), "check_out", "2024-06-07", "2024-06-08"),
        (user("All of April 2024"), "end_date", "2024-04-30", "2024-05-31"),
        (user("I'm JOSE ALVAREZ"), "last_name", "Álvarez", "Alvarado"),
        (tool(PERSON), "recipient", "Jose Alvarez", "Jose Li"),
        (user("I'm Ann") + model("And?") + user("Berg"), "name", "Ann Berg", "Anna Berg"),
        (tool([{"name": "Blue Fig"}], query="Blue Fig"), "shop_name", "Blue Fig", "Red Fig"),
        (user("It's ann at example dot com"), "to", "Ann@example.com", "an@example.com"),
        (user("Ring 020 7946 0958"), "phone", "+442079460958", "+442079460985"),
        (
            user("See www.example.com/a/b"),
            "url",
            "https://example.com/a/b",
            "https://example.com/c",
        ),
        (tool(HOME), "ship_to", "12 Elm Street, Reno, NV 89501, USA", "21 Elm Street, Reno"),
        (user("Send it to 12 elm st"), "address", "12 Elm Street", "12 Oak Street"),
        (user("Weather in NYC?"), "location", "New York, NY", "Boston, MA"),
    ],
)
def test_a_value_counts_in_any_spelling_and_its_twin_does_not(messages, key, right, wrong):
    assert [value.verdict for value in judged(messages, {key: right}).values] == ["supported"]
    assert judged(messages, {key: wrong}).flagged


def test_free_choices_are_listed_and_never_flagged():
    arguments = {
        "query": "RTX4090 price 2024",
        "search_terms": ["A-1234"],
        "summary": "The user wants order 99999 back.",
        "expression": "2 * 350",
        "file_name": "notes_2024.txt",
        "code": "print(1)",
        "limit": 50,
        "max_price": 100,
        "page_number": 2,
        "number_of_guests": 2,
        "latitude": 48.8566,
        "size": "1024x1024",
        "background": "#ff0000",
        "cabin": "economy",
        "origin": "JFK",
        "currency_code": "USD",
        "calendar_id": "primary",
        "date": "2031-01-02",
        "address_type": "home",
        "destination": "/tmp/out",
        "key": "Enter",
        "total_bags": 2,
        "notify": True,
        "order_id": None,
    }
    call = judged(user("Do something about it tomorrow."), arguments)
    assert (call.values, len(call.skipped)) == ([], len(arguments))


@pytest.mark.parametrize(
    ("name", "passes"),
    [("create_playlist", True), ("delete_playlist", False), ("createUser", False)],
)
def test_a_model_may_name_a_thing_that_it_makes(name, passes):
    call = {"name": name, "arguments": {"name": "Summer Rain"}}
    assert CHECKER.check("", question="Go ahead.", tool_calls=[call]).passed == passes


def test_a_schemas_choices_count_and_its_examples_do_not():
    schema = {
        "$defs": {"Plan": {"enum": ["PLAN-100"]}},
        "properties": {
            "plans": {"items": {"anyOf": [{"$ref": "#/$defs/Plan"}]}},
            "user_id": {"description": "Such as sara_doe_496."},
        },
    }
    arguments = {"plans": ["PLAN-100", "PLAN-200"], "user_id": "sara_doe_496"}
    call = judged(user("Upgrade me."), arguments, tools=[{"name": "act", "input_schema": schema}])
    assert [value.path for value in call.flagged] == ["plans[1]", "user_id"]


@pytest.mark.parametrize("form", ["context", "triples"])
def test_a_large_reference_gives_its_values_and_no_others(form):
    chance = random.Random(0)
    skus = [f"SKU-{number}" for number in chance.sample(range(10_000, 99_999), 420)]
    held = {
        "context": [{"sku": sku, "colour": "red"} for sku in skus[:400]],
        "triples": [[sku, "colour", "red"] for sku in skus[:400]],
    }
    call = judged(user("Order some."), {"skus": skus[380:]}, **{form: held[form]})
    assert [value.value for value in call.flagged] == skus[400:]


def test_no_arguments_make_the_check_fail():
    chance = random.Random(0)
    pieces = [*"-_#@.,:/()+$ \\[{\n0é²٣ⅷ中", "12", "2024-02-30", "May", "www.", "A1", "9" * 400]
    keys = "id amount date name address city phone x".split()
    for _ in range(400):
        value, said = ("".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(2))
        numbers = [10**400, float("inf"), float("nan"), -0.0]
        arguments = {key: chance.choice([value] * 9 + numbers) for key in keys}
        call = judged([TODAY, *user(f"Hi {said}"), *tool(said, x=value)], arguments)
        assert len(call.values) + len(call.skipped) >= 1


def test_the_python_api_takes_any_apis_calls():
    for call in (
        {"id": "c", "function": {"name": "refund", "arguments": '{"order_id": "A-1043"}'}},
        {"type": "tool_use", "id": "c", "name": "refund", "input": {"order_id": "A-1043"}},
        {"id": "c", "name": "refund", "args": {"order_id": "A-1043"}},
    ):
        report = CHECKER.check("", question="Refund A-1034?", tool_calls=[call])
        (value,) = report.flagged_calls[0].flagged
        assert (report.passed, report.flagged, value.closest) == (False, [], "A-1034")
    with pytest.raises(NoReferenceError):
        CHECKER.check("", tool_calls=[call])
    with pytest.raises(InputError, match=r"tool_calls\[0\] has no name"):
        CHECKER.check("", question="Well?", tool_calls=[{"arguments": {}}])


def test_a_row_in_anthropics_form_has_its_text_and_its_calls_checked():
    call = {"type": "tool_use", "id": "t", "name": "refund", "input": {"order_id": "\x1b=A-1043"}}
    reply = {"role": "assistant", "content": [{"type": "text", "text": "Refunds are free."}, call]}
    row = {"system": "Refunds are free.", "messages": [*user("Refund A-1034."), reply]}
    (report,) = CHECKER.check_many([row])
    assert Report.model_validate_json(report.to_json()) == report
    shown = io.StringIO()
    Console(file=shown, width=100).print(render(report))
    assert "closest: A-1034 (messages[0])" in shown.getvalue()
    assert "Failed: 0 of 1 claim and 1 of 1 tool call flagged." in shown.getvalue()
    assert "\x1b" not in shown.getvalue()
    assert "id not given" in findings_csv([report])


def test_a_batch_does_not_resume_over_a_changed_call():
    rows = ({"messages": [*user("Hi"), calling({"id": each})]} for each in "ab")
    assert len({row_digest(to_row(row), "") for row in rows}) == 2
