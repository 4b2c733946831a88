"""Triples from one dependency parse."""

from dataclasses import dataclass, field, replace

from spacy.tokens import Doc, Token

from factcheck.text.terms import NEGATION

from .phrases import CLAUSAL, children, coordinated, is_verb, phrase, subject_of, trimmed

_OBJECTS = frozenset({"dobj", "attr", "acomp", "oprd"})
_OBLIQUES = frozenset({"prep", "agent", "dative", "npadvmod"})
_VERB_GROUP = frozenset({"aux", "auxpass", "neg", "prt", "expl"})
_RELATIVES = frozenset({"who", "whom", "which", "that"})
_FILLERS = frozenset({"also", "too", "still", "just", "then", "now"})
_HEDGES = frozenset({"allegedly", "reportedly", "probably", "possibly", "perhaps", "likely"})

Words = list[Token]


@dataclass(frozen=True)
class Triple:
    """An edge in words of the parse. An empty subject or relation is only implied."""

    subject: Words
    relation: Words
    object: Words
    adds: Words
    implied_relation: str = ""
    negated: bool = False
    modality: str | None = None
    attribution: Words = field(default_factory=list)


@dataclass(frozen=True)
class _Scope:
    """What a clause inherits from the clause above it."""

    subject: Token | None = None
    auxiliaries: Words = field(default_factory=list)
    attribution: Words = field(default_factory=list)
    condition: str | None = None


def triples_of(doc: Doc) -> list[Triple]:
    walk = _Walk()
    for root in (token for token in doc if token.head == token):
        walk.visit(root, _Scope())
    return walk.triples


