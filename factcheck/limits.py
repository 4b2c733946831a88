"""How much input is taken. Each limit is well above what real work brings."""

from .errors import InputError

MAX_RESPONSE = 1_000_000
"""Characters: several hundred pages."""
MAX_STATEMENT = 3_000
"""Characters in a table row or JSON field, with its headers. Prose is cut into shorter parts."""
MAX_LINE = 20_000_000
"""Bytes in one row of JSONL or CSV."""
MAX_TEXT = 50_000_000
"""Characters in a passage or a question, and bytes in a file that is read whole."""
MAX_DEPTH = 64
"""Levels in a record."""
MAX_UNPACKING = 300
"""How many times its own size a gzipped file may unpack to, once it is past `MAX_TEXT`."""


def require_within(size: int, limit: int, name: str, unit: str = "characters") -> None:
    if size > limit:
        raise InputError(f"{name} is over the limit of {limit:,} {unit}. Give it in parts.")
