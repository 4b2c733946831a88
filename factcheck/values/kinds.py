"""The kinds of value, and when a stated one bears out a claimed one."""

import math
import re
import typing
from dataclasses import dataclass, replace

from ..text.rewrite import Span
from ..text.terms import ValueTerm, terms_of
from .units import conversion, may_be_one_currency

Bound = typing.Literal["exact", "about", "nearly", "above", "at least", "below", "at most"]
SIDE = {"exact": 0, "about": 0, "nearly": 0, "above": 1, "at least": 1, "below": -1, "at most": -1}
_ABOUT = 0.1
_COMPLEMENTS = {"at least", "below"}, {"at most", "above"}
_PACKAGED = re.compile(r"-\d.*")  # a distribution's revision, as in 7.88.1-10+deb12u3
_ISSUE_ADDRESS = re.compile(r"/(?:issues|pull|merge_requests)/(\d+)$")
_HUNDREDTHS = frozenset(terms_of("cents pence"))


@dataclass(frozen=True)
class Value:
    text: str
    span: Span

    @property
    def term(self) -> ValueTerm:
        """A search term that is the same for every spelling."""
        raise NotImplementedError

    def comparable(self, stated: "Value") -> bool:
        """Say whether both could answer the same question, so that they can conflict."""
        raise NotImplementedError

    def follows_from(self, stated: "Value") -> bool:
        raise NotImplementedError

    def same_as(self, stated: "Value") -> bool:
        """Say whether the two differ in spelling alone, so that either can stand for the other."""
        return self.follows_from(stated) and stated.follows_from(self)

    def conflicts_with(self, stated: "Value") -> bool:
        return self.comparable(stated) and not (
            self.follows_from(stated) or stated.follows_from(self)
        )


@dataclass(frozen=True)
class Literal(Value):
    """A version, identifier or address, which must match to the letter."""

    kind: str
    key: str
    operator: str = ""
    """The `>=` or `<` before a version, or a telephone number's country."""

    @property
    def term(self) -> ValueTerm:
        return ValueTerm.of(self.key)

    def comparable(self, stated: Value) -> bool:
        if isinstance(stated, Quantity):
            return self.kind == "version" and stated.dimension is None and "." in stated.text
        return isinstance(stated, Literal) and stated.kind == self.kind

    def follows_from(self, stated: Value) -> bool:
        key = stated.key if isinstance(stated, Literal) else stated.text
        is_qualified = self.kind in ("version", "phone") and isinstance(stated, Literal)
        if is_qualified and len({self.operator, getattr(stated, "operator", "")} - {""}) > 1:
            return False
        if self.kind == "version":
            upstream = _PACKAGED.sub("", key)
            return key.startswith(f"{self.key}.") or self.key in (key, upstream, f"{key}.0")
        if self.kind == "issue" and (address := _ISSUE_ADDRESS.search(key)):
            return address[1] == self.key.lstrip("#")
        if self.kind == "hash":
            return key.startswith(self.key) or (len(key) >= 7 and self.key.startswith(key))
        if self.kind == "url" and "/" not in self.key:
            return key.partition("/")[0] == self.key
        return key == self.key


@dataclass(frozen=True)
class Clock(Value):
    minutes: int
    """Past midnight."""
    either_half: bool = False
    """Set for a time such as 5:30, which may be morning or evening."""
    seconds: int | None = None

    @property
    def term(self) -> ValueTerm:
        return ValueTerm.of(f"{self.minutes % 720}min")

    def comparable(self, stated: Value) -> bool:
        return isinstance(stated, Clock)

    def follows_from(self, stated: Value) -> bool:
        if not isinstance(stated, Clock) or self.seconds not in (None, stated.seconds or 0):
            return False
        period = 720 if self.either_half else 1440
        return (self.minutes - stated.minutes) % period == 0


