"""What flows between the stages of a check, and the three protocols that plug into them."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from .text.rewrite import Edit, Rewrite, Span
from .text.sentence import Sentence as Sentence
from .values import Comparison, Value

Verdict = Literal["supported", "contradicted", "unsupported"]
Role = Literal["context", "system", "tool", "user", "assistant"]
TYPE_WORDS = ("type", "instance of")
"""How a graph's relation reads when it says what kind of thing its subject is."""


@dataclass(frozen=True)
class Document:
    """The sentences of one text, in order, and the question that it answers."""

    sentences: Sequence[Sentence]
    question: str | None = None
    memory: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)
    """A stream's document comes again as it grows. An extractor may keep its progress here."""
    turns: Sequence[str] = ()
    """What was said before the question, oldest first. It only says what the words point to."""


@dataclass(frozen=True)
class Phrase:
    """One end of an edge, or its relation. `span` is None where the sentence only implies it."""

    text: str
    span: Span | None = None


@dataclass(frozen=True)
class Edge:
    """A triple. All of its spans index the sentence's `text`."""

    subject: Phrase
    relation: Phrase
    object: Phrase
    adds: tuple[Span, ...]
    """The words that this edge answers for: those that no earlier edge has claimed."""
    negated: bool = False
    modality: str | None = None
    attribution: str | None = None

    @property
    def phrases(self) -> tuple[Phrase, Phrase, Phrase]:
        return self.subject, self.relation, self.object

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases if phrase.text)


@dataclass(frozen=True)
class ClaimGraph:
    """The edges of one sentence."""

    sentence: Sentence
    edges: tuple[Edge, ...]
    edits: tuple[Edit, ...] = ()
    """Changes that let the sentence stand alone: pronouns resolved, a heading put in front."""

    @cached_property
    def statement(self) -> Rewrite:
        return Rewrite(self.sentence.text, self.edits)


class Cell(NamedTuple):
    column: str
    value: str
    """With its sign, and the table's currency and scale."""
    written: str


class Row(NamedTuple):
    """A row of a Markdown table."""

    table: int
    """Where the table starts in its passage."""
    section: str
    cells: tuple[Cell, ...]

    @property
    def is_of_outflows(self) -> bool:
        """Costs and debts stand in brackets in every period. A "Profit (loss)" goes either way."""
        name, *others = (cell.written for cell in self.cells or [Cell("", "", "")])
        amounts = [each for each in others if any(map(str.isdigit, each))]
        is_two_way = "/" in name or re.search(r"\([A-Za-z]{3}", name)
        return len(others) > 1 and not is_two_way and all("(" in each for each in amounts)


@dataclass(frozen=True)
class Fact:
    """A piece of a reference: a sentence, a record's field or a graph's triple."""

    text: str
    """What a person is shown."""
    reading: str
    """What a model reads, after `lead`."""
    source: str
    kind: Literal["passage", "field", "triple"] = "passage"
    lead: str = ""
    """The heading, record or path that it stands under."""
    span: Span | None = None
    path: str | None = None
    triple: tuple[str, str, str] | None = None
    """The fact as a triple, where it needs no extractor."""
    exclusive: bool = True
    """Whether it rules out other values. One of many values, or a null, does not."""
    ended: bool = False
    """Whether it held once and holds no more."""
    iris: tuple[str, ...] = ()
    role: Role = "context"
    owners: tuple[str, ...] = ()
    """The names of the records that hold it, outermost first, or of its table row."""
    earlier: bool = False
    """Whether it came before the conversation's last question."""
    row: Row | None = None
    is_unclear: bool = False
    """Whether it can be read two ways, and so bears out neither."""
    opens_item: bool = False
    """Whether it is the first sentence of an item in a list."""
    operands: tuple["Fact", ...] = ()
    """What it was computed from, if the reference does not say it outright."""
    nodes: tuple[str, str, str] | None = None
    """The ids of a graph's subject, predicate and object. A literal has none, which is ""."""

    @property
    def gives_a_type(self) -> bool:
        return bool(self.triple and self.triple[1] in TYPE_WORDS)


@dataclass(frozen=True, eq=False)
class Entry:
    """A cell, a field or an amount in a sentence."""

    column: str
    text: str
    value: Value | None
    """The one amount, date or time that it holds."""
    fact: Fact


@dataclass(frozen=True, eq=False)
class Item:
    """A row, a record, an entity or a clause."""

    name: str
    entries: Sequence[Entry]
    fact: Fact
    about: str = ""
    """Its section, or the rest of its sentence."""
    is_total: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """Things of one kind that a reference lists: what sums, counts and comparisons run over."""

    title: str
    kind: Literal["grid", "records", "list", "prose", "entities", "neighbours"]
    items: Sequence[Item]
    is_whole: bool = True
    """False where the reference, or a limit on what was fetched, leaves some out."""
    link: tuple[str, str, str] | None = None
    """The triple that each of a graph's neighbours fits, with "" in its place."""


@dataclass(frozen=True)
class Query:
    """What a reference is asked for one sentence."""

    statement: str
    terms: Collection[str]
    background: str
    """The question and the sentences just before, which say what the text is about."""
    question: str = ""
    """What was last asked, alone."""
    before: str = ""
    """The statement before, which an opening "it" or "the film" points back to."""
    borne_out: tuple[Entry, ...] = ()
    """The latest amounts of the response that the reference gives, or that follow from it."""


