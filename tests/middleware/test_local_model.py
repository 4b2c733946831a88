"""A real chat model behind a loopback server. It is too small to be right, which suits us."""

from chat_model import complete
from providers import provider
from sdks import LEAVES_CONNECTIONS, SDKS, chat_piece

import factcheck

pytestmark = LEAVES_CONNECTIONS


def test_what_a_real_model_makes_up_never_reaches_the_caller():
    messages = [
        {"role": "system", "content": "The Harlow Bridge opened in 1974."},
        {"role": "user", "content": "Tell me who designed the Harlow Bridge, and what it cost."},
    ]
    with provider() as server:
        server.replies = [lambda request: complete(request["messages"])]
        client = factcheck.wrap(SDKS["openai"].make(server.url), on_fail="redact")
        stream = client.chat.completions.create(model="m", messages=messages, stream=True)
        text = "".join(map(chat_piece, stream))
    report = factcheck.report_of(stream)
    assert report.flagged
    assert not any(report.response[slice(*claim.sentence)] in text for claim in report.flagged)
