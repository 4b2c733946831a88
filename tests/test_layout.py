"""Data flows one way: each part of the core imports only from those before it."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ORDER = """system text values references inputs claims alignment reports verdicts pipeline stream
    checker llm testing evaluation batch gate middleware probe cli __init__ __main__""".split()
FOR_ALL = {"types", "errors"}


def module_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(parts if parts[0] == "factcheck" else ("factcheck", *parts))


SOURCES = {
    module_of(path): path
    for folder in ("factcheck", "extractors", "graph_models")
    for path in (ROOT / folder).rglob("*.py")
}


def imports_of(module):
    """Yield our own modules, and the name taken from each. Imports inside functions count too."""
    tree = ast.parse(SOURCES[module].read_text("utf-8"))
    for node in (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)):
        source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
        for alias in node.names:
            forms = (f"{source}.{alias.name}", f"{source}.{alias.name}.__init__", source)
            for found in [form for form in (*forms, f"{source}.__init__") if form in SOURCES][:1]:
                yield found, alias.name


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_from_those_before_it(part):
    allowed = {*ORDER[: ORDER.index(part) + 1], *FOR_ALL}
    modules = [module for module in SOURCES if module.split(".")[1] == part]
    assert modules
    for module in modules:
        assert {source.split(".")[1] for source, _ in imports_of(module)} <= allowed, module


def test_every_part_has_its_place():
    parts = {module.split(".")[1] for module in SOURCES}
    assert parts == {*ORDER, *FOR_ALL, "extractors", "graph_models"}


def test_no_modules_import_each_other():
    graph = {module: {source for source, _ in imports_of(module)} for module in SOURCES}
    del graph["factcheck.errors"]  # it names `Report` for the type checker alone
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)


def test_nothing_private_is_imported():
    private = [(m, name) for m in SOURCES for _, name in imports_of(m) if name.startswith("_")]
    assert not private
