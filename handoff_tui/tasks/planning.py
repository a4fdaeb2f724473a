"""What landing a branch would do, or why it cannot be done. Nothing here changes anything."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from handoff_tui.errors import HandoffError
from handoff_tui.git import bases, positions, running, status
from handoff_tui.git.bases import Base, Branches
from handoff_tui.shortening import listed_paths
from handoff_tui.text import count, one_line

UNCHANGED = "Nothing was changed."
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_UNFINISHED = re.compile(
    r"\W*(wip\b|work in progress\b|(fixup|squash|amend)!|(te?mp|checkpoint|save|oops)?\W*$)", re.I
)


class Leftovers(HandoffError):
    """The role has uncommitted work."""


class Conflicting(HandoffError):
    def __init__(self, role: str, branch: str, base: str, files: Iterable[str]) -> None:
        super().__init__(
            f"{branch} conflicts with {base} in {listed_paths(files)}. {UNCHANGED} "
            f"`handoff send-back {role}` has its session settle that."
        )


@dataclass(frozen=True)
class Plan:
    root: str
    role: str
    branch: str
    base: str
    onto: str
    """The base's commit."""
    remotes: list[str]
    """The same on its remote, if that differs."""
    tip: str
    position: positions.Position
    files: list[str]
    subjects: list[str]

    @property
    def commits(self) -> int:
        return len(self.position.commits)

    @property
    def wants_squash(self) -> bool:
        """It has commits that nobody meant for the base, or some of it went in as a squash."""
        return bool(self.position.squashed) or any(map(is_unfinished, self.subjects))

    def __str__(self) -> str:
        size = f"{count(self.commits, 'commit')}, {count(len(self.files), 'file')}"
        return f"{self.branch} ({size}) into {self.base}"


def is_unfinished(subject: str) -> bool:
    return bool(_UNFINISHED.match(subject))


def plan(root: str, role: str, branch: str, base: str = "") -> Plan:
    planned, places = outline(root, role, branch, base), bases.checkouts(root)
    if planned.base == branch:
        raise HandoffError(
            f"{role} works on {branch} itself, so there is nothing to merge. "
            "`handoff new` gives each task a branch."
        )
    if branch in places and (dirty := status.uncommitted(places[branch])):
        raise Leftovers(
            f"{role} has uncommitted work in {listed_paths(dirty)}. {UNCHANGED} "
            "Have it commit or remove that, or add --commit to commit it all."
        )
    if planned.position.conflicts:
        raise Conflicting(role, branch, planned.base, planned.position.conflicts)
    if planned.commits and planned.base in places:
        check_ready(places[planned.base], planned.base, planned.files)
    return planned


def outline(root: str, role: str, branch: str, base: str = "") -> Plan:
    """Whatever state the two checkouts are in."""
    if not branch:
        raise HandoffError(
            f"{role} is on a detached HEAD. {UNCHANGED} Finish its rebase, if it is in one, "
            "or make a branch in its checkout with `git switch -c`."
        )
    branches = Branches(root)
    if not (tip := branches.refs.local.get(branch)):
        raise HandoffError(
            f"{role}'s branch {branch} is gone or has no commit, so there is nothing to merge."
        )
    into = branches.named(base) if base else branches.base_of(branch)
    if not into.tips:
        raise HandoffError(
            f"{branch} was made from {one_line(into.name, 80)}, which is gone. {UNCHANGED} "
            "Name the branch that it goes into with --base."
        )
    position = positions.of(branches, branch, into)
    if not position.fork:
        raise HandoffError(
            f"{branch} and {into.name} share no history. Name another base with --base."
        )
    if into.guessed and position.commits:
        _refuse_a_stack(root, branch, into, position.commits)
    files = running.paths(root, "diff-tree", "-r", "--name-only", "-z", position.fork, tip)
    listing = ("--no-walk=unsorted", "--no-commit-header", "--format=%s", "--stdin")
    subjects = running.output(root, "rev-list", *listing, stdin="\n".join(position.commits))
    onto, *remotes = into.tips
    return Plan(
        root, role, branch, into.name, onto, remotes, tip, position, files, subjects.splitlines()
    )


def _refuse_a_stack(root: str, branch: str, base: Base, commits: tuple[str, ...]) -> None:
    """A wrong guess at the base would land that base's unfinished work too."""
    asked = ("--contains", commits[-1], "--no-contains", commits[0], "--format=%(refname:lstrip=2)")
    if others := running.output(root, "for-each-ref", *asked, "refs/heads").split():
        raise HandoffError(
            f"{branch} has commits of {listed_paths(others)} that {base.name} lacks, and nothing "
            f"says which is its base. {UNCHANGED} Name that with --base."
        )


def is_under_way(folder: str) -> bool:
    git_dir = running.output(folder, "rev-parse", "--absolute-git-dir").strip()
    return any(Path(git_dir, name).exists() for name in _UNDER_WAY)


def check_ready(folder: str, base: str, incoming: list[str]) -> None:
    """Raises unless the base's checkout can take those files and lose nothing."""
    if is_under_way(folder):
        raise HandoffError(
            f"A merge or rebase is under way in {folder}. {UNCHANGED} Finish or abort it first."
        )
    edited = running.paths(folder, "status", "--porcelain", "-z", "-uno", "--no-renames")
    tracked = set(running.paths(folder, "ls-files", "-z"))
    # git would write over an ignored file without a word.
    in_the_way = [
        str(place)
        for path in incoming
        for place in (Path(path), *Path(path).parents[:-1])
        if str(place) not in tracked
        and os.path.lexists(Path(folder, place))
        and (not Path(folder, place).is_dir() or _has_untracked(folder, path, place))
    ]
    if dirty := [entry[3:] for entry in edited] + in_the_way:
        raise HandoffError(
            f"{base} has uncommitted work in {listed_paths(dict.fromkeys(dirty))}, in {folder}. "
            f"{UNCHANGED} Commit, stash or move that, then land again."
        )


def _has_untracked(folder: str, path: str, place: Path) -> bool:
    """A folder is in the way only of a file with its name."""
    return str(place) == path and bool(
        running.output(folder, "ls-files", "-o", f":(literal){path}")
    )
