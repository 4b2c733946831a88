"""A range of git's log as a reference: one passage a commit, and one a tag."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..references.passages import Passage
from ..reports.terminal import counted
from .changes import git

_REVERT = re.compile(r"(?i)(?:revert|reapply)(?:\([^)]*\))?!?:? +(?P<subject>.*)")
_UNDOING = re.compile(r'(?i)revert(?: "|!?: +"?)(?!"?revert|"?reapply)(.*?)"?((?: \(#\d+\))?)')
_REVERTED_HASH = re.compile(r"(?m)^This reverts commit ([0-9a-f]{7,64})\b")
_PULL_REQUEST = re.compile(r"Merge pull request (#\d+) from \S+")
_NUMBER_AT_END = re.compile(r"(?: \(#\d+\))+$")
_REMOTE = re.compile(r"(?:\w+://)?(?:[^@/]+@)?([\w.-]+\.\w+)(?::\d+(?=/))?[:/](\S+?)(?:\.git)?/?")
_SHORT = 7


class Commit(NamedTuple):
    hash: str
    parents: str
    author: str
    subject: str
    body: str


class Tag(NamedTuple):
    name: str
    date: str

    @property
    def version(self) -> str:
        return version_of(self.name)


def version_of(name: str) -> str:
    """Make "v1.2", "1.2.0" and "release-1.2" one."""
    return re.sub(r"^\D*(?=\d+\.\d)|(?<=\d\.\d)\.0$", "", name.lower())


class History:
    def __init__(self, folder: Path, span: str) -> None:
        self._folder = folder
        start, dots, end = span.partition("..")
        start, end = (start or "HEAD", end or "HEAD") if dots else ("", start)
        if not end or end.startswith("."):
            raise InputError(f"--commits {span}: write it with two dots, as in v1.2..HEAD.")
        ends = [self._hash(name) for name in (start, end) if name]
        commits = self._log(ends[-1], *(f"^{each}" for each in ends[:-1]))
        if not commits:
            raise InputError(f"--commits {span}: it holds no commit. Write it as OLD..NEW.")
        self._require_whole(commits, span)
        self.earlier_tags = self._tags(ends[0]) if start else []
        self.tags = [tag for tag in self._tags(ends[-1]) if tag not in self.earlier_tags]
        self.homes = list(self._homes())
        """Where the repository is on the web, as `host/owner/name`."""
        undone = self._undone(commits)
        self.passages = [
            *(_passage(commit) for commit in commits if commit.hash not in undone),
            *(_release(tag, start, self.homes) for tag in self.tags),
        ]
        self.note = f"Read {counted(len(commits), 'commit')} in {span}."
        if undone:
            self.note += f" Left out: {len(undone):,} that were reverted, or that revert those."

    def _git(self, *arguments: str) -> str:
        return git(self._folder, *arguments, option="--commits").decode(errors="replace")

    def _hash(self, name: str) -> str:
        found = self._git("rev-list", "-1", "--end-of-options", f"{name}^{{commit}}", "--")
        return found.strip()

    def _log(self, *revisions: str) -> list[Commit]:
        """Return the newest first."""
        options = "-z", "--topo-order", "--no-show-signature", "--encoding=UTF-8"
        layout = "--format=%H%x00%P%x00%aN%x00%s%x00%b"
        fields = self._git("log", *options, layout, *revisions, "--").split("\0")[:-1]
        return [Commit(*fields[at : at + 5]) for at in range(0, len(fields), 5)]

    def _require_whole(self, commits: Sequence[Commit], span: str) -> None:
        is_shallow = self._git("rev-parse", "--is-shallow-repository").strip() == "true"
        if is_shallow and not all(commit.parents for commit in commits):
            raise InputError(
                f"--commits {span}: this clone holds only a part of it. Fetch the whole history "
                "(fetch-depth: 0)."
            )

    def _tags(self, commit: str) -> list[Tag]:
        layout = "--format=%(refname:strip=2) %(creatordate:short)"
        lines = self._git("for-each-ref", layout, "--merged", commit, "refs/tags").splitlines()
        return [Tag(*line.split(" ")) for line in lines]

    def _homes(self) -> Iterator[str]:
        for line in self._git("remote", "-v").splitlines():
            if found := _REMOTE.fullmatch("".join(line.split()[1:2])):
                yield f"{found[1]}/{found[2]}"

    def _undone(self, commits: Sequence[Commit]) -> set[str]:
        """From the newest back, so that a revert which was itself reverted undoes nothing."""
        undone: set[str] = set()
        for at, commit in enumerate(commits):
            revert = _REVERT.match(commit.subject)
            hashes = tuple(_REVERTED_HASH.findall(commit.body))
            if commit.hash in undone or not (revert or hashes):
                continue
            older = [each for each in commits[at + 1 :] if each.hash not in undone]
            targets = [each for each in older if each.hash.startswith(hashes)]
            # A squash or a rebase leaves only the subject to go by.
            title = revert and _title(revert["subject"])
            targets = targets or [each for each in older if _title(_subject(each)) == title][:1]
            for target in targets:
                # One with a subject of its own may do more than revert.
                undone |= {commit.hash, target.hash} if revert else {target.hash}
                if " " in target.parents:
                    merged = self._log(target.hash, f"^{target.parents.split()[0]}")
                    undone |= {each.hash for each in merged} & {each.hash for each in older}
        # The merge of a pull request that only reverts still bears the title of what it undid.
        for commit in commits:
            if _PULL_REQUEST.match(commit.subject) and commit.parents.partition(" ")[2] in undone:
                merged = self._log(commit.hash, f"^{commit.parents.split()[0]}")
                undone |= {commit.hash} if all(c.hash in undone for c in merged[1:]) else set()
        return undone


def _title(subject: str) -> str:
    return _NUMBER_AT_END.sub(
        "", _NUMBER_AT_END.sub("", subject).removeprefix('"').removesuffix('"')
    )


def _subject(commit: Commit) -> str:
    """A pull request's merge keeps its title in the body."""
    if (merge := _PULL_REQUEST.match(commit.subject)) and commit.body.strip():
        return f"{commit.body.strip().splitlines()[0]} ({merge[1]})"
    return commit.subject


def _passage(commit: Commit) -> Passage:
    subject, body, short = _subject(commit), commit.body, commit.hash[:_SHORT]
    if subject != commit.subject:
        body = body.strip().partition("\n")[2]
    # Git's own wording quotes the change, and a model takes that for the change being made.
    if undoing := _UNDOING.fullmatch(subject):
        subject = undoing.expand(
            r'The earlier change "\1" was reverted and removed, and no longer applies\2'
        )
    # In one sentence with its subject, the hash bears out a link to this commit and to no other.
    # One of only digits or only letters is not read as a hash, so it is given whole too.
    hashes = f"{short} or {commit.hash}" if short.isdecimal() or short.isalpha() else short
    line = f"{subject.rstrip('.')} ({hashes}, by {commit.author})."
    return Passage(f"{line}\n\n{body}", f"commit {short}")


def _release(tag: Tag, start: str, homes: Sequence[str]) -> Passage:
    number = re.sub(r"^\D*(?=\d+\.\d)", "", tag.name)
    lines = [f"Version {number} was released on {tag.date}."]
    lines += (
        f"Full changelog: https://{home}/compare/{start}...{tag.name}" for home in homes if start
    )
    return Passage("\n\n".join(dict.fromkeys(lines)), f"tag {tag.name}")
