"""The package as users get it, outside the checkout, beside their own `extractors/`."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

SCRIPT = """
import extractors, factcheck, factcheck.extractors
assert extractors.MINE and "site-packages" in factcheck.extractors.__file__
reference = "The bridge cost $48 million."
assert not factcheck.check("The bridge cost $84 million.", context=reference).passed
report = factcheck.check("The bridge cost $48 million.", context=reference)
assert report.passed and "<iframe" in report._repr_html_()
"""


def run(*command, **settings):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_it_installs_and_checks(root, tmp_path, route):
    source, project = tmp_path / "source", tmp_path / "project"
    shutil.copytree(
        root, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    )
    if route == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, source)
        (package,) = tmp_path.glob("*.whl")
    else:
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"]):
            run(
                "git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments, cwd=source
            )
        package = f"git+{source.as_uri()}"
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", package)
    # The dependencies are borrowed. A path added this way does not bring the editable install.
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (project / "extractors").mkdir(parents=True)
    (project / "extractors" / "__init__.py").write_text("MINE = True")
    run(python, "-c", SCRIPT, cwd=project)
    assert "Usage: factcheck" in run(python.with_name("factcheck"), "--help")
