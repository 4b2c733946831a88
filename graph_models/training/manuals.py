"""Rows from `manuals.txt`: a faithful reply beside the same reply with a few words changed.

In the public sets most faults are whole invented clauses, and loose paraphrase passes. A support
bot's usual fault is one wrong word in a short sentence, which only such pairs teach.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from factcheck.evaluation.gold import Labelled

from .marks import mark, marked_row, versions

_FLAGS = (
    "autopay/autopay, roaming/roaming, insurance/insurance, priority_boarding/priority boarding, "
    "two_factor/two-factor sign-in, paperless_billing/paperless billing, premium/Premium"
)


def manual_rows() -> list[Labelled]:
    text = Path(__file__).with_name("manuals.txt").read_text("utf-8")
    return [row for manual in text.split("\n== ")[1:] for row in _rows_of(manual)]


def _rows_of(manual: str) -> Iterator[Labelled]:
    pages, replies = [], []
    for page in manual.split("\n= ")[1:]:
        title, *lines = page.strip().split("\n")
        entries = [line.replace("\\n", "\n").split(" >> ") for line in lines]
        pages.append("\n\n".join([f"# {title}", *(stated for stated, _ in entries)]))
        replies += [reply for _, said in entries for reply in said.split(" ;; ")]
    for reply in replies:
        question, _, wording = reply.rpartition(" ?? ")
        for marked in versions(wording):
            row, gold = marked_row(marked, pages)
            yield Labelled(replace(row, question=question or None), gold)


def account_rows(count: int, seed: int) -> list[Labelled]:
    """Tell a customer what a tool's record says that they have or lack."""
    chance = random.Random(seed)
    rows = []
    for _ in range(count):
        flags = [flag.split("/") for flag in chance.sample(_FLAGS.split(", "), 3)]
        tier = chance.choice(("Silver", "Basic", "Explorer", "Pro"))
        held = {key: chance.random() < 0.5 for key, _ in flags}
        key, name = flags[0]
        has = chance.random() < 0.6
        wordings = ("you have {}", "{} is on") if has else ("you don't have {}", "{} is turned off")
        claim = chance.choice(wordings).format(name)
        claim = claim if has == held[key] else mark(claim, True)
        opening = chance.choice((f"You're on the {tier} plan, and ", "At the moment, "))
        record = {"tool": "look up account", "plan": tier, **held}
        advert = f"You can add {name} to any plan. With {name}, you get more from your account."
        rows.append(marked_row(f"{opening}{claim}.", [advert, record]))
    return rows
