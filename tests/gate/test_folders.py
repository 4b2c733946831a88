"""Each thing in a gated folder is checked, listed as skipped, or an error."""

from pathlib import Path

import pytest
from gated import FALSE, TRUE


@pytest.fixture
def gate(doc, cli):
    doc.write_text(TRUE)
    return lambda *arguments: cli("gate", "docs", "--context", "facts.txt", *arguments)


@pytest.mark.parametrize("name", ["b.RTF", "b.adoc", "b.ipynb", "b.doc", "b.xyz", "NEWS"])
def test_a_page_that_is_not_read_fails_until_it_is_excluded(gate, name):
    Path("docs", name).write_text(FALSE)
    result = gate("--junit", "junit.xml")
    assert result.returncode == 2
    assert f"docs/{name}: factcheck does not read" in result.stderr
    assert 'errors="1"' in Path("junit.xml").read_text()
    assert gate("--exclude", f"docs/{name}").returncode == 0


def test_assets_and_hidden_entries_are_listed(gate):
    Path("docs/.cache").mkdir()
    for name in (
        "conf.py",
        ".cache/b.md",
        ".DS_Store",
        "::\n##[a].css",
        *(f"{n}.png" for n in "1234"),
    ):
        Path("docs", name).write_text(FALSE)
    Path("docs/code.md").write_text("```python\nx = 1\n```")
    result = gate()
    assert result.returncode == 0
    assert result.stdout.splitlines()[:2] == [
        "Skipped (assets and hidden files): docs/.cache, 4 .png files, "
        "docs/??????a?.css, docs/conf.py.",
        "Skipped (no claims): docs/code.md.",
    ]


def test_a_spelt_out_ending_is_read_as_text_unless_it_needs_a_reader(gate):
    Path("docs/b.adoc").write_text(FALSE)
    assert gate("docs/*.adoc").returncode == 1
    Path("b.rtf").write_text(TRUE)
    assert "b.rtf: factcheck does not read .rtf" in gate("b.rtf").stderr


def test_links_are_followed_once_and_a_broken_one_is_an_error(gate, tmp_path):
    Path("shared").mkdir()
    Path("shared/b.md").write_text(FALSE)
    Path("docs/more").symlink_to(tmp_path / "shared")
    Path("shared/back").symlink_to(tmp_path / "docs")
    assert "Failed: 1 of 2 claims flagged in 2 files" in gate().stdout
    Path("docs/c.md").symlink_to("gone.md")
    assert "docs/c.md: this is a broken link" in gate().stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [("b.md", ""), ("b.txt", "\ufeff \n"), ("b.jsonl", "\n"), ("b.jsonl", '{"response": ""}')],
)
def test_an_empty_file_fails_even_beside_others(gate, name, text):
    Path("docs", name).write_text(text)
    result = gate()
    assert (result.returncode, "empty" in result.stderr) == (2, True)
