import pytest
from gated import FACTS, FALSE, SETTINGS, TRUE, commit, git


@pytest.fixture
def doc(cli, tmp_path):
    (tmp_path / "docs" / "drafts").mkdir(parents=True)
    (tmp_path / "docs" / "drafts" / "old.md").write_text("Camels fly.")
    (tmp_path / "facts.txt").write_text(FACTS)
    (tmp_path / "pyproject.toml").write_text(SETTINGS)
    path = tmp_path / "docs" / "a.md"
    path.write_text(f"---\ntitle: Spans\n---\n{TRUE}\n\n🌉 {FALSE}\n")
    git("init")
    commit()
    return path
