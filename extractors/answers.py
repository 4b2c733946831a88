"""A short answer and its question, joined into one statement."""

import re
from itertools import pairwise

from spacy.tokens import Doc, Token

from factcheck.text.terms import terms_of
from factcheck.text.yes_no import read_yes_no

from .phrases import SUBJECTS, children, is_verb, subject_of

_OTHER_SIDE = {"i": "you", "me": "you", "my": "your", "you": "we", "your": "our"}
_LINKS = {"where": "in", "when": "in", "why": "because of"}
_AUXILIARIES = frozenset(
    "is are was were am do does did can could will would shall should may might must has have "
    "had".split()
)


def last_question(question: str) -> str:
    """Return the sentence of a prompt that asks."""
    asked = re.findall(r"[^.!?\n]{1,300}\?", question[-2000:])
    return str(asked[-1] if asked else question.strip().rpartition("\n")[2][-300:]).strip(" ?")


def polar_answer(
    text: str, question: Doc, is_answer: bool
) -> tuple[int, tuple[str, str, str]] | None:
    """Read a leading yes or no. Return where it ends, and the triple that it asserts."""
    said = read_yes_no(text)
    if not (said and said.stands_apart and len(question)):
        return None
    if question[0].lower_ not in _AUXILIARIES:
        # "Open on Sundays?" is nearly a statement as it is.
        words = _as_answered(question.text)
        triple = ("", "", words) if said.yes else ("it", "is not", f"true that {words}")
        return (said.end, triple) if is_answer and said.is_whole else None
    subject, rest = _split_subject(question, question[0])
    if subject.lower() == "you" and not said.is_whole:
        return None  # "Can you tell me...?" "Yes, ..." promises an answer and asserts nothing
    verb = {"am": "are"}.get(question[0].lower_, question[0].lower_)
    denial = "" if said.yes else " not"
    return said.end, (_as_answered(subject), verb + denial, _as_answered(rest))


def _as_answered(words: str) -> str:
    """Turn the asker's "my bike" into the answerer's "your bike"."""
    return " ".join(
        word
        if word == "I" and before.istitle() and terms_of(before)  # as in "Elizabeth I"
        else _OTHER_SIDE.get(word.lower(), word)
        for before, word in pairwise(["", *words.split()])
    )


def restates(clause: str, triple: tuple[str, str, str]) -> bool:
    """Say whether the clause after a yes or no says all that the yes or no does."""
    asserted = set(terms_of(" ".join(triple)))
    said = set(terms_of(clause))
    return bool(asserted - {"not"}) and asserted <= said and ("not" in said) == ("not" in asserted)


def is_fragment(answer: Doc, question: Doc) -> bool:
    """Say whether an answer lacks a subject and verb of its own."""
    root = next((token for token in answer if token.head == token), None)
    if root is None or len(answer) > 12 or children(root, {"expl"}):
        return False
    # The parser takes "Leaving early costs £60" for a noun phrase, but it repeats the question.
    if answer[0].tag_ == "VBG" and len(answer) > 4:
        asked = set(terms_of(question.text))
        if 2 * len(asked.intersection(terms_of(answer.text))) >= len(asked):
            return False
    named = all(not word.is_lower or word.is_stop for word in answer)
    return (
        (named and root.pos_ != "AUX")
        or not is_verb(root)
        or (subject_of(root) is None and root.tag_ != "VB")
    )


def statement_around(question: Doc, answer: str) -> tuple[str, str]:
    """Return the words that go before and after `answer` to make it a statement."""
    asking = next((token for token in question if token.tag_ in ("WP", "WDT", "WRB", "WP$")), None)
    verb = next(
        (token for token in question if token.lower_ in _AUXILIARIES or token.pos_ == "VERB"), None
    )
    supposes = question.text.lower().startswith(("what if", "what about", "how about"))
    if asking is None or verb is None or asking.i > 1 or verb.i < asking.i or supposes:
        return f"{question.text}: ", ""
    if verb.lower_ not in _AUXILIARIES or (
        verb.i + 1 < len(question) and question[verb.i + 1].tag_ in ("VBN", "VBG")
    ):
        counted = f" {question[2 : verb.i]}" if question[1].lower_ == "many" else ""
        return "", f"{counted} {question[verb.i :]}"
    subject, rest = _split_subject(question, verb)
    link = _LINKS.get(asking.lower_, question[0].lower_ if asking.i else "")
    if re.match(r"(?i)(?:in|on|at|by|from|near|because|to|since)\b", answer):
        link = ""
    tail = ""
    if asking.lower_ == "how" and verb.i > 1 and question[1].lower_ != "much":
        tail = f" {question[2 if question[1].lower_ == 'many' else 1 : verb.i]}"
        tail = "" if tail.strip() in answer else tail
    return " ".join(filter(None, (subject, verb.lower_, rest, link))) + " ", tail


def _split_subject(question: Doc, auxiliary: Token) -> tuple[str, str]:
    """Split what follows the auxiliary of a question into its subject and the rest."""
    start = auxiliary.i + 1
    subject = next((word for word in question[start:] if word.dep_ in SUBJECTS | {"expl"}), None)
    end = subject.right_edge.i + 1 if subject is not None else len(question)
    if end == len(question) and auxiliary.lower_ not in ("is", "are", "was", "were"):
        # The parser often reads "the bridge carry trains" as one noun phrase.
        nouns = [w.i + 1 for w in question[start:] if w.pos_ == "PROPN" or w.tag_ == "PRP"]
        end = nouns[-1] if nouns and nouns[-1] < end else min(start + 2, end - 1)
    elif end == len(question) > start + 1 and auxiliary.i == 0:
        end -= 1  # it reads the "shipping free" of "Is shipping free?" so too
    return question[start:end].text, question[end:].text
