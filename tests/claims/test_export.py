"""What the graph of a text supports."""

import pytest

import factcheck
from factcheck.claims.names import Said, full_names
from factcheck.references.kg.sources import open_graph

TEXT = """Critics claim that Norvale Foods pollutes the Dorna.
According to a rival, Kettle Farms bribed an inspector.
Veld Mills cheats farmers, unions say. Veld Mills allegedly hid a report.
If Veld Mills wins the case, it will expand.
Dr. Mira Solberg founded Norvale Foods Ltd in 1998. Solberg was born in Bergen. She owns a boat.
Mira Solberg denied that she sold the factory.
The Polar Research Institute (PRI) hired Jon Tebb. PRI is based in Oslo.
"""


@pytest.fixture
def graph(cli, tmp_path):
    (tmp_path / "a.md").write_text(TEXT)
    (path := tmp_path / "g.ttl").write_text(cli("extract", "a.md", "--format", "turtle").stdout)
    return path


def test_what_somebody_claims_supports_only_that_they_claim_it(graph):
    verdicts = {
        "Norvale Foods pollutes the Dorna.": False,
        "Critics claim that Norvale Foods pollutes the Dorna.": True,
        "Kettle Farms bribed an inspector.": False,
        "According to a rival, Kettle Farms bribed an inspector.": True,
        "Veld Mills cheats farmers.": False,
        "Unions say that Veld Mills cheats farmers.": True,
        "Veld Mills hid a report.": False,
        "Veld Mills allegedly hid a report.": True,
        "Mira Solberg sold the factory.": False,
        "Mira Solberg denied that she sold the factory.": True,
        "Mira Solberg owns a boat.": True,
        "The Polar Research Institute is based in Oslo.": True,
    }
    reports = factcheck.Checker(kg=graph).check_many(list(verdicts))
    assert dict(zip(verdicts, (each.passed for each in reports), strict=True)) == verdicts


def test_a_condition_stays_whole(graph):
    (fact,) = (
        each
        for each in factcheck.Checker(kg=graph).facts("Veld Mills")
        if "wins" in each and each.startswith("Veld")
    )
    assert fact.endswith("If Veld Mills wins the case, it will expand.")


def test_the_mentions_of_one_entity_are_one_node(graph):
    find = open_graph(graph).catalog.find
    for names in (
        ["Dr. Mira Solberg", "Mira Solberg", "Solberg"],
        ["Norvale Foods", "Norvale Foods Ltd"],
        ["Polar Research Institute", "PRI"],
    ):
        assert len({node for name in names for node in find(names)[name].entities}) == 1


@pytest.mark.parametrize(
    "names",
    [
        ["Bergen Foods", "Bergen"],
        ["Veld Ltd", "Veld Inc", "Veld"],
        ["Mr Tebb", "Mrs Tebb", "Tebb"],
        ["Dr. Jon Tebb", "Ana Tebb", "Tebb"],
        ["Mrs Jon Tebb", "Jon Tebb"],
        ["Polar Research Institute", "PRI"],
    ],
)
def test_names_that_may_be_different_things_stay_apart(names):
    found = full_names([Said(name, "a.md", "") for name in names], {})
    assert list(found.values()) == names
