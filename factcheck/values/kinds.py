"""The kinds of value, and when a stated one bears out a claimed one."""

import math
import typing
from dataclasses import dataclass

from ..text.rewrite import Span
from ..text.terms import ValueTerm
from .units import conversion

Bound = typing.Literal["exact", "about", "nearly", "above", "at least", "below", "at most"]
_ABOUT = 0.1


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

    def conflicts_with(self, stated: "Value") -> bool:
        return self.comparable(stated) and not (
            self.follows_from(stated) or stated.follows_from(self)
        )


@dataclass(frozen=True)
class Literal(Value):
    """A version, identifier or address, which must match to the letter."""

    kind: str
    key: str

    @property
    def term(self) -> ValueTerm:
        return ValueTerm.of(self.key)

    def comparable(self, stated: Value) -> bool:
        if isinstance(stated, Quantity):
            return self.kind == "version" and stated.dimension is None and "." in stated.text
        return isinstance(stated, Literal) and stated.kind == self.kind

    def follows_from(self, stated: Value) -> bool:
        key = stated.key if isinstance(stated, Literal) else stated.text
        if self.kind == "version":
            return key.startswith(f"{self.key}.") or self.key in (key, f"{key}.0")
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

    @property
    def term(self) -> ValueTerm:
        return ValueTerm.of(f"{self.minutes % 720}min")

    def comparable(self, stated: Value) -> bool:
        return isinstance(stated, Clock)

    def follows_from(self, stated: Value) -> bool:
        if not isinstance(stated, Clock):
            return False
        period = 720 if self.either_half else 1440
        return (self.minutes - stated.minutes) % period == 0


@dataclass(frozen=True)
class Date(Value):
    readings: tuple[tuple[int | None, int | None, int | None], ...]
    """Year, month and day. 01/02/2024 has two readings."""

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
        # A stated 01/02/2024 bears out neither of its readings, only the same digits.
        return isinstance(stated, Date) and all(
            any(
                all(mine in (None, theirs) for mine, theirs in zip(own, other, strict=True))
                for own in self.readings
            )
            for other in stated.readings
        )

    def conflicts_with(self, stated: Value) -> bool:
        return isinstance(stated, Date) and all(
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

    @property
    def term(self) -> ValueTerm:
        return ValueTerm.of(f"{self.amount:.12g}")

    def comparable(self, stated: Value) -> bool:
        if isinstance(stated, Literal):
            return stated.comparable(self)
        return (
            isinstance(stated, Quantity)
            and (self.ordinal, self.dimension) == (stated.ordinal, stated.dimension)
            and (
                self.dimension is not None
                or self.noun == stated.noun
                or not (self.noun and stated.noun)
            )
        )

    def follows_from(self, stated: Value) -> bool:
        if isinstance(stated, Literal):
            return stated.key == self.text or stated.key.startswith(f"{self.text}.")
        if isinstance(stated, Date):
            return self.dimension is None and self.amount in stated.readings[0][:1]
        if not isinstance(stated, Quantity) or (amount := self._in_own_unit(stated)) is None:
            return False
        if math.isclose(amount, self.amount):
            return _SIDE[self.bound] * _SIDE[stated.bound] >= 0 and not (
                self.bound in ("above", "below") and stated.bound == "exact"
            )
        counts = self.dimension is None and self.noun is not None and stated.noun is None
        if not (self.comparable(stated) or counts) or self.ordinal:
            return False
        if side := _SIDE[self.bound]:
            return side * (amount - self.amount) > 0 and not _SIDE[stated.bound]
        gap = abs(amount - self.amount)
        if self.bound != "exact":
            near = gap <= max(_ABOUT * abs(self.amount), self.step / 2)
            return near and (self.bound == "about" or amount < self.amount)
        # Rounding is allowed only where the claim plainly has fewer digits than the source.
        converted = self.unit != stated.unit and stated.unit is not None
        if converted:
            return gap <= max(min(self.step / 2, 0.05 * abs(amount)), 0.005 * abs(amount))
        bare = self.unit is None and self.noun is None and self.step < 1  # it may be a version
        return (
            not bare and self.step > stated.step and gap <= min(self.step / 2, 0.05 * abs(amount))
        )

    def conflicts_with(self, stated: Value) -> bool:
        # "Over 100" follows from "over 120" for a crowd, but not for the limit in a rule.
        if isinstance(stated, Quantity) and _SIDE[self.bound] * _SIDE[stated.bound] > 0:
            return False
        return super().conflicts_with(stated)

    def _in_own_unit(self, stated: "Quantity") -> float | None:
        if self.unit is None or stated.unit is None or self.unit == stated.unit:
            return stated.amount
        if {self.unit, stated.unit} == {"GBP", "pound"}:
            return stated.amount
        if self.dimension != stated.dimension or self.dimension == "money":
            return None
        factor, offset = conversion(stated.unit, self.unit)
        return stated.amount * factor + offset


_SIDE = {"exact": 0, "about": 0, "nearly": 0, "above": 1, "at least": 1, "below": -1, "at most": -1}
