"""PDF, Word, PowerPoint, Excel, HTML and YAML as references."""

import json
import shutil
import subprocess
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pypdfium2
import pytest
import xlsxwriter
import yaml
from fakes import ConstantScorer
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document
from PIL import Image

import factcheck
from factcheck.cli.inventory import holds_documents, inventory
from factcheck.references import office, pdf, pdf_layout
from factcheck.references.documents import read_document
from factcheck.references.hypertext import html_blocks
from factcheck.references.loading import file_facts
from factcheck.references.number_formats import as_shown

DATA = Path(__file__).parents[1] / "data" / "documents"
PLAIN = {
    "handbook.pdf": "handbook.md",
    "handbook.docx": "handbook.md",
    "deck.pptx": "deck.md",
    "help.html": "help.md",
    "prices.xlsx": "prices.csv",
    "fleet.yaml": "fleet.json",
}


def readings(path):
    return [(fact.lead, fact.reading) for fact in file_facts(path, set())]


def text_of(path):
    return read_document(path, set()).text


def check(text, context):
    return factcheck.check(text, context=context, extractor="silent", scorer="overlap")


@pytest.mark.parametrize("name", PLAIN)
def test_a_file_gives_the_facts_of_its_plain_text(name):
    title = [("", "These prices hold until June.")] * name.endswith("xlsx")
    assert readings(DATA / name) == title + readings(DATA / PLAIN[name])


def test_a_folder_gives_the_verdicts_of_its_plain_text(tmp_path):
    names = [name for name in PLAIN if name != "handbook.docx"]
    text = (
        "A refund takes 14 days. The theft excess is $350. Zadar has 85 staff in winter. "
        "The Q2 has a range of 70 km."
    )
    found, seen = [], []
    for kind, files in (("real", names), ("plain", map(PLAIN.get, names))):
        (folder := tmp_path / kind).mkdir()
        for name in files:
            shutil.copy(DATA / name, folder)
        # Any scorer gives the same verdicts where it is given the same evidence.
        scorer = ConstantScorer(1)
        claims = factcheck.check(text, context=folder, extractor="silent", scorer=scorer).claims
        found.append([(each.start, each.end, each.verdict) for each in claims])
        seen.append([[(f.lead, f.reading) for f in each.evidence] for each in scorer.seen])
    assert found[0] == found[1]
    assert seen[0] == seen[1]
    assert {verdict for *_, verdict in found[0]} == {"supported", "contradicted"}


@pytest.mark.parametrize(
    ("name", "claim", "place"),
    [
        ("handbook.pdf", "Zadar has 85 staff in winter.", "page 2"),
        ("handbook.docx", "The theft excess is $250.", 'under "Terms"'),
        ("deck.pptx", "A refund takes 14 days.", "notes of slide 1"),
        ("deck.pptx", "The Cargo plan's price is $99.", "slide 2"),
        ("help.html", "Locks cost $12.", 'under "Plans"'),
        ("prices.xlsx", "Plus has a discount of 7.5%.", "Plans!D6"),
    ],
)
def test_evidence_names_its_place(name, claim, place):
    evidence = check(claim, DATA / name).claims[0].evidence[0]
    assert (name in evidence.source, evidence.path) == (True, place)


def test_a_browser_s_pdf_has_the_page_s_columns_superscripts_and_wrapped_cells():
    assert [text for _, text in readings(DATA / "help.pdf")] == [
        text for _, text in readings(DATA / "help.md")
    ]


def test_a_page_that_is_turned_reads_the_same(tmp_path):
    document = pypdfium2.PdfDocument(DATA / "help.pdf")
    document[0].set_rotation(90)
    document.save(tmp_path / "turned.pdf")
    sideways = pypdfium2.PdfDocument.new()
    page, content = sideways.new_page(792, 612), document.page_as_xobject(0, sideways)
    page.insert_obj(content.as_pageobject())
    page.gen_content()
    sideways.save(tmp_path / "sideways.pdf")
    for name in ("turned.pdf", "sideways.pdf"):
        assert text_of(tmp_path / name) == text_of(DATA / "help.pdf")


