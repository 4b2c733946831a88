"""How much input is taken. Each limit is well above what real work brings."""

import re

from ..errors import InputError

MAX_RESPONSE = 1_000_000
"""Characters: several hundred pages."""
MAX_STATEMENT = 3_000
"""Characters in a table row or JSON field, with its headers. Prose is cut into shorter parts."""
MAX_LINE = 20_000_000
"""Bytes in one row of JSONL or CSV."""
MAX_COLUMNS = 20_000
"""Cells in one row of CSV: more than a spreadsheet holds."""
MAX_CELLS = 2_000_000
"""Cells in a table that is given as context, and so is held in memory."""
MAX_TEXT = 50_000_000
"""Characters in a passage or a question, and bytes in a file that is read whole."""
MAX_DOCUMENT = 200_000_000
"""Bytes in a PDF or an office file, and in an office file's markup once it is unpacked."""
MAX_UNPACKED = 500_000_000
"""Bytes in all that such a file unpacks to."""
MAX_PAGES = 10_000
MAX_DEPTH = 64
"""Levels in a record."""
MAX_UNPACKING = 300
"""How many times its own size a gzipped file may unpack to, once it is past `MAX_TEXT`."""

_SURROGATE = re.compile("[\ud800-\udfff]")


def require_within(size: int, limit: int, name: str, unit: str = "characters") -> None:
    if size > limit:
        raise InputError(f"{name} is over the limit of {limit:,} {unit}. Give it in parts.")


def require_whole_characters(text: str, name: str) -> None:
    if broken := _SURROGATE.search(text):
        raise InputError(
            f"{name} holds half of a character (U+{ord(broken[0]):04X}), as text does when it is "
            "cut inside an emoji. Remove it."
        )
