"""Reports as one self-contained page."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from operator import itemgetter
from string import Template
from typing import Any

Stored = Mapping[str, Any]
"""A report as it is stored. The page takes plain data, so that a `Report` can show itself."""

_CLAIM_FIELDS = itemgetter("subject", "relation", "object", "start", "end")


def asset(ending: str) -> str:
    return files(__package__).joinpath(f"page.{ending}").read_text("utf-8")


def digest(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def page(reports: Iterable[Stored]) -> str:
    # Each piece of evidence is stored once, and claims as lists: 10,000 rows must still open fast.
    evidence: dict[tuple[str, str], int] = {}
    rows = [
        {
            "id": report["id"],
            "text": report["response"],
            "score": report["score"],
            "error": report["error"],
            "skipped": [(skip["start"], skip["end"], skip["reason"]) for skip in report["skipped"]],
            "calls": report.get("tool_calls", []),
            "claims": [
                (
                    *_CLAIM_FIELDS(claim),
                    claim["verdict"][0],
                    "" if claim["verdict"] == "supported" else claim["reason"],
                    claim["score"],
                    [
                        evidence.setdefault((each["text"], each["source"]), len(evidence))
                        for each in claim["evidence"]
                    ],
                )
                for claim in report["claims"]
            ],
        }
        for report in reports
    ]
    data = json.dumps({"rows": rows, "evidence": list(evidence)}, separators=(",", ":"))
    script, style = asset("js"), asset("css")
    return Template(asset("html")).substitute(
        policy=f"default-src 'none'; script-src {digest(script)}; style-src {digest(style)}",
        style=style,
        script=script,
        data=data.replace("<", "\\u003c"),
    )


def notebook_frame(report: Stored) -> str:
    """A sandboxed frame, so that the page and the notebook cannot touch each other."""
    return (
        '<iframe title="factcheck report" sandbox="allow-scripts" '
        f'style="width:100%;height:560px;border:0" srcdoc="{html.escape(page([report]))}"></iframe>'
    )
