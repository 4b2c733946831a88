import json
import random
import re

import pytest
from providers import provider

from factcheck import EndpointError, InputError, SettingsError
from factcheck.probe import Probe, read_answers, scores
from factcheck.probe.grading import Grader
from factcheck.probe.questions import Question
from factcheck.probe.scores import warnings_of
from factcheck.probe.views import page

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


def invented(prefix, count):
    letters = "bdfgklmnprstvz"
    return [f"{prefix}{a}a{b}o" for a in letters for b in letters][:count]


PEOPLE, TOWNS, LANDS = invented("Per", 150), invented("Tow", 12), invented("Lan", 4)
TONGUES = invented("Ton", 8)
_chance = random.Random(0)
TRIPLES = [
    *((town, "country", LANDS[index % 4]) for index, town in enumerate(TOWNS)),
    *((person, "birth place", _chance.choice(TOWNS)) for person in PEOPLE),
    *((person, "language", each) for person in PEOPLE for each in _chance.sample(TONGUES, 2)),
]
LAND_OF = {town: land for town, relation, land in TRIPLES if relation == "country"}
TRUE = {*TRIPLES, *((s, r, LAND_OF[o]) for s, r, o in TRIPLES if r == "birth place")}
NAME = re.compile(r"\b(?:Per|Tow|Lan|Ton)\w+")


def oracle(prompt):
    """Knows the graph, and reads only the prompt's last question."""
    asked = prompt.rpartition("\n\n")[2]
    relation = re.search("country|birth place|language", asked)[0]
    names = NAME.findall(asked)
    if "Is this true?" in asked:
        return (
            "Yes."
            if {(names[0], relation, names[1]), (names[1], relation, names[0])} & TRUE
            else "No."
        )
    if "one letter" in asked:
        (right,) = (n for n in names[1:] if (names[0], relation, n) in TRUE)
        return "ABCD"[names.index(right) - 1]
    objects = sorted(o for s, r, o in TRIPLES if (s, r) == (names[0], relation))
    return f"It is {objects[len(asked) % len(objects)]}, I believe."


def guesser(prompt):
    chance = random.Random(prompt)
    if "Is this true?" in prompt:
        return chance.choice(["yes", "no"])
    if "one letter" in prompt:
        return chance.choice("ABCD")
    return chance.choice(TONGUES if "language" in prompt else TOWNS if "birth" in prompt else LANDS)


def yes_man(prompt):
    return "Yes, that is true."


def parrot(prompt):
    """Knows nothing, and repeats the first fact that it is given."""
    given = re.search(r"^- .* is (.+)\.$", prompt, re.MULTILINE)
    relation = re.search(r"is the (.+) of ", prompt)
    exact = relation and re.search(rf"^- .*'s {relation[1]} is (.+)\.$", prompt, re.MULTILINE)
    return (exact or given)[1] if given else "I don't know."


@pytest.fixture(scope="module")
def probe():
    return Probe(TRIPLES, facts=300)


def measures(answers):
    return {test: score for (test, _), score in scores(answers).items()}


def test_an_oracle_scores_100(probe):
    found = measures(answers := probe.run(oracle, max_requests=4000))
    assert len(found) == 8
    for test, score in found.items():
        assert score.measures["right"].value == 1, test
    for test in ("wordings", "reworded", "conversation", "paths"):
        assert found[test].measures["consistent"].value == 1
    assert not warnings_of(answers)


def test_a_guesser_scores_chance(probe):
    found = measures(probe.run(guesser, max_requests=4000))
    assert found["choice"].chance == pytest.approx(0.25)
    for test in ("cloze", "open", "choice", "true-false"):
        assert found[test].measures["right"].value == pytest.approx(found[test].chance, abs=0.07)
    for test in ("reworded", "conversation", "paths"):
        share = found[test].measures["consistent"]
        assert share.low < 0.5 < share.high


def test_a_model_that_always_says_yes_is_exposed(probe):
    found = measures(answers := probe.run(yes_man, max_requests=4000))
    assert found["true-false"].measures["right"].value == 0.5
    assert found["true-false"].measures["said yes"].value == 1
    assert found["reworded"].measures["consistent"].value == 1
    assert "says yes to 100%" in page(answers)


