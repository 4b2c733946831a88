"""The package that a Word, PowerPoint or Excel file is."""

import io
import re
from pathlib import Path
from zipfile import ZipFile

from ..errors import InputError
from ..system.limits import MAX_DOCUMENT, MAX_UNPACKED, require_within

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_UNREAD_PARTS = {
    "pictures": r"/media/.",
    "charts": r"/charts/chart",
    "SmartArt": r"/diagrams/data",
    "embedded files": r"/embeddings/.",
}


def open_package(data: bytes, name: Path, unread: set[str]) -> ZipFile:
    """Refuse what is locked or too large, and add the parts that no reader takes to `unread`."""
    if data.startswith(_COMPOUND_FILE):
        raise InputError(
            f"{name}: it is locked with a password, or is in the format of Office 2003. "
            f"Save it as {name.suffix} with no password."
        )
    package = ZipFile(io.BytesIO(data))
    parts = package.infolist()
    # No part is unpacked past the size that it declares.
    markup = sum(part.file_size for part in parts if "/media/" not in part.filename)
    require_within(markup, MAX_DOCUMENT, f"{name}, unpacked,", "bytes")
    whole = sum(part.file_size for part in parts)
    require_within(whole, MAX_UNPACKED, f"{name}, unpacked,", "bytes")
    names = "\n".join(package.namelist())
    unread.update(kind for kind, pattern in _UNREAD_PARTS.items() if re.search(pattern, names))
    for part in parts:
        is_comments = re.search(r"(?i)comments?[^/]*\.xml$", part.filename)
        if is_comments and re.search(rb"<(?:\w+:)?(?:comment|cm) ", package.read(part)):
            unread.add("comments")
    return package
