"""A catalogue, however it was saved, gives the same facts or a message that names the cause."""

import csv
import io
from collections import Counter
from decimal import Decimal

import pytest
from fakes import ConstantScorer
from hypothesis import given
from hypothesis import strategies as st

import factcheck
from factcheck.inputs.row_files import count_rows, read_rows
from factcheck.references.kg.formats import file_triples
from factcheck.references.kg.mapping import GraphMapping
from factcheck.references.sheets import sheet_facts
from factcheck.system.tables import read_tables

CLEAN = [
    ("Alder", "Weight", "1234.5 kg"),
    ("Alder", "Launch date", "25 March 2024"),
    ("Brisa", "Weight", "2.125 kg"),
    ("Brisa", "Launch date", "1 February 2023"),
    ("Corvo", "Weight", "12000 kg"),
    ("Corvo", "Launch date", "9 September 2022"),
]
SAVED = {
    "european": "\ufeffSpring list\r\n\r\nName;Weight (kg);Launch date\r\n"
    "Alder;1.234,5;25.03.2024\r\n\r\nBrisa;2,125;01.02.2023\r\nCorvo;12.000;09.09.2022",
    "american": 'Name, Weight (kg), Launch date\nAlder, "1,234.5", 3/25/2024\n'
    'Brisa, 2.125, 2/1/2023\nCorvo, "12,000", 9/9/2022\n',
    "units row": "Name\tWeight\tLaunch date\n\tkg\t\nAlder\t1 234,5\t2024-03-25\n"
    "Name\tWeight\tLaunch date\nBrisa\t2,125\t2023-02-01\nCorvo\t1,2E+4\t2022-09-09\n",
    "groups": "Item,,History\nName,Weight (kg),Launch date\nAlder,1234.5,2024-03-25\n"
    "Brisa,2.125,2023-02-01\nCorvo,12000,2022-09-09\n",
    "pandas": ",Name,Weight (kg),Launch date\n0,Alder,1234.5,2024-03-25\n"
    "1,Brisa,2.125,2023-02-01\n2,Corvo,12000,2022-09-09\n",
}


@pytest.fixture
def save(tmp_path):
    def write(text):
        (path := tmp_path / "list.csv").write_text(text, "utf-8", newline="")
        return path

    return write


def table_triples(path):
    return file_triples(path, GraphMapping(), Counter())


def cells(path):
    """Return the triples of the records' cells, without those that name the rows."""
    return [fact.triple for fact in sheet_facts(path) if fact.triple and fact.triple[0]]


