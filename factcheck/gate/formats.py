"""Findings for terminals, GitHub, SARIF and JUnit. In each, checked text stays text."""

import html
import json
import os
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from ..reports.terminal import printable
from .files import repository_of, shown
from .findings import FileResult, Finding

_SUMMARY_ROWS = 200
_RULES = {
    "contradicted": "The reference says otherwise.",
    "unsupported": "The reference does not say this.",
}


def _each(results: Sequence[FileResult]) -> Iterator[tuple[str, Finding]]:
    return ((shown(result.path).as_posix(), each) for result in results for each in result.findings)


def _each_in_repository(results: Sequence[FileResult]) -> Iterator[tuple[Path, Finding]]:
    """GitHub finds a file by its path from the repository's root, wherever the gate ran."""
    top = repository_of(Path.cwd()) or Path.cwd()
    for result in results:
        path = result.path.relative_to(top) if result.path.is_relative_to(top) else result.path
        yield from ((path, each) for each in result.findings)


def _with_section(finding: Finding) -> str:
    """These formats know only lines, so a page or a slide is named in the message."""
    return f"{finding.section}: {finding.message}" if finding.section else finding.message


def log_line(text: str) -> str:
    """Keep a CI runner from reading any of `text` as a command."""
    lines = printable(text).replace("##[", "# #[").replace("##vso[", "# #vso[").split("\n")
    return "\n    ".join(re.sub(r"^\s*::", ": :", line) for line in lines)


def text_lines(results: Sequence[FileResult]) -> Iterator[str]:
    return (log_line(f"{each.place(path)}: {each.message}") for path, each in _each(results))


def github_lines(results: Sequence[FileResult], failed: bool) -> Iterator[str]:
    def escaped(text: str, also: str = "") -> str:
        return re.sub(f"[%\r\n{also}]", lambda found: quote(found[0]), printable(text))

    for path, each in _each_in_repository(results):
        place = f"line={each.line},endLine={each.end_line}"
        place += (
            f",col={each.column},endColumn={each.end_column}" if each.line == each.end_line else ""
        )
        level = "error" if failed else "warning"
        file = escaped(path.as_posix(), ":,")
        yield f"::{level} file={file},{place},title=factcheck::{escaped(_with_section(each))}"


def job_summary(results: Sequence[FileResult], verdict: str) -> str:
    """Write an HTML table on one line, because GitHub reads no Markdown inside that."""

    def cell(text: str) -> str:
        return (
            "<td><code>"
            + html.escape(printable(text)).replace("\n", "</code><br><code>")
            + "</code></td>"
        )

    found = list(_each(results))
    rows = "".join(
        f"<tr>{cell(f.place(path))}{cell(f.message)}</tr>" for path, f in found[:_SUMMARY_ROWS]
    )
    table = f"<table><tr><th>Place</th><th>Finding</th></tr>{rows}</table>\n\n" if rows else ""
    more = f"The log has {len(found) - _SUMMARY_ROWS:,} more.\n" if found[_SUMMARY_ROWS:] else ""
    return f"### factcheck\n\n<p>{html.escape(' '.join(verdict.split()))}</p>\n\n{table}{more}"


def sarif(results: Sequence[FileResult]) -> str:
    def message(text: str) -> dict[str, str]:
        # SARIF reads square brackets as links, and braces as placeholders.
        text = re.sub(r"[\[\]\\]", r"\\\g<0>", printable(text))
        return {"text": text.replace("{", "{{").replace("}", "}}")}

    def uri(path: Path) -> str:
        return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))

    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in _RULES.items()]
    errors = [
        {"level": "error", "message": message(error)} for each in results for error in each.errors
    ]
    found = [
        {
            "ruleId": each.claim.verdict,
            "level": "error",
            "message": message(_with_section(each)),
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": uri(path)},
                        "region": {
                            "startLine": each.line,
                            "startColumn": each.column,
                            "endLine": each.end_line,
                            "endColumn": each.end_column,
                        },
                    }
                }
            ],
        }
        for path, each in _each_in_repository(results)
    ]
    run = {
        "tool": {
            "driver": {"name": "factcheck", "version": version("factcheck-kg"), "rules": rules}
        },
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": errors}],
        "columnKind": "unicodeCodePoints",
        "results": found,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1)


def junit(results: Sequence[FileResult], failed: bool) -> str:
    def valid(text: str) -> str:
        return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))

    suite = ElementTree.Element("testsuite", name="factcheck", tests=str(len(results)))
    for result in results:
        name = valid(shown(result.path).as_posix())
        case = ElementTree.SubElement(suite, "testcase", classname="factcheck", name=name)
        details = valid("\n".join(result.errors or text_lines([result])))
        if result.errors:
            ElementTree.SubElement(case, "error", message="not checked").text = details
        elif result.findings and failed:
            ElementTree.SubElement(
                case, "failure", message=f"{len(result.findings)} flagged"
            ).text = details
        elif result.findings:
            ElementTree.SubElement(case, "system-out").text = details
    for kind in ("failure", "error"):
        suite.set(f"{kind}s", str(len(suite.findall(f"*/{kind}"))))
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(suite, "unicode")
