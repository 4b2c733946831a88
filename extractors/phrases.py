"""Noun phrases and coordination in a dependency parse."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Token

CLAUSAL = frozenset({"relcl", "acl", "advcl", "ccomp", "parataxis"})
SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass"})
_APART = CLAUSAL | {"appos", "conj", "cc", "preconj"}


def children(token: Token, labels: Iterable[str]) -> list[Token]:
    return [child for child in token.children if child.dep_ in labels]


def subject_of(verb: Token) -> Token | None:
    # The parser sometimes hangs the subject on the auxiliary.
    holders = verb, *children(verb, {"aux", "auxpass"})
    return next((subject for holder in holders for subject in children(holder, SUBJECTS)), None)


def is_verb(token: Token) -> bool:
    return token.pos_ in ("VERB", "AUX") or subject_of(token) is not None


def coordinated(token: Token) -> list[Token]:
    """Return `token` and the phrases joined to it by "and" or commas."""
    found = [token]
    for member in found:
        found += [
            child for child in children(member, {"conj"}) if is_verb(token) or not is_verb(child)
        ]
    return sorted(found)


def stands_apart(child: Token) -> bool:
    """Say whether a noun's dependent makes an edge of its own."""
    if child.i < child.head.i:
        return child.dep_ in ("preconj", "advcl")
    if child.dep_ == "prep":
        # "Bank of England" and "9 am to 5 pm" are one thing each.
        joins_values = child.lower_ == "to" and any(word.like_num for word in child.subtree)
        return child.lower_ not in ("of", "per", "than", "out") and not joins_values
    return child.dep_ in _APART


def phrase(head: Token) -> tuple[list[Token], list[Token]]:
    """Return the words of the phrase round `head`, and the dependents that stand apart."""
    words, apart = [head], []
    for word in words:
        for child in word.children:
            if word.i < head.i or not stands_apart(child):
                words.append(child)
            elif child.dep_ in ("conj", "cc") and word != head and not is_verb(child):
                words.append(child)  # "a mix of salt and sugar"
            else:
                apart.append(child)
    return trimmed(words), apart


def trimmed(words: Iterable[Token]) -> list[Token]:
    """Sort words and drop the punctuation at their ends, keeping brackets paired."""
    kept = sorted(words)
    while kept and _is_loose(kept[0], kept):
        kept.pop(0)
    while kept and _is_loose(kept[-1], kept):
        kept.pop()
    return kept


def _is_loose(word: Token, words: list[Token]) -> bool:
    if word.text == ")":
        return not any(other.text == "(" for other in words)
    return word.is_space or word.dep_ == "cc" or (word.is_punct and word.text not in "%#")


def runs(words: Iterable[Token]) -> Iterator[list[Token]]:
    """Split words into stretches that stand side by side."""
    run: list[Token] = []
    for word in sorted(words):
        if run and word.i != run[-1].i + 1:
            yield run
            run = []
        run.append(word)
    if run:
        yield run
