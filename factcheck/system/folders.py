"""What a folder holds. Each entry is read, is known to be no page, or is an error."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from .files import format_of

PROSE_FORMATS = (".md", ".markdown", ".mdx", ".txt", ".rst")

LITTER = frozenset(
    ".DS_Store Thumbs.db desktop.ini __MACOSX __pycache__ .git .gitignore .gitkeep".split()
)
"""What systems and tools leave in folders. It is nobody's content, so it is not even listed."""

_ASSET_ENDINGS = frozenset(
    f".{ending}"
    for ending in """
    png jpg jpeg gif webp avif heic svg ico bmp tif tiff eps psd drawio excalidraw mmd puml dot
    mp3 wav ogg m4a flac mp4 mov webm mkv avi woff woff2 ttf otf eot
    css scss sass less js mjs cjs jsx ts tsx vue map wasm py pyi pyc rb go rs java kt c h cpp hpp
    cs php swift lua r sql sh bash ps1 bat mk cmake tf proto graphql patch diff
    json jsonld webmanifest yaml yml toml ini cfg conf lock xml sarif csv tsv bib inv
    ttl nt nq trig rdf owl sqlite parquet safetensors bak old orig swp
    """.split()
)
_ASSET_NAMES = frozenset("Makefile Dockerfile Gemfile CNAME LICENSE _headers _redirects".split())
_NAMES_SHOWN = 3


def _is_apart(entry: Path) -> bool:
    """Hidden entries, other people's packages, and editors' backups and locks."""
    name = entry.name
    return name.startswith((".", "~$")) or name.endswith("~") or name == "node_modules"


def walk(folder: Path) -> Iterator[Path]:
    """Yield the files at any depth, through links too, and the folders that are not entered."""
    pending, seen = deque([folder]), set()
    while pending:
        if (real := (current := pending.pop()).resolve()) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(entry for entry in current.iterdir() if entry.name not in LITTER)
        except OSError:
            yield current
            continue
        for entry in entries:
            if not entry.is_dir() or _is_apart(entry):
                yield entry
            elif entry.is_symlink():
                pending.appendleft(entry)  # last, so that a folder goes by its own name if it can
            else:
                pending.append(entry)


def treatment(entry: Path, formats: Collection[str]) -> Literal["read", "skip", "refuse"]:
    """Say what to do with an entry of a folder, for a reader of `formats`."""
    if _is_apart(entry):
        return "skip"
    if entry.is_dir():
        return "refuse"
    if format_of(entry) in formats:
        return "read" if entry.is_file() else "refuse"
    is_asset = format_of(entry) in _ASSET_ENDINGS or entry.name in _ASSET_NAMES
    return "skip" if is_asset else "refuse"


def why_refused(entry: Path) -> str:
    if entry.is_dir():
        return "this folder cannot be listed"
    if not entry.is_file():
        return "this is a broken link, or no ordinary file"
    kind = f"{format_of(entry)} files" if format_of(entry) else "files with no ending"
    return f"factcheck does not read {kind}"


def summary(entries: Iterable[Path]) -> str:
    """Name entries in one line that is safe in any log. Many files of one type are counted."""
    by_type: defaultdict[str, list[str]] = defaultdict(list)
    for entry in sorted(entries):
        by_type["" if _is_apart(entry) else format_of(entry)].append(entry.as_posix())
    parts = (
        [f"{len(names)} {ending} files"] if ending and names[_NAMES_SHOWN:] else names
        for ending, names in by_type.items()
    )
    return ", ".join(re.sub(r"[^\w ./~$-]", "?", name) for part in parts for name in part)


def not_read(unread: Mapping[Path, Collection[str]]) -> list[str]:
    """Say what was passed over, in lines that are safe in any log. Like files share a line."""
    files: defaultdict[str, list[Path]] = defaultdict(list)
    for file, parts in unread.items():
        files[re.sub(r'[^\w ,.()"-]', "?", ", ".join(sorted(parts)))].append(file)
    return [f"Not read in {summary(alike)}: {parts}." for parts, alike in files.items() if parts]
