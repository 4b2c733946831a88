"""Invented tables, records and paragraphs, with computed claims whose formulas are known."""

import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple


class Sum(NamedTuple):
    """A claim, with `operation` None where it computes nothing or names what is not there."""

    context: list[Any]
    question: str
    claim: str
    result: str
    operation: str | None
    operands: Sequence[float]


_THINGS = """branch product team warehouse plan school route clinic farm project store model
    hotel course depot studio""".split()
_MEASURES = """revenue:$ cost:$ price:$ budget:$ rent:$ fee:$ sales:$ spending:$ weight:kg length:km
    distance:miles storage:GB duration:minutes visitors: members: orders: employees: seats:
    downloads: complaints:""".split()
_SYLLABLES = (
    "al bren cor dal en fal gor hal ist jun kel lor mar nor os pel quin ros sel tor vin".split()
)
_PERIODS = [["2021", "2022", "2023"], ["2030", "2031"], ["Q1", "Q2", "Q3"], ["March", "April"]]
# Each has {x} for the result. {a} and {b} are things, {m} a measure, {p} and {q} periods.
_BETWEEN_THINGS = {
    "difference": """{a} has {x} more {m} than {b}|{a}'s {m} is {x} higher than {b}'s
        |The {m} of {a} is {x} lower than that of {b}|{a} and {b} differ in {m} by {x}
        |The gap in {m} between {a} and {b} is {x}|Compared with {b}, {a} has {x} less {m}
        |Choosing {a} instead of {b} saves {x} in {m}|{a} exceeds {b} in {m} by {x}""",
    "change": """{a} has {%} more {m} than {b}|{a}'s {m} is {%} lower than {b}'s
        |Compared to {b}, the {m} at {a} is {%} higher""",
    "ratio": """{a} has {t} times the {m} of {b}|{a} has {t} times as much {m} as {b}
        |{a} has twice as many {m} as {b}|{a}'s {m} is half that of {b}
        |The ratio of {a}'s {m} to {b}'s is {t}|{a}'s {m} is {%} of {b}'s""",
    "sum": """{a} and {b} have a combined {m} of {x}|Together, {a} and {b} reached {x} in {m}
        |The {m} of {a} plus {b} comes to {x}|Between them, {a} and {b} have {x} {m} in total""",
    "mean": """The average {m} of {a} and {b} is {x}|{a} and {b} average {x} in {m}""",
}
_OVER_TIME = {
    "difference": """{a}'s {m} rose by {x} from {p} to {q}
        |{a} saw {m} fall by {x} between {p} and {q}
        |In {q}, {m} at {a} was up {x} on {p}|{a} had {x} more {m} in {q} than in {p}
        |{a}'s {m} grew by {x} in {q}|{a} went from {old} to {new}, an increase of {x}""",
    "change": """{a}'s {m} grew {%} from {p} to {q}|{m} at {a} dropped by {%} in {q}
        |Between {p} and {q}, {a} posted a {%} increase in {m}|{a} is down {%} compared with {p}
        |{a}'s {m} rose from {old} to {new}, a gain of {%}|{a} fell {%}, from {old} to {new}""",
    "ratio": """{a}'s {m} doubled between {p} and {q}
        |{a} had {t} times as much {m} in {q} as in {p}""",
    "sum": """{a}'s {m} over {p} and {q} totals {x}|Across {p} and {q}, {a} had {x} in {m}""",
    "mean": """{a} averaged {x} in {m} over {p} and {q}""",
}
_OVER_ALL = {
    "sum": """The total {m} is {x}|Across all {things}, {m} adds up to {x}
        |Altogether they have {x} {m}
        |The {things} have a combined {m} of {x}|In total, {m} came to {x}""",
    "mean": """The average {m} is {x}|On average, a {thing} has {x} {m}|Mean {m} per {thing} is {x}
        |The {things} average {x} in {m}""",
}
_OF_A_GROUP = {
    "sum": """The {g} {things} have a total {m} of {x}|Total {m} for {g} is {x}
        |In {g}, {m} adds up to {x}""",
    "mean": """The average {m} of the {g} {things} is {x}|{g} {things} average {x} in {m}""",
}
_OF_THE_TOTAL = """{a} accounts for {%} of total {m}|{a} makes up {%} of the {m}
    |{a}'s share of {m} is {%}|{%} of all {m} comes from {a}"""
