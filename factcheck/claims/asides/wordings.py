"""The wordings by which a clause shows that it claims nothing."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.IGNORECASE)


_NUMBERS = r"\d{1,2}(?:(?:, and|,| and| &) (?:passage )?\d{1,2})*"
_SOURCE = (
    r"(?:the |these |this |those |your |our |my |any of the )?"
    r"(?:(?:given|provided|above|available|structured|retrieved|news|three|first|second|third) )*"
    r"(?:passages?|documents?|documentation|context|texts?|articles?|sources?|data"
    r"|information|excerpts?|records|knowledge base|materials?|content)"
    rf"(?: {_NUMBERS}\b)?(?: (?:provided|given|available|above|I have|you provided))?"
    r"(?: in (?:the )?(?:(?:given|provided) )?(?:passages?(?: \d)?|JSON(?: format)?))?"
)
_CITED = rf"(?:passages?|sources?|documents?):? ?{_NUMBERS}"

FRAME = _any_of(
    r"^(?:(?:sure|certainly|of course|okay|ok|well|absolutely|unfortunately|therefore|however"
    r"|overall|in summary|in conclusion|to summari[sz]e|additionally|good news)[,!:] )+",
    r"(?:^|(?<=, ))(?:based (?:solely |only )?on|according to|as (?:stated|mentioned) in|from|in)"
    rf" {_SOURCE}, ?",
    r",? (?:based on|according to|as (?:stated|mentioned|described|noted) in)"
    rf" {_SOURCE}(?=[.,:]|$)",
    rf"(?:^|(?<=, )){_SOURCE} (?:also )?"
    r"(?:states?|says?|mentions?|notes?|suggests?|indicates?|explains?) that",
    rf" ?[(\[](?:see |from |refer to |according to |as (?:stated|mentioned) in )?{_CITED}[)\]]",
    rf"^{_CITED}(?:: ?|$)",
    r"^I['’]m afraid(?: that)?,? (?!not\b|so\b)|, (?:I['’]m afraid|unfortunately)(?=[.!]|$)",
    r"^(?:answer|summary|note): (?=\S)",
    r"^(?:I (?:believe|think)|did you know|(?:please )?note that"
    r"|it(?: is|'s) (?:worth noting|important to note) that)(?: that)?\b,?",
)
"""Words that frame a claim without changing it. The claim inside is checked."""

CLAUSE_BREAK = _any_of(
    r"[,;]? (?:but|however,?|although|though|because|since|so(?= (?:I|you|we|it|the)\b)) ",
    r",? and (?=(?:I|we|you|your|it|the|they|he|she)\b)",
    r",? (?:while|after|when|now that) (?=(?:I|we)\b)| and (?=(?:have|has|will|\w+ed)\b)",
    r", (?:and|which|who|as) |[;:] | ?[—–] ?| - ",
    r", (?=(?:I|we|you|your|our|it|the|they|he|she|this|there|here|please|let"
    r"|is|would|can|could|do)\b)",
)

_I_AM = r"(?:I am|I'm|we are|we're)"
_I_WILL = r"(?:I(?:'ll|'d| will| would| can)|we(?:'ll|'d| will| would)|let me|let's)"
OPENINGS = {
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
        r"(?:information|mention|details)\b"
        r"(?! (?:is|are|was|will be) (?!provided|given|available))",
        r"[\w' -]{1,60} (?:not|n't) (?:\w+ly )?(?:mentioned|specified|stated|provided|covered"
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
        r"(?:happy|glad|here|pleased) "
        r"(?:to (?:help|assist|hear|answer|explain|clarify|look)|I could|that helped))\b",
        r"(?:I|we) (?:\w+ly |do )?(?:apologi[sz]e|appreciate|understand|hear you|know how)\b",
        r"(?:my |our )?apologies\b",
        r"(?:I |we )?hope (?:this|that|these|it|you)\b",
        r"(?:please |just )?(?:let (?:me|us) know|feel free to (?:ask|reach|contact|let|get in)"
        r"|(?:do not|don't) hesitate|bear with me|one moment)\b",
        r"if (?:you (?:have|need) (?:any|more|further|other|anything)"
        r"|there(?:'s| is) anything)\b[^,]*"
        r"(?:$|, (?:just ask|feel free|don't hesitate|do not hesitate|just let))",
        r"have an? (?:\w+ ){1,2}(?:day|evening|weekend|trip|one)\W*$",
        rf"{_I_WILL} (?:be (?:\w+ \w+ )?(?:happy|glad) to |gladly |do my best to |try to )?"
        r"(?:help|assist|check|look|take a look|explain|clarify|walk you)\b",
        r"(?:that|this|it) (?:must be|sounds|can be|could be|might be) (?:\w+ )?(?:frustrating"
        r"|annoying|stressful|confusing|disappointing|difficult|upsetting|tricky|worrying)\W*$",
        r"(?:oh(?: no| dear)?|ah|oops|ouch|hmm+|wow|I see|no rush|not to worry|don't worry"
        r"|(?:good|great|bad) news|(?:that's |that is )?(?:good|great|lovely) to (?:hear|know)"
        r"|that's (?:great|wonderful|a shame|a pity|no problem|frustrating))\W*$",
        r"(?:enjoy|good luck with) (?:your|the) (?:\w+ ?){1,3}\W*$",
    ),
    "introduction": _any_of(
        r"(?:here(?:'s| is| are)|below (?:is|are)|the following (?:is|are))\b.*:\s*$",
        r"here(?:'s| is| are) (?:\w+ ){0,3}(?:summary|overview|answer|steps|details|how|what)\b",
    ),
}
"""By reason, how a clause starts if it is an aside."""

PRAISE = _any_of(
    r"(?:great|wonderful|perfect|excellent|awesome|fantastic|brilliant|lovely|nice|good|super)\W*$"
)
"""A courtesy, unless it answers a question such as "How is the food?"."""

COMPLETION = _any_of(
    r"(?:(?:that's |it's |you're )?(?:all )?(?:done|set|sorted)|(?:that|it) (?:worked|went through)"
    r"|success|there you go|consider it done)\W*$"
)
"""Says that the request was carried out, which only a tool's result can show."""

ASKS_FOR_A_QUALITY = _any_of(r"\b(?:how|what|which)\b[^.!?]*\?")
ASKS_WHETHER = _any_of(
    r"(?:^|[.!?] )(?!(?:can|could|will|would) you\b|do you know)"
    r"(?:is|are|was|were|do|does|did|can|could|will|would|has|have)\b[^.!?]*\?\s*$"
)

ABOUT_ITSELF = _any_of(_CITED, r"\b\w+[ -](?:words?|steps|ways|points|tips|sentences)\b")
"""A passage's number, or a count of the response's own words, says nothing about the world."""

PRESUPPOSES = re.compile(
    r"\b(?:aware|know|reali[sz]e|remember|heard?|understand|sorry|given|now|true|hope)"
    r" that (?:the|your|our|my|we|it|you|he|she|they|[A-Z])"
    r"|\bunderstand (?:the|your|our) (?:\w+ ){1,3}(?:is|are|was|were|has|have|will|\w+ed)\b"
    r"|^(?:Why|How come)\b|, (?:right|(?:is|was|does|did)n't (?:it|he|she))\?"
)
"""A polite or asking clause that carries a claim all the same."""

LEAD_IN = _any_of(
    r"^(?:here(?:'s| is| are)|below (?:is|are)) ",
    r"^(?:key |some |quick )?(?:facts|details) (?:about|on|of) ",
)
