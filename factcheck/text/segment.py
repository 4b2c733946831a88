"""Markdown-aware sentences, from a whole text or from a stream."""

import re
from dataclasses import replace
from functools import partial

from .boundaries import LOOKAHEAD, MAX_SENTENCE, find_end
from .markup import markup_edits
from .rewrite import Edit, Rewrite
from .sentence import Sentence, SentenceKind, says_something
from .structured import JSON_START, json_end, json_sentences
from .table_rows import cell_texts, table_row

_BLANK = re.compile(r"\s*")
# After the language may come attributes, such as title="app.py" or {2-4}.
_FENCE = re.compile(r"(`{3,}(?=[^`]*$)|~{3,})\s*(?:\{\.?)?([\w+#.-]*)(.*)")
_MARKER = re.compile(
    r"(?:> ?){0,4}(?:(?P<heading>#{1,6}) +|(?P<bullet>[-*+] +(?:\[[ xX]\] )?|[•◦▪] *)"
    r"|(?P<number>(?:\d{1,2} ?[.)]|Step \d{1,2}[:.]) +)(?=\S))?"
)
_TABLE_RULE = re.compile(r"\n[ |]{0,4}:?-+:? *\||\n[ |]{0,4}:?-{3}")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]+[^*_.!]\1:?")
_CODE_SIGNS = re.compile(
    r"[{}=<>\\]|;$|\w\(|\w\[|^[$#/\"']|(?<!\S)--?[a-z]|\w_\w|^[A-Z]{3,} [A-Z*]"
)
_WORDS_IN_A_ROW = re.compile(r"(?![#/]|\$ ).*?\b[A-Za-z]+(?: [a-z]+){2}\b")
_PROSE_LANGUAGES = frozenset({"", "text", "txt", "plain", "plaintext", "markdown", "md"})
_MAX_LEAD = 200
_UNTICKED = "Not done yet: "


