"""Which entity is meant, where a name fits several or the words only point back."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from ...text.rewrite import overlap
from ...text.terms import fold, terms_of
from ...types import TYPE_WORDS, Link
from ..index import index_terms
from .catalog import Catalog
from .explore import Explorer
from .linking import Mention, find_mentions, points_back
from .schema import Schema
from .vocabulary import TYPE
from .wording import entity_words, is_iri, literal_words

_MAX_ANTECEDENTS, _MAX_PARTS = 3, 4
_IS_A = re.compile(r" (?:is|was) an? ")


def spelt_alike(mentions: Sequence[Mention], same_as: Mapping[str, str]) -> dict[str, str]:
    """Plain names that differ only in case or underscores are one entity. IRIs are not."""
    first: dict[str, str] = {}
    return {
        node: first.setdefault(fold(entity_words(node)), same_as[node])
        for mention in mentions
        for node in mention.entities
        if not is_iri(node)
    }


def _is_defined(mention: Mention, text: str) -> bool:
    """After "Bornholm is an island in the Baltic Sea", what follows is about Bornholm."""
    start, end = mention.span
    return text[:start] in ("", "The ") and bool(_IS_A.match(text, end))


class Chooser:
    def __init__(self, explorer: Explorer, catalog: Catalog, schema: Schema) -> None:
        self._explorer, self._catalog, self._schema = explorer, catalog, schema

    def among_namesakes(
        self, mentions: Sequence[Mention], earlier: Sequence[str], statement: str, background: str
    ) -> list[Mention]:
        """Choose by the text so far, then by type, and last by the facts that fit the statement."""
        chosen = []
        for mention in mentions:
            entities = list(mention.entities)
            if len(entities) > 1 and self.are_one_thing(mention):
                chosen.append(mention)
                continue
            if len(entities) > 1:
                said = set(terms_of(f"{statement} {background}")) - set(terms_of(mention.text))
                facts = self._explorer.facts_of(entities, (), incoming=False)
                related = {each.triple.subject for each in facts if each.triple.object in earlier}
                for preferred in (set(earlier), self._of_type(entities, said), related):
                    entities = [node for node in entities if node in preferred] or entities
            # A part of a name stays open: any Marchetti's facts would bear out a claim about one.
            if len(entities) > 1 and not mention.partial:
                others = {node for each in mentions if each != mention for node in each.entities}
                entities = self._best_fitting(entities, others, statement) or entities
            chosen.append(mention._replace(entities=tuple(entities)))
        return chosen

    def are_one_thing(self, mention: Mention) -> bool:
        """A river, its source and its mouth may share a name, and are then meant together."""
        if mention.partial or len(mention.entities) > _MAX_PARTS:
            return False
        facts = self._explorer.between(list(mention.entities))
        held = {
            node: {node, *(each.triple.object for each in facts if each.triple.subject == node)}
            for node in mention.entities
        }
        return any(each.issuperset(mention.entities) for each in held.values())

    def antecedents(self, statement: str, before: str, mentions: Sequence[Mention]) -> Link | None:
        """Find what an opening "It" or "The film" may be. "Its" links with an empty span."""
        if not (opening := points_back(statement)):
            return None
        named = find_mentions(before, self._catalog, {})
        earlier = list(dict.fromkeys(node for each in named for node in each.entities))
        if opening["pronoun"]:  # "He hired Ada" is not about Ada
            earlier = [node for node in earlier if all(node not in m.entities for m in mentions)]
        typed = self._of_type(earlier, terms_of(opening["noun"])) if opening["noun"] else set()
        if typed:
            return Link(opening.span(), (next(node for node in earlier if node in typed),))
        if named and named[0].entities[0] in earlier and _is_defined(named[0], before):
            earlier = list(named[0].entities)
        if not earlier or any(overlap(opening.span(), each.span) for each in mentions):
            return None  # "The spleen" is a name of its own
        span = opening.span() if opening["pronoun"] else (0, 0)
        return Link(span, tuple(earlier[:_MAX_ANTECEDENTS]))

    def _of_type(self, entities: Sequence[str], terms: Collection[str]) -> set[str]:
        facts = [each.triple for each in self._explorer.facts_of(entities, (), incoming=False)]
        relations = self._schema.describe(triple.relation for triple in facts)
        kinds = [
            triple
            for triple in facts
            if triple.relation == TYPE or relations[triple.relation].words in TYPE_WORDS
        ]
        names = self._catalog.names({triple.object for triple in kinds})
        return {
            triple.subject
            for triple in kinds
            if not set(terms_of(" ".join(names.get(triple.object, ())))).isdisjoint(terms)
        }

    def _best_fitting(
        self, entities: Sequence[str], others: Collection[str], statement: str
    ) -> list[str]:
        """Return the one that most of the statement's other entities and values are facts of."""
        terms = index_terms(statement)
        found: defaultdict[str, set[str]] = defaultdict(set)
        for each in self._explorer.facts_of(entities, terms, incoming=False):
            subject, _, value = each.triple[:3]
            words = set(terms_of(literal_words(value))) if each.triple.literal else set()
            if value in others or (words and words <= terms):
                found[subject].add(value)
        for each in self._explorer.between([*entities, *sorted(others)]):
            if each.triple.subject in others:
                found[each.triple.object].add(each.triple.subject)
        fits = Counter({node: len(found[node]) for node in entities if found[node]})
        return [node for node, _ in fits.most_common(1)]
