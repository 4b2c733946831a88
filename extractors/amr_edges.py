"""An AMR graph as edges. Nodes that the graph shares stay shared, so re-entrancy is kept."""

import re
from collections.abc import Iterator
from typing import Any

from factcheck.text.rewrite import hull
from factcheck.text.terms import NEGATION
from factcheck.types import Phrase
from factcheck.values import find_values
from factcheck.values.calendar import MONTHS

from .anchoring import Found, anchored

_MODALS = {
    "possible-01": "can",
    "obligate-01": "must",
    "recommend-01": "should",
    "permit-01": "may",
    "likely-01": "likely",
}
_REPORTS = ("say-01", "tell-01", "report-01", "claim-01", "believe-01", "think-01", "announce-01")
_LISTS = ("and", "or", "multi-sentence")
_UNSPOKEN = (":wiki", ":polarity", ":mode", ":polite", ":name", ":li")
_ROLE_WORDS = {
    ":mod": "is",
    ":domain": "is",
    ":location": "in",
    ":time": "at",
    ":poss": "of",
    ":part": "has",
    ":topic": "about",
    ":purpose": "for",
    ":source": "from",
    ":destination": "to",
}
_WORDS = {
    "i": ("me", "my"),
    "he": ("him", "his"),
    "she": ("her",),
    "we": ("us", "our"),
    "they": ("them", "their"),
    "you": ("your",),
}


class AmrEdges:
    def __init__(self, graph: Any, statement: str) -> None:
        self._statement = statement
        self._concepts: dict[str, str] = {
            node: str(concept) for node, _, concept in graph.instances()
        }
        self._roles: dict[str, list[tuple[str, str]]] = {node: [] for node in self._concepts}
        for node, role, target in graph.triples:
            if role != ":instance" and node in self._roles and target is not None:
                self._roles[node].append((role, str(target)))
        self._negated = {node for node in self._roles if (":polarity", "-") in self._roles[node]}
        self._modality: dict[str, str] = {}
        self._speaker: dict[str, str] = {}
        for node, concept in self._concepts.items():
            inside = [
                member
                for target in self._targets(node, ":ARG1", ":ARG2")
                for member in self._members(target)
            ]
            if concept in _MODALS:
                self._modality |= dict.fromkeys(
                    inside, _MODALS[concept] + " not" * (node in self._negated)
                )
            elif concept in _REPORTS and (speakers := self._targets(node, ":ARG0")):
                self._speaker |= dict.fromkeys(inside, self._phrase(speakers[0]).text)

    def __iter__(self) -> Iterator[Found]:
        return (edge for node in self._concepts for edge in self.edges_of(node))

    def _targets(self, node: str, *roles: str) -> list[str]:
        return [target for role, target in self._roles.get(node, ()) if role in roles]

    def _members(self, node: str, depth: int = 3) -> list[str]:
        """Open up "and" and "or"."""
        listed = [
            t for role, t in self._roles.get(node, ()) if re.fullmatch(r":(?:op|snt)\d+", role)
        ]
        if self._concepts.get(node) not in _LISTS or not listed or not depth:
            return [node]
        return [member for target in listed for member in self._members(target, depth - 1)]

    def _is_value(self, node: str) -> bool:
        return self._concepts[node].endswith("-quantity") or self._concepts[node] in (
            "name",
            "date-entity",
            "percentage-entity",
        )

    def _text(self, node: str, depth: int = 3) -> str:
        if node not in self._concepts:
            return node.strip('"')
        concept, roles = self._concepts[node], self._roles[node]
        if depth and (names := self._targets(node, ":name")):
            return self._text(names[0], depth - 1)
        if (
            depth
            and (self._is_value(node) or any(role == ":op1" for role, _ in roles))
            and concept not in _LISTS
        ):
            order = {":day": 0, ":month": 1, ":year": 2, ":unit": 4}
            parts = [
                MONTHS[int(target) - 1]
                if role == ":month" and target in map(str, range(1, 13))
                else self._text(target, depth - 1)
                for role, target in sorted(roles, key=lambda entry: order.get(entry[0], 3))
                if role not in _UNSPOKEN
            ]
            opening = [] if self._is_value(node) else [concept.replace("-", " ")]
            return (
                " ".join([*opening, *parts, *["%"] * (concept == "percentage-entity")]) or concept
            )
        amounts = [
            target for target in self._targets(node, ":quant") if target not in self._concepts
        ]
        return " ".join([*amounts, re.sub(r"-\d+$", "", concept).replace("-", " ")])

    def _phrase(self, node: str) -> Phrase:
        text = self._text(node)
        for form in (text, *_WORDS.get(text, ()), text.rpartition(" ")[2]):
            if (span := anchored(self._statement, form).span) and (
                form == text or not find_values(text)
            ):
                return Phrase(text, span)
        # "48000000 dollar" is written "$48 million".
        written = (
            v
            for v in find_values(self._statement)
            for own in find_values(text)
            if own.follows_from(v)
        )
        return Phrase(text, next((value.span for value in written), None))

    def edges_of(self, node: str) -> Iterator[Found]:
        own, negated = self._phrase(node), node in self._negated
        modality = self._modality.get(node)
        roles = [
            (role, member)
            for role, target in self._roles[node]
            if role not in _UNSPOKEN
            and not re.fullmatch(r":(?:op|snt)\d+", role)
            and not self._is_value(node)
            and not (role == ":quant" and target not in self._concepts)
            for member in self._members(target)
        ]
        core = min((role for role, _ in roles if role.startswith(":ARG")), default=None)
        subjects = [self._phrase(target) for role, target in roles if role == core]
        rest = [(role, self._phrase(target)) for role, target in roles if role != core]
        denial = (
            own.span
            and negated
            and next(
                (
                    m.span()
                    for m in NEGATION.finditer(
                        self._statement, max(0, own.span[0] - 12), own.span[0]
                    )
                ),
                None,
            )
        )
        verb = Phrase(
            " ".join(filter(None, (modality, "not" * negated, own.text))),
            hull([denial, own.span]) if denial and own.span else own.span,
        )
        marks = (
            negated or "not" in (modality or ""),
            modality and modality.removesuffix(" not"),
            self._speaker.get(node),
        )
        for subject in subjects:
            for role, value in rest or [(":ARG", Phrase(""))]:
                link = (
                    ""
                    if role.startswith(":ARG")
                    else _ROLE_WORDS.get(role, role[1:].removeprefix("prep-"))
                )
                yield Found(
                    subject, Phrase(f"{verb.text} {link}".strip(), verb.span), value, *marks
                )
        for role, value in () if subjects else rest:
            ends = (value, own) if role == ":domain" else (own, value)
            yield Found(
                ends[0], Phrase(_ROLE_WORDS.get(role, role[1:]) + " not" * negated), ends[1], *marks
            )
        if negated and not roles:
            yield Found(Phrase(""), verb, Phrase(""), *marks)
