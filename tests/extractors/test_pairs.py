"""One contract for every extractor with every scorer, each chosen by name.

REBEL and the AMR parser are tiny stand-ins here, and the LLM is a script behind a server.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from select import select

import pytest
import stand_ins
from providers import provider
from scripted_llm import over_http

import factcheck
from factcheck.system import plugins
from factcheck.text.rewrite import overlap

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:transformers")
REFERENCE = [stand_ins.SENTENCE, "The bridge cost $48 million."]
EXTRACTORS = [
    "openie",
    "rebel",
    "amr",
    "llm",
    "openie+rebel",
    "silent",
]  # the last is a third party's


@pytest.fixture(scope="module", autouse=True)
def models(tmp_path_factory):
    rebel = stand_ins.rebel(tmp_path_factory.mktemp("rebel"))
    amr = stand_ins.amr(tmp_path_factory.mktemp("amr"))
    with provider() as server, pytest.MonkeyPatch.context() as patch:
        server.replies = [over_http]
        settings = {"REBEL_MODEL": rebel, "AMR_MODEL": amr, "LLM_URL": server.url, "LLM_MODEL": "m"}
        for name, value in settings.items():
            patch.setenv(f"FACTCHECK_{name}", str(value))
        yield


@pytest.mark.parametrize("scorer", ["gnn", "nli", "llm", "cascade"])
@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_contract(extractor, scorer):
    checker = factcheck.Checker(context=REFERENCE, extractor=extractor, scorer=scorer)
    faults = {
        "Mira Solberg was born in Graz.": "Graz",
        "The bridge cost $84 million.": "$84 million",
        "Camels fly south.": "fly",
    }
    true, *false = checker.check_many([f"Hello! {stand_ins.SENTENCE}", *faults])
    assert (true.passed, true.skipped[0].text) == (True, "Hello!")
    assert {claim.evidence[0].text for claim in true.claims} == {stand_ins.SENTENCE}
    for report, words in zip(false, faults.values(), strict=True):
        start = report.response.index(words)
        assert not report.error
        assert any(
            overlap((claim.start, claim.end), (start, start + len(words)))
            for claim in report.flagged
        )


@pytest.mark.parametrize(
    ("extractor", "relations"),
    [
        ("rebel", ["place of birth"]),
        ("amr", ["bear in"]),
        ("llm", ["was born in"]),
        ("openie+rebel", ["was born in"]),
    ],
)
def test_the_models_triple_is_kept_once_and_its_inventions_are_dropped(
    cli, tmp_path, extractor, relations
):
    (tmp_path / "a.txt").write_text(stand_ins.SENTENCE)
    triples = json.loads(
        cli("extract", "a.txt", "--extractor", extractor, "--format", "json").stdout
    )
    whole = [each for each in triples if each["relation"]]
    assert [(each["subject"], each["relation"], each["object"]) for each in whole] == [
        ("Mira Solberg", relation, "Bergen") for relation in relations
    ]


def test_documents_become_a_graph_that_kg_takes(cli, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.md").write_text(
        '# People\n\nMaria Costa founded "Corvid" Press. She does not own a boat.'
    )
    assert "a.md:3" in cli("extract", "docs").stdout
    (tmp_path / "g.ttl").write_text(cli("extract", "docs", "--format", "turtle").stdout)
    assert "docs/a.md" in (tmp_path / "g.ttl").read_text()
    texts = ["Maria Costa founded Corvid Press.", "Maria Costa owns a boat."]
    assert [report.passed for report in factcheck.Checker(kg="g.ttl").check_many(texts)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("extractor", "missing", "command"),
    [
        ("amr", "amrlib", "pip install '.[amr]'"),
        ("rebel", "transformers", "pip install '.[rebel]'"),
        ("amr", "FACTCHECK_AMR_MODEL", "curl -L"),
        ("rebel", "FACTCHECK_REBEL_MODEL", "factcheck download --extractor rebel"),
        ("llm", "FACTCHECK_LLM_MODEL", "export FACTCHECK_LLM_URL"),
    ],
)
def test_what_is_missing_names_its_command(cli, monkeypatch, tmp_path, extractor, missing, command):
    monkeypatch.setattr(plugins, "_instances", {})
    if missing.isupper():
        monkeypatch.setenv(missing, "" if extractor == "llm" else str(tmp_path))
    else:
        monkeypatch.setitem(sys.modules, missing, None)
    result = cli("download", "--extractor", extractor, "--scorer", "overlap")
    assert (result.returncode, command in result.stderr) == (2, True)


@pytest.mark.parametrize("extractor", ["amr", "rebel"])
def test_a_damaged_model_is_named(cli, monkeypatch, tmp_path, extractor):
    setting = f"FACTCHECK_{extractor.upper()}_MODEL"
    folder = shutil.copytree(os.environ[setting], tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"cut off")
    monkeypatch.setenv(setting, str(folder))
    monkeypatch.setattr(plugins, "_instances", {})
    result = cli("download", "--extractor", extractor, "--scorer", "overlap")
    assert (result.returncode, "cannot be loaded" in result.stderr) == (2, True)


LOAD_OFFLINE = """
import sys, factcheck
from factcheck.extractors import amr, rebel
for load in (lambda: amr.AmrExtractor(sys.argv[1]), lambda: rebel.RebelExtractor("owner/model")):
    try:
        load()
    except factcheck.ModelError as error:
        print("factcheck download" in str(error))
amr.AmrExtractor(sys.argv[2])
"""


def test_offline_nothing_is_fetched_and_what_was_is_used(tmp_path):
    """Like amrlib's own parsers, these two name a tokenizer on Hugging Face."""
    parsers = []
    for name in ("missing", "fetched"):
        parsers.append(shutil.copytree(os.environ["FACTCHECK_AMR_MODEL"], tmp_path / name))
        config = json.loads((parsers[-1] / "config.json").read_text())
        config["task_specific_params"]["parse_amr"]["model_name_or_path"] = f"owner/{name}"
        (parsers[-1] / "config.json").write_text(json.dumps(config))
    cached, commit = tmp_path / "hub" / "models--owner--fetched", "a" * 40
    shutil.copytree(parsers[-1], cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    with socket.create_server(("127.0.0.1", 0)) as hub:
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": "0",
            "FACTCHECK_OFFLINE": "1",
        }
        command = [sys.executable, "-c", LOAD_OFFLINE, *parsers]
        with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE) as child:
            while child.poll() is None and not select([hub], [], [], 0.1)[0]:
                pass
            child.kill()
            assert not select([hub], [], [], 0)[0], "it asked Hugging Face"
            assert (child.wait(), child.stdout.read().split()) == (0, [b"True", b"True"])


def test_extract_reads_a_pdf(cli):
    handbook = Path(__file__).parents[1] / "data" / "documents" / "handbook.pdf"
    assert "handbook.pdf" in cli("extract", str(handbook), "--format", "json").stdout