_NOTHING = """{a} has a total {m} of {x}|{a}'s {m} is {x} in all|{z} has {x} more {m} than {y}
    |The total {n} is {x}|Average {n} is {x}|{n} rose by {%}|{a} lost {x} in {n}
    |{z} accounts for {%} of {n}|{a}'s {n} fell by {x}|{a} and {z} have a combined {m} of {x}
    |{a} has {x} more {m} than {z}|{a} has an average {m} of {x}"""
_SENTENCES = (
    "{a} has {v} {m}|The {m} of {a} is {v}|{a} reported {m} of {v}|At {a}, {m} stood at {v}"
)
_PADDING = """according to the report|as things stand|on the latest figures|for the group|by default
    |at the moment|despite a hard winter|as the records show|in practice|for the whole company"""
_GOODS = "ticket night lamp seat licence box lesson chair".split()


def _pick(rng: random.Random, wordings: str) -> str:
    return rng.choice(wordings.split("|")).strip()


def _name(rng: random.Random) -> str:
    return "".join(rng.sample(_SYLLABLES, 2)).title()


def _padded(rng: random.Random, text: str) -> str:
    """Put in words that say nothing of the sum, as real sentences have them."""
    before, after = (_pick(rng, _PADDING) * (rng.random() < 0.3) for _ in range(2))
    return " ".join(filter(None, (before and f"{before.capitalize()},", text, after)))


def _written(amount: float, unit: str) -> str:
    return f"${amount:,g}" if unit == "$" else f"{amount:,g} {unit}".strip()


