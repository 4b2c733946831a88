"""The parts of a response that claim nothing: questions, courtesy, abstention and code."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..types import ClaimGraph, Sentence
from ..values import find_values
from .rewrite import Edit, Rewrite, Span
from .terms import WORD, term_of, terms_of

Knows = Callable[[Collection[str]], Collection[str]]
"""Returns those of some terms that the reference holds."""

_GIVEN = r"(?:the |these |this |those |your |our |my |any of the )?(?:(?:given|provided|above|available|structured|retrieved|news|three|first|second|third) )*"
_SOURCE = (
    rf"{_GIVEN}(?:passages?|documents?|documentation|context|texts?|articles?|sources?|data"
    r"|information|excerpts?|records|knowledge base|materials?|content)"
    r"(?: \d{1,2}(?:(?:, and|,| and| &) (?:passage )?\d{1,2})*\b)?"
    r"(?: (?:provided|given|available|above|I have|you provided))?"
    r"(?: in (?:the )?(?:(?:given|provided) )?(?:passages?(?: \d)?|JSON(?: format)?))?"
)
_CITED = (
    r"(?:passages?|sources?|documents?):? ?\d{1,2}(?:(?:, and|,| and| &) (?:passage )?\d{1,2})*"
)

# Words that frame a claim without changing it. The claim inside is checked.
_FRAME = re.compile(
    rf"""^(?:(?:sure|certainly|of course|okay|ok|well|absolutely|unfortunately|therefore|however
        |overall|in summary|in conclusion|to summari[sz]e|additionally|good news)[,!:] )+
    |(?:^|(?<=, ))(?:based (?:solely |only )?on|according to|as (?:stated|mentioned) in|from|in) {_SOURCE}, ?
    |,? (?:based on|according to|as (?:stated|mentioned|described|noted) in) {_SOURCE}(?=[.,:]|$)
    |(?:^|(?<=, )){_SOURCE} (?:also )?(?:states?|says?|mentions?|notes?|suggests?|indicates?|explains?) that
    | ?[(\[](?:see |from |refer to |according to |as (?:stated|mentioned) in )?{_CITED}[)\]]
    |^{_CITED}(?:: ?|$)|^(?:answer|summary|note): (?=\S)
    |^(?:I (?:believe|think)|did you know|(?:please )?note that|it(?: is|'s) (?:worth noting|important to note) that)(?: that)?\b,?""".replace(
        "\n        ", ""
    ).replace("\n    ", ""),
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(
    r"[,;]? (?:but|however,?|although|though|because|since|so(?= (?:I|you|we|it|the)\b)) "
    r"|,? and (?=(?:I|we|you|your|it|the|they|he|she)\b)|, (?:and|which|who|as) "
    r"|[;:] | ?[—–] ?| - |, (?=(?:I|we|you|your|our|it|the|they|he|she|this|there|here|please|let"
    r"|is|would|can|could|do)\b)",
    re.IGNORECASE,
)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.IGNORECASE)


