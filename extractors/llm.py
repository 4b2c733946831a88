"""Triples from a language model, in GraphEval's stages: entities, coreference, relations."""

from collections.abc import Sequence

from factcheck.llm import LLM, Reply

from .anchoring import Found, ModelExtractor, anchored

_TASK = """Turn one sentence into a knowledge graph. Work in three stages.
1. entities: list each thing that the sentence mentions: people, places, objects, dates, amounts.
2. same_entity: group the mentions that mean one thing.
3. triples: write every statement that the sentence makes as subject, relation and object.
Copy the words of each part exactly from the sentence. Keep each triple as small as it can be, and
give descriptions, dates and amounts triples of their own. Add nothing that you know from elsewhere.
Set negated where the sentence denies the triple. Put a word such as "may" in modality, and who
says so in attribution; otherwise leave them empty."""


class _Triple(Reply):
    subject: str
    relation: str
    object: str
    negated: bool
    modality: str
    attribution: str


class _Graph(Reply):
    entities: list[str]
    same_entity: list[list[str]]
    triples: list[_Triple]


class LLMExtractor(ModelExtractor):
    """Sends one request a sentence, so that later text cannot change an earlier verdict."""

    def __init__(self, llm: LLM | None = None) -> None:
        self._llm = llm or LLM.from_environment()
        super().__init__()
        self.fingerprint = f"llm-1 {self._llm.fingerprint}"

    def triples(self, statements: Sequence[str]) -> Sequence[Sequence[Found]]:
        return self._llm.each(self._read, statements)

    def _read(self, statement: str) -> list[Found]:
        found = []
        for triple in self._llm.ask(_TASK, {"sentence": statement}, _Graph)[0].triples:
            subject = anchored(statement, triple.subject)
            relation = anchored(statement, triple.relation, subject.span)
            value = anchored(statement, triple.object, relation.span or subject.span)
            # An end that is not in the sentence is the model's invention, not the response's.
            if subject.span and (value.span or not value.text):
                marks = triple.negated, triple.modality or None, triple.attribution or None
                found.append(Found(subject, relation, value, *marks))
        return found