def table(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("style", SAVED)
def test_the_same_table(save, style):
    assert cells(save(SAVED[style])) == CLEAN


@pytest.mark.parametrize(
    ("separator", "name", "written", "read"),
    [
        (",", "Price", "1.250|40", "1.250|40"),
        (",", "Staff", "1,640|320", "1,640|320"),
        (",", "Staff", "80,443|12,310", "80,443|12,310"),
        (",", "Staff", "12,500|950", "12,500|950"),
        (",", "Ports", "80,443|22,80,8080", "80, 443|22,80,8080"),
        (",", "Sizes", "8, 9|10", "8, 9|10"),
        (",", "Build", "1.100.200|1.2.10", "1.100.200|1.2.10"),
        (",", "Price", "12,99|8,05", "12.99|8.05"),
        (",", "Price", "€1,5|€1.250", "€1.5|€1250"),
        (",", "Price", "₹1,23,456|₹12,345", "₹123456|₹12,345"),
        (";", "Price", "129,5|1.250|ca. 2.500", "129.5|1250|ca. 2500"),
        (";", "People", "3.645.000|12.000", "3645000|12000"),
        (";", "Size", "1,5 m²|10²", "1.5 m²|10²"),
        (",", "Profit", "(15.50)|7.25-|3.10", "-15.50|-7.25|3.10"),
        (",", "Build", "1.2.2024|1.2.10", "1.2.2024|1.2.10"),
        (";", "Version", "1.2.2024|13.1.2024|1.250", "1.2.2024|13.1.2024|1.250"),
        (";", "Host", "192.168.100.200|10.0.0.1", "192.168.100.200|10.0.0.1"),
        (";", "Phone", "912 345 678|555.123.456", "912 345 678|555.123.456"),
        (";", "Code", "007|0117 496 0123|1,2,3", "007|0117 496 0123|1,2,3"),
        (";", "Code", "12E-34|31/31/2024|Room 1.250", "12E-34|31/31/2024|Room 1.250"),
    ],
)
def test_a_column_shows_how_its_cells_are_read(save, separator, name, written, read):
    rows = [[f"Item {at}", cell] for at, cell in enumerate(written.split("|"))]
    path = save(table([["Name", name], *rows], separator))
    assert [value for _, _, value in cells(path)] == read.split("|")
    shown = [fact.text for fact in sheet_facts(path) if fact.path == name]
    assert shown == [f'{name}: "{cell}"' for _, cell in rows]


@pytest.mark.parametrize("other", ["192.168.100.200", "555.123.456", "8,9", "1.234.567", "0,6"])
def test_a_code_or_list_elsewhere_changes_no_number(save, other):
    path = save(table([["Name", "Rate", "Note"], ["Alder", "1.250", other]]))
    assert ("Alder", "Rate", "1.250") in cells(path)
    assert ("Alder", "rate", "1.250") in [triple[:3] for triple in table_triples(path)]
    path = save(table([["s", "p", "o"], ["Alder", "rate", "1.250"], ["Alder", "note", other]]))
    assert ("Alder", "rate", "1.250") in [triple[:3] for triple in table_triples(path)]


def test_another_column_decides_only_where_the_separator_agrees(save):
    rows = [["Name", "Stock", "Weight (kg)"], ["Alder", "1.250", "2,5"]]
    assert cells(save(table(rows, ";")))[0] == ("Alder", "Stock", "1250")
    assert cells(save(table(rows, ",")))[0] == ("Alder", "Stock", "unknown")


UNCLEAR = [
    (";", "Price", "1.234|40", "could be thousands or a decimal"),
    (",", "Price", "1.234|1.5|2,5", "could be thousands or a decimal"),
    (",", "Ports", "80,443|22", "could be thousands or a list"),
    (",", "Ports", "80,443|5432", "could be thousands or a list"),
    (",", "Sizes", "8,9|10", "could be a list or a decimal"),
    (";", "Sizes", "8,9|10,11", "could be a list or a decimal"),
    (",", "Stock", "(3)|12", "may or may not be negative"),
    (",", "Sold", "01/02/2024", "could have the day or the month in front"),
    (",", "Sold", "01/02/2024|13/02/2024|02/13/2024", "could have the day or the month in front"),
    (",", "Sold", "25/02/24", "has no century"),
    (",", "launchDate", "45376", "looks like a spreadsheet's day number"),
]


@pytest.mark.parametrize(("separator", "name", "written", "doubt"), UNCLEAR)
def test_an_unclear_cell_has_no_value_and_says_why(save, separator, name, written, doubt):
    rows = [[f"Item {at}", cell, "red"] for at, cell in enumerate(written.split("|"))]
    path = save(table([["Name", name, "Colour"], *rows], separator))
    _, unclear, colour, *_ = sheet_facts(path)
    assert unclear.text.startswith(f'{name}: "{rows[0][1]}" ({doubt}')
    assert (unclear.triple[2], unclear.exclusive) == ("unknown", False)
    assert colour.triple == ("Item 0", "Colour", "red")
    unclear, colour, *_ = table_triples(path)
    assert doubt in unclear.object
    assert colour[:3] == ("Item 0", "colour", "red")


@pytest.mark.parametrize("given_as", ["context", "kg"])
@pytest.mark.parametrize(
    "claim",
    [
        "Alder's price is 1234.",
        "Alder's price is 1.234.",
        "Alder's price is 99.",
        "Alder's birth date is 1 February 2024.",
        "Alder's birth date is 2 January 2024.",
        "Alder's birth date is 5 March 2021.",
    ],
)
def test_an_unclear_cell_bears_out_nothing_and_corrects_nothing(checker, save, given_as, claim):
    path = save("Name;Price;Birth date;Colour\nAlder;1.234;01/02/2024;red\n")
    (flagged,) = checker.check(claim, **{given_as: path}).flagged
    assert (flagged.verdict, flagged.correction) == ("unsupported", None)
    assert "could " in flagged.evidence[0].text
    assert checker.check("Alder's colour is red.", **{given_as: path}).passed


@given(
    st.lists(st.decimals(-(10**7), 10**7, places=3).map(Decimal.normalize), min_size=1, max_size=4),
    st.sampled_from([(",", ".", ","), (",", ".", ""), (";", ",", "."), (";", ",", " ")]),
)
def test_a_number_is_read_rightly_or_not_at_all(tmp_path, numbers, locale):
    separator, decimal, thousands = locale
    marks = str.maketrans({".": decimal, ",": thousands})
    rows = [[f"Item {at}", f"{n:,f}".translate(marks), "red"] for at, n in enumerate(numbers)]
    (path := tmp_path / "t.csv").write_text(table([["Name", "kg (kg)", "C"], *rows], separator))
    for (_, _, value), number in zip(cells(path)[::2], numbers, strict=True):
        assert value == "unknown" or Decimal(value.removesuffix(" kg")) == number


@pytest.mark.parametrize(
    "above",
    [
        "Cities,2024\n",
        "Cities,2024\n\n",
        "Cities of the north,Spring\n\n",
        "Cities\nExported,2024-01-01\n",
        "Exported,2024-01-01\nBy,Ada\n\n",
        "Report,Cities\nAuthor,Ada\nRows,2\n\n",
        "sep=,\n# Source: the census\n",
        ",Cities\n\n",
    ],
)
@pytest.mark.parametrize("more", ["", ",Area", ",Area,Height"])
def test_titles_and_details_are_no_header(save, above, more):
    rest = ",7" * more.count(",")
    path = save(f"{above}City,People{more}\nOslo,700{rest}\nBergen,290{rest}\n")
    found = cells(path)
    assert {name for name, _, _ in found} == {"Oslo", "Bergen"}
    assert ("Oslo", "People", "700") in found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",city\nNorway,Oslo\nPeru,Lima\n", [("Norway", "city", "Oslo"), ("Peru", "city", "Lima")]),
        (
            "Plan,Price,Seats\n\nBasic,Free,Unlimited\nPro,9,20\n",
            [("Basic", "Price", "Free"), ("Basic", "Seats", "Unlimited")],
        ),
        (",Seats\nAlder,Any\nBrisa,2\n", [("Alder", "Seats", "Any"), ("Brisa", "Seats", "2")]),
        (",Seats\nAlder,\nBrisa,20\n", [("Alder", "Seats", "unknown"), ("Brisa", "Seats", "20")]),
        (
            "Plan,Setup,Price,Seats\nBasic,Free,Free,Unlimited\nPro,5,9,20\nTeam,7,19,50\n",
            [("Basic", "Setup", "Free"), ("Basic", "Price", "Free")],
        ),
        (
            "Plan,Price,Seats\nFree,Free,Unlimited\nPro,9,20\nTeam,19,50\n",
            [("Free", "Price", "Free"), ("Free", "Seats", "Unlimited")],
        ),
        (
            ",Basic,Pro\nSupport,Email,Phone\nSeats,1,5\nStorage,2,10\n",
            [("Support", "Basic", "Email"), ("Support", "Pro", "Phone")],
        ),
        (
            "Name,Colour,\nAlder,red,new\nBrisa,blue,old\n",
            [("Alder", "Colour", "red"), ("Alder", "", "new")],
        ),
        (
            "Name;Price, net\nAlder;12,50\nBrisa;7,05\n",
            [("Alder", "Price, net", "12.50"), ("Brisa", "Price, net", "7.05")],
        ),
    ],
)
def test_the_first_row_under_a_header_is_a_record(save, text, expected):
    assert cells(save(text))[:2] == expected


