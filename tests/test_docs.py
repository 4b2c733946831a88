"""Every Python and console example in the manual runs, and shows what the manual says."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from providers import provider

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def comparable(text):
    """Scores differ a little between processors, and wrapping between terminals."""
    return " ".join(re.sub(r"\(support [\d.]+\)", "", text).split())


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {}
    with provider() as server:
        server.replies = ["Tidewell Marine has 460 employees."]
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        for language, code in _BLOCK.findall(page.read_text("utf-8")):
            if language == "python":
                exec(code, names)
                continue
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
                program, *arguments = shlex.split(command)
                if program == "cd":
                    monkeypatch.chdir(arguments[0])
                    continue
                result = cli(*arguments)
                assert result.returncode < 2, result.stderr
                for part in shown.split("...\n"):
                    assert comparable(part) in comparable(result.stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text("utf-8"))
    for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
        assert (page.parent / target).exists(), target
