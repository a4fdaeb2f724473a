"""A role's own worktree and branch: making them, and bringing in what git leaves out."""

import contextlib
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from handoff_tui.errors import HandoffError
from handoff_tui.git import bases, positions, running, status
from handoff_tui.git.bases import Base, Branches
from handoff_tui.project import Project
from handoff_tui.text import count, one_line

_INCLUDES = ".worktreeinclude"
_CHECKOUT_SECONDS = 3600


class Worktree(NamedTuple):
    folder: Path
    branch: str
    base: str
    is_new: bool
    """The folder has just been made."""
    carried: str = ""
    """A sentence on the earlier work that it holds. With none, it starts from today's base."""


def folder_for(project: Project, role: str) -> Path:
    return project.root.with_name(f"{project.root.name}-worktrees") / role


def branch_for(role: str) -> str:
    return f"handoff/{role}"


def prepare(project: Project, role: str, base: str = "", *, renews: bool = True) -> Worktree:
    """With `renews`, a branch that has nothing left to land starts again from today's base."""
    root, folder, branch = project.root, folder_for(project, role), branch_for(role)
    branches = Branches(root)
    is_there = folder.is_dir() and bool(project.checkout_at(str(folder)))
    if not folder.exists():  # it may have been deleted behind git's back
        running.run(root, "worktree", "remove", str(folder))
    if is_there and bases.current(folder) != branch:
        carried = f"{role}'s worktree is on another branch than {branch}, and stays so."
        return Worktree(folder, bases.current(folder), "", False, carried)
    if branch in branches.refs.local:
        old = branches.base_of(branch)
        carried = _carried(branches, branch, old, folder if is_there else None)
        if carried or not renews:
            if not is_there:
                _git(root, role, "worktree", "add", str(folder), branch)
            carried = f"{role} goes on with {branch}, {carried or 'as it was'}."
            return Worktree(folder, branch, old.name, not is_there, carried)
    name, start = _start(project, branches, base)
    if is_there:
        _git(folder, role, "checkout", "--no-overwrite-ignore", "--detach", start)
    if branch in branches.refs.local:
        _git(root, role, "branch", "-D", branch)
    if is_there:
        _git(folder, role, "switch", "--no-track", "-c", branch)
    else:
        _git(root, role, "worktree", "add", "--no-track", "-b", branch, str(folder), start)
    if name and name != branch:
        branches.store_base(branch, name)
    return Worktree(folder, branch, name, not is_there)


def remove(root: str | Path, folder: Path | None, branch: str) -> None:
    """With whatever they hold. The caller has made sure that nothing is lost."""
    if folder:
        done = running.run(root, "worktree", "remove", "--force", str(folder), seconds=3600)
        if not done.ok and folder.exists():
            raise HandoffError(
                f"git would not remove {folder}: {one_line(done.errors, 300)} "
                "Correct that and try again."
            )
        if folder.parent.name.endswith("-worktrees"):
            with contextlib.suppress(OSError):  # other roles' are in it
                folder.parent.rmdir()
    if branch and bases.tip(root, branch):
        if not (done := running.run(root, "branch", "-D", branch)).ok:
            raise HandoffError(f"git would not delete {branch}: {one_line(done.errors, 300)}")
        Branches(root).drop_unused_marks()


def copy_included(root: Path, folder: Path) -> None:
    """The main checkout's ignored files that `.worktreeinclude` names, such as `.env`."""
    if not (root / _INCLUDES).is_file():
        return
    named = running.output(root, "ls-files", "-z", "-o", "-i", f"--exclude-from={_INCLUDES}")
    for path in running.paths(root, "check-ignore", "-z", "--stdin", stdin=named):
        target = folder / path
        # A link among the branch's files must not lead the copy out of the worktree.
        is_inside = target.parent.resolve().is_relative_to(folder.resolve())
        if is_inside and not path.endswith("/") and not os.path.lexists(target):
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(root / path, target, follow_symlinks=False)
            except OSError as error:
                raise HandoffError(f"Cannot copy what {_INCLUDES} names: {error}") from error


def _carried(branches: Branches, branch: str, base: Base, folder: Path | None) -> str:
    position = positions.of(branches, branch, base)
    if not position.commits and not (folder and status.dirty(str(folder))):
        return ""
    work = count(len(position.commits), "commit") if position.commits else "uncommitted work"
    behind = f" and is {count(position.behind, 'commit')} behind it" * bool(position.behind)
    return f"which has {work} that {base.name} lacks{behind}"


def _start(project: Project, branches: Branches, typed: str) -> tuple[str, str]:
    """The base's name and commit. From inside another task's worktree, it is that task's base."""
    if typed:
        base = branches.named(typed)
        return base.name, branches.refs.local.get(typed) or base.tips[-1]
    here = bases.current(project.worktree)
    if project.worktree != project.root and branches.stored_base(here) in branches.refs.local:
        here = branches.stored_base(here)
    if not (start := branches.refs.local.get(here) or status.head(str(project.worktree))):
        raise HandoffError("A worktree needs a git repository with a commit. Make one first.")
    return here, start


def _git(folder: Path, role: str, *arguments: str) -> None:
    if not (done := running.run(folder, *arguments, seconds=_CHECKOUT_SECONDS)).ok:
        raise HandoffError(
            f"git could not make a worktree for {role}: {one_line(done.errors, 300)} "
            "Correct that and try again."
        )
