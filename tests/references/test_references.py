import json
from pathlib import Path

import pytest
from fakes import ConstantScorer

import factcheck


def evidence(text, **references):
    return factcheck.check(text, scorer=ConstantScorer(1), **references).claims[0].evidence[0]


def test_evidence_names_its_source():
    text, passage = "The bridge cost $48 million.", "It is long. The bridge cost $48 million."
    found = evidence(text, context=["Trains run.", passage])
    assert (found.source, found.start, found.end) == ("context[1]", 12, 40)
    assert evidence(text, context=factcheck.Passage(passage, "doc-7")).source == "doc-7"
    found = evidence(text, context={"id": "b1", "bridge": {"cost": "$48 million", "lanes": 4}})
    assert (found.source, found.path) == ("b1", "bridge.cost")


def test_files_and_folders_in_any_mix(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "plans.MD").write_bytes(b"\xef\xbb\xbf# Plans\r\n\r\nBasic costs $9.\r\n")
    (tmp_path / "shops.jsonl").write_text('\n{"name": "Olive Yard", "city": "Tucson"}\n')
    (tmp_path / "stock.csv").write_text("item;count\nkettle;12\n")
    references = {"context": [tmp_path, "Trains run hourly."], "kg": [("Mira", "spouse", "Anton")]}
    sources = [
        Path(evidence(text, **references).source).name
        for text in (
            "Basic costs $9.",
            "Olive Yard is in Tucson.",
            "There is a kettle.",
            "Mira married Anton.",
        )
    ]
    assert sources == ["plans.MD", "shops.jsonl:2", "stock.csv:2", "triples"]


def test_false_differs_from_null():
    record = {"name": "Olive Yard", "terrace": False, "wifi": None}
    verdicts = [
        factcheck.check(f"Olive Yard has {what}.", context=record, scorer=ConstantScorer(0, 1))
        .claims[0]
        .verdict
        for what in ("a terrace", "wifi")
    ]
    assert verdicts == ["contradicted", "unsupported"]


def test_a_long_reference_is_read_to_its_end():
    filler = " ".join(f"Crew {n} cleaned the depot." for n in range(5000))
    found = evidence(
        "The bridge cost $48 million.", context=f"{filler} The bridge cost $48 million."
    )
    assert found.start == len(filler) + 1


def test_a_changed_file_or_record_is_read_again(tmp_path):
    path, record = tmp_path / "a.txt", {"colour": "red"}
    for colour in ("red", "tan"):
        path.write_text(f"The door is {colour}.")
        record["colour"] = colour
        assert colour in evidence("The door has a colour.", context=path).text
        assert colour in evidence("The door has a colour.", context=record).text


@pytest.mark.parametrize(
    "references", [{}, {"context": []}, {"context": [" \n"]}, {"context": {}}, {"kg": []}]
)
def test_no_reference_is_an_error(references):
    with pytest.raises(factcheck.NoReferenceError):
        evidence("It is so.", **references)


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ([7], r"context\[0\] is of type int"),
        ("notes.md", "looks like a file name"),
        (Path("missing.txt"), "missing.txt: no such file"),
        ({"a": {1, 2}}, "the field a is a set"),
        (json.loads('{"a":' * 100 + "1" + "}" * 100), "nested more than"),
    ],
)
def test_bad_context(context, message):
    with pytest.raises(factcheck.InputError, match=message):
        evidence("It is so.", context=context)