_I_AM = r"(?:I am|I'm|we are|we're)"
_I_WILL = r"(?:I(?:'ll|'d| will| would| can)|we(?:'ll|'d| will| would)|let me|let's)"
_ASIDES = {
    "abstention": _any_of(
        r"(?:(?:I|we|I'm|we're|it is|it's) )?(?:am |are |was |were )?(?:unable|not able|impossible"
        r"|not possible|cannot|can't|can not|could not|couldn't|wasn't able)(?: to)? (?:\w+ly )?"
        r"(?:find|answer|say|tell|determine|confirm|verify|provide|locate|see|help|give)\b",
        rf"{_I_AM} (?:not (?:\w+ )?(?:sure|certain|aware)|unsure)\b",
        r"I (?:do not|don't|did not|didn't) (?:know|see|find|have (?:\w+ ){0,2}"
        r"(?:information|details?|access|data|answer|record))\b",
        r"I have no (?:information|details|way|record)\b",
        rf"{_SOURCE} (?:do(?:es)? ?n[o']t|did ?n[o']t) (?:\w+ly )?(?:mention|say|state|specify"
        r"|provide|contain|include|give|cover|offer|list|address|discuss|explain|indicate)\b",
        r"(?:there is |there's |there are )?(?:no|not enough|insufficient) (?:\w+ )?"
        r"(?:information|mention|details)\b(?! (?:is|are|was|will be) (?!provided|given|available))",
        rf"[\w' -]{{1,60}} (?:not|n't) (?:\w+ly )?(?:mentioned|specified|stated|provided|covered"
        rf"|given|listed) in {_SOURCE}\W*$",
    ),
    "courtesy": _any_of(
        r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))(?: [\w.]+){0,2}\W*$",
        r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|alright|got it|understood"
        r"|no (?:problem|worries)|you're (?:very )?welcome|you are welcome|my pleasure|goodbye"
        r"|(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|cheers|take care|enjoy"
        r"|good luck|all the best|congratulations|that's it|what an? \w+"
        r"|(?:that's an? |that is an? )?(?:great|good|excellent) (?:question|point|choice))\W*$",
        r"(?:many )?(?:thanks(?! to)|thank you)\b",
        rf"(?:{_I_AM} )?(?:(?:so|very|really|truly|terribly) )?(?:sorry|(?:always )?"
        r"(?:happy|glad|here|pleased) (?:to (?:help|assist|hear|answer|explain|clarify|look)|I could|that helped))\b",
        r"(?:I|we) (?:\w+ly |do )?(?:apologi[sz]e|appreciate|understand|hear you|know how)\b",
        r"(?:my |our )?apologies\b",
        r"(?:I |we )?hope (?:this|that|these|it|you)\b",
        r"(?:please |just )?(?:let (?:me|us) know|feel free to (?:ask|reach|contact|let|get in)"
        r"|(?:do not|don't) hesitate|bear with me|one moment)\b",
        r"if (?:you (?:have|need) (?:any|more|further|other|anything)|there(?:'s| is) anything)\b[^,]*"
        r"(?:$|, (?:just ask|feel free|don't hesitate|do not hesitate|just let))",
        r"have an? (?:\w+ ){1,2}(?:day|evening|weekend|trip|one)\W*$",
        rf"{_I_WILL} (?:be (?:\w+ \w+ )?(?:happy|glad) to |gladly |do my best to |try to )?"
        r"(?:help|assist|check|look|take a look|explain|clarify|walk you)\b",
        r"(?:that|this|it) (?:must be|sounds|can be) (?:\w+ )?(?:frustrating|annoying|stressful"
        r"|confusing|disappointing|difficult|upsetting)\W*$",
    ),
    "introduction": _any_of(
        r"(?:here(?:'s| is| are)|below (?:is|are)|the following (?:is|are))\b.*:\s*$",
        r"here(?:'s| is| are) (?:\w+ ){0,3}(?:summary|overview|answer|steps|details|how|what)\b",
    ),
}
# A count of the response's own words or points says nothing about the world.
_OWN_SIZE = re.compile(r"\b\w+[ -](?:words?|steps|ways|points|tips|sentences)\b", re.IGNORECASE)
_PRESUPPOSES = re.compile(
    r"\b(?:aware|know|reali[sz]e|remember|heard?|understand|sorry|given|now|true|hope)"
    r" that (?:the|your|our|my|we|it|you|he|she|they|[A-Z])|\bunderstand (?:the|your|our) \w+ (?:is|was|has)\b"
    r"|^(?:Why|How come)\b|, (?:right|(?:is|was|does|did)n't (?:it|he|she))\?"
)
_OPENING = re.compile(
    r"^(?:here(?:'s| is| are)|below (?:is|are)|(?:key |some |quick )?(?:facts|details) (?:about|on|of)) ",
    re.IGNORECASE,
)
_GENERIC_NAMES = frozenset(terms_of("JSON AI OK FAQ"))


class Aside(NamedTuple):
    span: Span
    reason: str


