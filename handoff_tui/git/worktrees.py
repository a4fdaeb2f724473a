"""A repository's worktrees."""

import os
from pathlib import Path

from handoff_tui import locate
from handoff_tui.errors import HandoffError
from handoff_tui.git import bases, running
from handoff_tui.project import Project
from handoff_tui.text import one_line


def roots(project: Project) -> list[Path]:
    """The main checkout first. One that is gone counts while git remembers it."""
    listing = running.output(project.root, "worktree", "list", "--porcelain")
    others = [line[9:] for line in listing.splitlines() if line.startswith("worktree ")]
    ours = [Path(root) for root in others if project.checkout_at(root) or not Path(root).exists()]
    return [project.root, *ours]


def peers(project: Project) -> list[Project]:
    """The other worktrees of a bare repository, which share no main checkout's settings."""
    checkout = locate.find_checkout(str(project.worktree))  # uncached, as it may be just made
    common = locate.common_dir(checkout.git_dir) if checkout and checkout.git_dir else ""
    if not common or os.path.basename(common) == ".git":
        return []
    others = (root for root in roots(project) if root != project.root)
    return [Project.find(root) for root in others if (root / ".git").exists()]


def for_role(project: Project, role: str) -> Path:
    """A checkout beside the repository, on a branch named after the role."""
    folder = project.root.with_name(f"{project.root.name}-worktrees") / role
    if project.checkout_at(str(folder)) and folder.is_dir():
        return folder
    branch = f"handoff/{role}"
    known = running.run(project.worktree, "rev-parse", "--verify", f"refs/heads/{branch}").ok
    if not folder.exists():  # it may have been deleted behind git's back
        running.run(project.worktree, "worktree", "remove", str(folder))
    # Named, the start goes into the branch's reflog, where `bases` finds it.
    start = f"refs/heads/{here}" if (here := bases.current(project.worktree)) else "HEAD"
    target = [branch] if known else ["--no-track", "-b", branch, start]
    done = running.run(project.worktree, "worktree", "add", str(folder), *target, seconds=3600)
    if not done.ok:
        raise HandoffError(
            f"git could not make a worktree for {role}: {one_line(done.errors, 300)} "
            "Correct that, or leave out --worktrees."
        )
    return folder
