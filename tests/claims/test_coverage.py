"""Nothing unchecked passes: properties of whole reports, with the real extractor."""

import re

import pytest
from fakes import ConstantScorer, SilentExtractor
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import texts

import factcheck

REFERENCE = ["The bridge cost $48 million.", {"name": "B-204", "hours": {"Monday": "9:00-17:00"}}]


@pytest.mark.parametrize("extractor", ["openie", SilentExtractor()], ids=["openie", "silent"])
@settings(max_examples=300)
@given(
    text=texts | st.text(), question=st.sampled_from([None, "Is it open?", "Who built it?", "?"])
)
def test_offsets_fit_and_every_word_is_checked_or_skipped(extractor, text, question):
    checker = factcheck.Checker(extractor=extractor, scorer=ConstantScorer(0.1))
    report = checker.check(text, context=REFERENCE, question=question)
    covered = set()
    for claim in report.claims:
        assert 0 <= claim.sentence[0] <= claim.start < claim.end <= claim.sentence[1] <= len(text)
        covered.update(range(*claim.sentence))
    for skip in report.skipped:
        assert text[skip.start : skip.end] == skip.text
        covered.update(range(skip.start, skip.end))
    assert {match.start() for match in re.finditer(r"[^\W_]", text)} <= covered
    assert report.passed == (not report.claims)


@settings(max_examples=150)
@given(texts)
def test_evidence_offsets_fit_the_passage(passage):
    passage += "\n\nThe bridge opened."
    report = factcheck.check(
        "The bridge cost $48 million.", context=passage, scorer=ConstantScorer(1)
    )
    for evidence in (evidence for claim in report.claims for evidence in claim.evidence):
        assert passage[evidence.start : evidence.end] == evidence.text
