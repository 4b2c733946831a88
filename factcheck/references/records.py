"""JSON records as facts, one a field, worded so that a language model can read them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, time
from decimal import Decimal
from itertools import groupby, islice
from typing import Any
from uuid import UUID

from ..errors import InputError
from ..system.limits import MAX_DEPTH
from ..text.segment import segment
from ..text.structured import is_json
from ..text.terms import words_of_key
from ..types import Fact
from ..values.labels import is_unit_of, move_unit, with_unit
from ..values.spelling import is_time_range, spell_out
from .tool_results import ToolResult

_PROPER_KEYS = ("name", "title", "label", "product")
_NAME_KEYS = (*_PROPER_KEYS, "category", "tool", "type", "id")
_NAMES_OF = "product item full display company business model plan".split()
_SOURCE_KEYS = ("source", "id", "url")
# Keys that only hold other keys, and would cost tokens on every field.
_CONTAINERS = frozenset({"attributes", "data", "details", "fields", "properties", "specifications"})
_SAYS_UNIT = re.compile("unit|currency", re.IGNORECASE)
_CODE = re.compile(r"#?[A-Z]+-?\d[A-Z\d-]+")
_MAX_UNITS, _MAX_FIELDS = 8, 50
_SHORT_VALUE = 120
_SCALARS = (str, int, float, date, time, Decimal, UUID, type(None))


def record_facts(record: Mapping[str, Any], place: str) -> Iterator[Fact]:
    """Yield the record's fields. `place` names it if it has no id of its own."""
    own_id = _first_key(record, _SOURCE_KEYS)
    source = str(record[own_id]) if own_id else place
    topic = (record.call,) if isinstance(record, ToolResult) else ()
    yield from _object_facts(record, source, (), topic)


def _first_key(record: Mapping[str, Any], wanted: Sequence[str]) -> str | None:
    keys = {
        str(key).lower(): key
        for key, value in record.items()
        if type(value) in (str, int) and 0 < len(str(value)) <= _SHORT_VALUE
    }
    keys = {_bare(str(key)): key for key in keys.values()} | keys
    return next((keys[key] for key in wanted if key in keys), None)


def _bare(key: str) -> str:
    """Read "Product Name" and "item_title" as "name" and "title"."""
    kind, _, last = words_of_key(key.strip()).lower().rpartition(" ")
    return last if kind in _NAMES_OF and last in ("name", "title") else key


def _own_name(item: Mapping[str, Any]) -> str | None:
    """Find what tells an item of a list from the others: its one name, or its one code."""
    texts = {
        words_of_key(str(key)).lower(): value
        for key, value in islice(item.items(), _MAX_FIELDS)
        if isinstance(value, str) and 0 < len(value) <= _SHORT_VALUE
    }
    names = [value for key, value in texts.items() if key.endswith((" name", " title"))]
    codes = [value for value in texts.values() if _CODE.fullmatch(value)]
    found = next((each for each in (names, codes) if len(each) == 1), None)
    return found[0].replace(", ", " ") if found else None


def _object_facts(
    record: Mapping[str, Any], source: str, path: tuple[str, ...], topic: tuple[str, ...]
) -> Iterator[Fact]:
    name_key = _first_key(record, _NAME_KEYS)
    is_item = bool(path) and path[-1].startswith("[")
    if is_item and not _first_key(record, _PROPER_KEYS) and (own := _own_name(record)):
        facts = _field_facts(_with_units(record), None, source, path, (*topic, own))
        return (replace(fact, owners=(own, *fact.owners)) for fact in facts)
    facts = _field_facts(_with_units(record), name_key, source, path, topic)
    if name_key is None:
        return facts
    return (replace(fact, owners=(str(record[name_key]), *fact.owners)) for fact in facts)


