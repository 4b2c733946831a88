"""Release notes against the log itself."""

from pathlib import Path

import pytest
from gated import git

HOME = "https://example.com/acme/tool"


def commit(subject):
    Path(f"{len(list(Path().iterdir()))}.txt").write_text(subject)
    git("add", "--all")
    git("commit", "-m", subject)
    return git("rev-parse", "HEAD").stdout.strip()


@pytest.fixture
def gate(cli, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-05-01T12:00:00")
    git("init", "--initial-branch", "main")
    git("remote", "add", "origin", "git@example.com:acme/tool.git")
    Path(".gitignore").write_text("NOTES.md")
    commit("Add a dark theme (#300)")
    git("tag", "v1.2")
    commit("Export reports as Parquet (#412)")

    def run(notes, span="v1.2..HEAD"):
        Path("NOTES.md").write_text(notes)
        models = "--extractor", "silent", "--scorer", "overlap"
        return cli("gate", "NOTES.md", "--commits", span, *models)

    return run


def test_the_repository_s_own_links_are_its_numbers_and_hashes(gate):
    made = git("rev-parse", "HEAD").stdout.strip()
    right = [
        f"([#412]({HOME}/issues/412))",
        f"in {HOME}/pull/412",
        f"([{made[:7]}]({HOME}/commit/{made}))",
        f"([#412])\n\n[#412]: {HOME}/pull/412",
    ]
    wrong = [
        f"([#421]({HOME}/issues/421))",
        f"([#412]({HOME}/issues/421))",
        f"([#421]({HOME}/issues/412))",
        f"([#412]({HOME}-fork/issues/412))",
        f"([abc1234]({HOME}/commit/abc1234))",
    ]
    for link in (*right, *wrong):
        assert gate(f"- Export reports as Parquet {link}").returncode == (link in wrong), link


def test_only_the_range_counts_and_earlier_notes_are_listed(gate):
    assert gate("- Add a dark theme").returncode == 1
    notes = "## Unreleased\n- Export reports as Parquet\n## [1.2.0]\n### New\n- Add a dark theme\n"
    result = gate(notes)
    assert (result.returncode, "NOTES.md: the notes of 1.2.0, from" in result.stdout) == (0, True)
    assert gate(f"{notes}## Upgrading from 1.2\n- Camels fly").stdout.startswith("NOTES.md:6:4")


def test_a_reverted_commit_bears_out_nothing_until_it_is_reapplied(gate):
    commit("Add single sign-on")
    git("revert", "--no-edit", "HEAD")
    result = gate("- Add single sign-on")
    assert (result.returncode, "Left out: 2" in result.stdout) == (1, True)
    git("revert", "--no-edit", "HEAD")
    assert gate("- Add single sign-on").returncode == 0


def test_a_squashed_revert_is_known_by_its_subject(gate):
    commit("Add single sign-on (#413)")
    commit('Revert "Add single sign-on" (#414)')
    assert gate("- Add single sign-on").returncode == 1


def test_a_revert_with_a_subject_of_its_own_is_known_by_its_hash(gate):
    commit(f"Back out the login work\n\nThis reverts commit {commit('Add single sign-on')}.")
    assert "1 of 2 claims" in gate("- Add single sign-on\n- Back out the login work").stdout


def test_a_reverted_pull_request_takes_its_commits_with_it(gate):
    def merge(number, title):
        git("switch", "main")
        subject = f"Merge pull request #{number} from acme/b{number}\n\n{title}"
        git("merge", "--no-ff", f"b{number}", "-m", subject)

    git("switch", "--create", "b1")
    commit("Store tokens")
    merge(1, "Add single sign-on")
    claims = "- Add single sign-on (#1)", "- Store tokens", "- Add single sign-on"
    assert gate("\n".join(claims)).returncode == 0
    git("switch", "--create", "b2")
    git("revert", "--no-edit", "-m", "1", "HEAD")
    merge(2, 'Revert "Add single sign-on"')
    assert "3 of 3 claims flagged" in gate("\n".join(claims)).stdout


def test_the_revert_of_an_earlier_release_s_change_bears_out_only_its_removal(gate, cli):
    commit('Revert "Add a dark theme (#300)" (#413)')
    Path("NOTES.md").write_text("- Removed the dark theme.\n- Added a dark theme.")
    lines = cli("gate", "NOTES.md", "--commits", "v1.2..HEAD").stdout.splitlines()
    assert [line[:10] for line in lines if line.startswith("NOTES")] == ["NOTES.md:2"]


def test_a_tag_gives_its_version_s_date(gate):
    untagged = gate("## [1.3.0] - 2024-05-02\n- Export reports as Parquet")
    assert (untagged.returncode, "1.3.0, which has no tag yet" in untagged.stdout) == (0, True)
    git("tag", "v1.3.0")
    assert gate("Version 1.3.0 was released on 2024-05-01.").returncode == 0
    assert "value differs" in gate("Version 1.3.0 was released on 2024-05-02.").stdout


@pytest.mark.parametrize("span", ["v9..HEAD", "HEAD..v1.2", "v1.2...HEAD", "--output=x..HEAD", ""])
def test_a_range_that_gives_nothing_is_an_error(gate, span):
    result = gate("- Export reports as Parquet", span)
    assert (result.returncode, result.stderr.count("--commits")) == (2, 1)
