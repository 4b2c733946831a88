"""A catalogue, however it was saved, gives the same facts or a message that names the cause."""

import pytest

import factcheck
from factcheck.references.sheets import sheet_rows

CLEAN = [
    ["Name", "Weight (kg)", "Launch date"],
    ["Alder", "1234.5", "2024-03-25"],
    ["Brisa", "2.125", "2023-02-01"],
    ["Corvo", "12000", "2022-09-09"],
]
SAVED = {
    "european": "\ufeffSpring list\r\n\r\nName;Weight (kg);Launch date\r\n"
    "Alder;1.234,5;25.03.2024\r\n\r\nBrisa;2,125;01.02.2023\r\nCorvo;12.000;09.09.2022",
    "american": 'Name, Weight (kg), Launch date\nAlder, "1,234.5", 3/25/2024\n'
    'Brisa, 2.125, 2/1/2023\nCorvo, "12,000", 9/9/2022\n',
    "units row": "Name\tWeight\tLaunch date\n\tkg\t\nAlder\t1 234,5\t2024-03-25\n"
    "Name\tWeight\tLaunch date\nBrisa\t2,125\t2023-02-01\nCorvo\t1,2E+4\t2022-09-09\n",
}


def read(tmp_path, text):
    (path := tmp_path / "list.csv").write_text(text, "utf-8", newline="")
    return [line.cells for line in sheet_rows(path)]


@pytest.mark.parametrize("style", SAVED)
def test_the_same_table(tmp_path, style):
    assert read(tmp_path, SAVED[style]) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name;Price\nAlder;1.234\nBrisa;40\n", ":2: 1.234 could be thousands or a decimal"),
        ("Name,Sold\nAlder,01/02/2024\n", ":2: 01/02/2024 could be day first"),
        ("Name,Sold\nA,13/02/2024\nB,02/13/2024\nC,01/02/2024", ":4: 01/02/2024 could be day"),
        ("Name,Sold\nAlder,25/02/24\n", ":2: 25/02/24 has no century"),
        ("Name,launchDate\nAlder,45376\n", ":2: 45376 looks like a spreadsheet's day number"),
        (
            "Name,Size,\n,Width,Height\nA,1,2\nB,3,4\n",
            ":2: this looks like a second row of headers",
        ),
    ],
)
def test_what_could_be_read_two_ways_is_refused(tmp_path, text, message):
    with pytest.raises(factcheck.InputError, match=message):
        read(tmp_path, text)


def test_what_is_no_amount_is_left_alone(tmp_path):
    cells = ["007", "1.2.10", "0117 496 0123", "10.0.0.1", "1,2,3"]
    assert read(tmp_path, f"a;b;c;d;e\n{';'.join(cells)}\n")[1] == cells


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
