"""A changelog as it bears on one range of commits. Every change keeps the offsets."""

import re
from collections.abc import Iterator

from ..text.rewrite import Span
from .commits import History, version_of

_GAP = "\u200b"  # read as nothing at all
_TARGET = (
    r"(?:/-)?/(?:(?:issues|pull|pulls|merge_requests)/(?P<number>\d+)"
    r"|commits?/(?P<hash>[0-9a-f]{7,64})"
    r"|(?:compare/(?P<since>[\w.+-]+?)\.{2,3}|releases/tag/)(?P<tag>[\w.+-]*\w))/?(?![\w/?#])"
)
_VERSION = r"v?\d+(?:\.\d+)+[\w.+-]*"
_RELEASE = re.compile(
    rf"(?im)^#+ +\[?(?:version |release )?(?P<version>{_VERSION})\]?(?:\(https?:\S+\))?"
    r"[ (–—-]*(?:\d{4}-\d\d-\d\d)?\)?[ \r]*$"
)
_HEADING = re.compile(
    r"(?im)^(?:(?P<marks>#{1,6}) +|(?=.+\n[=-]{3,}\s*$))"
    rf"(?:\[?(?:version |release )?(?:(?P<version>{_VERSION})|(?P<new>unreleased)))?"
)


def beyond_the_log(text: str, history: History) -> Iterator[tuple[str, Span]]:
    """Yield what these commits cannot speak of, each after the words that list it."""
    sections = list(_earlier_sections(text, history))
    more = f" and {len(sections) - 1:,} more" if sections[1:] else ""
    for _, span in sections:
        yield f"the notes of {sections[0][0]}{more}, from before these commits", span
    # Notes are written before their release is tagged.
    if not history.tags and (heading := _RELEASE.search(text)):
        is_old = any(start <= heading.start() < end for _, (start, end) in sections)
        if not is_old:
            yield f"the heading of {heading['version']}, which has no tag yet", heading.span()


def _earlier_sections(text: str, history: History) -> Iterator[tuple[str, Span]]:
    """Yield the sections whose heading opens with a version that was tagged before the range."""
    old = {tag.version for tag in history.earlier_tags} - {tag.version for tag in history.tags}
    opened: tuple[str, int, int] | None = None
    for heading in _HEADING.finditer(text):
        level = len(heading["marks"] or "##")
        if opened and (heading["version"] or heading["new"] or level <= opened[2]):
            yield opened[0], (opened[1], heading.start())
            opened = None
        if heading["version"] and version_of(heading["version"]) in old:
            opened = heading["version"], heading.start(), level
    if opened:
        yield opened[0], (opened[1], len(text))


def with_own_links_short(text: str, history: History) -> str:
    """Write a link to the repository's own issue, commit or tag as the log does: `#412`.

    A link whose label names one thing and whose address names another stays, and so is flagged.
    """
    if not history.homes:
        return text
    homes = "|".join(map(re.escape, history.homes))
    link = re.compile(
        r"(?:\[(?P<label>[^\[\]\n]*)\](?:(?P<inline>\()|: +))?"
        rf"(?P<url>https?://(?:www\.)?(?i:{homes}){_TARGET})(?(inline)\))"
    )
    return link.sub(lambda found: _short(found, history), text)


def _short(link: re.Match[str], history: History) -> str:
    label = (link["label"] or "").strip("`")
    if link["tag"]:
        tags = {tag.name for tag in (*history.tags, *history.earlier_tags)}
        # Notes are written before their tag, so only the start of a comparison need exist.
        name, is_same = "", (link["since"] or link["tag"]) in tags
        is_same &= link["tag"] == "HEAD" or version_of(label) == version_of(link["tag"])
    else:
        name = link["hash"] or f"#{link['number']}"
        is_same = label.lstrip("#!") == link["number"] or (
            len(label) > 6 and name.startswith(label)
        )
    if is_same and link["label"]:
        # The definition of a label is shown nowhere, and its uses are checked where they stand.
        kept = link.span("label") if link["inline"] else (link.end(), link.end())
        return (_GAP * (kept[0] - link.start()) + link.string[slice(*kept)]).ljust(
            len(link[0]), _GAP
        )
    if not name or re.fullmatch(r"[#!]?\d+|[0-9a-f]{7,64}|v?[\d.]+", label):
        return link[0]
    start, end = (at - link.start() for at in link.span("url"))
    return link[0][:start] + name.rjust(end - start, _GAP) + link[0][end:]