class _World:
    """Things with a measure in several periods, or with several measures."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.thing = rng, rng.choice(_THINGS)
        self.form = rng.choice(["grid", "grid", "turned", "records", "records", "prose", "prose"])
        count = rng.randint(2, 4 if self.form == "prose" else 7)
        self.names = list(dict.fromkeys(_name(rng) for _ in range(count + 1)))
        measures = [each.split(":") for each in rng.sample(_MEASURES, 4)]
        self.absent = measures.pop()[0]
        self.periods = rng.choice(_PERIODS) if rng.random() < 0.4 else []
        self.measures = measures[: 1 if self.periods else rng.randint(1, 3)]
        self.columns = self.periods or [name for name, _ in self.measures]
        self.units = [
            self.measures[0 if self.periods else at][1] for at in range(len(self.columns))
        ]
        numbers = iter(rng.sample(range(11, 1400), 40))
        self.cells = [[next(numbers) for _ in self.columns] for _ in self.names]
        self.groups = [rng.choice(["North", "South"]) for _ in self.names]
        self.has_groups = self.form in ("grid", "records") and rng.random() < 0.5
        self.has_total = self.form == "grid" and rng.random() < 0.3

    def context(self) -> list[Any]:
        rows = [
            {self.thing: name}
            | ({"region": group} if self.has_groups else {})
            | dict(zip(self.columns, map(_written, cells, self.units), strict=True))
            for name, group, cells in zip(self.names, self.groups, self.cells, strict=True)
        ]
        title = f"{self.measures[0][0].title()} by {self.thing}:\n\n" if self.periods else ""
        if self.form == "records":
            key = self.measures[0][0] if self.periods else f"{self.thing}s"
            return [{key: rows}] if self.periods or self.rng.random() < 0.5 else list(rows)
        if self.form == "prose":
            return [self._paragraph(rows)]
        lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
        if self.form == "turned":
            lines = [list(line) for line in zip(lines[0], *lines[2:], strict=True)]
            lines.insert(1, ["---"] * len(lines[0]))
        if self.has_total:
            totals = map(_written, map(sum, zip(*self.cells, strict=True)), self.units)
            lines.append(["Total", *[""] * self.has_groups, *totals])
        return [title + "\n".join(f"| {' | '.join(line)} |" for line in lines)]

    def _paragraph(self, rows: Sequence[dict[str, str]]) -> str:
        rng, measure = self.rng, self.measures[0][0]
        if len(self.columns) == 1 and rng.random() < 0.4:
            lines = (f"{rng.choice(['', '- '])}{row[self.thing]}: {row[measure]}" for row in rows)
            return "\n".join((f"{measure.title()} by {self.thing}:", *lines))
        sentences = []
        for row in rows:
            parts = [
                _pick(rng, _SENTENCES).format(
                    a=row[self.thing], v=row[column], m=measure if self.periods else column
                )
                + f" in {column}" * bool(self.periods)
                for column in self.columns
            ]
            if self.periods and rng.random() < 0.5:
                later = (f"{row[column]} in {column}" for column in self.periods[1:])
                parts = [" and ".join((parts[0], *later))]
            sentences += [f"{_padded(rng, part)}." for part in parts]
        for _ in range(rng.randrange(3)):
            other = f"It has {rng.randint(1500, 1700) / 100} {rng.choice(_GOODS)}s."
            sentences.insert(rng.randrange(len(sentences) + 1), _padded(rng, other))
        return " ".join(sentences)

    def claim(self) -> Sum:
        rng = self.rng
        first, second = rng.sample(range(len(self.names)), 2)
        at = rng.randrange(1 if self.periods else 0, len(self.columns))
        column = [cells[at] for cells in self.cells]
        kinds = ["things", "things", "all", "share", "nothing", *["group"] * 2 * self.has_groups]
        kind = "time" if self.periods and rng.random() < 0.6 else rng.choice(kinds)
        options, operands = {
            "things": (_BETWEEN_THINGS, [column[first], column[second]]),
            "time": (_OVER_TIME, [column[first], self.cells[first][at - 1]]),
            "all": (_OVER_ALL, column),
            "share": ({"ratio" if self.has_total else "share": _OF_THE_TOTAL}, column),
            "group": (
                _OF_A_GROUP,
                [n for n, g in zip(column, self.groups, strict=True) if g == self.groups[first]],
            ),
            "nothing": ({"": _NOTHING}, []),
        }[kind]
        operation = rng.choice(list(options))
        if kind == "share":
            operands = [column[first], *([sum(column)] if self.has_total else column)]
        wording = _pick(rng, options[operation])
        result = "37%" if "{%}" in wording else "3.7" if "{t}" in wording else None
        result = result or _written(1447, self.units[at])
        result = next((word for word in ("twice", "half", "doubled") if word in wording), result)
        measure = self.measures[0 if self.periods else at][0]
        if len(self.measures) == 1 and operation and rng.random() < 0.3:
            measure = rng.choice(["figure", "volume", "result", "level"])  # another word for it
        claim = wording.replace("{%}", "{x}").replace("{t}", "{x}")
        claim = claim.format(
            x=result,
            a=self.names[first],
            b=self.names[second],
            y=_name(rng) + "by",
            z=_name(rng) + "ton",
            m=measure,
            n=self.absent,
            p=self.columns[at - 1],
            q=self.columns[at],
            g=self.groups[first],
            old=_written(self.cells[first][at - 1], self.units[at]),
            new=_written(column[first], self.units[at]),
            thing=self.thing,
            things=f"{self.thing}s",
        )
        claim += f" in {self.columns[at]}" if self.periods and kind != "time" else ""
        return Sum(
            self.context(), "", f"{_padded(rng, claim)}.", result, operation or None, operands
        )


def _purchase(rng: random.Random) -> Sum:
    """Prices, quantities, discounts and what is left over."""
    good, other, third = rng.sample(_GOODS, 3)
    price, second, budget = rng.sample(range(21, 400), 3)
    count, more, rate = *rng.sample(range(2, 9), 2), rng.choice([10, 12, 15, 20])
    charge = rng.choice(["tax", "discount", "deposit", "tip"])
    prices: list[Any] = rng.choice(
        [
            [f"A {good} costs ${price}. A {other} is ${second}. The {charge} is {rate}%."],
            [
                f"A {good} is priced at ${price} and a {other} at ${second}. "
                f"{rng.choice(['Orders carry', 'Regular buyers have'])} a {rate}% {charge}."
            ],
            [
                f"The price is ${price} per {good} and ${second} per {other}, "
                f"with a {rate}% {charge}."
            ],
            [{"name": good, "price": price, charge: f"{rate}%"}, {"name": other, "price": second}],
        ]
    )
    lines = [
        {"name": good, "quantity": count, "price": price},
        {"name": other, "quantity": more, "price": second},
    ]
    booking = [{"booking": _name(rng), f"{good}s": count, f"price per {good}": price, "floor": 11}]
    was, now = rng.choice([("old", "new"), ("original", "sale"), ("list", "current")])
    sale = [{"name": good, f"{was} price": price + second, f"{now} price": price, "stock": count}]
    funds = [f"The budget is ${budget + price}. So far ${price} has been spent on {good}s."]
    fees = [{"plan": _name(rng), "base fee": price, f"{good} fee": second, f"{other} fee": budget}]
    kinds = rng.sample("open idle spare active remote local junior senior".split(), 2)
    stock = [
        f"{_name(rng)} keeps {price + second} {kinds[0]} {good}s. "
        f"It holds {price} {kinds[1]} {good}s."
    ]
    staff = [f"The firm has {price + second} {good}s, of which {price} are {kinds[0]}."]
    years = [f"{good.title()} sales were {price:,} units in 2022 and {second:,} units in 2023."]
    low, high = sorted(rng.sample(range(20, 90), 2))
    rates = [
        _pick(
            rng,
            "The {g} rate went from {a}% in May to {b}% in June."
            "|{g} turnout was {a}% in 2020. In 2024 it was {b}%.",
        ).format(g=good, a=low / 10, b=high / 10)
    ]
    gone = rng.choice(["cancelled", "sold", "returned", "used", "damaged"])
    whole = [
        _pick(
            rng,
            """Of the {a} {g}s ordered, {b} were {w}.
            |There were {a} {g}s at first. Then {b} were {w}.
            |The shop had {a} {g}s and {b} of them were {w}.""",
        ).format(a=price + second, b=price, g=good, w=gone)
        + f" Room one has {budget + 400} {other}s." * rng.randrange(2)
    ]
    who = rng.choice(["members", "children", "seniors", "residents"])
    offer = [
        _pick(
            rng,
            """A {g} costs ${a}, or ${b} for {w}.|The usual {g} price is ${a}. {w} pay ${b}.
            |{g}s are ${a} at the door and ${b} for {w}.""",
        ).format(a=price + second, b=price, g=good, w=who)
    ]
    books = [
        f"| Item | 2024 |\n|---|---|\n| Revenue | ${price + second} |\n"
        f"| Costs | ${price} |\n| Staff | {count} |"
    ]
    marked = "less" if charge == "discount" else "plus"
    options: list[tuple[list[Any], str, str | None, list[float]]] = [
        (prices, "{n} {g}s cost {x}|For {n} {g}s you pay {x} in total", "product", [price, count]),
        (prices, "{n} {t}s cost {x}|The total for the {t} is {x}", None, []),
        (prices, "The {c} on a {g} is {x}|A {g}'s {c} comes to {x}", "part", [price, rate]),
        (prices, "With the {c}, a {g} costs {x}|A {g} is {x} after {c}", marked, [price, rate]),
        (prices, "The final price of a {g} with {c} is {x}", marked, [price, rate]),
        (prices, "Including the {c}, you pay {x} for a {g}", marked, [price, rate]),
        (prices, "A {g} and a {o} cost {x} together", "sum", [price, second]),
        (prices, "A {g} is {x} cheaper than a {o}", "difference", [price, second]),
        (booking, "Your total is {x}|The {g}s come to {x} in all", "product", [price, count]),
        (
            [{"order": "A-1", "items": lines}],
            "Your order comes to {x}|The total is {x}|Altogether the items cost {x}",
            "bill",
            [price, count, second, more],
        ),
        (sale, "You save {x} on the {g}|The {g} is {x} off", "difference", [price, price + second]),
        (sale, "The {g} is {%} off|That is a {%} discount", "change", [price, price + second]),
        (funds, "{x} of the budget is left|That leaves {x}", "difference", [budget + price, price]),
        (funds, "{%} of the budget has been spent", "ratio", [price, budget + price]),
        (prices, "{n} {g}s and {k} {o}s come to {x}", "bill", [price, count, second, more]),
        (prices, "{n} {g}s and one {o} cost {x} in total", "bill", [price, count, second, 1]),
        (lines[:], "The {n} {g}s cost {x}", "product", [price, count]),
        (funds, "That is {x} per {g} for {n} {g}s spent", "ratio", [price, count]),
        (
            stock,
            "It has {r} times as many {k1} {g}s as {k2} ones",
            "ratio",
            [price + second, price],
        ),
        (stock, "There are {#} more {k1} than {k2} {g}s", "difference", [price + second, price]),
        (stock, "It has {#} {g}s in total|That is {#} {g}s in all", "sum", [price + second, price]),
        (staff, "{%} of the {g}s are {k1}|The {k1} share is {%}", "ratio", [price, price + second]),
        (years, "Sales grew by {#} units|Sales fell by {#}", "difference", [second, price]),
        (years, "Sales rose {%}|Sales were down {%} in 2023", "change", [second, price]),
        (years, "Sales totalled {#} units|Overall, {#} units were sold", "sum", [second, price]),
        (rates, "The {g} rate rose by {pp}|It was up {pp}", "difference", [high / 10, low / 10]),
        (rates, "The {g} rate rose by {%}|It grew {%}", "change", [high / 10, low / 10]),
        (whole, "{#} {g}s remain|That left {#} {g}s", "difference", [price + second, price]),
        (whole, f"{{%}} of the {{g}}s were {gone}", "ratio", [price, price + second]),
        (offer, f"{who} pay {{x}} less|{who} save {{x}}", "difference", [price + second, price]),
        (offer, f"{who} get {{%}} off|{who} pay {{%}} less", "change", [price, price + second]),
        (offer, f"{who} pay {{r}} times the normal price", "ratio", [price, price + second]),
        (books, "Profit was {x}|The net result is {x}", "difference", [price + second, price]),
        (fees, "The fees total {x}|All fees together are {x}", "sum", [price, second, budget]),
    ]
    context, wordings, operation, operands = rng.choice(options)
    wording = _pick(rng, wordings)
    marks = {
        "{%}": "37%",
        "{#}": "1,447",
        "{r}": "3.7",
        "{x}": "$1,447",
        "{pp}": "3.7 percentage points",
    }
    mark, result = next(each for each in marks.items() if each[0] in wording)
    claim = wording.replace(mark, result).format(
        n=count, k=more, g=good, o=other, t=third, c=charge, k1=kinds[0], k2=kinds[1]
    )
    if rng.random() < 0.4:
        context = [*context, f"Delivery takes {count + 9} days and costs ${second + 401}."]
    return Sum(context, "", f"{_padded(rng, claim)}.", result, operation, operands)


def invented_sums(count: int, seed: int) -> Iterator[Sum]:
    """The results are placeholders, since the choice of a formula may not depend on them."""
    rng = random.Random(seed)
    for _ in range(count):
        each = _purchase(rng) if rng.random() < 0.4 else _World(rng).claim()
        if each.operation is None or len(each.operands) > 1:
            yield each