@dataclass(frozen=True)
class Date(Value):
    readings: tuple[tuple[int | None, int | None, int | None], ...]
    """Year, month and day. 01/02/2024 has two readings."""
    relative: bool = False
    """Set for "next Friday" and the like, which may mean any of their readings."""
    side: int = 0
    """1 where it follows "after", and -1 where it follows "before"."""
    period: range = range(0)
    """The years inside a period that it opens or closes."""

    @property
    def term(self) -> ValueTerm:
        year, month, day = self.readings[0]
        return ValueTerm.of(f"{month}/{day}" if day else str(year))

    def comparable(self, stated: Value) -> bool:
        return isinstance(stated, Date) and any(
            mine and theirs
            for mine, theirs in zip(self.readings[0], stated.readings[0], strict=True)
        )

    def follows_from(self, stated: Value) -> bool:
        if isinstance(stated, Quantity):
            return self.readings[0] == (stated.amount, None, None)
        if isinstance(stated, Date) and self.relative and not stated.relative:
            return stated.follows_from(self) if stated.readings[0][0] is None else self._has(stated)
        if isinstance(stated, Date) and stated.relative and len(stated.readings) <= 2:
            return any(self._has(replace(stated, readings=(each,))) for each in stated.readings)
        # A day is seldom a loose bound: "before 30 June" is no way to say "on 15 June".
        is_loose = self.admits(stated) and not self.readings[0][2]
        return isinstance(stated, Date) and (self._has(stated) or is_loose)

    def order(self, other: "Date") -> int:
        """Return 1 if it is later, -1 if earlier, and 0 if their shared parts leave that open."""
        parts = zip(self.readings[0], other.readings[0], strict=True)
        apart = next((own - its for own, its in parts if own and its and own != its), 0)
        return (apart > 0) - (apart < 0)

    def admits(self, stated: Value) -> bool:
        """Say whether it is a bound, and a plain date lies on its right side."""
        is_plain = isinstance(stated, Date) and not stated.side and len(stated.readings) == 1
        return is_plain and isinstance(stated, Date) and stated.order(self) == self.side != 0

    def _has(self, stated: "Date") -> bool:
        # A stated 01/02/2024 bears out neither of its readings, only the same digits.
        return all(
            any(
                all(mine in (None, theirs) for mine, theirs in zip(own, other, strict=True))
                for own in self.readings
            )
            for other in stated.readings
        )

    def conflicts_with(self, stated: Value) -> bool:
        if not isinstance(stated, Date) or self.admits(stated):
            return False
        if not self.period and self.readings[0][0] in stated.period:
            return False
        return all(
            any(mine and theirs and mine != theirs for mine, theirs in zip(own, other, strict=True))
            for own in self.readings
            for other in stated.readings
        )


