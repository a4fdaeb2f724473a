"""Merging a role's branch into its base. It refuses before it changes anything, and never pushes.

This runs in the person's own process, so that their identity, signing and git hooks apply.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from handoff_tui.errors import HandoffError
from handoff_tui.git import bases, running, status, trial_merges
from handoff_tui.shortening import listed_paths
from handoff_tui.text import count, one_line

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_HARMLESS = ("--ff", "--no-ff", "--ff-only", "--log", "--signoff", "--verify-signatures", "-S")
_HOOK_SECONDS = 3600
_UNCHANGED = "Nothing was changed."


@dataclass(frozen=True)
class Plan:
    root: str
    branch: str
    base: str
    tip: str
    commits: int
    files: list[str]

    def __str__(self) -> str:
        size = f"{count(self.commits, 'commit')}, {count(len(self.files), 'file')}"
        return f"{self.branch} ({size}) into {self.base}"


def plan(root: str, role: str, branch: str, base: str = "") -> Plan:
    """What landing would do, or the reason why it cannot be done."""
    if not branch:
        raise HandoffError(
            f"{role} is on a detached HEAD. {_UNCHANGED} Finish its rebase, if it is in one, "
            "or make a branch in its checkout with `git switch -c`."
        )
    if not (tip := bases.tip(root, branch)):
        raise HandoffError(
            f"{role}'s branch {branch} is gone or has no commit, so there is nothing to merge."
        )
    base = base or bases.base_of(root, branch)
    if base == branch:
        raise HandoffError(
            f"{role} works on {base} itself, so there is nothing to merge. "
            "`handoff up --worktrees` gives each role a branch."
        )
    if not (onto := bases.tip(root, base)):
        raise HandoffError(f"There is no branch {one_line(base, 80)!r}. Name one with --base.")
    places = bases.checkouts(root)
    if branch in places and (dirty := status.dirty(places[branch])):
        raise HandoffError(
            f"{role} has uncommitted work in {listed_paths(dirty)}. {_UNCHANGED} "
            "Have it commit or remove that, then land again."
        )
    changed = running.run(root, "diff", "--name-only", "--no-renames", "-z", f"{onto}...{tip}")
    if not changed.ok:
        raise HandoffError(f"{branch} and {base} share no history. Name another base with --base.")
    files = list(filter(None, changed.output.split("\0")))
    if (commits := bases.ahead(root, base, branch)) and base in places:
        _check_ready(places[base], base, files)
    with trial_merges.trial(root) as trial:
        if conflicts := trial.conflicts(onto, tip):
            raise _conflict(branch, base, conflicts)
    return Plan(root, branch, base, tip, commits, files)


def carry_out(planned: Plan) -> str:
    """Returns the base's new commit. All is checked again, since the person may have been slow."""
    root, base, tip = planned.root, planned.base, planned.tip
    if plan(root, planned.branch, planned.branch, base).tip != tip:
        raise HandoffError(f"{planned.branch} has moved meanwhile. {_UNCHANGED} Review it again.")
    message = f"Merge branch '{planned.branch}'"
    if folder := bases.checkouts(root).get(base):
        options = ("--no-edit", "--no-squash", "--commit", "--no-overwrite-ignore", "-m", message)
        done = running.run(
            folder, *_as_tried(folder, base), "merge", *options, tip, seconds=_HOOK_SECONDS
        )
        if not done.ok:
            unmerged = running.output(folder, "diff", "--name-only", "--diff-filter=U", "-z")
            if running.output(folder, "rev-parse", "-q", "--verify", "MERGE_HEAD").strip() == tip:
                running.run(folder, "merge", "--abort")
            if unmerged:
                raise _conflict(planned.branch, base, filter(None, unmerged.split("\0")))
            raise _refused(done)
        return bases.tip(root, base)
    onto, merged = bases.tip(root, base), tip
    if not running.run(root, "merge-base", "--is-ancestor", onto, tip).ok:
        tree = _must(root, "merge-tree", "--write-tree", onto, tip)
        signed = running.output(root, "config", "--bool", "commit.gpgSign").strip() == "true"
        parents = ("-p", onto, "-p", tip)
        merged = _must(root, "commit-tree", *["-S"] * signed, *parents, "-m", message, tree)
    # Unlike update-ref, this refuses a branch that is being rebased.
    _must(root, "branch", "--force", "--no-track", base, merged)
    return merged


def _as_tried(folder: str, base: str) -> tuple[str, ...]:
    """A configured strategy such as `ours` would drop the work and still count it as merged."""
    name = f"branch.{base}.mergeOptions"
    kept = [word for word in running.output(folder, "config", name).split() if word in _HARMLESS]
    return "-c", f"{name}={' '.join(kept)}"


def _check_ready(folder: str, base: str, incoming: list[str]) -> None:
    git_dir = running.output(folder, "rev-parse", "--absolute-git-dir").strip()
    if any(Path(git_dir, name).exists() for name in _UNDER_WAY):
        raise HandoffError(
            f"A merge or rebase is under way in {folder}. {_UNCHANGED} Finish or abort it first."
        )
    edited = running.output(folder, "status", "--porcelain", "-z", "-uno", "--no-renames")
    tracked = set(running.output(folder, "ls-files", "-z").split("\0"))
    # git would write over an ignored file without a word.
    in_the_way = [
        str(place)
        for path in incoming
        for place in (Path(path), *Path(path).parents[:-1])
        if str(place) not in tracked
        and os.path.lexists(Path(folder, place))
        and (not Path(folder, place).is_dir() or _has_untracked(folder, path, place))
    ]
    if dirty := [entry[3:] for entry in edited.split("\0") if entry] + in_the_way:
        raise HandoffError(
            f"{base} has uncommitted work in {listed_paths(dict.fromkeys(dirty))}, in {folder}. "
            f"{_UNCHANGED} Commit, stash or move that, then land again."
        )


def _has_untracked(folder: str, path: str, place: Path) -> bool:
    """A folder is in the way only of a file with its name."""
    return str(place) == path and bool(
        running.output(folder, "ls-files", "-o", f":(literal){path}")
    )


def _must(root: str, *arguments: str) -> str:
    if not (done := running.run(root, *arguments)).ok:
        raise _refused(done)
    return done.output.split("\n")[0]


def _refused(done: running.Done) -> HandoffError:
    words = one_line(done.errors or done.output, 600)
    return HandoffError(f"git refused the merge: {words} {_UNCHANGED} Correct that and land again.")


def _conflict(branch: str, base: str, files: Iterable[str]) -> HandoffError:
    return HandoffError(
        f"{branch} conflicts with {base} in {listed_paths(files)}. {_UNCHANGED} "
        f"Have its session merge {base} and settle that, then land again."
    )
