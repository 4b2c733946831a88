"""Citations and names in code, which must exist in the reference."""

import pytest
from fakes import ConstantScorer, OverlapScorer

import factcheck

PASSAGES = ["The mill grinds rye.", "The ferry carries bicycles."]
LABELLED = {
    "by place": PASSAGES,
    "in brackets": [f"[{n}] {text}" for n, text in enumerate(PASSAGES, 1)],
    "in one text": "\n\n".join(f"Source {n}: {text}" for n, text in enumerate(PASSAGES, 1)),
    "by name": [factcheck.Passage(text, f"doc{n}") for n, text in enumerate(PASSAGES, 1)],
}


def faults(text, context, scorer=None):
    report = factcheck.check(text, context=context, scorer=scorer or OverlapScorer())
    return [(text[claim.start : claim.end], claim.reason) for claim in report.flagged]


@pytest.mark.parametrize("context", LABELLED.values(), ids=LABELLED)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The ferry carries bicycles [2].", []),
        ("The ferry carries bicycles [1, 2].", []),
        ("The ferry carries bicycles.[1][2]", []),
        ("The mill grinds rye [1], and the ferry carries bicycles [2].", []),
        ("The ferry carries bicycles [1].", [("[1]", "source does not support")]),
        ("The ferry carries bicycles [^7].", [("[^7]", "source not found")]),
        ("The mill grinds rye (Source 2).", [("2", "source does not support")]),
        ("The mill grinds rye. (Source 2)", [("2", "source does not support")]),
        ("According to passage 3, the mill grinds rye.", [("3", "source not found")]),
    ],
)
def test_a_citation_must_exist_and_support_its_words(context, text, expected):
    assert faults(text, context) == expected


@pytest.mark.parametrize(
    ("name", "reasons"),
    [("ferry.md", []), ("mill.md", ["source does not support"]), ("bus.md", ["source not found"])],
)
def test_a_file_name_is_a_citation(tmp_path, name, reasons):
    for file, text in zip(("mill.md", "ferry.md"), PASSAGES, strict=True):
        (tmp_path / file).write_text(text)
    found = faults(f"The ferry carries bicycles (Source: {name}).", tmp_path)
    assert found == [(name, reason) for reason in reasons]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Passage 1 states that the ferry carries bicycles.", []),
        ("The mill grinds rye [0]. The ferry carries bicycles [1].", []),
        ("The mill grinds rye [0]. The mill grinds rye [1].", [("[1]", "source does not support")]),
    ],
)
def test_passages_without_labels_may_count_from_zero(text, expected):
    assert faults(text, PASSAGES) == expected


def test_a_record_may_name_its_own_file():
    records = [
        {"file": "mill.pdf", "text": PASSAGES[0]},
        {"file": "ferry.pdf", "text": PASSAGES[1]},
    ]
    assert not faults("The ferry carries bicycles. *(ferry.pdf)*", records)
    wrong = faults("The ferry carries bicycles. *(mill.pdf)*", records)
    assert wrong == [("mill.pdf", "source does not support")]


@pytest.mark.parametrize(
    ("ports", "passed"), [("80, 81", True), ("21, 23", False), ("1, 2", False)]
)
def test_a_list_of_numbers_stays_in_the_claim(checker, ports, passed):
    context = ["The proxy listens on ports [80, 81].", "It runs as root."]
    assert checker.check(f"The proxy listens on ports [{ports}].", context=context).passed == passed


API = """Connect like this:

```python
client = ferrykit.Client(region="eu", max_retries=2)
client.book(route, seats=1)
```

From a shell, run `ferry book --route ID --dry-run`.
"""


@pytest.mark.parametrize(
    ("text", "unknown"),
    [
        ("Call `client.book(route, seats=2)`.", []),
        ("Call `client.book(route, passengers=2)`.", ["passengers"]),
        ("Call `client.reserve(route)`.", ["reserve"]),
        ("Set `retry_limit`.", ["retry_limit"]),
        ("Pass `--force`.", ["--force"]),
        ('```py\nc = ferrykit.Client(\n    region="us",\n    timeout=5,\n)\n```', ["timeout"]),
        ('```py\nprint(json.dumps(client.book(x), indent=2), end="ferrykit.no()")\n```', []),
        ("```sh\nferry book --route 4 --quiet | grep --color x\n```", ["--quiet"]),
    ],
)
def test_a_name_in_code_must_be_in_the_api(text, unknown):
    assert faults(text, API, ConstantScorer(1)) == [(name, "name unknown") for name in unknown]


def test_a_number_that_cannot_be_followed_is_listed_as_skipped(tmp_path):
    (tmp_path / "ferry.md").write_text(PASSAGES[1])
    report = factcheck.check(
        "The ferry carries bicycles [7].", context=tmp_path, scorer=OverlapScorer()
    )
    assert [(each.text, each.reason) for each in report.skipped] == [("[7]", "source")]


@pytest.mark.parametrize(
    ("part", "reasons"),
    [
        ("Clause 4", []),
        ("clause 4.1", []),
        ("Clause 9", ["source does not support"]),
        ("Clause 12", ["source not found"]),
        ("page 3", []),
    ],
)
def test_a_numbered_part_of_the_reference_must_say_what_is_put_down_to_it(part, reasons):
    lease = "Clause 4. Bills.\n\nClause 4.1: The tenant pays for water.\n\nClause 9. We mend roofs."
    found = faults(f"According to {part}, the tenant pays for water.", lease)
    assert found == [(part, reason) for reason in reasons]


@pytest.mark.parametrize("form", ["([{0}](docs/{0}))", "([{0}](docs/{0}), p. 3)", "(docs/{0})"])
def test_a_link_to_a_file_is_a_citation_and_no_claim(tmp_path, form):
    for file, text in zip(("mill_2024.md", "ferry_2024.md"), PASSAGES, strict=True):
        (tmp_path / file).write_text(text)
    right, wrong = (
        faults(f"The ferry carries bicycles {form.format(name)}.", tmp_path)
        for name in ("ferry_2024.md", "mill_2024.md")
    )
    assert (right, [reason for _, reason in wrong]) == ([], ["source does not support"])