@pytest.mark.parametrize("text", [",city\n0,Oslo\n1,Lima\n", "city\nOslo\nLima\n"])
def test_a_table_of_one_column(save, text):
    assert [fact.reading for fact in sheet_facts(save(text))] == ["city: Oslo", "city: Lima"]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("City,People\nOslo,700\n", ("Oslo", "People", "700")),
        ("City,Country\nOslo,Norway\n", ("Oslo", "Country", "Norway")),
        ("Cities\nCity,People,Area\nOslo,700,454\n", ("Oslo", "People", "700")),
        ("Cities,2024\n\nCity,People,Area\nOslo,700,454\n", ("Oslo", "People", "700")),
        ("City,2023,2024\nOslo,690,700\n", ("Oslo", "2024", "700")),
        ("Name,Stock,Maker\nAlder,4,Veld\n", ("Alder", "Stock", "4")),
        ("Price,Colour,Name\n9,teal,Corvo\n", ("Corvo", "Price", "9")),
        # These go on with the first table.
        ("Corvo,teal,TBD\nDunlin,grey,4\n", ("Corvo", "Price", "TBD")),
        ("Corvo,Teal,-\nDunlin,grey,4\n", ("Dunlin", "Price", "4")),
        ("Corvo,Teal,Free\nDunlin,red,4\n", ("Corvo", "Price", "Free")),
        ("Corvo,n/a,n/a\nDunlin,grey,4\n", ("Dunlin", "Price", "4")),
        ("Corvo,teal\nDunlin,grey\n", ("Corvo", "Colour", "teal")),
    ],
)
def test_a_second_table_has_its_own_header(save, second, expected):
    found = cells(save(f"Name,Colour,Price\nAlder,red,5\nBrisa,blue,7\n\n{second}"))
    assert found[:2] == [("Alder", "Colour", "red"), ("Alder", "Price", "5")]
    assert expected in found