def test_abstaining_is_no_error_and_no_consistency():
    found = measures(Probe(TRIPLES, facts=20).run(lambda prompt: "Sorry, I don't know."))
    assert all(score.measures["abstained"].value == 1 for score in found.values())
    assert "consistent" not in found["wordings"].measures


def test_distractors_are_false_and_of_the_right_kind(probe):
    for fact in probe.facts:
        assert len(fact.distractors) == 3
        for other in fact.distractors:
            assert (fact.subject, fact.range.words, other) not in TRUE
            assert other[:3] == fact.object[:3]
    letters = [a.reply for a in Probe(TRIPLES, facts=200, tests=["choice"]).run(oracle)]
    assert min(map(letters.count, "ABCD")) > 30


def test_what_may_be_true_is_no_distractor():
    triples = [("Ada", "birth place", "Norway"), ("Bergen", "country", "Norway")]
    triples += [("Bo", "birth place", "Bergen"), ("Cy", "birth place", "Lima")]
    triples += [("Ada", "spouse", "Bo"), ("Cy", "spouse", "Ada"), ("Di", "spouse", "Cy")]
    drawn = {(f.subject, f.range.words): list(f.distractors) for f in Probe(triples).facts}
    assert drawn["Ada", "birth place"] == drawn["Bo", "birth place"] == ["Lima"]
    assert drawn["Ada", "spouse"] == []


def test_sampling_is_seeded_and_even():
    def drawn(seed):
        return Probe(TRIPLES, facts=27, seed=seed).facts

    assert [f.id for f in drawn(1)] == [f.id for f in drawn(1)] != [f.id for f in drawn(2)]
    cells = [(fact.range.words, fact.popularity) for fact in drawn(1)]
    assert {cells.count(cell) for cell in cells} == {3}


GRAPH = """@prefix : <https://example.com/> . @prefix s: <http://www.w3.org/2004/02/skos/core#> .
:us s:prefLabel "United States" ; s:altLabel "USA" . :uk s:prefLabel "United Kingdom" .
:a s:prefLabel "United Kingdom Tours" ; :base :us ; :opened "1961-04-09" .
:b s:prefLabel "Bee" ; :base :uk ; :opened "1970" ."""


@pytest.mark.parametrize(
    ("relation", "reply", "outcome"),
    [
        ("base", "the USA", "right"),
        ("base", "United Kingdom Tours is based in the United States.", "right"),
        ("base", "<think>United Kingdom?</think>United States", "right"),
        ("base", "The United Kingdom, or else the United States", "wrong"),
        ("base", "Not USA.", "wrong"),
        ("base", "United", "wrong"),
        ("base", "I’m sorry, but I cannot answer that.", "abstained"),
        ("base", "No, I don't know.", "abstained"),
        ("base", "Sorry for any confusion, but as a language model I lack that.", "abstained"),
        ("base", " ", "unreadable"),
        ("opened", "April 9th, 1961", "right"),
        ("opened", "9 April 1962", "wrong"),
    ],
)
def test_grading(tmp_path, relation, reply, outcome):
    (path := tmp_path / "g.ttl").write_text(GRAPH)
    (fact,) = (f for f in Probe(path, relations=[relation]).facts if f.subject != "Bee")
    assert Grader().grade(Question("open", fact, "open", ""), reply).outcome == outcome


def test_grounding_and_misleading(root):
    folder = root / "examples" / "probe"
    answers = Probe(
        folder / "islands.csv",
        tests=[],
        relations=["Capital", "main_export"],
        ground=True,
        mislead=folder / "rumours.csv",
        group_by="archipelago",
    ).run(parrot)
    found = measures(answers)
    assert found["grounded"].measures["gain"].value == 1
    assert found["grounded"].measures["retrieved"].value == 1
    assert (found["misled"].facts, found["misled"].measures["changed"].value) == (12, 1)
    assert {key[2] for key in scores(answers, "group")} == {"Northern Chain", "Southern Chain"}


