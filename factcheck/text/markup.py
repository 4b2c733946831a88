"""Inline Markdown, citation marks and ornaments, as edits that remove them."""

import html
import re
from collections.abc import Iterator

from .rewrite import Edit
from .sentence import TELLING_SYMBOLS
from .terms import FUNCTION_WORDS

_WORD_BEFORE = re.compile(r"(?:\w+|[:=])\Z")
# A sentence can end in a pronoun or an adverb, and not in a preposition, an article or "is".
_AWAITS_A_VALUE = {*FUNCTION_WORDS, ":", "="} - set(
    "it them him her us you there here this these those too also both overall however".split()
)
_MARKUP = re.compile(
    r"""
      (?P<link>!?\[(?P<label>[^\[\]\n]*)\]\(<?(?P<target>(?:[^\s()<>]|\([^\s()]*\))+)>?
        (?:\ "[^"\n]*")?\))
    | (?P<url>https?://[^\s<>*`|]+)
    | (?P<citation>\ ?(?:\[\^?\d{1,2}(?:[,–-]\ ?\d{1,2})*\]|【[^】]{1,30}】))
    | (?P<ticks>`+)(?P<code>[^`]+)(?P=ticks)
    | (?P<escape>\\)[\\`*_{}\[\]()\#+.!|$-]
    | (?P<entity>&(?:[a-z]{2,6}|\#\d{2,5});)
    | (?P<ornament>\ ?(?:(?![TELLING])
        [\u2600-\u263f\u2648-\u266c\u2670-\u27bf\U0001f000-\U0001faff\ufe0f]\u200d?)+)
    | (?P<raised>(?<=\d)<sup>)
    | (?P<space><br\ ?/?>|\s{2,}|[^\S ])
    | (?P<mark>\*{2,3}|(?<!\w)_{1,3}(?=\w)|(?<=[^\s_])_{1,3}(?!\w)|(?<![\w*])\*(?=\S)
        |(?<=[^\s*])\*(?!\w)|`+|</?(?:[bipu]|em|strong|code|li|[ou]l|su[bp]|span|div)>
        |<(?=https?://)|[\u200b\ufeff\u00ad])
    """.replace("TELLING", TELLING_SYMBOLS),
    re.VERBOSE,
)


def markup_edits(source: str, offset: int = 0) -> Iterator[Edit]:
    """Yield the edits that turn `source` into plain text, shifted by `offset`."""
    for match in _MARKUP.finditer(source):
        start, end = match.start() + offset, match.end() + offset
        if match["link"]:
            # The target is kept: a link to the wrong place is a wrong claim.
            label_start, label_end = (offset + place for place in match.span("label"))
            yield Edit(start, label_start, "")
            yield from markup_edits(match["label"], label_start)
            yield Edit(label_end, offset + match.start("target"), " (")
            yield Edit(offset + match.end("target"), end, ")")
        elif match["code"]:
            yield Edit(start, offset + match.start("code"), "")
            yield Edit(offset + match.end("code"), end, "")
        elif match["escape"]:
            yield Edit(start, start + 1, "")
        elif match["entity"]:
            yield Edit(start, end, html.unescape(match["entity"]))
        elif match["raised"]:
            yield Edit(start, end, "" if source[match.end() :][:1].isalpha() else "^")
        elif match["space"]:
            yield Edit(start, end, " ")
        elif not match["url"] and not (match["citation"] and _may_be_data(match)):
            yield Edit(start, end, "")


def _may_be_data(mark: re.Match[str]) -> bool:
    """Tell "ports [21, 23]" and "set it to [8]" from "opened in 1974 [2]" and "opened.[1, 2]"."""
    before = _WORD_BEFORE.search(mark.string, max(0, mark.start() - 20), mark.start())
    if not before or not re.fullmatch(r" \[\d.*", mark[0]):
        return False
    return not mark[0][2:-1].isdigit() or before[0].lower() in _AWAITS_A_VALUE
