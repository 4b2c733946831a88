"""A finding in a document points at a place that its author can find."""

import json
import shutil
from pathlib import Path

import pytest
from gated import FALSE, TRUE, commit

DATA = Path(__file__).parents[1] / "data" / "documents"


@pytest.mark.parametrize(
    ("name", "plain", "right", "wrong", "place"),
    [
        ("handbook.pdf", "handbook.md", "| 85 |", "| 58 |", "handbook.pdf, page 2:"),
        ("handbook.docx", "handbook.md", "$250", "$520", 'handbook.docx, under "Terms":'),
        ("deck.pptx", "deck.md", "14 days", "41 days", "deck.pptx, notes of slide 1:"),
        ("help.html", "help.md", "$79", "$97", "help.html:26:1:"),
        ("prices.xlsx", "prices.csv", "$954", "$945", 'prices.xlsx, sheet "Plans", row 6:'),
        ("fleet.yaml", "fleet.json", "90", "80", "fleet.yaml:8:1:"),
    ],
)
def test_a_finding_names_its_place(doc, cli, name, plain, right, wrong, place):
    shutil.copy(DATA / name, ".")
    Path("more.txt").write_text(
        "These prices hold until June. Basic launched 2024-02-01. Plus launched 2023-11-05."
    )
    arguments = "gate", name, "--context", plain, "--context", "more.txt", "--sarif", "out.sarif"
    Path(plain).write_text((DATA / plain).read_text().replace(right, wrong))
    result = cli(*arguments)
    assert (result.returncode, result.stdout[: len(place)]) == (1, place)
    (found,) = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    assert found["message"]["text"].startswith(place.partition(", ")[2])


def test_a_folder_s_documents_are_gated_and_what_is_passed_over_is_listed(doc, cli):
    doc.write_text(TRUE)
    Path("docs/b.html").write_text(f"<nav>Home</nav>\n<p>{TRUE}\n\n<p>{FALSE}")
    arguments = "gate", "docs", "--context", "facts.txt"
    shown = cli(*arguments).stdout
    assert shown.startswith('docs/b.html:4:1: contradicted (value differs): "$84 million"')
    assert "Not read in docs/b.html: navigation." in shown
    commit()
    Path("docs/b.html").write_text(f"<p>{FALSE}<h2>More</h2><p>Camels fly.")
    shown = cli(*arguments, "--changed-since", "HEAD").stdout
    assert ("Camels" in shown, "$84" in shown) == (True, False)
    shutil.copy(DATA / "locked.pdf", "docs")
    assert cli(*arguments).returncode == 2


def test_a_sentence_is_one_finding(doc, cli):
    Path("facts.txt").write_text("The bridge cost $48 million in 1998, and it is 300 m long.")
    doc.write_text("The bridge cost $84 million in 1998, and it is 500 m long.")
    lines = cli("gate", "--extractor", "openie").stdout.splitlines()
    assert sum(line.startswith("docs/") for line in lines) == 1
    assert '"$84 million"' in "".join(lines[:2]) and '"500 m"' in "".join(lines[:2])
    assert lines[-1].startswith("Failed: 2 of")
