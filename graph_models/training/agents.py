"""Rows from `agents.txt`: what a tool-using assistant could say next, right and wrong.

`==` starts a business, `policy:` lines are its system prompt, and `--` starts a conversation of
`user:`, `assistant:` and `call: name arguments -> result` lines. A `reply:` is not a part of the
conversation, and has `<right/wrong>` slots as in `manuals.txt`.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from factcheck.evaluation.gold import Labelled
from factcheck.inputs.conversation import Message, sources_of

from .marks import marked_row, versions


def agent_rows() -> list[list[Labelled]]:
    """Return the rows of each business."""
    text = "\n" + Path(__file__).with_name("agents.txt").read_text("utf-8")
    return [list(_rows_of(business)) for business in text.split("\n== ")[1:]]


def _rows_of(business: str) -> Iterator[Labelled]:
    head, *conversations = business.split("\n--\n")
    rules = [line.removeprefix("policy: ") for line in head.strip().split("\n")[1:]]
    for conversation in conversations:
        messages = [Message("system", "\n- ".join(rules), "system")]
        for line in filter(None, conversation.split("\n")):
            kind, _, text = line.partition(": ")
            if kind == "call":
                call, _, result = text.partition(" -> ")
                name, _, arguments = call.partition(" ")
                messages.append(Message("tool", result, name, arguments))
            elif kind != "reply":
                messages.append(Message("user" if kind == "user" else "assistant", text, kind))
            else:
                context, _, question = sources_of(messages)
                for marked in versions(text.replace("\\n", "\n")):
                    row, gold = marked_row(marked, context)
                    yield Labelled(replace(row, question=question), gold)
