"""The package as users get it: in an empty environment, with only what it asks for.

uv links the packages from its cache, so an environment costs about a second. PyTorch is held to
the CPU build, except where its own bounds are tried.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import httpx
import pyarrow.parquet
import pytest
import stand_ins
from chat_model import NAME as CHAT_MODEL
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version
from providers import provider
from servers import free_port, wait_for
from uv import find_uv_bin

from factcheck.probe import read_answers
from factcheck.reports.stored import read_reports

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = {"": PROJECT["dependencies"], **PROJECT["optional-dependencies"]}
ASKED = {
    extra: [each for each in map(Requirement, lines) if each.name != PROJECT["name"]]
    for extra, lines in DECLARED.items()
}
LOWEST = pytest.param(
    "lowest",
    marks=pytest.mark.skipif(
        PROJECT["requires-python"] != ">={}.{}".format(*sys.version_info),
        reason="the lowest versions have no wheels for a later Python",
    ),
)


def run(*command, **settings):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


def uv(*arguments):
    return run(find_uv_bin(), *arguments)


def bound(requirement, operator):
    (found,) = (each.version for each in requirement.specifier if each.operator == operator)
    return Version(found)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of what git would commit, so that no build left in the checkout is used."""
    folder = tmp_path_factory.mktemp("install") / "source"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    shutil.copy(ROOT / ".gitignore", folder)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"], ["clean", "-fdX"]):
        run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", source.parent, source)
    (built,) = source.parent.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def cpu_torch(pytestconfig):
    """Options that hold uv to it. The wheel is kept between runs, so uv unpacks it only once."""
    folder = pytestconfig.cache.mkdir("torch")
    run("sh", ROOT / "scripts" / "install-torch.sh", sys.executable, folder)
    newest = max(parse_wheel_filename(each.name)[1] for each in folder.glob("*.whl"))
    (folder / "constraint.txt").write_text(f"torch=={newest}")
    return "--find-links", folder, "--constraint", folder / "constraint.txt"


@pytest.fixture
def install(source, wheel, cpu_torch, tmp_path, monkeypatch):
    """Make a new environment, and return its `bin`. The test goes on in a user's project."""
    # Each environment is at the same path, so a module that two of them link is compiled once.
    folder = source.with_name("env")
    python = folder / "bin" / "python"
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(source.with_name("compiled")))
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "RAY_ADDRESS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")

    def install(end, extra="", url=None, any_torch=False):
        ranges = [each for each in ASKED[extra] if any_torch or each.name != "torch"]
        pins = [f"{each.name}=={bound(each, '>=')}" for each in ranges if end == "lowest"]
        Path("pins.txt").write_text("\n".join(pins))
        uv("venv", "--clear", "--python", sys.executable, folder)
        options = "--python", python, "--constraint", "pins.txt", *(() if any_torch else cpu_torch)
        uv("pip", "install", *options, f"{PROJECT['name']}[{extra}] @ {url or wheel.as_uri()}")
        if end == "highest":
            listed = json.loads(uv("pip", "list", "--python", python, "--format", "json"))
            got = {each["name"]: each["version"] for each in listed}
            assert not admitting_a_later_major(ranges, got.get)
        return python.parent

    return install


def admitting_a_later_major(requirements, version_of):
    tried = {each: Version(version_of(canonicalize_name(each.name))) for each in requirements}
    return [each for each, used in tried.items() if bound(each, "<") > Version(f"{used.major + 1}")]


def test_no_development_tool_can_jump_a_major_version():
    assert not admitting_a_later_major(ASKED["dev"], version)


def test_every_file_of_the_package_is_in_the_wheel(source, wheel):
    files = run("git", "ls-files", "factcheck", "extractors", "graph_models", cwd=source).split()
    wanted = {f"factcheck/{name.removeprefix('factcheck/')}" for name in files}
    with ZipFile(wheel) as archive:
        assert wanted == {name for name in archive.namelist() if name.startswith("factcheck/")}


def use_plainly(programs):
    Path("extractors").mkdir()
    Path("extractors", "__init__.py").write_text("MINE = True")
    shutil.copy(ROOT / "tests" / "plain_install.py", ".")
    with provider() as server:
        server.replies = ["Hello."]
        run(programs / "python", "plain_install.py", server.url)
    assert_the_rows_were_checked()
    assert "Usage: factcheck" in run(programs / "factcheck", "--help")


def assert_the_rows_were_checked():
    reports = list(read_reports(Path("reports.jsonl")))
    assert [report.passed for report in reports] == [False, True, False, True]
    assert not any(report.error for report in reports)


@pytest.mark.parametrize("end", ["highest", LOWEST])
def test_from_a_wheel(install, end):
    use_plainly(install(end))


def test_from_a_git_url(install, source):
    use_plainly(install("highest", url=f"git+{source.as_uri()}"))


@pytest.mark.heavy
@pytest.mark.parametrize("end", ["highest", LOWEST])
def test_with_pytorch_at_that_end_too(install, end):
    use_plainly(install(end, any_torch=True))


def use_extractor(command, name, model):
    Path("a.txt").write_text(stand_ins.SENTENCE)
    env = os.environ | {f"FACTCHECK_{name.upper()}_MODEL": str(model)}
    triples = run(command, "extract", "a.txt", "--extractor", name, "--format", "json", env=env)
    found = [(each["subject"], each["object"]) for each in json.loads(triples) if each["relation"]]
    assert found == [("Mira Solberg", "Bergen")]


def use_amr(command):
    use_extractor(command, "amr", stand_ins.amr(Path("model").resolve()))


def use_rebel(command):
    use_extractor(command, "rebel", stand_ins.rebel(Path("model").resolve()))


def use_probe(command):
    graph = "examples/probe/islands.csv"
    run(command, "probe", "--kg", graph, "--model", CHAT_MODEL, "--facts", 1, "--test", "choice")
    assert list(read_answers(Path("probe.jsonl")))


def use_ray(command):
    run(command, "batch", "examples/rows.jsonl", "-o", "reports.jsonl", "--engine", "ray")
    assert_the_rows_were_checked()


def use_serve(command):
    port = free_port()
    row = {"response": "The bridge cost $84.", "context": ["The bridge cost $48."]}
    with subprocess.Popen([command, "serve", "--port", str(port)]) as server:
        try:
            wait_for(port)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
                assert client.post("/check", json=row).raise_for_status().json()["passed"] is False
                assert "factcheck_" in client.get("/metrics").text
        finally:
            server.terminate()


def use_obo(command):
    Path("g.obo").write_text('[Term]\nid: X:1\nname: cell\nis_a: X:2 {source="Y:1"}\n')
    assert "a kind of" in run(command, "inspect", "g.obo")


def use_parquet(command):
    pyarrow.parquet.write_table(pyarrow.table({"name": ["Alder"], "price": [5]}), "g.parquet")
    assert "price" in run(command, "inspect", "g.parquet")


USES = {"amr": use_amr, "probe": use_probe, "ray": use_ray, "rebel": use_rebel, "serve": use_serve}
USES |= {"obo": use_obo, "parquet": use_parquet}


@pytest.mark.heavy
@pytest.mark.parametrize("end", ["highest", LOWEST])
@pytest.mark.parametrize("extra", sorted(set(ASKED) - {"", "dev"}))
def test_an_extra_alone(install, extra, end):
    USES[extra](install(end, extra) / "factcheck")