@dataclass(frozen=True)
class Quantity(Value):
    amount: float
    step: float
    """The place of its last written digit: 100,000 for "1.2 million"."""
    bound: Bound = "exact"
    unit: str | None = None
    dimension: str | None = None
    noun: str | None = None
    """The term of what is counted, where there is no unit."""
    ordinal: bool = False
    range_end: typing.Literal["low", "high"] | None = None
    figure: Span = (0, 0)
    """Where the number and its unit lie, without the hedge."""
    scale: float = 1.0
    """What its "million" or "k" multiplied it by."""
    limit: bool = False
    """Whether it is the limit in a rule, which no looser bound restates."""
    allowed: bool = False
    """Whether it is what one can have or do, as a limit is."""
    change: typing.Literal["by", "from", "to"] | None = None
    """Its part in "rose by 5, from 20 to 25"."""
    direction: int = 0
    """1 where the words around it speak of a rise, and -1 of a fall or a loss."""
    may_be_exact: bool = False
    """Set for a hedge with a second sense: "spread over three years", "no fewer than 13"."""
    may_be_outflow: bool = False
    """Set where a table's minus may only mark a cost or a debt, which people give with no sign."""

    @property
    def term(self) -> ValueTerm:
        return ValueTerm.of(f"{abs(self.amount):.12g}")

    @property
    def unhedged(self) -> str:
        return self.text[self.figure[0] - self.span[0] : self.figure[1] - self.span[0]]

    def comparable(self, stated: Value) -> bool:
        if isinstance(stated, Literal):
            return stated.comparable(self)
        if not isinstance(stated, Quantity) or self.ordinal != stated.ordinal:
            return False
        is_unscaled = stated.scale > self.scale == 1 and self.amount * stated.scale == stated.amount
        if is_unscaled and not (stated.unit or stated.noun) and self.dimension != "time":
            return True  # "865 tonnes" for a cell of 865 thousand
        if self.dimension != stated.dimension:  # "6%" for "$6" is the right number, misread
            is_alike = (
                self.unit and stated.unit and "time" not in (self.dimension, stated.dimension)
            )
            return bool(is_alike) and self.amount == stated.amount
        return bool(self.dimension) or self.noun == stated.noun or not (self.noun and stated.noun)

    def follows_from(self, stated: Value) -> bool:
        if isinstance(stated, Literal):
            return stated.key == self.text or stated.key.startswith(f"{self.text}.")
        if isinstance(stated, Date):
            return self.dimension is None and self.amount in stated.readings[0][:1]
        if not isinstance(stated, Quantity) or (amount := self.in_own_unit(stated)) is None:
            return False
        if {self.change, stated.change} in ({"by", "to"}, {"by", "from"}):
            return False
        if amount < 0 < self.amount and (self.direction < 0 or stated.may_be_outflow):
            amount = -amount  # "fell 8%" for "-8%"
        elif self.amount < 0 < amount and stated.direction < 0:
            amount = -amount
        if math.isclose(amount, self.amount):
            return self._bound_follows_from(stated)
        lacks_unit = stated.unit is None and stated.noun is None
        # One count goes by many nouns: "over 138,000 people" are "138,078 confirmed cases".
        is_near = abs(amount - self.amount) <= _ABOUT * abs(self.amount)
        lacks_unit |= bool(SIDE[self.bound]) and is_near and not (self.unit or stated.unit)
        if not (self.comparable(stated) or (lacks_unit and not stated.ordinal)) or self.ordinal:
            return False
        if side := SIDE[self.bound]:
            is_plain = not (SIDE[stated.bound] or self.limit or stated.limit)
            is_of_its_kind = self.comparable(stated) or self.dimension is None
            return is_plain and is_of_its_kind and side * (amount - self.amount) > 0
        return self._rounds(amount, stated)

    def _bound_follows_from(self, stated: "Quantity") -> bool:
        own, other = SIDE[self.bound], SIDE[stated.bound]
        if own and other:
            both_signs = {self.text[0], stated.text[0]} <= set("<>≤≥")
            return self.bound == stated.bound if both_signs else own == other
        if self.may_be_exact or stated.may_be_exact:
            return True
        if "nearly" in (self.bound, stated.bound) and own + other > 0:
            return False  # "nearly 9,000" falls short of it
        if other or (stated.range_end and stated.unit and stated.bound == "exact" and not own):
            return self.bound != "exact" or self.limit or self.allowed or bool(self.range_end)
        return self.bound not in ("above", "below") or stated.bound != "exact" or stated.limit

    def _rounds(self, amount: float, stated: "Quantity") -> bool:
        gap = abs(amount - self.amount)
        if self.bound != "exact":
            if self.dimension != stated.dimension and gap > self.step / 2:
                return False
            near = gap <= max(_ABOUT * abs(self.amount), self.step / 2)
            return near and (self.bound == "about" or amount < self.amount)
        # Rounding is allowed only where the claim plainly has fewer digits than the source.
        if self.unit and stated.unit and self.unit != stated.unit and self.dimension != "money":
            return gap <= max(min(self.step / 2, 0.05 * abs(amount)), 0.005 * abs(amount))
        bare = self.unit is None and self.noun is None and self.step < 1  # it may be a version
        return (
            not bare and self.step > stated.step and gap <= min(self.step / 2, 0.05 * abs(amount))
        )

    def same_as(self, stated: Value) -> bool:
        """Hedges aside. A conversion is the same amount as far as its digits go."""
        if not isinstance(stated, Quantity):
            return self.text == stated.text
        amount = None if self.noun in _HUNDREDTHS and stated.unit else self.in_own_unit(stated)
        kinds = (re.findall("business|working|calendar", each.text) for each in (self, stated))
        if amount is None or (self.unit and not stated.unit) or next(kinds) != next(kinds):
            return False
        if self.dimension == "money":
            return self.unit in (stated.unit, "dollar") and math.isclose(amount, self.amount)
        return math.isclose(amount, self.amount, rel_tol=1e-9 if self.unit == stated.unit else 5e-3)

    def conflicts_with(self, stated: Value) -> bool:
        if not isinstance(stated, Quantity):
            return super().conflicts_with(stated)
        if not self.comparable(stated) or self.follows_from(stated):
            return False
        if self.amount == stated.amount and {self.bound, stated.bound} in _COMPLEMENTS:
            return False  # "at least 3 are needed" and "fewer than 3 are refused" are one rule
        is_an_instance = self.bound == "exact" and not self.limit and self.amount <= stated.amount
        if is_an_instance and stated.allowed and stated.bound == "at most":
            return False  # "you may offer up to $50" neither gives nor rules out an offer of $50
        if self.limit or stated.limit or self.amount == stated.amount:
            is_end = stated.range_end and stated.unit and self.amount == stated.amount
            return bool(
                SIDE[self.bound] or SIDE[stated.bound] or is_end
            ) or not stated.follows_from(self)
        own, other = SIDE[self.bound], SIDE[stated.bound]
        if own and self.ordinal:  # "above 25th" points either way
            return False
        if own * other < 0:  # "under 500" and "over 422" can both hold
            return own * ((self.in_own_unit(stated) or 0) - self.amount) <= 0
        # "Over 100" follows from "over 120" for a crowd, though not for the limit in a rule.
        return not (own and other) and not stated.follows_from(self)

    def in_own_unit(self, stated: "Quantity") -> float | None:
        is_a_fraction = not (stated.unit or stated.noun) and abs(stated.amount) < 1
        if self.dimension == "share" and is_a_fraction and abs(self.amount) >= 1:
            return 100 * stated.amount  # a record's 0.71 is 71%
        if self.noun in _HUNDREDTHS and stated.dimension == "money":
            return 100 * stated.amount
        if stated.noun in _HUNDREDTHS and self.dimension == "money":
            return stated.amount / 100
        if self.unit is None or stated.unit is None or self.unit == stated.unit:
            return stated.amount
        if may_be_one_currency(self.unit, stated.unit):
            return stated.amount
        if self.dimension != stated.dimension or self.dimension == "money":
            return None
        factor, offset = conversion(stated.unit, self.unit)
        return stated.amount * factor + offset