KINDS = {
    "Colour": ["red", "dark blue", "Teal", "n/a", ""],
    "Maker": ["Veld", "Orsk Works", "IKO", "Dun", "Elm", ""],
    "Price": ["5", "12.50", "2024", "Free", "TBD", "n/a", ""],
    "Seats": ["1", "20", "Unlimited", "-", ""],
    "Sold": ["2024-03-01", "2023", "never", ""],
    "Notes": ["It is oiled by hand.", "see above", "New", ""],
}


@given(st.data(), st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=4, unique=True))
def test_no_record_of_a_plain_table_is_taken_for_a_header(tmp_path, data, columns):
    names = ["Alder", "Brisa", "Corvo", "Dunlin", "Elmet"][: data.draw(st.integers(1, 5))]
    rows = [[name, *(data.draw(st.sampled_from(KINDS[c])) for c in columns)] for name in names]
    header = [data.draw(st.sampled_from(["Name", "Plan", ""])), *columns]
    (path := tmp_path / "t.csv").write_text(table([header, *rows]))
    (found,) = ((each.header.cells, [row.cells for row in each.rows]) for each in read_tables(path))
    assert found == (header, rows)


def test_two_tables_are_told_apart_by_their_titles(save):
    path = save("Spring\nName,Price\nAlder,5\n\nAutumn\nName,Price\nAlder,7\n")
    prices = [(fact.lead, fact.reading) for fact in sheet_facts(path) if fact.path == "Price"]
    assert prices == [("Alder, Spring", "Price: 5"), ("Alder, Autumn", "Price: 7")]


