"""Where a branch stands to its base. A squash or a rebase, made anywhere, counts as a merge."""

from functools import lru_cache
from typing import NamedTuple

from handoff_tui.git import bases, trial_merges
from handoff_tui.git.bases import Base, Branches
from handoff_tui.git.running import output

_COMPARED_HERE = 30
_COMPARED_IN_BASE = 300
_BARE_PATCH = ("-p", "-U0", "--full-index", "--no-renames", "--no-color", "--no-ext-diff")


class Position(NamedTuple):
    fork: str
    """The commit to compare the branch with. Empty if it shares no history with the base."""
    squashed: str
    """Its newest commit whose changes the base has, though not the commit itself."""
    commits: tuple[str, ...]
    """Those that have still to land, newest first."""
    behind: int
    landed: bool
    """It had work of its own, and the base has all of it."""
    conflicts: tuple[str, ...]


NOWHERE = Position("", "", (), 0, False, ())


def of(branches: Branches, branch: str, base: Base, tip: str = "") -> Position:
    """`tip` is for a detached HEAD."""
    tip = tip or branches.refs.local[branch]
    return _position(branches.root, branch, tip, base.tips, branches.noted(branch, bases.LANDED))


@lru_cache(maxsize=256)
def _position(root: str, branch: str, tip: str, tips: tuple[str, ...], noted: str) -> Position:
    if not tips or not (fork := output(root, "merge-base", tip, *tips).strip()):
        return Position("", "", tuple(bases.commits(root, tip, tips)), 0, False, ())
    behind = int(output(root, "rev-list", "--count", tips[0], f"^{tip}", "--") or 0)
    if not (own := bases.commits(root, tip, tips)):
        return Position(fork, "", (), behind, bool(noted) or _has_committed(root, branch), ())
    was, _, taken_by = noted.partition(" ")
    still_in = was in own and any(bases.is_ancestor(root, taken_by, each) for each in tips)
    squashed = was if still_in else ""
    squashed = _squashed(root, own, squashed or fork, tips) or squashed
    if squashed:
        own = bases.commits(root, tip, (*tips, squashed))
        fork = output(root, "merge-base", tip, *tips, squashed).strip()
    has_changes = bool(squashed) or _tree(root, fork) != _tree(root, tip)
    with trial_merges.trial(root) as trial:
        merges = [trial.merge(trial.having(each, squashed), tip) for each in tips] if own else []
    adds_nothing = any(
        merged.tree == _tree(root, each) and not merged.conflicts
        for merged, each in zip(merges, tips, strict=False)
    )
    if not own or (has_changes and adds_nothing):
        return Position(tip, tip, (), behind, True, ())
    return Position(fork, squashed, tuple(own), behind, False, tuple(merges[0].conflicts))


def _squashed(root: str, own: list[str], since: str, tips: tuple[str, ...]) -> str:
    """The newest commit up to which the base has the changes: as one commit, or one by one."""
    theirs = output(root, "rev-list", f"-n{_COMPARED_IN_BASE}", *tips, f"^{since}", "--")
    if not theirs:
        return ""
    fresh = own[: own.index(since)] if since in own else own
    changed = output(root, "diff-tree", "-r", "--name-only", "-z", since, own[0]).split("\0")
    some = [f":(literal){path}" for path in changed[:100] if path]
    there = set(_patch_ids(root, theirs, "--full-diff", "--", *some).values())
    if not there:
        return ""
    wholes = _patch_ids(root, "".join(f"{each} {since}\n" for each in fresh[:_COMPARED_HERE]))
    found = next((each for each in fresh if wholes.get(each) in there), "")
    fresh = fresh[: fresh.index(found)] if found else fresh
    singles = _patch_ids(root, "".join(f"{each}\n" for each in fresh))
    for each in reversed(fresh):
        if singles.get(each) not in there:
            break
        found = each
    return found


def _patch_ids(root: str, commits: str, *options: str) -> dict[str, str]:
    """A line of `commits` may name, after the commit, the one to compare it with."""
    patches = output(root, "diff-tree", "--stdin", *_BARE_PATCH, *options, stdin=commits)
    pairs = output(root, "patch-id", "--verbatim", stdin=patches).split()
    return dict(zip(pairs[1::2], pairs[::2], strict=True))


def _has_committed(root: str, branch: str) -> bool:
    """A branch that only ever followed its base has landed nothing."""
    log = output(root, "reflog", "--format=%gs", f"refs/heads/{branch}", "--").splitlines()
    return any(entry.startswith(("commit", "cherry-pick", "revert", "am:")) for entry in log)


def _tree(root: str, commit: str) -> str:
    return output(root, "rev-parse", f"{commit}^{{tree}}").strip()
