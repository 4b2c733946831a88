"""A support bot that corrects its own answers. It needs no API key.

The "model" here is a script that gets a number wrong and makes up a perk. Put any client that
`factcheck.wrap` takes in its place.
"""

import factcheck

HELP_CENTRE = [
    factcheck.Passage("Refunds reach your card within 7 days.", "help/refunds"),
    factcheck.Passage("Orders over $50 ship free. Gift cards cannot be refunded.", "help/orders"),
]
SCRIPT = {
    "How long does a refund take?": "Good question! Refunds reach your card within 3 days.",
    "Is shipping free?": "Orders over $50 ship free. You also get a free tote bag.",
}


@factcheck.wrap(context=HELP_CENTRE, on_fail="correct")
def answer(question: str) -> str:
    return SCRIPT.get(question, "")


for asked in SCRIPT:
    reply = answer(asked)
    print(f"Customer: {asked}\nBot: {reply}\n  ({factcheck.report_of(reply).action})")
