"""Finding an id, an address or a name among what was given, in any spelling."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from ..inputs.argument_kinds import EMAIL, PHONE, URL
from ..text.terms import FUNCTION_WORDS, fold
from .given import WORD, Source

_NEAR_NAME, _NEAR_ADDRESS = 4, 40  # other words that may stand between the parts of one
_REGION = re.compile(r" ?[,(].*| [A-Z]\.?[A-Z]\.?$")
_PREFIXED = re.compile(r"#?[a-z]{1,4}[_-]?(\d{4,})")


def _holder(pattern: str, sources: Sequence[Source]) -> Source | None:
    search = re.compile(pattern).search
    return next((source for source in reversed(sources) if search(source.folded)), None)


def find_id(value: str, sources: Sequence[Source]) -> Source | None:
    """Case and punctuation aside, it must be there whole. The model's own words never count."""
    sources = [source for source in sources if source.role != "assistant"]
    if not value.isdecimal() and (exact := [each for each in sources if value in each.tokens]):
        return exact[-1]
    parts = WORD.findall(folded := fold(value))
    letters = "".join(parts)
    # A long id may be typed in groups. In a short one, a break between digits makes another number.
    body = r"[\W_]{0,2}".join(letters) if len(letters) > 5 else r"[ _#-]?".join(parts)
    start = r"(?<!\d)(?<!\d[.,-])" if folded[0].isdigit() else r"(?<![a-z\d])"
    holders = [source for source in sources if letters in source.letters]
    if found := _holder(rf"{start}(?:{body}|{re.escape(folded)})(?![a-z\d_]|[.,-]\d)", holders):
        return found
    if folded.isdecimal():
        spelt = (s for s in sources for each in s.quantities if f"{each.amount:.15g}" == folded)
        return next(spelt, None)
    # People leave out the letters that all ids of a kind begin with.
    number = _PREFIXED.fullmatch(folded)
    typed = [source for source in sources if source.role == "user"]
    return _holder(rf"(?<![\w-]){number[1]}(?!\w)", typed) if number else None


def find_address(value: str, sources: Sequence[Source]) -> Source | None:
    folded = fold(value)
    if url := URL.fullmatch(folded):
        return _holder(rf"(?<![\w-]){re.escape(url[1])}(?![\w-])", sources)
    if emails := EMAIL.findall(folded):
        spoken = (
            re.escape(email).replace("@", "(?:@| at )").replace(r"\.", r"(?:\.| dot )")
            for email in emails
        )
        found = [_holder(rf"(?<![\w.+-]){each}(?!\.?[\w-])", sources) for each in spoken]
        return found[0] if all(found) else None
    if PHONE.fullmatch(folded) or folded.isdecimal():
        # A country's code takes the place of a leading zero, or of nothing.
        digits = re.sub(r"\D", "", folded)[-9 if folded[0] == "+" else -10 :]
        return _holder(r"[ ().-]{0,2}".join(digits) + r"(?!\d)", sources)
    # A model may add the town, the state and the country to a street, but no number.
    street, _, rest = folded.partition(",")
    words = [*WORD.findall(street), *re.findall(r"\d+", rest)]
    return _find_words(words, sources, _NEAR_ADDRESS, _abbreviates)


def find_name(value: str, sources: Sequence[Source]) -> Source | None:
    words = [word for word in WORD.findall(fold(value)) if word not in FUNCTION_WORDS]
    joined = r"[\W_]{0,3}".join(re.findall(r"[^\W_]", fold(value)))
    # Scripts that have no spaces have no edges to their words.
    edges = r"(?<![a-z\d])", r"(?![a-z\d])"
    return _holder(joined.join(edges), sources) or _find_words(words, sources, _NEAR_NAME)


def find_place(value: str, sources: Sequence[Source]) -> Source | None:
    """People shorten the names of places: LA, NYC, Philly, Vegas."""
    town = _REGION.sub("", value)
    if not WORD.search(town):
        return find_name(value, sources)
    if found := find_name(town, sources):
        return found
    words = WORD.findall(fold(town))
    initials = "".join(word[0] for word in words)
    forms = [word for word in words[-1:] if len(word) > 4 and len(words[0]) <= 3]
    forms += [rf"{initials}[a-z]?", r"\.".join(initials)] if words[1:] else []
    forms += [rf"{words[0][:3]}", rf"{words[0][:4]}(?:l?y|ie|[os])?"] if len(words) == 1 else []
    forms += [f"{words[0]} {words[1][:4]}[a-z]*", " ".join(words[:2])] if words[1:] else []
    typed = [source for source in sources if source.role == "user"]
    short = re.compile(rf"\b(?:{'|'.join(forms)})\b").findall
    return next((s for s in typed if set(short(s.folded)) - FUNCTION_WORDS), None)


def _abbreviates(first: str, second: str) -> bool:
    """St and Street, Blvd and Boulevard."""
    short, long = sorted((first, second), key=len)
    if short.isdigit() or len(short) > 4 or short[0] != long[0]:
        return short == long
    letters = iter(long)
    return all(letter in letters for letter in short)


def _find_words(
    words: Sequence[str],
    sources: Sequence[Source],
    gap: int,
    same: Callable[[str, str], bool] = str.__eq__,
) -> Source | None:
    """The words must stand near each other, but a user may give them in different turns."""
    wanted, typed = set(words), Counter[str]()
    for source in reversed(sources if wanted else ()):
        meanings = {word: [w for w in wanted if same(w, word)] for word in set(source.words)}
        last: dict[str, int] = {}
        for place, word in enumerate(source.words):
            last.update(dict.fromkeys(meanings[word], place))
            if len(last) == len(wanted) and place - min(last.values()) < len(words) + gap:
                return source
        typed.update(last.keys() if source.role == "user" else ())
        if len(typed) == len(wanted) and len(last) < len(wanted):
            return source
    return None


def closest(value: str, sources: Sequence[Source]) -> tuple[str, Source] | None:
    """Return the given id or address that `value` may be a slip for."""
    tokens = {
        token: source
        for source in sources
        if source.role != "assistant"
        for token in source.tokens
        if abs(len(token) - len(value)) <= 2
    }
    return next(((each, tokens[each]) for each in get_close_matches(value, tokens, 1, 0.7)), None)
