"""A graph's names and triples, in words."""

import re
from decimal import Decimal
from urllib.parse import unquote

from ...text.terms import words_of_key
from ...types import TYPE_WORDS
from ...values.calendar import MONTHS
from ...values.spelling import spell_out

XSD = "http://www.w3.org/2001/XMLSchema#"
OBO = "http://purl.obolibrary.org/obo/"

# Ontologies use these without importing their labels.
_OBO_RELATIONS = {
    f"{OBO}IAO_0000115": "definition",
    f"{OBO}IAO_0000118": "alternative label",
    f"{OBO}BFO_0000050": "part of",
    f"{OBO}BFO_0000051": "has part",
    f"{OBO}RO_0002161": "never in taxon",
    f"{OBO}RO_0002175": "present in taxon",
}
_PREPOSITIONS = frozenset("of by in at to for from with on as after into under".split())
# Other verbs show by their endings.
_IRREGULAR_VERBS = frozenset("is are was were has have had wrote won built made born".split())
_AUXILIARIES = frozenset("do does did can could may might will would must should not if".split())
_LONGEST_VALUE = 400
_NUMBER_TYPES = ("decimal", "double", "float", "integer", "int", "long", "nonNegativeInteger")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?")
_IRI = re.compile(r"[a-z][a-z\d+.-]*://|urn:")
# Dates known only to the year or the month. Wikibase writes a bare year as 1 January.
_COARSE_DATE = re.compile(
    r"(\d{4})-(?:00-00|01-01T00:00:00Z)|(\d{4})-(0[1-9]|1[0-2])(?:-00)?(?:T00:00:00Z)?"
)


def is_iri(node: str) -> bool:
    return _IRI.match(node) is not None


def local_name(node: str) -> str:
    """Return the last part of an IRI. A plain name is returned whole."""
    if not is_iri(node):
        return node
    return unquote(re.split(r"[/#:]" if node[:4] == "urn:" else r"[/#]", node.rstrip("/#"))[-1])


def literal_text(value: str, datatype: object) -> str:
    """Write a typed value one way, since a server keeps the value and not its spelling."""
    kind = str(datatype).removeprefix(XSD)
    if kind == "boolean":  # 1 and 0 would be taken for numbers
        return {"1": "true", "0": "false"}.get(value, value)
    if kind in _NUMBER_TYPES and _NUMBER.fullmatch(value):
        digits = format(Decimal(value), "f")
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    return value.replace("+00:00", "Z") if kind == "dateTime" else value


def is_passage(value: str) -> bool:
    """Say whether a literal is too long to be read as one value."""
    return len(value) > _LONGEST_VALUE


def literal_words(value: str) -> str:
    if date := _COARSE_DATE.fullmatch(value):
        return date[1] or f"{MONTHS[int(date[3]) - 1]} {date[2]}"
    return {"true": "yes", "false": "no"}.get(value) or spell_out(
        " ".join(value.strip('"').split())
    )


def entity_words(node: str) -> str:
    """Spell `Mira_Solberg`, or an IRI that ends in it, `MiraSolberg` or `mira-solberg`."""
    name = local_name(node)
    if is_iri(node) and re.fullmatch(r"(?:[A-Z][a-z]{2,})+|[a-z]+(?:-[a-z]+)+", name):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", name)
    return literal_words(name.replace("_", " ")) if "://" not in name else name


def relation_words(name: str) -> str:
    words = _OBO_RELATIONS.get(name) or words_of_key(local_name(name))
    # Property graphs write ACTED_IN and OWNS. GDP and ISBN are initials.
    is_shouted = words.isupper() and (len(words) > 4 or words == "HAS" or words[3:] == "S")
    return words.lower() if is_shouted else words


def triple_sentence(subject: str, relation: str, value: str, is_attribute: bool = False) -> str:
    words = relation.split() or [""]
    first, last = words[0], words[-1]
    if first.endswith("ly") and words[1:] and words[1].endswith("ed") and last != "by":
        return f"{subject} {relation} {value}."  # "formerly worked for"
    participle = first.endswith("ed") and first not in ("speed", "breed", "seed", "bed")
    if first in _AUXILIARIES:
        return f"{subject} {relation} {value}".rstrip() + "."
    if relation in TYPE_WORDS:
        return f"{subject} is a {value}."
    if participle and (last in _PREPOSITIONS or words[1:2] == ["in"]):
        return f"{subject} is {relation} {value}."
    # "supplies" and "flows into" are verbs as they stand, unlike "members of" and "access to".
    # Before a literal or a place, one such word is a noun: "tags", "headquarters".
    is_plural = last == "of" or not first.islower() or (is_attribute and len(words) == 1)
    is_verb = participle or (re.search("[^isu]s$", first) and not is_plural)
    is_whole = len(words) == 1 or last in _PREPOSITIONS
    if first in _IRREGULAR_VERBS or (is_verb and is_whole):
        return f"{subject} {relation} {value}."
    if last in _PREPOSITIONS:
        return f"{subject} is {relation} {value}."
    return f"{subject}'s {relation} is {value}."
