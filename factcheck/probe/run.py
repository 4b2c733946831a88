"""Planning a probe, and putting its questions to models."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

from ..alignment.grounding import relevant_facts
from ..batch.output import drop_torn_line, open_output, write_line
from ..errors import InputError, SettingsError
from ..llm import Turn
from ..references import KnowledgeGraph, ReferenceCache
from ..references.kg.reference import GraphReference
from ..system.progress import track
from .answers import Answer, read_answers, record
from .grading import Grader
from .questions import TESTS, Question, Questions
from .requests import Request, Respondent
from .respondents import Model, open_models
from .sampling import Sampler
from .wordings import read_templates, wordings_of

MAX_REQUESTS = 2500
_AT_ONCE = 32
_START = b'{"probe":'


class Probe:
    """A seeded set of questions about a graph. docs/probe.md describes the tests.

    Args:
        facts: How many facts to draw.
        relations: Only these, by IRI or label.
        templates: A JSONL file of wordings.
        ground: Also ask with the graph's relevant facts in the prompt.
        mislead: A second graph, whose statements are put in the prompt instead.
        group_by: A relation whose value puts each subject in a group.
    """

    def __init__(
        self,
        kg: "KnowledgeGraph",
        *,
        facts: int = 100,
        seed: int = 0,
        tests: Collection[str] = TESTS,
        relations: Collection[str] = (),
        templates: str | os.PathLike[str] | None = None,
        ground: bool = False,
        mislead: "KnowledgeGraph | None" = None,
        group_by: str | None = None,
    ) -> None:
        if unknown := sorted(set(tests) - set(TESTS)):
            raise SettingsError(f"Unknown test {unknown[0]!r}. Choose from: {', '.join(TESTS)}.")
        graph, own = _graph(kg), read_templates(Path(templates)) if templates else {}
        self._tests = [test for test in TESTS if test in tests]
        given = {
            "grounded": graph if ground else None,
            "misled": _graph(mislead) if mislead else None,
        }
        self._retrievers = {
            test: cache(partial(relevant_facts, references=[source]))
            for test, source in given.items()
            if source
        }
        self.facts = Sampler(graph, seed, group_by).sample(facts, relations)
        self._writers = [
            Questions(fact, wordings_of(fact.range.relation, fact.range.words, own), seed)
            for fact in self.facts
        ]

    def _questions(self, masked: bool) -> list[Question]:
        asked = [q for test in self._tests for each in self._writers for q in each.of(test, masked)]
        for test, retrieve in () if masked else self._retrievers.items():
            asked += [q for each in self._writers for q in each.with_facts(test, retrieve)]
        return asked

    def run(
        self,
        *models: Model,
        output: str | os.PathLike[str] | None = None,
        overwrite: bool = False,
        max_requests: int = MAX_REQUESTS,
        announce: Callable[[str, int], object] = lambda model, requests: None,
    ) -> list[Answer]:
        """Ask each model. `announce` is told each one's number of requests before any is made.

        Answers that `output` already has are not asked for again, and are returned too.
        """
        respondents = open_models(models)
        with ExitStack() as stack:
            if output and not Path(output).exists():
                stack.callback(_remove_if_empty, Path(output))
            stream = stack.enter_context(open_output(Path(output), False)) if output else None
            answers = self._stored(Path(output)) if output and not overwrite else []
            runs = [_Run(each, self._questions(each.masked), answers) for each in respondents]
            for each in runs:
                announce(each.name, len(each.unasked))
            if (total := sum(len(each.unasked) for each in runs)) > max_requests:
                raise SettingsError(
                    f"That is {total:,} requests, and the cap is {max_requests:,}. None was made. "
                    "Draw fewer facts, run fewer tests, or raise --max-requests."
                )
            if stream and overwrite:
                stream.truncate(0)
            for each in runs:
                for answer in track(each.answers(), f"Asking {each.name}", len(each.open)):
                    answers.append(answer)
                    if stream:
                        write_line(stream, answer.model_dump_json())
        return answers

    def _stored(self, path: Path) -> list[Answer]:
        drop_torn_line(path, _START)
        answers = list(read_answers(path))
        planned = {(q.test, q.key) for masked in (False, True) for q in self._questions(masked)}
        if any((answer.test, answer.key) not in planned for answer in answers):
            raise InputError(
                f"{path}: it holds answers to other questions, from another graph or other "
                "settings. Name another file, or pass --overwrite."
            )
        return answers


class _Run:
    """One model's part. Tests share questions, and each is sent once."""

    def __init__(
        self, respondent: Respondent, questions: Sequence[Question], stored: Sequence[Answer]
    ) -> None:
        self._respondent, self.name = respondent, respondent.name
        own = [answer for answer in stored if answer.model == self.name]
        self._replies = {answer.key: answer.reply for answer in own}
        done = {(answer.test, answer.key, answer.place) for answer in own}
        askable = list(filter(respondent.can_answer, questions))
        if not askable:
            raise SettingsError(
                f"These tests have no question that {self.name} can be asked. A masked language "
                "model takes cloze, choice and wordings, and paths need a transitive relation."
            )
        self.open = [q for q in askable if (q.test, q.key, q.place) not in done]
        self.unasked = list({q.key: q for q in self.open if q.key not in self._replies}.values())

    def answers(self) -> Iterator[Answer]:
        grader = Grader()
        waiting: defaultdict[str, list[Question]] = defaultdict(list)
        for question in self.open:
            waiting[question.key].append(question)
        for key in self._replied():
            for question in waiting.pop(key, ()):
                reply = self._replies[key]
                yield record(self.name, question, reply, grader.grade(question, reply))

    def _replied(self) -> Iterator[str]:
        yield from list(self._replies)
        for follows in (False, True):
            questions = [q for q in self.unasked if bool(q.after) == follows]
            for start in range(0, len(questions), _AT_ONCE):
                batch = [Request(q, self._turns(q)) for q in questions[start : start + _AT_ONCE]]
                for request, reply in self._respondent.reply(batch):
                    self._replies[request.question.key] = reply.encode(errors="replace").decode()
                    yield request.question.key

    def _turns(self, question: Question) -> list[Turn]:
        turn = {"role": "user", "content": question.prompt}
        if not (first := question.after):
            return [turn]
        reply = {"role": "assistant", "content": self._replies[first.key] or "(no reply)"}
        return [*self._turns(first), reply, turn]


def _remove_if_empty(path: Path) -> None:
    if path.is_file() and not path.stat().st_size:
        path.unlink()


def _graph(kg: "KnowledgeGraph") -> GraphReference:
    graphs = ReferenceCache().load(None, kg)
    if len(graphs) != 1 or not isinstance(graphs[0], GraphReference):
        raise InputError("A probe needs one graph that holds facts. Give one.")
    return graphs[0]
