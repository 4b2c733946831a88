"""YAML as records. Values stay as they are written, so `NO` is no boolean and `1.10` no 1.1."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ..errors import InputError
from ..system.files import read_whole
from ..system.limits import MAX_CELLS, MAX_DEPTH, MAX_TEXT, require_within
from .blocks import Block, Place

_AS_IN_JSON = re.compile(r"true|false|0|-?[1-9]\d{0,17}|-?(?:0|[1-9]\d{0,6})\.\d{0,6}[1-9]")


class _Scalar(NamedTuple):
    value: object
    line: int


def read_records(data: bytes, name: Path) -> Iterator[tuple[str, Any]]:
    """Yield the place and the value of each document, or of each item where it is a list."""
    documents = _documents(data, name)
    for line, document in documents:
        place = f"{name}:{line}" if documents[1:] else str(name)
        if isinstance(document, list):
            yield from ((f"{place}[{at}]", _values(item)) for at, item in enumerate(document))
        elif (value := _values(document)) is not None:
            yield place, value


def read_blocks(data: bytes, name: Path, unread: set[str]) -> Iterator[Block]:
    """Write it as JSON, whose fields are checked under their keys and their record's name."""
    documents = [document for _, document in _documents(data, name) if _values(document)]
    return _json(documents if documents[1:] else documents[0]) if documents else iter(())


def _documents(data: bytes, name: Path) -> list[tuple[int, Any]]:
    try:
        # Composing builds no objects, so no tag can run anything.
        nodes = list(yaml.compose_all(read_whole(io.BytesIO(data), name), yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it holds a control character"
        place = f"{name}:{mark.line + 1}" if mark else name
        raise InputError(f"{place}: broken YAML ({cause}). Mend the YAML there.") from None
    except RecursionError:
        raise _too_deep(name) from None
    sizes: dict[int, tuple[int, int]] = {}
    measured = [_size(node, sizes, name, 0) for node in nodes]
    require_within(sum(each[0] for each in measured), MAX_CELLS, f"{name}, unpacked,", "values")
    require_within(sum(each[1] for each in measured), MAX_TEXT, f"{name}, unpacked,")
    return [(node.start_mark.line + 1, _tree(node, name, 0)) for node in nodes]


def _too_deep(name: Path) -> InputError:
    return InputError(f"{name}: nested more than {MAX_DEPTH} deep. Flatten it.")


def _size(node: Any, known: dict[int, tuple[int, int]], name: Path, depth: int) -> tuple[int, int]:
    """Count values and characters as they would be with each alias written out."""
    if depth > MAX_DEPTH:
        raise _too_deep(name)
    if isinstance(node, yaml.ScalarNode):
        return 1, len(node.value)
    if id(node) not in known:
        is_mapping = isinstance(node, yaml.MappingNode)
        children = [each for pair in node.value for each in pair] if is_mapping else node.value
        sizes = [_size(child, known, name, depth + 1) for child in children]
        known[id(node)] = 1 + sum(each[0] for each in sizes), sum(each[1] for each in sizes)
    return known[id(node)]


def _tree(node: Any, name: Path, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise _too_deep(name)
    if isinstance(node, yaml.ScalarNode):
        value = None if node.tag.endswith(":null") else node.value
        if not node.style and _AS_IN_JSON.fullmatch(node.value):
            value = json.loads(node.value)
        return _Scalar(value, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_tree(item, name, depth + 1) for item in node.value]
    own: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for key, item in node.value:
        value = _tree(item, name, depth + 1)
        bases = value if isinstance(value, list) else [value]
        if key.tag.endswith(":merge") and all(isinstance(base, dict) for base in bases):
            for base in bases:
                merged = base | merged
        elif isinstance(key.value, str) and key.value not in own:
            own[key.value] = value
        else:
            raise InputError(
                f"{name}:{key.start_mark.line + 1}: this key comes twice, or is no plain text. "
                "Give each value a key of its own, and put quotes around any {{ template }}."
            )
    return merged | own


def _values(tree: Any) -> Any:
    if isinstance(tree, _Scalar):
        return tree.value
    if isinstance(tree, list):
        return list(map(_values, tree))
    return {key: _values(value) for key, value in tree.items()}


def _json(tree: Any, before: str = "") -> Iterator[Block]:
    """A key is in the block of its first value, which gives it a line."""
    if isinstance(tree, _Scalar):
        yield Block(before + json.dumps(tree.value, ensure_ascii=False), Place(line=tree.line))
        return
    is_list = isinstance(tree, list)
    before += "[" if is_list else "{"
    for key, item in enumerate(tree) if is_list else tree.items():
        label = "" if is_list else f"{json.dumps(key, ensure_ascii=False)}: "
        yield from _json(item, before + label)
        before = ", "
    yield Block(before.removesuffix(", ") + ("]" if is_list else "}"), Place(line=1))