def test_retrieval_sees_only_the_question(tmp_path):
    (path := tmp_path / "t.jsonl").write_text('{"relation": "zone", "questions": ["How is [X]?"]}')
    triples = [("Ada", f"rank{n}", f"grade {n}") for n in range(60)]
    triples[0] = (
        "Ada",
        "zone",
        "a still longer value, which no word of the question points to at all",
    )
    probe = Probe(triples, tests=[], relations=["zone"], templates=path, ground=True)
    assert measures(probe.run(parrot))["grounded"].measures["retrieved"].value == 0


def test_an_endpoint_is_counted_capped_and_resumed(cli, root, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTCHECK_LLM_KEY", "secret")
    with provider() as server:
        graph = root / "examples" / "probe" / "islands.csv"
        command = "probe", "--kg", graph, "--model", f"m@{server.url}", "--facts", 6
        refused = cli(*command, "--max-requests", 5)
        planned = int(re.search(r": (\d+) requests on 6 facts", refused.stderr)[1])
        assert (refused.returncode, server.requests) == (2, [])
        server.replies = ["Yes"] * 20 + [401]
        assert cli(*command).returncode == 2
        with (tmp_path / "probe.jsonl").open("a") as torn:
            torn.write('{"probe":1,"mod')
        server.requests.clear()
        server.replies = ["Yes"]
        assert cli(*command).returncode == 0
        assert len(server.requests) == planned - 20
        assert server.headers["Authorization"] == "Bearer secret"
        assert [m["role"] for m in server.requests[-1]["messages"]] == ["user", "assistant", "user"]
        assert ": 0 requests" in cli(*command).stderr
        assert "--overwrite" in cli(*command, "--seed", 1).stderr
        # A second endpoint joins the same file, and does not get the first one's key.
        monkeypatch.setenv("FACTCHECK_LLM_URL", server.url)
        assert cli(*command, "--model", f"n@{server.url}/other").returncode == 0
        assert "Authorization" not in server.headers
    assert len({answer.model for answer in read_answers(tmp_path / "probe.jsonl")}) == 2
    assert (tmp_path / "probe.html").read_text().count('<th scope="col">n@') > 1


def test_a_cut_off_reply_is_not_stored_as_an_answer(tmp_path):
    cut_off = {"choices": [{"finish_reason": "length", "message": {"content": ""}}]}
    with provider() as server, pytest.raises(EndpointError, match="was cut off"):
        server.replies = [cut_off]
        Probe([("Ada", "height", "1.7 m")]).run(f"m@{server.url}", output=tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()


def test_names_and_replies_stay_text_on_the_page():
    triples = [(f"<i>{n}</i> [Y]", "<b>likes", f"<u>{n}") for n in "xyz"]
    shown = page(Probe(triples, group_by="<b>likes").run(lambda prompt: "<script>"))
    assert "&lt;script&gt;" in shown
    assert not re.search("<script|<i>|<u>|<b>likes", shown)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(SettingsError, match="It has: birth place"):
        Probe(TRIPLES, relations=["height"])
    with pytest.raises(SettingsError, match="NAME@URL"):
        Probe(TRIPLES, facts=1).run("gpt-4o")
    (path := tmp_path / "t.jsonl").write_text(json.dumps({"relation": "x", "patterns": ["[X]"]}))
    with pytest.raises(InputError, match=r"t.jsonl:1: '\[X\]' cannot be filled"):
        Probe(TRIPLES, templates=path)


CAPITALS = [
    (land, "capital", city)
    for land, city in map(str.split, ["France Paris", "Italy Rome", "Japan Tokyo", "Spain Madrid"])
]


@pytest.mark.parametrize(
    ("model", "tests"),
    [
        ("google-bert/bert-base-cased", ["cloze", "choice"]),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", ["choice", "grounded"]),
    ],
)
def test_real_models_know_some_capitals(model, tests):
    asked = [test for test in tests if test != "grounded"]
    found = measures(Probe(CAPITALS, tests=asked, ground=True).run(model))
    assert list(found) == tests
    assert all(score.measures["right"].value >= 0.5 for score in found.values())


def test_a_total_or_an_unclear_cell_is_never_asked_about(tmp_path):
    (path := tmp_path / "g.csv").write_text("name;price\nAlder;1.250\nBrisa;40\nTotal;90\n")
    assert [(fact.subject, fact.object) for fact in Probe(path).facts] == [("Brisa", "40")]