class Segmenter:
    """Splits text as it arrives. How the text is cut into pieces never changes the sentences.

    That holds because every decision reads at most `LOOKAHEAD` characters past its place, and
    waits until they have come.
    """

    def __init__(self, reads_json: bool = True) -> None:
        self._reads_json = reads_json
        self._text = ""
        self._offset = 0  # of `_text` in the whole stream
        self._position = 0
        self._closed = False
        self._kind: SentenceKind | None = None  # of the current line; None between lines
        self._fence: tuple[str, str] | None = None
        self._columns: list[str] | None = None
        self._headings: list[tuple[int, str]] = []
        self._introductions: list[tuple[int, str]] = []  # by indent; prose is -1
        self._indent = 0
        self._level = 0
        self._next_json_try = 0

    def feed(self, piece: str) -> list[Sentence]:
        """Take more text and return the sentences that it completes."""
        self._offset += self._position
        self._text, self._position = self._text[self._position :] + piece, 0
        sentences: list[Sentence] = []
        while self._step(sentences):
            pass
        return sentences

    def close(self) -> list[Sentence]:
        """End the text and return its last sentences."""
        self._closed = True
        return self.feed("")

    def _settled(self, position: int) -> bool:
        """Say whether all that a decision at `position` can depend on has arrived."""
        return self._closed or self._skip_blank(position) + LOOKAHEAD <= len(self._text)

    def _skip_blank(self, position: int) -> int:
        blank = _BLANK.match(self._text, position)
        assert blank
        return blank.end()

    def _step(self, sentences: list[Sentence]) -> bool:
        """Read one sentence. Return False if more text is needed."""
        text = self._text
        start = self._skip_blank(self._position)
        if start == len(text) or not self._settled(start):
            return False
        if self._may_be_json(start) and (end := self._json_end(start)) != start:
            if end is None:
                return False
            split = partial(segment, reads_json=False)
            sentences += json_sentences(text[start:end], self._offset + start, split)
            self._position, self._kind = end, "prose"
            return True
        gap = text[self._position : start]
        new_line = self._kind is None or "\n" in gap
        window = text[start : start + MAX_SENTENCE]
        line = window.partition("\n")[0]
        in_table = self._columns is not None and gap.count("\n") == 1
        if new_line and (self._fence or line.startswith(("|", "```", "~~~")) or in_table):
            if not self._settled(start + len(line)):
                return False
            if self._read_whole_line(start, line.rstrip(), in_table, sentences):
                return True

        marker = _MARKER.match(line[:LOOKAHEAD] if new_line else "")
        assert marker
        kind = self._kind or "prose"
        if new_line:
            kind = "heading" if marker["heading"] else "item" if marker.lastgroup else "prose"
        end, searched = find_end(text, start + marker.end(), in_fence=self._fence is not None)
        if not self._settled(searched):
            return False
        if new_line and "|" in line[: end - start] and _TABLE_RULE.match(self._ahead(end)):
            return self._read_whole_line(start, text[start:end].rstrip(), True, sentences)
        if new_line:
            self._start_line(kind, gap, len(marker["heading"] or ""))
        self._position = end
        # A list number is kept inside the sentence, so that no word of the text lies outside.
        hidden = marker.end() if marker["number"] or "[" in marker[0] else 0
        start += marker.end() - hidden
        source = text[start:end].rstrip()
        if says_something(source):
            sentences.append(self._sentence(start, source, hidden, whole_line=new_line))
        return True

    def _may_be_json(self, start: int) -> bool:
        language = self._fence[1] if self._fence else ""
        is_data = language in _PROSE_LANGUAGES or language.startswith("json")
        return self._reads_json and is_data and bool(JSON_START.match(self._ahead(start)))

    def _json_end(self, start: int) -> int | None:
        """Return where the JSON at `start` ends, `start` if it is none, or None to wait."""
        arrived = len(self._text) - start
        # Tried less often as it grows, or a long stream would be parsed once for each piece.
        if arrived < self._next_json_try and not self._closed:
            return None
        end, searched = json_end(self._text, start)
        if not self._closed and searched + LOOKAHEAD > len(self._text):
            self._next_json_try = arrived + arrived // 16
            return None
        self._next_json_try = 0
        return end

    def _ahead(self, position: int) -> str:
        return self._text[position : position + LOOKAHEAD]

    def _start_line(self, kind: SentenceKind, gap: str, level: int) -> None:
        follows_list = self._kind in ("item", "row")
        indent = len(gap.rpartition("\n")[2])
        if kind == "prose" and follows_list and indent > self._indent:
            kind, indent = "item", self._indent  # an item's second paragraph
        self._kind, self._columns, self._level = kind, None, level
        self._indent = indent if kind == "item" else -1
        self._introductions = [entry for entry in self._introductions if entry[0] < self._indent]

    def _sentence(self, start: int, source: str, hidden: int, whole_line: bool) -> Sentence:
        edits = [Edit(0, hidden, _UNTICKED * ("[ ]" in source[:hidden]))] if hidden else []
        plain = Rewrite(source, [*edits, *markup_edits(source[hidden:], hidden)])
        kind = self._kind or "prose"
        following = self._skip_blank(self._position)
        ends_line = "\n" in self._text[self._position : following]
        introduces = ends_line and plain.text.rstrip().endswith(":")
        bold = whole_line and ends_line and bool(_BOLD_LINE.fullmatch(source[hidden:]))
        title = plain.text.strip(" :#")[:_MAX_LEAD]
        if kind == "heading" or (bold and kind == "prose"):
            level = self._level or 7
            self._headings = [entry for entry in self._headings if entry[0] < level]
            lead = self._lead()
            self._headings.append((level, title))
        else:
            lead = self._lead()
            if introduces or bold or (kind == "item" and whole_line and len(title.split()) <= 4):
                outer = [entry for entry in self._introductions if entry[0] < self._indent]
                self._introductions = [*outer, (self._indent, title)]
        if kind == "heading" or introduces or bold:
            # A heading with nothing under it is the whole message.
            kind = "heading" if following < len(self._text) else "prose"
        return Sentence(self._offset + start, plain, kind, lead)

    def _lead(self) -> str:
        return ": ".join(title for _, title in [*self._headings, *self._introductions][-2:])

    def _read_whole_line(
        self, start: int, line: str, in_table: bool, sentences: list[Sentence]
    ) -> bool:
        """Read a fence, a line of code or a table row. Return False for a line of prose."""
        fence = _FENCE.fullmatch(line)
        sentence = Sentence(self._offset + start, Rewrite(line), "code")
        if fence and not self._fence:
            self._fence = fence[1], fence[2].lower()
        elif fence and self._fence and line == fence[1] and line.startswith(self._fence[0]):
            self._fence = None
        elif "|" in line and (line.startswith("|") or (in_table and not self._fence)):
            sentence = self._row(start, line)
        elif not self._fence or _is_prose(line, self._fence[1]):
            return False
        self._position = start + len(line)
        self._kind = "row" if sentence.kind != "code" else "prose"
        if says_something(line):
            sentences.append(sentence)
        return True

    def _row(self, start: int, line: str) -> Sentence:
        if _TABLE_RULE.match(self._ahead(start + len(line)).lstrip(" \r")):
            self._columns = cell_texts(line)
            return replace(table_row(self._offset + start, line, [], self._lead()), kind="header")
        return table_row(self._offset + start, line, self._columns or [], self._lead())


def _is_prose(line: str, language: str) -> bool:
    """Say whether a fenced line reads as words, so that a fence cannot hide a claim."""
    words = line.lstrip("-*> ").split()
    if language in _PROSE_LANGUAGES and _WORDS_IN_A_ROW.match(line) and line.endswith((".", "!")):
        return True
    if _CODE_SIGNS.search(line):
        return False
    if len(words) >= 3 and line.endswith((".", "!")):
        return True
    return (
        language in _PROSE_LANGUAGES
        and len(words) >= 2
        and (not words[0][0].islower() or len(words) >= 6)
    )


def segment(text: str, reads_json: bool = True) -> list[Sentence]:
    """Split a whole text."""
    segmenter = Segmenter(reads_json)
    return segmenter.feed(text) + segmenter.close()
