"""Whatever comes in, the parsers give a result or one of our own errors.

FUZZ=20000 runs that many examples of each, from a new seed.
"""

import json
import os
from contextlib import suppress

import penman
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from strategies import texts

import factcheck
from factcheck.extractors.amr_edges import AmrEdges
from factcheck.extractors.llm import LLMExtractor
from factcheck.graph_models.llm import LLMScorer
from factcheck.inputs.row_files import count_rows, read_rows
from factcheck.llm import LLM
from factcheck.probe import Probe
from factcheck.probe.grading import Grader
from factcheck.probe.questions import Question
from factcheck.references.sheets import sheet_facts
from factcheck.text.segment import Segmenter, segment
from factcheck.values import find_values
from factcheck.values.spelling import spell_out

runs = int(os.environ.get("FUZZ", 0))
fuzz = settings(max_examples=runs or 100, derandomize=not runs)
words = st.sampled_from(
    """response context triples messages role content assistant user tool type text id custom_id
    body choices message error system source document tool_result tool_calls function name value
    unit currency question price""".split()
)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | words | texts | st.text()
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4)
)
FAST = factcheck.Checker(extractor="silent", scorer="overlap")


def fails_only_on_input(report):
    assert "failed with" not in (report.error or "")
    assert not (report.error and report.passed)


@fuzz
@given(st.dictionaries(words, values, max_size=4), values)
def test_row_shapes(row, context):
    for report in FAST.check_many([row, {"response": "It is 5 kg.", "context": context}]):
        fails_only_on_input(report)
        json.loads(report.to_json())


@fuzz
@given(st.lists(st.dictionaries(words, values, max_size=3), max_size=2), st.booleans())
def test_chat_logs(parts, in_blocks):
    earlier = [{"role": "user", "content": parts}] if in_blocks else parts
    row = {"messages": [*earlier, {"role": "assistant", "content": "It is."}]}
    fails_only_on_input(*FAST.check_many([row]))


@fuzz
@given(values.map(json.dumps) | texts | st.text(), st.integers(1, 9))
def test_responses(text, size):
    segmenter = Segmenter()
    pieces = [segmenter.feed(text[at : at + size]) for at in range(0, len(text), size)]
    assert [each for piece in [*pieces, segmenter.close()] for each in piece] == segment(text)
    fails_only_on_input(*FAST.check_many([{"response": text, "context": [text, "It is."]}]))


amounts = st.lists(
    st.sampled_from(
        """0 1 12 31 99 1974 000 . , : / - – $ € % ½ ² ٣ İ ſ K e E+ k m bn kg °F mph am pm May
        one twenty hundred million first about over to and v T Z""".split()
        + [" "] * 8
    ),
    max_size=12,
).map("".join)


@fuzz
@given(amounts, amounts)
def test_values(first, second):
    spell_out(first)
    for claimed in find_values(first):
        assert first[slice(*claimed.span)] == claimed.text
        assert claimed.term
        for stated in find_values(second):
            assert not (claimed.follows_from(stated) and claimed.conflicts_with(stated))


@fuzz
@given(st.lists(st.lists(amounts | words, max_size=3), max_size=8), st.sampled_from(",;\t"))
def test_tables(tmp_path, rows, separator):
    (path := tmp_path / "t.csv").write_text("\n".join(map(separator.join, rows)), "utf-8")
    with suppress(factcheck.InputError):
        assert all(fact.source for fact in sheet_facts(path))
        assert count_rows(path) <= len(rows)
        list(read_rows(path))
        factcheck.Checker(context=path, kg=path)


roles = st.sampled_from(
    ":ARG0 :ARG1 :ARG2 :ARG0-of :op1 :op2 :name :polarity :quant :unit :year :month :mod :domain "
    ":time :wiki :condition :value".split()
)
concepts = st.sampled_from(
    "cost-01 say-01 possible-01 and or name person date-entity monetary-quantity bridge "
    "have-org-role-91 multi-sentence amr-unknown".split()
)
constants = st.sampled_from(["-", "13", "1.5", '"Harlow"', '""', "a", "b"])
nodes = st.recursive(
    constants,
    lambda inner: st.builds(
        lambda name, concept, parts: f"({name} / {concept} {' '.join(map(' '.join, parts))})",
        st.sampled_from("abcdefg"),
        concepts,
        st.lists(st.tuples(roles, inner), max_size=3),
    ),
)


@fuzz
@given(nodes.filter(lambda node: node[0] == "("))
def test_amr(notation):
    sentence = "Harlow said the bridge may not cost 13 dollars."
    for found in AmrEdges(penman.decode(notation), sentence):
        spans = filter(None, (part.span for part in found[:3]))
        assert all(0 <= start <= end <= len(sentence) for start, end in spans)


phrases = st.sampled_from(["", " ", "Mira", "was born in", "Graz", "it", "\\", "("]) | st.text()
triple = dict.fromkeys(("subject", "relation", "object", "modality", "attribution"), phrases)
graphs = st.fixed_dictionaries(
    {
        "entities": st.lists(phrases, max_size=2),
        "same_entity": st.just([]),
        "triples": st.lists(st.fixed_dictionaries(triple | {"negated": st.booleans()}), max_size=3),
    }
)
verdict = {
    "claim": st.integers(-1, 2) | phrases,
    "evidence": st.lists(st.integers(-2, 3), max_size=2),
    "verdict": st.sampled_from(["supported", "contradicted", "unsupported"]),
}
verdicts = st.fixed_dictionaries({"verdicts": st.lists(st.fixed_dictionaries(verdict), max_size=2)})


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@settings(fuzz, max_examples=(runs or 400) // 10)
@given((graphs | verdicts | values).map(json.dumps) | st.text())
@example("")
def test_llm_replies(reply):
    llm, row = LLM(lambda prompt: reply), {"response": "Mira was born in Graz.", "context": "No."}
    (extracted,) = factcheck.Checker(extractor=LLMExtractor(llm), scorer="overlap").check_many(
        [row]
    )
    (scored,) = factcheck.Checker(extractor="silent", scorer=LLMScorer(llm)).check_many([row])
    fails_only_on_input(extracted)
    fails_only_on_input(scored)
    assert not extracted.passed
    assert not scored.passed or '"supported"' in reply


(FACT,) = Probe([("Ada", "height", "1.7 m")]).facts


@fuzz
@given(texts | amounts | st.text(), st.sampled_from(["open", "choice", "yes-no"]))
def test_probe_replies(reply, form):
    grade = Grader().grade(Question("open", FACT, form, "", options=(FACT.object,)), reply)
    assert grade.outcome != "right" or grade.answer in ("yes", "1.7 m")
