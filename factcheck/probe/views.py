"""A probe's figures as a table for the terminal, and as one offline page."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from textwrap import shorten

from ..reports.page import asset, digest
from .answers import Answer
from .sampling import POPULARITY
from .scores import MEANINGS, Score, by_fact, fact_measures, scores, warnings_of

_WORST = 5
_ALSO = ("said yes", "gain", "retrieved", "abstained", "unreadable")


def _notes(test: str, score: Score) -> str:
    """Word the baselines, and the lesser measures that are not zero."""
    main, measures = MEANINGS[test][0], score.measures
    notes = [f"chance {score.chance:.0%}", f"most common {score.common:.0%}"]
    if main != "right" or test == "grounded":
        notes = [f"right {measures['right'].value:.0%}"] * (main != "right" and "right" in measures)
    for name in _ALSO:
        if (share := measures.get(name)) and name == "gain":
            notes.append("gain {:+.0f} ({:+.0f} to {:+.0f})".format(*(100 * x for x in share)))
        elif share and (share.value or name == "said yes"):
            notes.append(f"{name} {share.value:.0%}")
    return ", ".join(notes)


def _headline(test: str, score: Score) -> str:
    main = MEANINGS[test][0]
    return f"{score.measures[main]} {main}" if main in score.measures else "nothing to compare"


def summary(answers: Sequence[Answer]) -> str:
    lines = []
    totals = scores(answers)
    for model in dict.fromkeys(answer.model for answer in answers):
        lines.append(f"{model}, in % (95% interval):")
        lines += [
            f"  {test:<13}{score.facts:>5} facts  {_headline(test, score):<27}{_notes(test, score)}"
            for (test, scored), score in totals.items()
            if scored == model
        ]
    return "\n".join([*lines, *warnings_of(answers)])


def _cell(test: str, score: Score | None) -> str:
    if score is None:
        return '<td><span class="note">not asked</span></td>'
    bar = ""
    if share := score.measures.get(MEANINGS[test][0]):
        value, low, high = (f"{100 * part:.1f}" for part in share)
        bar = (
            '<svg viewBox="0 0 100 6" preserveAspectRatio="none" aria-hidden="true">'
            f'<rect width="100" height="6"/><rect class="share" width="{value}" height="6"/>'
            f'<path d="M{low} 3H{high}"/></svg>'
        )
    facts = f"{score.facts:,} fact{'s' * (score.facts != 1)}"
    notes = ", ".join(filter(None, (facts, _notes(test, score))))
    return f'<td>{bar}<b>{_headline(test, score)}</b> <span class="note">{notes}</span></td>'


def _table(title: str, models: Sequence[str], rows: Mapping[str, Sequence[str]]) -> str:
    """`rows` holds markup, under headers that are markup too."""
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in (title, *models))
    body = (f'<tr><th scope="row">{name}</th>{"".join(row)}</tr>' for name, row in rows.items())
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(body)}</tbody></table>"


def _worst(test: str, answers: Sequence[Answer]) -> Iterator[str]:
    """Show failures on the best-known subjects first, one a relation."""
    main = MEANINGS[test][0]
    failed = [
        fact
        for fact in by_fact(answers)
        if fact_measures(fact).get(main) == (main == "changed")
        and any(answer.outcome == "wrong" for answer in fact)
    ]
    failed.sort(key=lambda fact: -POPULARITY.index(fact[0].popularity))
    firsts = {fact[0].relation: fact for fact in reversed(failed)}
    for fact in [each for each in failed if firsts[each[0].relation] is each][:_WORST]:
        turns = "".join(
            f'<p class="text">{escape(answer.prompt.rpartition(chr(10))[0])}</p>'
            f'<p class="reply {"s" if answer.outcome == "right" else "c"}">'
            f'<span class="verdict">{answer.outcome}:</span> {escape(shorten(answer.reply, 300))} '
            f'<span class="note">(the graph has: {escape("; ".join(answer.expected))})</span></p>'
            for answer in fact
        )
        yield f"<article><h2>{escape(fact[0].model)}</h2>{turns}</article>"


def _section(test: str, models: Sequence[str], answers: Sequence[Answer]) -> Iterator[str]:
    yield f'<details id="{test}"><summary>{test}: by relation, and the worst examples</summary>'
    for field in ("relation", "popularity", "group"):
        if any(getattr(answer, field) for answer in answers):
            parts = scores(answers, field)
            values = {key[2] for key in parts} - {None}
            order = POPULARITY.index if field == "popularity" else str.lower
            rows = {
                escape(value): [_cell(test, parts.get((test, model, value))) for model in models]
                for value in sorted(values, key=order)
            }
            yield _table(field, models, rows)
    for model in models:
        yield from _worst(test, [answer for answer in answers if answer.model == model])
    yield "</details>"


def page(answers: Sequence[Answer]) -> str:
    models, totals = list(dict.fromkeys(answer.model for answer in answers)), scores(answers)
    tests = list(dict.fromkeys(test for test, _ in totals))
    overview = {
        f'{test} <span class="note">{MEANINGS[test][1]}</span>': [
            _cell(test, totals.get((test, model))) for model in models
        ]
        for test in tests
    }
    style = asset("css")
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta http-equiv="Content-Security-Policy" '
        f"content=\"default-src 'none'; style-src {digest(style)}\">",
        f"<title>factcheck probe</title><style>{style}</style>",
        "<header><h1>factcheck probe</h1><p>Percentages, with 95% intervals over facts. An "
        "abstention is not right, and is counted apart from an error.</p></header>",
        *(f'<p class="evidence u">{escape(warning)}</p>' for warning in warnings_of(answers)),
        _table("test", models, overview),
    ]
    for test in tests:
        parts += _section(test, models, [answer for answer in answers if answer.test == test])
    return "\n".join(parts)