def test_what_is_not_read_is_listed(caplog, tmp_path):
    for name in ("tracked.docx", "deck.pptx", "prices.xlsx", "help.html"):
        shutil.copy(DATA / name, tmp_path)
    assert check("The late fee is $15.", tmp_path).passed
    assert [message.rpartition("/")[2] for message in caplog.messages] == [
        "deck.pptx: hidden slide 3.",
        "help.html: navigation.",
        'prices.xlsx: hidden sheet "Old".',
        "tracked.docx: comments, hidden text, text deleted in tracked changes.",
    ]
    assert text_of(DATA / "tracked.docx").split("\n\n")[2:] == [
        "The late fee is $15.",
        "- Colour: Red",
        "- Frame: Steel",
    ]


def test_a_scan_is_an_error_and_a_cover_is_listed(tmp_path):
    Image.new("L", (60, 80)).save(scan := tmp_path / "scan.pdf")
    with pytest.raises(factcheck.InputError, match=r"scan\.pdf: it is scanned.*OCR"):
        text_of(scan)
    document = pypdfium2.PdfDocument(scan)
    document.import_pages(pypdfium2.PdfDocument(DATA / "help.pdf"))
    document.save(tmp_path / "covered.pdf")
    read_document(tmp_path / "covered.pdf", unread := set())
    assert "scanned or drawn pages (1)" in unread


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.pdf", (DATA / "locked.pdf").read_bytes(), "locked with a password"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "locked with a password"),
        ("a.pdf", b"Helmets are free.", "damaged"),
        ("a.xlsx", (DATA / "prices.xlsx").read_bytes()[:3000], "damaged"),
        ("a.pptx", (DATA / "tracked.docx").read_bytes(), "is no .pptx file"),
        ("a.html", b"<div id=app></div><script>draw()</script>", "empty"),
        ("a.html", "<p>It costs £5.".encode("cp1252"), "names no charset"),
        ("a.html", b"<div>" * 3000 + b"Helmets are free.", "nests too deeply"),
        ("a.yaml", b"a: 1\nb: [", "a.yaml:2: broken YAML"),
        ("a.yaml", b"a: 1\na: 2", "a.yaml:2: this key comes twice"),
        ("a.yaml", b"&a [*a]", "nested more than"),
        ("a.yaml", LAUGHS.encode(), "unpacked, is over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(factcheck.InputError, match=message):
        readings(tmp_path / name)


def test_limits_hold_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(office, "MAX_DOCUMENT", 1 << 20)
    monkeypatch.setattr(pdf, "MAX_UNPACKED", 1 << 20)
    with ZipFile(tmp_path / "a.docx", "w", ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", b" " * (2 << 20))
    stream = b"\n99 0 obj <</Filter/FlateDecode>> stream\n" + zlib.compress(b" " * (2 << 20))
    (tmp_path / "a.pdf").write_bytes((DATA / "help.pdf").read_bytes() + stream)
    for name in ("a.docx", "a.pdf"):
        with pytest.raises(factcheck.InputError, match="unpacked, is over the limit"):
            text_of(tmp_path / name)


def test_a_file_can_neither_name_another_to_read_nor_run_anything(tmp_path):
    (tmp_path / "other.txt").write_text("Camels")
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    (tmp_path / "a.html").write_text(f'{entity}<p>Bikes &e;<iframe src="other.txt"></iframe>')
    assert "Camels" not in text_of(tmp_path / "a.html")
    with ZipFile(DATA / "tracked.docx") as old, ZipFile(tmp_path / "a.docx", "w") as new:
        for name in old.namelist():
            part = old.read(name)
            if name == "word/document.xml":
                part = part.replace(b"?>", f"?>{entity}".encode(), 1).replace(b"Fees", b"Fees &e;")
            new.writestr(name, part)
    with pytest.raises(factcheck.InputError, match="damaged"):
        text_of(tmp_path / "a.docx")
    (tmp_path / "a.yaml").write_text(f"a: !!python/object/apply:os.mkdir ['{tmp_path}/ran']")
    assert readings(tmp_path / "a.yaml") and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$1,234.50"),
        (2.5, "0", "3"),
        (19.9, "#,##0.00\\ [$€-407]", "19.90 €"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (501, "00000", "00501"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (12, 'General" kg"', "12 kg"),
        (1.5, "# ?/?", "1.5"),
        (5, '[>=1000]0.0,"K";0', "5"),
        (12.5, "0.00 \\k\\r.", "12.50 kr."),
        (12345, "0.00E+00", "12345"),
    ],
)
def test_a_number_is_read_as_its_format_shows_it(value, pattern, shown):
    assert as_shown(value, pattern) == shown


def test_a_formula_that_was_never_worked_out_bears_out_nothing(tmp_path):
    rows = [["Plan", "Price"], ["Basic", "=40+9"]]
    with xlsxwriter.Workbook(tmp_path / "zero.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "empty.xlsx")
    for name in ("zero.xlsx", "empty.xlsx"):
        facts = list(file_facts(tmp_path / name, unread := set()))
        assert (facts[-1].reading, "no saved value" in unread.pop()) == ("Price: unknown", True)


def test_every_sheet_is_read_wherever_its_cells_stand(tmp_path):
    book = openpyxl.Workbook()
    book.active["C3"], book.active["C4"] = "Helmets are free.", "Locks cost $12."
    for title, price in (("Norway", 5), ("Spain", 4)):
        sheet = book.create_sheet(title)
        sheet["C2"], sheet["D2"], sheet["C3"], sheet["D3"] = "Plan", "Price", "Basic", price
    book.save(tmp_path / "a.xlsx")
    facts = [(f.lead, f.reading, f.path) for f in file_facts(tmp_path / "a.xlsx", set())]
    assert facts[0] == ("", "Helmets are free.", 'sheet "Sheet", row 3')
    assert facts[-1] == ("Basic, Spain", "Price: 4", "Spain!D3")


WORDS = st.sampled_from(["bike", "49", "a|b", "#7", "£5", "```", "Plus"])
TAGS = st.sampled_from("p div ul li h2 b table tr td th pre a br body html caption".split())
PIECES = WORDS.map(" {} ".format) | TAGS.map("<{}>".format) | TAGS.map("</{}>".format)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=30))
def test_no_word_of_a_page_is_lost(pieces):
    text = "".join(block.text for block in html_blocks("".join(pieces), set(), True))
    assert all(piece.strip() in text.replace(r"\|", "|") for piece in pieces if "<" not in piece)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | st.sampled_from(["NO", "1.10", "a: b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=40)
@given(record=st.dictionaries(WORDS, VALUES, min_size=1, max_size=3))
def test_yaml_is_read_as_its_json(tmp_path, record):
    (tmp_path / "a.yaml").write_text(yaml.safe_dump(record, sort_keys=False))
    (tmp_path / "a.json").write_text(json.dumps(record))
    assert readings(tmp_path / "a.yaml") == readings(tmp_path / "a.json")
    assert json.loads(text_of(tmp_path / "a.yaml")) == record


def test_a_framework_s_documents_are_passages():
    metadata = {"source": "terms.pdf", "page": 2, "page_label": "3"}
    node = SimpleNamespace(metadata={}, id_="n7", get_content=lambda: "Locks cost $12.")
    context = [Document("Helmets are free.", metadata=metadata), node]
    report = check("Helmets are free. Locks cost $12.", context)
    assert [claim.evidence[0].source for claim in report.claims] == ["terms.pdf page 3", "n7"]


def test_a_folder_s_inventory_goes_on_past_a_fault(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("deck.pptx", "locked.pdf", "make.py"):
        shutil.copy(DATA / name, ".")
    assert [line.strip() for line in inventory(Path())] == [
        "6  deck.pptx (not read: hidden slide 3)",
        "6 facts from 1 file.",
        "Skipped (assets and hidden files): make.py.",
        "It cannot be used as context while it has 1 error:",
        "locked.pdf: it is locked with a password. Save a copy that has none.",
    ]
    assert holds_documents(Path()) and holds_documents(Path("deck.pptx"))
    Path("graph").mkdir()
    for name in ("nodes.csv", "edges.csv", "README.md"):
        Path("graph", name).touch()
    assert not holds_documents(Path("graph"))


def test_the_libraries_load_only_when_they_are_used():
    names = {"bs4", "lxml", "mammoth", "openpyxl", "pdfplumber", "pptx", "pypdfium2", "yaml"}
    code = f"import sys, factcheck.cli; assert not {names} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_header_over_two_columns_does_not_run_them_together():
    def line(top, *cells):
        words = [pdf_layout.Word(t, pdf_layout.Box(a, top, b, top + 9), False) for t, a, b in cells]
        return pdf_layout.lay_out(1, 800, words, [], False).parts[0]

    def figures(*texts):
        return [
            (text, left, left + 30) for text, left in zip(texts, (150, 210, 270, 330), strict=True)
        ]

    lines = [
        line(0, ("Revenue", 170, 215), ("Operating-income", 235, 335)),
        line(14, *figures("2031", "2030", "2031", "2030")),
        line(28, ("Ports", 20, 60), *figures("468", "431", "66", "68")),
        line(42, ("Tugs", 20, 60), *figures("251", "209", "57", "43")),
    ]
    (grid,) = pdf_layout.with_unruled_tables(lines)
    assert grid.rows[0] == ["", "Revenue", "Revenue", "Operating-income", "Operating-income"]
    assert grid.rows[2] == ["Ports", "468", "431", "66", "68"]


def placed_grid(*lines):
    words = [
        pdf_layout.Word(text, pdf_layout.Box(left, 14 * at, right, 14 * at + 9), False)
        for at, line in enumerate(lines)
        for text, left, right in line
    ]
    (grid,) = pdf_layout.with_unruled_tables(pdf_layout.lay_out(1, 800, words, [], False).parts)
    return grid.rows


def in_columns(*texts):
    return [(text, 150 + 60 * at, 180 + 60 * at) for at, text in enumerate(texts)]


def test_groups_of_unequal_width_name_the_columns_nearest_to_them():
    rows = placed_grid(
        [("Revenue", 172, 218), ("Organic", 262, 300)],
        in_columns("2031", "2030", "growth"),
        [("Ports", 20, 60), *in_columns("468", "431", "8%")],
        [("Tugs", 20, 60), *in_columns("251", "209", "9%")],
    )
    assert rows[0] == ["", "Revenue", "Revenue", "Organic"]
    assert rows[2] == ["Ports", "468", "431", "8%"]


def test_a_section_s_name_does_not_part_a_table_from_its_header():
    rows = placed_grid(
        in_columns("2031", "2030"),
        [("Revenue:", 20, 70)],
        [("Ports", 30, 60), *in_columns("468", "431")],
        [("Costs:", 20, 60)],
        [("Wages", 30, 60), *in_columns("251", "209")],
    )
    assert (rows[0], *rows[3:]) == (
        ["", "2031", "2030"],
        ["Costs:", "", ""],
        ["Wages", "251", "209"],
    )


def test_a_header_whose_cells_wrap_is_kept():
    placed = [
        *[("2031", 150, 0), ("£m", 150, 10), ("2030", 210, 0), ("£m", 210, 10)],
        *[("Ports", 20, 24), ("468", 150, 24), ("431", 210, 24)],
        *[("Tugs", 20, 38), ("251", 150, 38), ("209", 210, 38)],
    ]
    words = [pdf_layout.Word(t, pdf_layout.Box(x, y, x + 30, y + 9), False) for t, x, y in placed]
    (grid,) = pdf_layout.with_unruled_tables(pdf_layout.lay_out(1, 800, words, [], False).parts)
    assert grid.rows[:2] == [["", "2031\n£m", "2030\n£m"], ["Ports", "468", "431"]]


def test_long_column_names_that_stand_close_do_not_join_their_columns():
    def line(top, *cells):
        words = [pdf_layout.Word(t, pdf_layout.Box(a, top, b, top + 9), False) for t, a, b in cells]
        return pdf_layout.lay_out(1, 800, words, [], False).parts[0]

    names = ("Sales", 100, 130), ("2024", 133, 150), ("Sales", 155, 185), ("2023", 188, 205)
    (grid,) = pdf_layout.with_unruled_tables(
        [
            line(0, ("Unit", 0, 30), *names),
            line(20, ("Road", 0, 30), ("934", 130, 150), ("868", 185, 205)),
            line(40, ("Air", 0, 30), ("471", 130, 150), ("478", 185, 205)),
        ]
    )
    assert grid.rows[:2] == [["Unit", "Sales 2024", "Sales 2023"], ["Road", "934", "868"]]


def test_close_column_names_of_unequal_length_part_at_the_wider_gap():
    placed = [
        *[("Unit", 0, 30, 0), ("Net", 90, 110, 0), ("sales", 113, 150, 0), ("Staff", 155, 205, 0)],
        *[("Road", 0, 30, 20), ("934", 130, 150, 20), ("68", 185, 205, 20)],
        *[("Air", 0, 30, 40), ("471", 130, 150, 40), ("78", 185, 205, 40)],
    ]
    words = [pdf_layout.Word(t, pdf_layout.Box(a, y, b, y + 9), False) for t, a, b, y in placed]
    (grid,) = pdf_layout.with_unruled_tables(pdf_layout.lay_out(1, 800, words, [], False).parts)
    assert grid.rows[:2] == [["Unit", "Net sales", "Staff"], ["Road", "934", "68"]]
