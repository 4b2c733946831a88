"""What tests/test_install.py runs in a plain install: it makes each dependency do its work."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import extractors
import factcheck
import factcheck.extractors
from factcheck.cli import main
from factcheck.extractors.parser import Parser
from factcheck.graph_models import encoder, hub
from factcheck.llm import LLM

assert extractors.MINE and "site-packages" in factcheck.extractors.__file__
assert not any(map(find_spec, ["transformers", "fastapi", "ray", "pytest"]))

reference = "# Harlow\n\nThe bridge cost $48 million. It is 1.2 km long, and has 21 piers."
checker = factcheck.Checker(context=reference)
true, false, foreign = checker.check_many(
    [
        "The bridge is 1,200 metres long. It has twenty-one piers.",
        "The bridge cost $84 million.",
        "Die Brücke wurde im letzten Jahr von der Stadt für den Verkehr geschlossen.",
    ]
)
assert true.passed, true
assert "<iframe" in true._repr_html_()
assert [false.response[claim.start : claim.end] for claim in false.flagged] == ["$84 million"]
assert foreign.flagged and not foreign.error

# Lowest or highest, the tokenizer gives the ids and offsets that the weights were fitted on.
pair = encoder.load_tokenizer().encode("Café №5 [SEP]", "cost  $48.")
assert pair.ids == [1, 16709, 585, 524, 287, 74606, 592, 2, 751, 419, 5354, 260, 2]
assert pair.offsets[1:7] == [(0, 4), (4, 6), (6, 7), (7, 9), (9, 12), (12, 13)]
assert pair.offsets[8:12] == [(0, 4), (5, 7), (7, 9), (9, 10)]

assert LLM(sys.argv[1], "m").chat([{"role": "user", "content": "Hello"}]) == "Hello."
ask = factcheck.wrap(lambda prompt: false.response, context=reference, on_fail="redact")
assert "$84" not in ask("What did it cost?")


def status_of(command):
    sys.argv = ["factcheck", *command.split()]
    try:
        main()
    except SystemExit as stop:
        return stop.code


assert status_of("index examples/company.ttl -o index") == 0
assert status_of("check examples/answer.md --kg index") == 1
assert status_of("batch examples/rows.jsonl -o reports.jsonl") == 0
assert status_of("report reports.jsonl -o report.html") == 0
assert status_of("gate examples/answer.md --kg examples/company.ttl") == 1
assert status_of("check --no-such-option") == 2

# Each download client fetches something small into an empty cache.
os.environ["FACTCHECK_HOME"] = str(Path("models").resolve())
assert Parser().parse(["It rained."])[0][1].dep_ == "ROOT"
config = {"config.json": encoder._FILES["config.json"]}
assert hub.hub_folder("config", encoder.REPOSITORY, encoder._REVISION, config).is_dir()
