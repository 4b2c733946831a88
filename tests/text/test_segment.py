import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import texts

from factcheck.text.boundaries import MAX_SENTENCE
from factcheck.text.rewrite import Edit, Rewrite
from factcheck.text.segment import Segmenter, segment


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("It opened. It closed!", ["It opened.", "It closed!"]),
        (
            "Dr. Lee met J. R. Smith in the U.S. in May.",
            ["Dr. Lee met J. R. Smith in the U.S. in May."],
        ),
        ("It is in Goleta, CA. Parking is free.", ["It is in Goleta, CA.", "Parking is free."]),
        ("It cost $4.5 million [1]. Fine.", ["It cost $4.5 million.", "Fine."]),
        ("It cost **$84** million", ["It cost $84 million"]),
        (
            "Read [the guide](https://example.com/a_b_c).",
            ["Read the guide (https://example.com/a_b_c)."],
        ),
        ("The bridge was built by\nKestrel Works.", ["The bridge was built by Kestrel Works."]),
        (
            "a41c9e2 add dark mode\n77d01bf fix export",
            ["a41c9e2 add dark mode", "77d01bf fix export"],
        ),
        ("1. Open it\r\n2. Close it\r\n", ["Open it", "Close it"]),
        ("1974. That was the year.", ["1974.", "That was the year."]),
    ],
)
def test_sentences(text, sentences):
    assert [sentence.text for sentence in segment(text)] == sentences


def test_items_inherit_their_heading_and_introduction():
    text = "# Plans\n\n## Basic\n\nIt includes:\n- email\n\n## Pro\n- phone"
    leads = {sentence.text: sentence.lead for sentence in segment(text) if sentence.kind == "item"}
    assert leads == {"email": "Basic: It includes", "phone": "Plans: Pro"}


@pytest.mark.parametrize(
    "table",
    [
        "| Name | Cost |\n|---|--:|\n| **Basic** | $9 |",
        "Name | Cost\r\n--- | ---\r\nBasic | $9\r\n",
    ],
)
def test_rows_inherit_their_header(table):
    header, row = segment(table)
    assert (header.kind, row.text) == ("header", "Name: Basic; Cost: $9")
    assert [table[slice(*row.locate(span))] for _, span in row.cells] == ["Basic", "$9"]


def test_a_fence_hides_code_but_not_prose():
    found = segment("```python\nx = cost(84)\nThe bridge opened in 1984.\n```")
    assert [sentence.text for sentence in found if sentence.kind != "code"] == [
        "The bridge opened in 1984."
    ]


def test_a_stream_gives_sentences_before_it_ends():
    segmenter = Segmenter()
    assert [s.text for s in segmenter.feed("It opened in 1974. It is a long bridge that")] == [
        "It opened in 1974."
    ]


@settings(max_examples=600)
@given(texts, st.integers(1, 30))
def test_pieces_give_the_same_sentences(text, size):
    segmenter = Segmenter()
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    streamed = [sentence for piece in pieces for sentence in segmenter.feed(piece)]
    assert streamed + segmenter.close() == segment(text)


@settings(max_examples=600)
@given(texts | st.text())
def test_sentences_are_in_order_and_hold_every_word(text):
    rest, position = "", 0
    for sentence in segment(text):
        assert position <= sentence.start < sentence.end <= len(text)
        assert text[sentence.start : sentence.end] == sentence.plain.source
        assert len(sentence.plain.source) <= MAX_SENTENCE + 20
        rest += text[position : sentence.start]
        position = sentence.end
    assert not any(character.isalnum() for character in rest + text[position:])


@given(st.text("abc ", max_size=20), st.data())
def test_a_rewrite_maps_kept_characters_back(source, data):
    places = st.integers(0, len(source))
    edits = data.draw(st.lists(st.tuples(places, places, st.text("XY", max_size=3)), max_size=4))
    rewrite = Rewrite(source, [Edit(min(a, b), max(a, b), new) for a, b, new in edits])
    for index, character in enumerate(rewrite.text):
        start, end = rewrite.to_source((index, index + 1))
        assert 0 <= start <= end <= len(source)
        assert character in "XY" or source[start:end] == character
