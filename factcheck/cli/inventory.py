"""What `factcheck inspect` shows for a document, or for a folder of them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..references import documents
from ..references.kg.folder import is_index
from ..references.loading import FORMATS, file_facts
from ..reports.terminal import counted
from ..system import folders, tables
from ..system.files import format_of

_PAGES = (*folders.PROSE_FORMATS, *documents.FORMATS)
_GRAPH_TABLES = (*tables.FORMATS, ".parquet")


def holds_documents(path: Path) -> bool:
    """Tell pages from a graph's folder, whose tables outnumber any README."""
    if not path.is_dir():
        return format_of(path) in _PAGES
    kinds = Counter(map(format_of, folders.walk(path)))
    pages = sum(kinds[ending] for ending in _PAGES)
    return pages >= max(1, sum(kinds[ending] for ending in _GRAPH_TABLES)) and not is_index(path)


def inventory(path: Path) -> Iterator[str]:
    """List what each file gives as context, and what it does not. A fault stops nothing."""
    entries = sorted(folders.walk(path)) if path.is_dir() else [path]
    facts, files, skipped, faults = 0, 0, [], []
    for entry in entries:
        treatment = folders.treatment(entry, FORMATS) if path.is_dir() else "read"
        if treatment == "skip":
            skipped.append(entry)
        elif treatment == "refuse":
            faults.append(f"{entry}: {folders.why_refused(entry)}.")
        else:
            unread: set[str] = set()
            try:
                count = sum(1 for _ in file_facts(entry, unread))
            except InputError as error:
                faults.append(str(error))
                continue
            facts, files = facts + count, files + 1
            left = f" (not read: {', '.join(sorted(unread))})" if unread else ""
            yield f"{count:>10,}  {entry}{left}"
    yield f"{counted(facts, 'fact')} from {counted(files, 'file')}."
    if skipped:
        yield f"Skipped (assets and hidden files): {folders.summary(skipped)}."
    if faults:
        yield f"It cannot be used as context while it has {counted(len(faults), 'error')}:"
        yield from (f"  {fault}" for fault in faults)
