"""A caller's own reference, which need have no more than the protocol's two methods."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol, runtime_checkable

from ..types import Query, Reference, Retrieval


@runtime_checkable
class Searchable(Protocol):
    def weigh(self, terms: Collection[str]) -> Mapping[str, float]: ...

    def retrieve(self, queries: Sequence[Query]) -> list[Retrieval]: ...


class _WithDefaults(Reference):
    def __init__(self, own: Searchable) -> None:
        self._own = own

    def __bool__(self) -> bool:
        return bool(self._own)

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]:
        return self._own.weigh(terms)

    def retrieve(self, queries: Sequence[Query]) -> list[Retrieval]:
        return self._own.retrieve(queries)


def as_reference(own: Searchable) -> Reference:
    return own if isinstance(own, Reference) else _WithDefaults(own)