class _Walk:
    """Goes down the tree. Each word is added by the first triple that uses it."""

    def __init__(self) -> None:
        self.triples: list[Triple] = []
        self._claimed: set[Token] = set()
        self._described: set[Token] = set()
        self._walked: set[Token] = set()

    def visit(self, head: Token, scope: _Scope) -> None:
        if is_verb(head):
            self._clause(head, scope)
            return
        for member in coordinated(head):
            self._emit([], [], phrase(member)[0], scope)
            self._describe(member, scope)

    def _emit(
        self,
        subject: Words,
        relation: Words,
        value: Words,
        scope: _Scope,
        implied_relation: str = "",
        claims: Words | None = None,
    ) -> None:
        words = [*subject, *relation, *value]
        adds = [word for word in (words if claims is None else claims) if word not in self._claimed]
        if not trimmed(adds):
            return
        self._claimed.update(adds)
        modals = [word for word in relation if word.tag_ == "MD" or word.lower_ in _HEDGES]
        marked = [*relation, *subject[:1], *value[:1]]
        self.triples.append(
            Triple(
                subject,
                relation,
                value,
                adds,
                implied_relation,
                negated=any(NEGATION.fullmatch(word.text) for word in marked),
                modality=modals[0].lower_ if modals else scope.condition,
                attribution=scope.attribution,
            )
        )

    def _noun(self, head: Token) -> Words:
        """Return a phrase's words, holding back what is said about a name for its own edge."""
        words = phrase(head)[0]
        self._claimed.update(word for epithet in _epithets(head) for word in epithet)
        return words

    def _describe(self, head: Token, scope: _Scope) -> None:
        """Emit what modifiers, appositions and relative clauses say about a noun."""
        if head in self._described:
            return
        self._described.add(head)
        words, apart = phrase(head)
        for epithet in _epithets(head):
            self._claimed.difference_update(epithet)
            name = [word for word in words if word not in epithet]
            self._emit(name, [], epithet, scope, "is", claims=epithet)
        for child in sorted(apart):
            owner = words if child.head == head else phrase(child.head)[0]
            if child.dep_ == "appos":
                for member in coordinated(child):
                    self._emit(owner, [], self._noun(member), scope, "is")
                    self._describe(member, scope)
            elif child.dep_ == "prep":
                self._oblique(owner, [], child, scope)
            elif child.dep_ in CLAUSAL or (child.dep_ == "conj" and is_verb(child)):
                self.visit(child, replace(scope, subject=child.head, auxiliaries=[]))

    def _oblique(self, subject: Words, relation: Words, oblique: Token, scope: _Scope) -> None:
        for link in coordinated(oblique):
            if link.dep_ != "prep" and not children(link, {"pobj", "pcomp"}):
                self._emit(subject, relation, self._noun(link), scope)
                self._describe(link, scope)
                continue
            words = [link, *children(link, {"advmod", "npadvmod", "neg"})]
            words += [word for word in children(link, {"pcomp"}) if word.pos_ == "ADP"]
            targets = [
                member
                for word in words
                for target in children(word, {"pobj", "pcomp"})
                if target not in words
                for member in coordinated(target)
            ]
            for target in targets:
                if target.lower_ in _RELATIVES and scope.subject is not None:
                    self._claimed.add(target)
                    self._emit(
                        subject, [*relation, *sorted(words)], phrase(scope.subject)[0], scope
                    )
                elif is_verb(target):
                    self._embed(subject, [*relation, *sorted(words)], target, scope)
                else:
                    self._emit(subject, [*relation, *sorted(words)], self._noun(target), scope)
                    self._describe(target, scope)
            for inner in children(link, {"prep"}):
                self._oblique(subject, relation if targets else [*relation, link], inner, scope)

    def _embed(self, subject: Words, relation: Words, verb: Token, scope: _Scope) -> None:
        """Emit an edge whose object is a clause, and then the clause's own edges."""
        if subject_of(verb) is None:
            self._clause(verb, scope, (subject, relation))
            return
        clause = trimmed(word for word in verb.subtree if word not in relation)
        self._emit(subject, relation, clause, scope, claims=[*subject, *relation])
        self._clause(verb, replace(scope, auxiliaries=[]))

    def _clause(
        self, verb: Token, scope: _Scope, opening: tuple[Words, Words] | None = None
    ) -> None:
        if verb in self._walked:  # reached again through "A and B said that ..."
            return
        self._walked.add(verb)
        own = subject_of(verb)
        relative = (
            own is not None and own.lower_ in _RELATIVES and verb.dep_ in ("relcl", "advcl", "acl")
        )
        if own is not None and relative and scope.subject is not None:
            self._claimed.add(own)
            own = None
        head = own if own is not None or children(verb, {"expl"}) else scope.subject
        auxiliaries = children(verb, _VERB_GROUP)
        if not auxiliaries and own is None and verb.dep_ == "conj" and verb.tag_ == verb.head.tag_:
            auxiliaries = scope.auxiliaries
        marks = [word.lower_ for word in children(verb, {"mark"})]
        scope = replace(
            scope, condition=next((m for m in marks if m in ("if", "unless")), scope.condition)
        )
        adverbs = [
            word
            for adverb in children(verb, {"advmod"})
            if (adverb.i < verb.i and (own is None or own.i < adverb.i))
            or adverb.lower_ in _FILLERS
            for word in adverb.subtree
        ]
        relation = sorted([*auxiliaries, *adverbs, verb])
        inner = replace(scope, subject=head, auxiliaries=auxiliaries)
        if opening:
            self._predicate(opening[0], [*opening[1], *relation], verb, inner, scope)
        elif head is None:
            self._predicate([], relation, verb, inner, scope)
        else:
            members = [head] if verb.dep_ in ("relcl", "acl") and own is None else coordinated(head)
            for member in members:
                words = trimmed(member.subtree) if member.dep_.startswith("csubj") else None
                known = member in self._described
                subject = words or (phrase(member)[0] if known else self._noun(member))
                self._predicate(subject, relation, verb, inner, scope)
            for member in members:
                self._describe(member, scope)
        for other in children(verb, {"conj", "parataxis", "dep"}):
            if is_verb(other):
                self._clause(other, inner, opening if subject_of(other) is None else None)

    def _predicate(
        self,
        subject: Words,
        relation: Words,
        verb: Token,
        scope: _Scope,
        outer: _Scope,
    ) -> None:
        """Emit one edge for each argument of `verb`."""
        objects = [member for child in children(verb, _OBJECTS) for member in coordinated(child)]
        first_object: Words = []
        for member in objects:
            target = member
            if member.lower_ in _RELATIVES and verb.dep_ == "relcl":
                self._claimed.add(member)
                target = verb.head
            words = phrase(target)[0] if target in self._described else self._noun(target)
            first_object = first_object or words
            self._emit(subject, relation, words, scope)
            if target.pos_ in ("ADJ", "VERB"):
                self._complements(subject, [*relation, *words], target, scope, outer)
            self._describe(target, scope)
        if not objects and verb.dep_ == "relcl" and subject_of(verb) == scope.subject:
            self._emit(subject, relation, phrase(verb.head)[0], scope)
        self._complements(subject, [*relation, *first_object], verb, scope, outer)
        self._emit(subject, relation, [], scope)

    def _complements(
        self,
        subject: Words,
        relation: Words,
        head: Token,
        scope: _Scope,
        outer: _Scope,
    ) -> None:
        # What follows the verb comes first, so that an opening "In 1974," does not claim the verb.
        for child in [*head.rights, *head.lefts]:
            if child.dep_ in _OBLIQUES:
                relative = any(word.lower_ in _RELATIVES for word in child.children)
                self._oblique(subject, relation, child, outer if relative else scope)
            elif child.dep_ == "advmod" and child not in relation and child.i > head.i:
                self._emit(subject, relation, trimmed(child.subtree), scope)
            elif child.dep_ == "xcomp":
                self._embed(subject, relation, child, scope)
            elif child.dep_ == "ccomp":
                reports = bool(subject) and (child.i > head.i or not list(head.rights)[:-1])
                if reports:
                    said = replace(scope, attribution=[*subject, *relation])
                    self._embed(subject, [*relation, *children(child, {"mark"})], child, said)
                else:  # two sentences joined by a semicolon
                    self.visit(child, outer)
            elif child.dep_ == "advcl":
                marks = children(child, {"mark"})
                if marks or (children(child, {"aux"}) and subject_of(child) is None):
                    self._embed(subject, [*relation, *marks], child, scope)
                else:
                    self._emit(subject, relation, [], scope)
                    self.visit(child, replace(scope, auxiliaries=[]))


def _epithets(head: Token) -> list[Words]:
    """Return the describing words before a name: "award-winning", "former mayor"."""
    if head.pos_ != "PROPN":
        return []
    found = [
        trimmed(child.subtree) for child in head.lefts if child.dep_ in ("amod", "compound", "nmod")
    ]
    return [words for words in found if words and words[-1].is_lower and words[-1].pos_ != "PROPN"]
