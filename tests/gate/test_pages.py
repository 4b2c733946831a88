"""Only what readers cannot see goes unchecked."""

from pathlib import Path

import pytest
from gated import FALSE, TRUE
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from factcheck.gate.pages import Page


@pytest.mark.parametrize(
    "text",
    [
        "Type `<!--` first.\n\n@\n\nType `-->` last.",
        "Type ``a ` <!--`` first. @ Type `-->` last.",
        "Type \\<!-- first. @ Type --> last.",
        "An arrow <!-- is left open.\n\n@\n\nIt closes --> here.",
        "```html\n<!--\n```\n\n@\n\n<!-- note -->",
        '```html title="a.html" {1}\n<!--\n```\n\n@\n\n<!-- note -->',
        "~~~~\n~~~\n<!--\n~~~~\n\n@\n\n<!-- note -->",
        "Write:\n\n    <!--\n\n@\n\n<!-- note -->",
        '<div title="<!--">\n@\n<!-- note --></div>',
        "<!-->\n\n@\n\n<!-- note -->",
        "<!-- never closed\n\n@",
        "---\nNote: prices rose.\n\n@\n\n---\n",
        "---\nNote: @\n---\n",
        "---\nnote: prices rose.\n- @\n---\n",
        "---\n\n@\n\n---\n",
        "Type `<!-- factcheck: ignore a joke -->` there. @",
        "```\n<!-- factcheck: ignore a joke -->\n@\n```",
    ],
)
def test_what_only_looks_hidden_is_checked(doc, cli, text):
    doc.write_text(f"{text.replace('@', FALSE)}\n\n{TRUE}\n")
    result = cli("gate")
    assert (result.returncode, "$84 million" in result.stdout) == (1, True)


def test_plain_text_hides_nothing_but_takes_an_ignore(doc, cli):
    path = doc.with_name("b.txt")
    path.write_text(f"{TRUE}\n\n<!-- {FALSE} -->")
    assert cli("gate", path, "--context", "facts.txt").returncode == 1
    path.write_text(f"{FALSE} <!-- factcheck: ignore a joke -->")
    assert cli("gate", path, "--context", "facts.txt").returncode == 0


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "<!-- @ -->",
        "<!--\n@\n\n```\n@\n-->",
        f"{TRUE} <!-- @\n@ --> {TRUE}",
        "> - <!-- @\n>   @ -->",
        "<!-- @ --><!-- @ -->",
        f"{TRUE}\n\n    <!-- @ -->",
        "<!-- factcheck: ignore a joke\nof ours -->\n@",
        "---\ntitle: @\ntags:\n- a\n\n# @\nog:title: >\n  @\n---",
        "--- \nTitle: @\ndate: 2024\n...",
    ],
)
def test_comments_and_front_matter_are_left_out(doc, cli, text, line_end):
    doc.write_text(f"{text.replace('@', FALSE)}\n\n{TRUE}\n", newline=line_end)
    assert cli("gate").returncode == 0


def test_an_ignore_shown_as_code_needs_no_reason(doc, cli):
    doc.write_text(f"{TRUE}\n\n```html\n<!-- factcheck: ignore -->\n```")
    assert cli("gate").returncode == 0


PIECES = ["<!--", "-->", "`", "```", "\n", "\n\n", "> ", "- ", " ", "\\", "@", "@"]


@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_every_word_that_is_rendered_keeps_its_place(pieces):
    source = "".join(f" w{n}w " if piece == "@" else piece for n, piece in enumerate(pieces))
    text = Page(source, Path("a.md")).text
    assert len(text) == len(source)
    assert all(kept in (original, " ") for kept, original in zip(text, source, strict=True))
    tokens = MarkdownIt().parse(source)
    for token in (each for block in tokens for each in (block, *(block.children or ()))):
        if token.type in ("text", "code_inline", "fence"):
            assert all(word in text for word in token.content.split() if word.startswith("w"))
