"""Generated rows of kinds that the public sets lack: tool results, steps, commits and rules."""

import random
from typing import Any

from factcheck.evaluation.gold import Labelled

from .marks import mark, marked_row
from .worlds import invent, words_for

_ACTIONS = [
    tuple(action.split("/"))
    for action in (
        "book/booked/appointment, renew/renewed/licence, "
        "close/closed/ticket, resend/resent/invoice, "
        "update/updated/address, unlock/unlocked/account, reschedule/rescheduled/delivery, "
        "approve/approved/claim, delete/deleted/profile, "
        "upgrade/upgraded/seat, pause/paused/membership"
    ).split(", ")
]
_MENUS = (
    "Profile Library Devices Privacy Reports Tools Orders Advanced Storage Team Help Alerts".split()
)
_CHANGES = [
    tuple(change.split("/"))
    for change in (
        "feat: add {}/Added {}/New: {}/{} is now available, "
        "feat: support {}/Support for {}/You can now use {}, "
        "fix: stop {} from hanging/Fixed a hang in {}/{} no longer hangs, "
        "perf: speed up {}/{} is faster/Improved the speed of {}, "
        "chore: drop {}/Removed {}/{} is gone, "
        "docs: explain {}/Documented {}/New documentation on {}"
    ).split(", ")
]
_PARTS = (
    "bulk import, the audit log, PDF previews, keyboard shortcuts, the webhook queue, tag filters, "
    "proxy settings, the sync client, custom themes, image uploads, the command palette"
).split(", ")
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()


def workplace_rows(count: int, seed: int) -> list[Labelled]:
    chance = random.Random(seed)
    writers = _action, _steps, _release_note, _plans, _hedge, _timetable
    return [
        marked_row(*chance.choice(writers)(chance, chance.random() < 0.5)) for _ in range(count)
    ]


def _action(chance: random.Random, faulty: bool) -> tuple[str, list[Any]]:
    """That something can be done, or was tried, does not show that it was done."""
    (verb, done, thing), other = chance.sample(_ACTIONS, 2)
    code = f"{chance.choice('CKMRT')}-{chance.randint(100, 999)}"
    context: list[Any] = [
        chance.choice(
            (
                f"To {verb} your {thing}, open {chance.choice(_MENUS)} and follow the prompts.",
                f"Agents can {verb} any {thing} on request.",
                f"The customer asked us to {verb} {thing} {code}.",
            )
        )
    ]
    status = chance.choice(("failed", "denied", "error") if faulty else (done, "ok", "success"))
    if not faulty or chance.random() < 0.35:
        context.append({"tool": f"{verb}_{thing}", thing: code, "status": status})
    elif chance.random() < 0.4:
        context.append({"tool": f"{other[0]}_{other[2]}", other[2]: code, "status": "ok"})
    claim = chance.choice((f"{done} your {thing}", f"{done} {thing} {code}"))
    speaker = chance.choice(("I have", "I", "We have", "I just"))
    return f"{speaker} {mark(claim) if faulty else claim}.", context


def _steps(chance: random.Random, faulty: bool) -> tuple[str, list[Any]]:
    (verb, _, thing), (other_verb, _, other_thing) = chance.sample(_ACTIONS, 2)
    menus = chance.sample(_MENUS, 5)
    context = [
        f"To {verb} your {thing}, go to {menus[0]} and select {menus[1]}. "
        f"You can {other_verb} your {other_thing} under {menus[2]}."
    ]
    if faulty:
        menus[chance.randrange(2)] = mark(chance.choice(menus[2:]), True)
    shapes = (
        "Open {0}, then pick {1} to {verb} your {thing}.",
        "You can {verb} your {thing} from {1} in {0}.",
        "To {verb} your {thing}:\n1. Head to {0}.\n2. Click {1}.",
    )
    return chance.choice(shapes).format(*menus, verb=verb, thing=thing), context


def _release_note(chance: random.Random, faulty: bool) -> tuple[str, list[Any]]:
    *parts, unmentioned = chance.sample(_PARTS, 5)
    changes = chance.choices(_CHANGES, k=len(parts))
    log = "\n".join(
        f"{chance.getrandbits(28):07x} {change[0].format(part)} (#{chance.randint(10, 999)})"
        for change, part in zip(changes, parts, strict=True)
    )
    index = chance.randrange(len(parts))
    change, part = changes[index], parts[index]
    if faulty and chance.random() < 0.5:
        part = unmentioned
    elif faulty:
        change = chance.choice([other for other in _CHANGES if other[0][:4] != change[0][:4]])
    note = chance.choice(change[1:]).format(part)
    note = note[0].upper() + note[1:]
    heading = chance.choice(("", "## Changes\n\n", "# Changelog\n", "In this release:\n"))
    return f"{heading}- {mark(note) if faulty else note}", [log]


def _plans(chance: random.Random, faulty: bool) -> tuple[str, list[Any]]:
    """What is true of one plan is not true of the next."""
    names = chance.sample(("Starter", "Plus", "Family", "Studio", "Business", "Lite"), 3)
    plans = list(
        zip(
            names,
            [invent("price", chance) for _ in names],
            chance.sample(words_for("feature"), 3),
            strict=True,
        )
    )
    context = [
        " ".join(
            f"{name} is {price} per year and comes with {extra}." for name, price, extra in plans
        )
    ]
    own, other = chance.sample(plans, 2)
    index = chance.choice((1, 2))
    value = mark(other[index], index == 1) if faulty else own[index]
    verb = chance.choice(
        ("costs", "is priced at") if index == 1 else ("includes", "gives you", "has")
    )
    return f"The {own[0]} tier {verb} {value}.", context


def _hedge(chance: random.Random, faulty: bool) -> tuple[str, list[Any]]:
    """What is only possible, planned or alleged is not a fact."""
    firm, town = invent("company", chance), invent("town", chance)
    verb, done = chance.choice((("open", "opened"), ("sell", "sold"), ("expand", "expanded")))
    place = f"its {chance.choice(('depot', 'shop', 'plant'))} in {town}"
    hedge, alike = chance.choice(
        (
            ("might", "could"),
            ("could", "may"),
            ("hopes to", "wants to"),
            ("is weighing whether to", "may"),
        )
    )
    context = [f"{firm} {hedge} {verb} {place}, according to people familiar with the matter."]
    claim = (
        mark(chance.choice((f"will {verb}", f"has {done}", done))) if faulty else f"{alike} {verb}"
    )
    return f"{firm} {claim} {place}.", context


def _timetable(chance: random.Random, faulty: bool) -> tuple[str, list[Any]]:
    name = invent("building", chance)
    days = sorted(chance.sample(_DAYS, 3), key=_DAYS.index)
    hours = list(zip(chance.sample(range(6, 12), 3), chance.sample(range(13, 23), 3), strict=True))
    record = {
        "name": name,
        "hours": {d: f"{a}:00-{b}:00" for d, (a, b) in zip(days, hours, strict=True)},
    }
    own, other = chance.sample(range(3), 2)
    start, end = hours[other if faulty else own]
    verb, time = chance.choice(
        (
            ("opens at", f"{start} am"),
            ("shuts at", f"{end - 12} pm"),
            ("is open until", f"{end}:00"),
        )
    )
    time = mark(time, True) if faulty else time
    return chance.choice(
        (f"{name} {verb} {time} on {days[own]}s.", f"On {days[own]}, {name} {verb} {time}.")
    ), [record]
