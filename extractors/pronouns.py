"""Pronouns and short names, resolved from the text before them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from spacy.tokens import Doc, Token

from factcheck.text.rewrite import Edit

from .parser import Parser
from .phrases import SUBJECTS, children, coordinated, phrase

_KINDS = {
    **dict.fromkeys(("he", "him", "his"), "man"),
    **dict.fromkeys(("she", "her"), "woman"),
    **dict.fromkeys(("it", "its"), "thing"),
    **dict.fromkeys(("they", "them"), "group"),
}
_SENTENCES_BACK = 3
_MAX_WORDS = 8


@dataclass
class _Earlier:
    doc: Doc
    resolved: dict[int, tuple[str, str]]
    """By token, the kind of each resolved pronoun and what it stood for."""


class Resolver:
    """Follows one text. A pronoun is left alone unless one antecedent plainly fits."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._earlier: deque[_Earlier] = deque(maxlen=_SENTENCES_BACK)
        self._full_names: dict[str, set[str]] = {}

    def note(self, doc: Doc) -> None:
        """Take in text whose own pronouns need no resolving, such as the question."""
        self._earlier.append(_Earlier(doc, {}))
        self._learn_names(doc)

    def full_names(self, doc: Doc, offset: int) -> Iterator[Edit]:
        """Yield the edits that spell out short names."""
        for token in doc:
            if name := self._full_name(token):
                yield Edit(offset + token.idx, offset + token.idx + len(token), name)

    def resolve(self, doc: Doc, offset: int) -> list[Edit]:
        """Return the edits that name each pronoun's entity."""
        current = _Earlier(doc, {})
        edits = []
        for token in doc:
            kind = _KINDS.get(token.lower_)
            # Once named, a second mention reads better as the pronoun that it is.
            named = any(kind == done for done, _ in current.resolved.values())
            if kind and not named and (name := self._antecedent(token, kind)):
                current.resolved[token.i] = kind, name
                start = offset + token.idx
                edits.append(Edit(start, start + len(token), name + "'s" * (token.tag_ == "PRP$")))
        self._earlier.append(current)
        self._learn_names(doc)
        return edits

    def _learn_names(self, doc: Doc) -> None:
        for token in doc:
            if token.pos_ == "PROPN" and token.dep_ != "compound":
                parts = [word for word in children(token, {"compound"}) if word.is_title]
                if len(parts) == 1 and parts[0].i == token.i - 1 and not list(parts[0].children):
                    self._full_names.setdefault(token.text, set()).add(f"{parts[0]} {token}")

    def _full_name(self, token: Token) -> str | None:
        """Expand "Solberg" after "Mira Solberg", but not "the Bridge"."""
        names = self._full_names.get(token.text, ())
        bare = token.dep_ != "compound" and not any(token.lefts)
        return next(iter(names)) if len(names) == 1 and bare and token.pos_ == "PROPN" else None

    def _antecedent(self, pronoun: Token, kind: str) -> str | None:
        if not self._earlier or not _is_prominent(pronoun) or _is_empty_it(pronoun):
            return None
        if kind == "group" and self._full_names:
            return None  # "they" may as well be a named firm as the last plural
        self._parser.find_entities(pronoun.doc)
        own_subjects = (word for word in pronoun.doc[: pronoun.i] if word.dep_ in SUBJECTS)
        is_object = pronoun.dep_ in ("dobj", "pobj")
        for word in own_subjects:
            own_verb = is_object and word.head == pronoun.head
            if not own_verb and word.pos_ != "PRON" and _fits(word, kind):
                return None  # it points into its own sentence, which the model reads whole
        if any(
            word.pos_ in ("NOUN", "PROPN") and word.dep_ == "dobj" and _fits(word, kind)
            for word in pronoun.doc[: pronoun.i]
        ):
            return None
        fitting = (
            name for earlier in reversed(self._earlier) for name in self._fitting(earlier, kind)
        )
        name = next(fitting, "")
        # An object's antecedent is seldom the last subject, unless that is the topic by name.
        if not name or len(name.split()) > _MAX_WORDS or (is_object and name.islower()):
            return None
        return name

    def _fitting(self, earlier: _Earlier, kind: str) -> Iterator[str]:
        """Yield what in a sentence the pronoun could mean, the likeliest first."""
        self._parser.find_entities(earlier.doc)
        yield from (name for done, name in earlier.resolved.values() if done == kind)
        main = [word for word in earlier.doc if word.dep_ in SUBJECTS or word.dep_ == "ROOT"]
        main.sort(key=lambda word: word.head.dep_ != "ROOT")
        others = [word for word in earlier.doc if word.dep_ == "dobj" and word.pos_ == "PROPN"]
        for word in main + others:
            if word in main and word.lower_ in _KINDS and word.i not in earlier.resolved:
                yield ""
            elif word.pos_ in ("NOUN", "PROPN") and _fits(word, kind):
                words = [part for member in coordinated(word) for part in phrase(member)[0]]
                words = words or [word]  # a misparsed mark is no phrase
                text = earlier.doc[words[0].i : words[-1].i + 1].text
                taken = any(
                    name == text and done != kind for done, name in earlier.resolved.values()
                )
                # "No grant" is nothing to point to, and an auxiliary opens a misparsed question.
                if words[0].lower_ == "no":
                    yield ""
                elif not taken and words[0].pos_ != "AUX":
                    yield text[0].lower() + text[1:] if words[0].pos_ == "DET" else text
            elif (
                word in main
                and word.pos_ in ("NOUN", "PROPN")
                and (kind != "thing" or word.ent_type_ != "PERSON")
            ):
                yield ""  # "the reviewer" or "the firm" may be meant, and we cannot tell


def _fits(noun: Token, kind: str) -> bool:
    plural = noun.tag_ == "NNS" or len(coordinated(noun)) > 1
    if kind == "group" or plural:
        return kind == "group" and plural
    if kind == "thing":
        return noun.ent_type_ not in ("PERSON", "DATE", "TIME")
    # The small model often takes a person's name for a company's, but people have no article.
    named = noun.pos_ == "PROPN" and not children(noun, {"det"})
    return noun.ent_type_ == "PERSON" or (
        named and noun.dep_ in SUBJECTS and noun.ent_type_ != "GPE"
    )


def _is_prominent(pronoun: Token) -> bool:
    """Say whether a pronoun is the subject, a part of the subject, or the main verb's object."""
    holder = pronoun.head if pronoun.dep_ == "poss" else pronoun
    return holder.dep_ in SUBJECTS or (pronoun.dep_ == "dobj" and pronoun.head.dep_ == "ROOT")


def _is_empty_it(pronoun: Token) -> bool:
    """Spot the "it" of "it is best to wait", which stands for nothing earlier."""
    if pronoun.lower_ != "it" or pronoun.dep_ not in SUBJECTS:
        return False
    verb = pronoun.head
    linking = children(verb, {"acomp", "attr", "auxpass"}) or verb.lower_.startswith(
        ("seem", "appear", "take")
    )
    return bool(linking and children(verb, {"xcomp", "ccomp"}))
