"""Make the files beside this one, with LibreOffice: `python make.py`. It needs python-docx too.

help.pdf is help.html as Chromium prints it.
"""

import subprocess
import tempfile
from datetime import date
from pathlib import Path

import docx
import openpyxl
import pptx
from docx.enum.section import WD_SECTION
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.util import Inches

HERE = Path(__file__).parent
W = nsdecls("w")
TOWNS = """Aberdeen Bergen Cork Derby Essen Faro Ghent Hull Izmir Jena Kiel Lyon Malmo Nantes Oslo
Porto Quimper Riga Split Turin Ulm Vigo Wels Xanten York Zadar""".split()
PROSE = [
    "Every subscription includes comprehensive maintenance, and our internationally accredited "
    "technicians replace worn components without additional administrative charges. A refund "
    "takes 14 days.",
    "Customers who discontinue their membership receive confirmation electronically within 48 "
    "hours. The well-known roadside programme operates throughout metropolitan neighbourhoods.",
    "Reimbursement for unauthorised transactions requires documentation from the responsible "
    "financial institution, together with identification. The theft excess is $250.",
]
PLANS = [["Plan", "Price", "Range"], ["Basic", "$49", "60 km"], ["Plus", "$79", "90 km"]]


def convert(path, target, name=None):
    with tempfile.TemporaryDirectory() as out:
        command = ["soffice", "--headless", "--convert-to", target, "--outdir", out, path]
        subprocess.run(command, check=True, capture_output=True)
        (made,) = Path(out).iterdir()
        (HERE / (name or made.name)).write_bytes(made.read_bytes())


def add_table(document, rows, style="Table Grid"):
    table = document.add_table(len(rows), len(rows[0]), style)
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    table.rows[0]._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {W}/>"))
    return table


def columns(document, count):
    section = document.add_section(WD_SECTION.CONTINUOUS)._sectPr
    section.replace(section.xpath("w:cols")[0], parse_xml(f'<w:cols {W} w:num="{count}"/>'))


def handbook(path):
    document = docx.Document()
    document.settings.element.insert(0, parse_xml(f'<w:autoHyphenation {W} w:val="true"/>'))
    document.sections[0].header.paragraphs[0].text = "All prices include sales tax."
    footer = document.sections[0].footer.paragraphs[0]
    footer.text = "Page "
    footer._p.append(
        parse_xml(f'<w:fldSimple {W} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>')
    )
    document.add_heading("Terms", 1)
    columns(document, 2)
    for text in PROSE:
        document.add_paragraph(text).alignment = 3
    columns(document, 1)
    document.add_heading("Plans", 1)
    add_table(document, PLANS, style=None)
    deposit = document.add_paragraph("The deposit is $150")
    deposit.add_run("1").font.superscript = True
    deposit.add_run(" for each bike.")
    for text in ("Helmets are free", "Locks cost $12"):
        document.add_paragraph(text, "List Bullet")
    document.add_heading("Depots", 1)
    rows = [["Depot", "Staff", "Staff"], ["Depot", "Summer", "Winter"]]
    rows += [[town, str(120 + n), str(60 + n)] for n, town in enumerate(TOWNS)]
    table = add_table(document, rows)
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Staff"
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Depot"
    table.rows[1]._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {W}/>"))
    document.save(path)


def tracked(path):
    document = docx.Document()
    document.add_heading("Fees", 1)
    line = document.add_paragraph("The late fee is ")
    by = f'{W} w:author="A" w:date="2024-01-01T00:00:00Z"'
    for change in (
        f'<w:del {by} w:id="1"><w:r><w:delText>$10</w:delText></w:r></w:del>',
        f'<w:ins {by} w:id="2"><w:r><w:t>$15</w:t></w:r></w:ins>',
    ):
        line._p.append(parse_xml(change))
    document.add_comment(line.add_run("."), "Should this be $20?")
    line.add_run(" Staff pay nothing.").font.hidden = True
    add_table(document, [["Colour", "Red"], ["Frame", "Steel"]]).rows[0]._tr.trPr.clear()
    document.save(path)


def deck(path):
    slides = pptx.Presentation()
    first, second, hidden = (slides.slides.add_slide(slides.slide_layouts[n]) for n in (1, 5, 1))
    first.shapes.title.text, first.placeholders[1].text = "Extras", "Helmets are free"
    first.notes_slide.notes_text_frame.text = "A refund takes 14 days."
    box = first.shapes.add_group_shape().shapes.add_textbox(0, Inches(6), Inches(4), Inches(1))
    box.text = "Locks cost $12"
    second.shapes.title.text = "Plans"
    table = second.shapes.add_table(4, 3, 0, Inches(2), Inches(8), Inches(2)).table
    for down, row in enumerate([*PLANS, ["Cargo", "$99", ""]]):
        for across, text in enumerate(row):
            table.cell(down, across).text = text
    table.cell(2, 2).merge(table.cell(3, 2))
    hidden.shapes.title.text = "Helmets cost $5"
    hidden.element.set("show", "0")
    slides.save(path)


def prices(path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Plans"
    for row in (
        ["These prices hold until June."],
        [],
        ["Plan", "Price", None, "Discount", "Launched", "Support"],
        [None, "Monthly", "Yearly"],
        ["Basic", 49, "=B5*12", 0.15, date(2024, 2, 1), "Email"],
        ["Plus", 79.5, "=B6*12", 0.075, date(2023, 11, 5)],
    ):
        sheet.append(row)
    for cells in ("A1:F1", "A3:A4", "B3:C3", "D3:D4", "E3:E4", "F3:F4", "F5:F6"):
        sheet.merge_cells(cells)
    formats = {"B": '"$"#,##0.00', "C": "[$$-409]#,##0", "D": "0.0%", "E": "dd/mm/yy"}
    for column, pattern in formats.items():
        sheet[f"{column}5"].number_format = sheet[f"{column}6"].number_format = pattern
    old = book.create_sheet("Old")
    old.append(["Plan", "Price"])
    old.append(["Basic", 39])
    old.sheet_state = "hidden"
    book.save(path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as drafts:
        for make, ending in (handbook, "docx"), (tracked, "docx"), (deck, "pptx"), (prices, "xlsx"):
            make(draft := Path(drafts, f"{make.__name__}.{ending}"))
            convert(draft, ending)
        convert(HERE / "handbook.docx", "pdf")
        lock = '{"EncryptFile":{"type":"boolean","value":"true"},'
        lock += '"DocumentOpenPassword":{"type":"string","value":"open"}}'
        convert(HERE / "tracked.docx", f"pdf:writer_pdf_Export:{lock}", "locked.pdf")