def test_a_graph_reads_each_table_and_loses_no_triple_at_an_empty_row(save):
    path = save("Name,Price\nAlder,5\n\nsubject,predicate,object\nAlder,maker,Veld\n")
    assert [t[:3] for t in table_triples(path)] == [
        ("Alder", "price", "5"),
        ("Alder", "maker", "Veld"),
    ]
    path = save("alder,weight,5\n\nbrisa,maker,veld\ncorvo,weight,4\n\ndun,kind,cot\nelm,age,3\n")
    assert len(list(table_triples(path))) == 5
    assert len(list(table_triples(save("Ada,knows,Ben\nBen,knows,Ada\n")))) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name,Size,\n,Width,Height\nA,1,2\nB,3,4\n", ":2: this looks like a second row of head"),
        ("Sales,2023,,2024,\nName,Q3,Q4,Q1,Q2\nA,1,2,3,4\n", ":2: this looks like a second row"),
        ("Sales,Old,,New,\nName,Q1,Q2,Q1,Q2\nA,1,2,3,4\n", ":2: this looks like a second row"),
        ("Fruit,Maker\nApple,Veld\n\nCity,Land\nOslo,Norway\n", ":4: this could be a record or"),
        ("Staff,Spring\nWho,Role,City\nAda,Cook,Orsk\n", ":2: the row has 3 cells, and the header"),
    ],
)
def test_a_layout_that_reads_two_ways_is_refused(save, text, message):
    with pytest.raises(factcheck.InputError, match=message):
        cells(save(text))


SALES = "Region,Sales,Staff\nNorth,120,4\nSouth,200,7\nWest,310,9\n"


@pytest.mark.parametrize(
    ("last", "records"),
    [
        ("Total,630,20", 3),
        ("\nGrand total:,631,", 3),
        (",630,20", 3),
        ("Gesamt,630,20", 3),
        ("Total,630,all staff", 3),
        ("Total (3 regions),630,20\nAverage,210,6.67", 3),
        ("Subtotal,630,20\nEast,5,1\nSubtotal,5,1\nTotal,635,21", 4),
        ("\nSource: the yearly report", 3),
        ("Total,150,5", 4),
        ("Total Recall,990,30", 4),
        ("East,630,8", 4),
        ("Average,40,2", 4),
    ],
)
def test_a_total_row_or_a_note_is_no_record(save, last, records):
    path = save(SALES + last)
    assert [column for _, column, _ in cells(path)].count("Sales") == records
    path = save(SALES.replace("Region", "Name") + last)
    assert [triple.relation for triple in table_triples(path)].count("sales") == records


@pytest.mark.parametrize("given_as", ["context", "kg"])
def test_a_total_row_bears_out_the_total_and_no_record(checker, save, given_as):
    reference = {given_as: save(SALES.replace("Region", "Name") + "Total,630,20")}
    assert checker.check("Total sales are 630.", **reference).passed
    assert not checker.check("Total sales are 360.", **reference).passed
    assert not checker.check("North's sales are 630.", **reference).passed


def test_a_currency_column_joins_its_price(save):
    path = save('id,name,price,currency\nA-1,Alder,"1,200",EUR\n')
    (price,) = (fact for fact in sheet_facts(path) if fact.path == "price")
    assert (price.text, price.reading, price.source) == ('price: "1,200"', "price: €1200", "A-1")


def test_a_table_of_names_and_values_reads_as_one_record(save):
    (fact,) = sheet_facts(save("name,value\ntimeout,30\n"))
    assert fact.reading == "timeout: 30"


def test_a_long_cell_is_read_by_the_sentence(save):
    care = "It is oiled by hand before it is sent out. " * 3
    path = save(f"Name,Care\nAlder,{care}\n")
    factcheck.check("Alder is oiled.", context=path, scorer=(scorer := ConstantScorer(1)))
    fact = scorer.seen[0].evidence[-1]
    assert (fact.lead, fact.reading) == ("Alder, Care", care[:42])


