"""Finding a graph's facts by their words and values, for a sentence that names too little.

"The journey takes 35 minutes" links to nothing. Only a graph that can be read whole is searched.
"""

import numpy as np

from ...text.terms import LooseTerm
from ...types import Query
from ...values.labels import move_unit
from ..index import index_terms, rarity
from ..postings import Postings
from .catalog import Catalog
from .schema import Schema
from .statements import Statement
from .store import Triple
from .wording import entity_words, is_passage, literal_words

MAX_SEARCHED = 4000
"""Facts."""
_HITS = 10
_BACKGROUND, _LOOSE = 0.5, 0.3
_WORTHWHILE = 0.35  # of the best fact's score


class FactSearch:
    def __init__(self, statements: list[Statement], catalog: Catalog, schema: Schema) -> None:
        self._statements = statements
        triples = [t for each in statements for t in (each.triple, *each.qualifiers)]
        names = catalog.names({node for t in triples for node in (t.subject, t.object)})
        relations = schema.describe(triple.relation for triple in triples)

        def name(node: str) -> str:
            return " ; ".join(names.get(node) or [entity_words(node)])

        def words(triple: Triple) -> str:
            if triple.literal and is_passage(triple.object):
                return triple.object
            value = literal_words(triple.object) if triple.literal else name(triple.object)
            return ": ".join(move_unit(relations[triple.relation].words, value))

        subjects = (name(each.triple.subject) for each in statements)
        said = (" ; ".join(map(words, (each.triple, *each.qualifiers))) for each in statements)
        self._postings = Postings([subjects, said], index_terms)

    def find(self, query: Query) -> list[Statement]:
        scores = np.zeros(len(self._statements))
        worth = dict.fromkeys(index_terms(query.background), _BACKGROUND)
        for term, share in sorted((worth | dict.fromkeys(query.terms, 1.0)).items()):
            if len(holders := self._postings.holders(term)):
                firmness = _LOOSE if isinstance(term, LooseTerm) else 1
                scores[holders] += share * firmness * rarity(len(holders), len(scores))
        best = np.argsort(-scores, kind="stable")[:_HITS]
        return [self._statements[at] for at in best if scores[at] > _WORTHWHILE * scores[best[0]]]