def _with_units(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """Put "currency" on "price", and "unit" on "value"."""
    labels = {key: words_of_key(str(key)) for key in record}
    units = [key for key, label in labels.items() if _SAYS_UNIT.search(label)]
    return dict(record) | {
        key: with_unit(str(value), record[unit])
        for unit in units[:_MAX_UNITS]
        for key, value in record.items()
        if isinstance(record[unit], str)
        and isinstance(value, int | float | str)
        and not isinstance(value, bool)
        and is_unit_of(labels[unit], labels[key])
    }


def _field_facts(
    record: Mapping[str, Any],
    name_key: str | None,
    source: str,
    path: tuple[str, ...],
    topic: tuple[str, ...],
) -> Iterator[Fact]:
    if name_key and set(record) == {name_key, "value"}:
        yield from _facts(str(record[name_key]), record["value"], source, (*path, ".value"), topic)
        return
    named = topic
    if name_key and not (path and name_key.lower() == "id"):
        named = (*topic, str(record[name_key]))
    if path and len(record) > 1 and (runs := _equal_runs(record)):
        for keys, value in runs:
            label = ", ".join(words_of_key(key) for key in keys)
            yield from _facts(label, value, source, (*path, f".{','.join(keys)}"), named)
        return
    for key, value in record.items():
        if key == name_key and path and len(record) > 1 and named != topic:
            continue  # the other fields stand under this name
        yield from _facts(
            words_of_key(str(key).strip()),
            value,
            source,
            (*path, f".{key}"),
            topic if key == name_key else named,
        )


def _equal_runs(record: Mapping[str, Any]) -> list[tuple[list[str], str]]:
    """Join the neighbouring days of a timetable that have the same hours."""
    if not all(isinstance(value, str) and is_time_range(value) for value in record.values()):
        return []
    return [(list(map(str, keys)), value) for value, keys in groupby(record, record.__getitem__)]


def _facts(
    label: str, value: Any, source: str, path: tuple[str, ...], topic: tuple[str, ...]
) -> Iterator[Fact]:
    if len(path) > MAX_DEPTH:
        raise InputError(f"{source}: nested more than {MAX_DEPTH} deep. Flatten the record.")
    inner = topic if label in _CONTAINERS else (*topic, label)
    if isinstance(value, Mapping) and value:
        yield from _object_facts(value, source, path, inner)
    elif isinstance(value, list | tuple) and not _is_short_list(value):
        for index, item in enumerate(value):
            # Unnamed items are numbered, so that the fields of two are not read as one's.
            unnamed = isinstance(item, Mapping) and not (
                _first_key(item, _NAME_KEYS[:-1]) or _own_name(item)
            )
            item_label = (
                f"{label.removesuffix(' info')} {_letters(index)}"
                if unnamed and len(value) > 1
                else label
            )
            yield from _facts(item_label, item, source, (*path, f"[{index}]"), topic)
    elif isinstance(value, str) and value.startswith(('{"', "[{")) and is_json(value):
        yield from _facts(label, json.loads(value), source, path, topic)
    elif isinstance(value, str) and (len(value) > _SHORT_VALUE or ': {"' in value):
        for sentence in segment(value):
            span = sentence.start, sentence.end
            lead, text = _lead(inner), sentence.plain.source
            yield Fact(text, sentence.text, source, "passage", lead, span, _dotted(path))
    elif isinstance(value, (*_SCALARS, list, tuple, Mapping)):
        label, words = move_unit(label, _spell(value))
        yield Fact(
            text=f"{_dotted(path)}: {json.dumps(value, ensure_ascii=False, default=str)}",
            reading=f"{label}: {words}" if label.strip() else words,
            source=source,
            kind="field",
            lead=_lead(topic),
            path=_dotted(path),
            triple=(_lead(topic), label, words),
            exclusive=value not in (None, ""),
        )
    else:
        raise InputError(
            f"{source}: the field {_dotted(path)} is a {type(value).__name__}. "
            "Give records as JSON values."
        )


def _letters(index: int) -> str:
    """Count A, B, C: a digit would be taken for one of the record's values."""
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _is_short_list(items: Sequence[Any]) -> bool:
    scalars = all(isinstance(item, _SCALARS) for item in items)
    return scalars and sum(len(str(item)) + 2 for item in items) <= 2 * _SHORT_VALUE


def _spell(value: Any) -> str:
    if value is None or value == "":
        return "unknown"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple | Mapping):
        return ", ".join(map(_spell, value)) or "none"
    return spell_out(" ".join(str(value).split()))


def _dotted(path: tuple[str, ...]) -> str:
    return "".join(path).removeprefix(".")


def _lead(topic: tuple[str, ...]) -> str:
    """Keep the record's name and the nearest keys."""
    names: list[str] = []
    for name in dict.fromkeys(name[:_SHORT_VALUE] for name in topic):
        if names[1:] and name.startswith(f"{names[-1].partition(' ')[0]} "):
            name = name.partition(" ")[2]  # "review A, text", not "review A, review text"
        names.append(name)
    return ", ".join(names if len(names) <= 4 else [names[0], *names[-3:]])