class Triage:
    """Sets aside what claims nothing, unless it brings a name, number or link of its own."""

    def __init__(self, question: str | None, knows: Knows) -> None:
        self._asked = frozenset(terms_of(question or "")) | _GENERIC_NAMES
        self._knows = knows

    def split(self, sentence: Sentence) -> tuple[Sentence | None, list[Aside]]:
        """Return what is left of `sentence` to check, and the parts that are set aside."""
        whole = sentence.start, sentence.end
        if sentence.kind in ("code", "header"):
            return None, [Aside(whole, "code" if sentence.kind == "code" else "table header")]
        sentence = replace(sentence, lead=_topic(sentence.lead))
        if sentence.kind == "row":
            return (sentence, []) if sentence.cells else (None, [Aside(whole, "markup")])
        sentence = _without(sentence, _frames(sentence.text))
        if not WORD.search(sentence.text):
            return None, [Aside(whole, "introduction")]
        clauses = list(_clauses(sentence.text))
        reasons = [self._reason(sentence.text[start:end]) for start, end in clauses]
        if all(reasons):
            reason = "abstention" if "abstention" in reasons else reasons[-1]
            return None, [Aside(whole, reason or "")]
        # Only the ends are trimmed, so what remains still reads as a sentence.
        kept = [index for index, reason in enumerate(reasons) if not reason]
        start, end = clauses[kept[0]][0], clauses[kept[-1]][1]
        if sentence.text[:start].endswith(("which ", "who ")):
            start = 0
        asides = [
            Aside(sentence.locate(span), reason)
            for span, reason in zip(clauses, reasons, strict=True)
            if reason and not start <= span[0] < end
        ]
        return _without(sentence, [(0, start), (end, len(sentence.text))]), asides

    def is_title(self, graph: ClaimGraph) -> bool:
        """Say whether a heading only names a topic. The items under it are checked with it."""
        sentence = graph.sentence
        if sentence.kind != "heading" or any(
            edge.subject.span
            and edge.object.span
            and edge.relation.span
            and terms_of(edge.relation.text)
            for edge in graph.edges
        ):
            return False
        words = [word for word in WORD.findall(sentence.text) if term_of(word)]
        title_case = not any(word.islower() for word in words)
        return not self._brings_specifics(sentence.text.lower() if title_case else sentence.text)

    def _reason(self, clause: str) -> str | None:
        clause = clause.replace("’", "'").lstrip(" \"'(")
        reason = next((name for name, kind in _ASIDES.items() if kind.match(clause)), None)
        if not reason and clause.rstrip(" )").endswith("?"):
            reason = "question"
        if not reason or _PRESUPPOSES.search(clause) or self._brings_specifics(clause):
            return None
        return reason

    def _brings_specifics(self, text: str) -> bool:
        text = _OWN_SIZE.sub("", re.sub(_CITED, "", text, flags=re.IGNORECASE))
        if any(not self._asked.issuperset(terms_of(value.text)) for value in find_values(text)):
            return True
        capitalised = [word for word in WORD.findall(text)[1:] if word[0].isupper()]
        names = set(terms_of(" ".join(capitalised))) - self._asked
        return bool(names) and len(self._knows(names)) < len(names)


def _frames(text: str) -> list[Span]:
    """Find framing words, including those that come to light once outer ones are gone."""
    spans: list[Span] = []
    for _ in range(3):
        rest = Rewrite(text, [Edit(*span, "") for span in spans])
        found = [rest.to_source(match.span()) for match in _FRAME.finditer(rest.text) if match[0]]
        if not found:
            break
        spans += [
            (start, end + (start == 0 or text[start - 1] == " ") * text.startswith(" ", end))
            for start, end in found
        ]
    return spans


def _clauses(text: str) -> Iterator[Span]:
    start = 0
    for joint in _CLAUSE_BREAK.finditer(text):
        if WORD.search(text, start, joint.start()) and WORD.search(text, joint.end()):
            yield start, joint.start()
            start = joint.end()
    yield start, len(text)


def _without(sentence: Sentence, spans: list[Span]) -> Sentence:
    cuts = [Edit(*sentence.plain.to_source(span), "") for span in spans if span[0] < span[1]]
    if not cuts:
        return sentence
    return replace(sentence, plain=Rewrite(sentence.plain.source, [*cuts, *sentence.plain.edits]))


def _topic(lead: str) -> str:
    """Reduce "Based on the passage, here are the steps" to "the steps"."""
    lead = Rewrite(lead, [Edit(*span, "") for span in _frames(lead)]).text
    return "" if re.search(r"\b(?:summary|overview|answers?)\b", lead) else _OPENING.sub("", lead)