class Link(NamedTuple):
    """Words of a statement that mean an entity of a graph, or one of several."""

    span: Span
    entities: tuple[str, ...]


@dataclass(frozen=True)
class Candidate:
    """A fact that may bear on a query."""

    fact: Fact
    position: int
    """Its place in the reference. Neighbours differ by one."""
    terms: frozenset[str]
    nearby_terms: frozenset[str] = frozenset()
    """Terms of its heading, or of the sentence that its pronouns point to."""
    priority: float = 0.0
    """Added to its relevance, for what terms do not show, such as a link between entities."""


@dataclass(frozen=True)
class Retrieval:
    """A reference's answer to one query."""

    candidates: Sequence[Candidate]
    ambiguous: tuple[Span, ...] = ()
    """Mentions in the statement that fit several entities."""
    links: tuple[Link, ...] = ()
    today: Candidate | None = None
    """The fact that says what day it is."""
    tables: Callable[[], Sequence[Table]] | None = field(default=None, compare=False)
    """Fetches the whole of each table or list that a candidate is part of."""
    neighbours: Callable[[], Sequence[Table]] | None = field(default=None, compare=False)
    """Fetches all that each relation joins the statement's entities to."""


@dataclass(frozen=True)
class Computation:
    """What code made of a sum, count or comparison in a statement."""

    span: Span
    outcome: Literal["agrees", "differs", "unknown", "open"]
    """`unknown` could not be computed. `open` was, but may not be what the claim means."""
    fact: Fact | None = None
    correction: str | None = None


@dataclass(frozen=True)
class Alignment:
    """One sentence's claim graph beside its evidence: all that a scorer sees."""

    claims: ClaimGraph
    evidence: tuple[Fact, ...]
    evidence_edges: tuple[tuple[Edge, ...], ...]
    """Each piece's graph, with spans in its `reading`. Empty unless the scorer reads them."""
    weights: Mapping[str, float]
    """How telling each of the statement's terms is. A term that no reference has is absent."""
    values: tuple[Comparison, ...]
    """Each number, date, version or identifier of the statement, compared with the evidence."""
    ambiguous: tuple[Span, ...] = ()
    links: tuple[Link, ...] = ()
    response: object = None
    """Equal for the sentences of one response."""
    computations: tuple[Computation, ...] = ()
    question: str = ""
    """What the response answers. It says what a sentence is about, and is no evidence."""
    groundings: tuple["Grounding", ...] = ()
    is_first_look: bool = False
    """Whether there is more evidence to be had, for a scorer that asks for it."""


class Route(NamedTuple):
    """A fact or a short path between two entities, set beside what is said of them."""

    facts: tuple[int, ...]
    """Their places in the sentence's evidence."""
    masked: Alignment
    """One edge and those facts alone, with the two names replaced by neutral ones."""


class Grounding(NamedTuple):
    """Edges that say no more than how two entities are related, and all that joins the two."""

    edges: tuple[int, ...]
    routes: tuple[Route, ...]
    is_whole: bool = False
    """Whether the masked claim has every other word of the statement."""
    is_about_a_third: bool = False
    """Whether the words themselves go by way of another entity: "A's director was born in B"."""


@dataclass(frozen=True)
class Judgement:
    """A scorer's probabilities for one edge."""

    supported: float
    contradicted: float
    blame: tuple[Span, ...] = ()
    """Which of the edge's words are at fault if it is flagged. Empty means all that it adds."""
    cites: tuple[int, ...] = ()
    """The evidence that it rests on, if the scorer can say."""
    error: str | None = None
    """Why the edge could not be judged."""
    tokens: float | None = None
    """The edge's share of the tokens spent, if an LLM was asked."""
    wants_more_evidence: bool = False
    """On a first look, asks that the sentence be scored again with more evidence."""


@runtime_checkable
class Extractor(Protocol):
    """Turns sentences into claim graphs."""

    fingerprint: str

    def extract(self, documents: Sequence[Document]) -> list[list[ClaimGraph]]:
        """Return a graph for each sentence, using no text that comes after that sentence."""
        ...


@runtime_checkable
class Reference(Protocol):
    """An indexed source of facts. One that leaves out `role` gets the default."""

    role: Role = "context"
    """Where its facts come from, which decides their rank."""

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]:
        """Return how rare each term is, from 0 to 1. Leave out those that do not occur."""
        ...

    def retrieve(self, queries: Sequence[Query]) -> list[Retrieval]:
        """Return the facts that may bear on each query."""
        ...


@runtime_checkable
class Scorer(Protocol):
    """Judges edges against their evidence."""

    fingerprint: str
    thresholds: Mapping[str, float]
    """By preset, the probability of support below which an edge is flagged. Needs `balanced`."""
    reads_evidence_graphs: bool
    """Whether evidence has to go through the extractor too."""

    def score(self, alignments: Sequence[Alignment]) -> list[list[Judgement]]:
        """Return a judgement for each edge, whatever else is in the batch."""
        ...
