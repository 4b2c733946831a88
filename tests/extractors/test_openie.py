import pytest
from fakes import ConstantScorer

import factcheck


def claims(text, question=None):
    return factcheck.check(
        text, context="A fact.", question=question, scorer=ConstantScorer(1)
    ).claims


@pytest.mark.parametrize(
    ("text", "triple"),
    [
        ("The shop sells bread and cheese.", ("The shop", "sells", "cheese")),
        ("Maria wrote a book and directed a film.", ("Maria", "directed", "a film")),
        ("Maria Costa, a chemist, won.", ("Maria Costa", "is", "a chemist")),
        ("The famous Tower Bridge opened in 1894.", ("The Tower Bridge", "is", "famous")),
        ("The hall was built by monks.", ("The hall", "was built by", "monks")),
        ("They hired a cook who speaks Greek.", ("a cook", "speaks", "Greek")),
        ("Maria Costa won a prize. She lives in Rome.", ("Maria Costa", "lives in", "Rome")),
        ("The museum opened in May. It has a cafe.", ("the museum", "has", "a cafe")),
        ("Maria Costa won a prize. Costa moved to Rome.", ("Maria Costa", "moved to", "Rome")),
        ("## Basic plan\n- **Price:** $9", ("Basic plan", "Price", "$9")),
        ("| Plan | Price |\n|---|---|\n| Basic | $9 |", ("Basic", "Price", "$9")),
        ("## Version 2\n- Fixed a crash", ("Version 2", "Fixed", "a crash")),
        ("Maria Costa co-wrote the film.", ("Maria Costa", "co-wrote", "the film")),
        ("No grant pays for Kelpwatch. It starts in May.", ("It", "starts in", "May")),
        ("Restart the router.", ("you", "Restart", "the router")),
    ],
)
def test_triples(text, triple):
    assert triple in [(claim.subject, claim.relation, claim.object) for claim in claims(text)]


def test_negation_modality_and_attribution_are_kept():
    claim = claims("The mayor said that the school may not reopen in June.")[-1]
    assert (claim.subject, claim.relation, claim.object) == (
        "the school",
        "may not reopen in",
        "June",
    )
    assert (claim.negated, claim.modality, claim.attribution) == (True, "may", "The mayor said")


@pytest.mark.parametrize(
    ("question", "answer", "statement"),
    [
        ("Who built the hall?", "Maria Costa.", "Maria Costa built the hall."),
        ("When was the hall built?", "1894", "the hall was built in 1894."),
        ("Is the hall open on Sundays?", "No, it isn't.", "the hall is not open on Sundays"),
        ("Can I pay by card?", "Yes", "you can pay by card"),
        ("Who built the hall?", "Monks built it in 1894.", "Monks built the hall in 1894."),
    ],
)
def test_a_short_answer_is_read_with_its_question(question, answer, statement):
    scorer = ConstantScorer(1)
    factcheck.check(answer, context="A fact.", question=question, scorer=scorer)
    assert scorer.seen[0].claims.statement.text.replace(" it ", " the hall ") == statement


def test_an_empty_it_is_left_alone():
    assert claims("The museum opened. It is wise to book a tour.")[1].subject == "It"