@pytest.mark.parametrize(
    "text",
    [
        ",response\n0,It is red.\n1,It is 1.250 m.\n",
        "Run 7,2024-01-01\nresponse,context\nIt is red.,Red.\nIt is 1.250 m.,Long.\n",
        "Model,small\nJudge,none\n\nid,response,context\na,It is red.,R\n\nb,It is 1.250 m.,L\n",
        "response,context\nIt is red.,Red.\ncontext,response\nLong.,It is 1.250 m.\n",
        "response,context\nIt is red.,Red.\n\nid,contexts,answer\nb,Long.,It is 1.250 m.\n",
    ],
)
def test_row_files_find_their_headers_too(save, text):
    path = save(text)
    assert [row.response for row in read_rows(path)] == ["It is red.", "It is 1.250 m."]
    assert count_rows(path) == 2


def test_a_row_file_loses_no_row_and_no_column(save):
    rows = list(read_rows(save("response\nIt is red, or pink.\nIt is big, or not.\n")))
    assert ["the row has 2 cells" in row.error for row in rows] == [True, True]
    with pytest.raises(factcheck.InputError, match=':1: two columns are called "response"'):
        list(read_rows(save("response,Response\nIt is red.,It is blue.\n")))


def test_two_columns_of_one_name_are_both_read(tmp_path):
    (path := tmp_path / "list.csv").write_text("Name,Colour,Colour,\nAlder,red,blue,\n")
    facts = factcheck.Checker(context=path).facts("What colour is Alder?")
    assert facts == ["Name: Alder", "Alder: Colour: red", "Alder: Colour: blue"]


@pytest.mark.parametrize(
    ("record", "reading"),
    [
        ({"Price (£)": "189"}, "Price: £189"),
        ({"weight_kg": 4.2}, "weight: 4.2 kg"),
        ({"warrantyYears": 2}, "warranty: 2 years"),
        ({"birth_year": 1990}, "birth year: 1990"),
        ({"temp_min": 4}, "temp min: 4"),
        ({"price": 5, "currency": "EUR"}, "price: €5"),
        ({"stock": 5, "currency": "EUR"}, "stock: 5"),
        ({"width": {"value": 3, "unit": "cm"}}, "width: value: 3 cm"),
    ],
)
def test_a_unit_joins_its_number(record, reading):
    assert reading in factcheck.Checker(context=record).facts(reading)


CATALOGUE = [
    {"SKU": f"FN-{100 + n}", "Product name": f"{first} {second}", "Price (£)": 10 * n + 9}
    for n, (first, second) in enumerate(
        (a, b)
        for a in "Alder Brisa Corvo Dunlin Elmet Farrow Isla".split()
        for b in "Desk Stool Bench Cot Mirror Shelf".split()
    )
]


@pytest.mark.parametrize("name", ["The Brisa Bench", "FN-108"])
def test_another_records_value_supports_nothing(checker, name):
    assert checker.check(f"{name} costs £89.", context=CATALOGUE).passed
    (claim,) = checker.check(f"{name} costs £79.", context=CATALOGUE).flagged
    assert claim.evidence[0].text == "Price (£): 89"


def test_another_rows_value_is_contradicted(checker):
    table = "| Ticket | Price |\n|---|---|\n| Adult | $30 |\n| Child | $12 |\n"
    (claim,) = checker.check("Child is $30.", context=table).flagged
    assert (claim.verdict, claim.correction) == ("contradicted", "$12")


def test_prose_in_another_record_still_counts(checker):
    article = {"title": "Care", "body": "Every Brisa Bench is oiled by hand before it is sent out."}
    assert checker.check("The Brisa Bench is oiled by hand.", context=[*CATALOGUE, article]).passed


def test_a_plain_name_outranks_a_qualified_one():
    record = {"name": "Ada", "company_name": "Veld", "age": 40}
    assert "Ada: age: 40" in factcheck.Checker(context=record).facts("What age?")


@pytest.mark.parametrize("price", ["1250", "1.25"])
def test_a_cell_that_reads_two_ways_passes_no_claim_with_any_scorer(tmp_path, price):
    (path := tmp_path / "plans.csv").write_text("name;price\nCorvo;1.250\n")
    report = factcheck.check(
        f"The price of Corvo is {price}.", context=path, scorer=ConstantScorer(1)
    )
    assert "is no evidence" in report.flagged[0].evidence[0].text
