"""Rows written from invented graphs: paraphrases of their facts, some with one planted fault."""

import random
import re
from collections.abc import Sequence
from typing import Any

from factcheck.evaluation.gold import Labelled
from factcheck.values.calendar import MONTHS

from .marks import mark, marked_row
from .worlds import Statement, invent, invent_world, relations_of, vocabulary, words_for

_FAULTS = (
    ["object"] * 4
    + ["relation"] * 3
    + ["direction"] * 3
    + ["subject", "negation", "epithet", "addition", "addition", "padding"]
)


def generated_rows(count: int, seed: int) -> list[Labelled]:
    chance = random.Random(seed)
    return [_Writer(chance).row() for _ in range(count)]


def _fill(wording: str, subject: str, value: str) -> str:
    return re.sub(r"\b[SO]\b", lambda slot: subject if slot[0] == "S" else value, wording)


class _Writer:
    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._world = invent_world(chance)
        self._topic = self._world[0].subject
        self._features: dict[str, bool | None] = {}
        self._form = chance.choice(["triples"] * 5 + ["record"] * 2 + ["passage"] * 2)
        kind = self._world[0].relation.subject_kind
        if self._form != "triples" and kind in ("product", "company", "building"):
            offered = chance.sample(words_for("feature"), 5)
            self._features = {name: chance.choice((True, True, False, None)) for name in offered}
        self._said: list[Statement] = []

    def row(self) -> Labelled:
        chance = self._chance
        faulty = chance.random() < 0.5
        facts = chance.sample(self._world, min(len(self._world), chance.choice((1, 1, 2, 2, 3))))
        if self._features and chance.random() < 0.6:
            marked = self._about_features(faulty)
        elif chance.random() < 0.12:
            marked = self._listing(faulty)
        else:
            clauses = [self._true(fact) for fact in facts]
            if faulty:
                index = chance.randrange(len(facts))
                clauses[index] = self._false(facts[index])
            marked = self._join(clauses)
        return marked_row(marked, *self._reference())

    def _reference(self) -> tuple[Any, Any]:
        chance = self._chance
        # What is said of one subject, truly or not, is often true of another in the same graph.
        self._world += [
            fact._replace(subject=invent(fact.relation.subject_kind, chance))
            for fact in self._said
            if chance.random() < 0.35
        ]
        labels = {fact.relation: chance.choice(fact.relation.labels) for fact in self._world}
        if self._form == "triples":
            gap = chance.choice(" _")
            return None, [
                [
                    fact.subject.replace(" ", gap),
                    labels[fact.relation],
                    fact.value.replace(" ", gap),
                ]
                for fact in chance.sample(self._world, len(self._world))
            ]
        if self._form == "passage":
            sentences = [self._say(fact) for fact in self._world] + [
                f"{self._topic} {'offers' if has else 'does not offer'} {name}"
                for name, has in self._features.items()
                if has is not None
            ]
            return [". ".join(sentences) + "."], None
        records: dict[str, dict[str, Any]] = {}
        for subject, relation, value in self._world:
            record = records.setdefault(subject, {"name": subject})
            label = labels[relation]
            record[label] = f"{record[label]}, {value}" if label in record else value
        records[self._topic] |= {
            name.replace(" ", "_"): has for name, has in self._features.items()
        }
        return list(records.values()), None

    def _spell(self, fact: Statement) -> str:
        chance = self._chance
        if fact.relation.object_kind == "date":
            year, month, day = map(int, fact.value.split("-"))
            name = MONTHS[month - 1]
            return chance.choice((f"{day} {name} {year}", f"{name} {day}, {year}", fact.value))
        if fact.relation.object_kind == "count" and chance.random() < 0.6:
            return f"{int(fact.value):,}"
        return fact.value

    def _say(self, fact: Statement, subject: str = "", value: str = "") -> str:
        if not value:
            self._said.append(fact)
        wording = self._chance.choice(fact.relation.wordings)
        return _fill(wording, subject or fact.subject, value or self._spell(fact))

    def _true(self, fact: Statement) -> str:
        chance = self._chance
        if fact.relation.name in vocabulary()["symmetric"] and chance.random() < 0.5:
            return self._say(Statement(fact.value, fact.relation, fact.subject))
        for onward in self._world:
            if onward.subject != fact.value or chance.random() < 0.4:
                continue
            if onward.relation.name == "country" and fact.relation.name != "capital":
                return self._say(
                    fact, value=chance.choice((onward.value, f"{fact.value}, {onward.value}"))
                )
            first, second = self._say(fact), self._say(onward)
            if first.endswith(fact.value) and second.startswith(f"{fact.value} "):
                link = "who" if onward.relation.subject_kind == "person" else "which"
                return f"{first}, {link}{second.removeprefix(fact.value)}"
        return self._say(fact)

    def _other_value(self, fact: Statement) -> str:
        """Take a value of the right kind that is false here, from the same graph if it has one."""
        kind = fact.relation.object_kind
        true = {other.value for other in self._world if self._alike(other, fact)}
        near = [
            o.value for o in self._world if o.relation.object_kind == kind and o.value not in true
        ]
        value = self._chance.choice(near) if near and self._chance.random() < 0.7 else fact.value
        while value in true or value == fact.subject:
            value = invent(kind, self._chance)
        self._said.append(fact._replace(value=value))
        return mark(
            self._spell(fact._replace(value=value)), fact.relation.name in vocabulary()["single"]
        )

    def _alike(self, first: Statement, second: Statement) -> bool:
        """Say whether one fact's relation could be taken to state the other's."""
        names = {first.relation.name, second.relation.name}
        related = len(names) == 1 or any(names <= set(group) for group in vocabulary()["implied"])
        shares_label = not set(first.relation.labels).isdisjoint(second.relation.labels)
        return first.subject == second.subject and (related or shares_label)

    def _false(self, fact: Statement) -> str:
        chance, relation = self._chance, fact.relation
        absent = [
            Statement(fact.subject, other, fact.value)
            for other in relations_of(relation.subject_kind)
            if not any(self._alike(fact._replace(relation=other), known) for known in self._world)
        ]
        same_kind = [
            other for other in absent if other.relation.object_kind == relation.object_kind
        ]
        reversible = relation.subject_kind == relation.object_kind
        possible = {
            "relation": bool(same_kind),
            "addition": bool(absent),
            "direction": reversible and relation.name not in vocabulary()["symmetric"],
        }
        fault = chance.choice([name for name in _FAULTS if possible.get(name, True)])
        said = self._say(fact)
        if fault == "relation":
            return self._after_subject(self._say(chance.choice(same_kind)), fact.subject)
        if fault == "addition":
            other = chance.choice(absent)
            other = other._replace(value=invent(other.relation.object_kind, chance))
            return self._after_subject(self._say(other), fact.subject)
        if fault == "direction":
            return mark(self._say(Statement(fact.value, relation, fact.subject)))
        if fault == "subject":
            other_name = invent(relation.subject_kind, chance)
            if relation.subject_kind == "person":
                other_name = f"{fact.subject.split()[0]} {other_name.split()[1]}"
            return self._say(fact, subject=mark(other_name)) if other_name != fact.subject else said
        if fault == "negation" and (verb := re.search(r" (is|was) ", said)):
            return said[: verb.start() + 1] + mark(f"{verb[1]} not {said[verb.end() :]}", True)
        if fault == "epithet":
            return self._say(fact, subject=f"the {mark(invent('epithet', chance))} {fact.subject}")
        if fault == "padding":
            return self._after_subject(
                _fill(invent("padding", chance), fact.subject, ""), fact.subject
            )
        return self._say(fact, value=self._other_value(fact))

    def _after_subject(self, clause: str, subject: str) -> str:
        if clause.startswith(f"{subject} "):
            return f"{subject} {mark(clause.removeprefix(f'{subject} '))}"
        return mark(clause)

    def _join(self, clauses: Sequence[str]) -> str:
        chance, opening = self._chance, f"{self._topic} "
        text = last = clauses[0]
        person = self._world[0].relation.subject_kind == "person"
        pronoun = chance.choice(("He", "She")) if person else "It"
        for clause in clauses[1:]:
            if last.startswith(opening) and clause.startswith(opening):
                text += chance.choice((" and ", " and ", f". {pronoun} ")) + clause.removeprefix(
                    opening
                )
            else:
                text += chance.choice((". ", ", and ")) + clause
            last = clause
        return text[0].upper() + text[1:] + "."

    def _listing(self, faulty: bool) -> str:
        """Write the topic's facts as a list or a table."""
        facts = [fact for fact in self._world if fact.subject == self._topic][:3]
        values = [self._spell(fact) for fact in facts]
        if faulty:
            index = self._chance.randrange(len(facts))
            values[index] = self._other_value(facts[index])
        names = [fact.relation.name.capitalize() for fact in facts]
        if self._chance.random() < 0.5:
            lines = (f"- **{name}:** {value}" for name, value in zip(names, values, strict=True))
            return f"## {self._topic}\n\n" + "\n".join(lines)
        table = (["Name", *names], ["---"] * (len(names) + 1), [self._topic, *values])
        return "\n".join(f"| {' | '.join(cells)} |" for cells in table)

    def _about_features(self, faulty: bool) -> str:
        """Say what the topic has or lacks. A null bears out neither."""
        chance = self._chance
        has = chance.random() < 0.6
        named = [name for name, stated in self._features.items() if stated is has][:2]
        if faulty or not named:
            name = chance.choice(
                [n for n in words_for("feature") if self._features.get(n) is not has][:6]
                + [n for n, stated in self._features.items() if stated is not has] * 3
            )
            named.insert(
                chance.randint(0, len(named)), mark(name, self._features.get(name) is not None)
            )
        verbs = (
            ("offers", "includes", "comes with", "has")
            if has
            else ("does not offer", "doesn't have", "comes without")
        )
        return f"{self._topic} {chance.choice(verbs)} {(' and ' if has else ' or ').join(named)}."
