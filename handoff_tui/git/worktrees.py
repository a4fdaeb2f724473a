"""A repository's worktrees."""

import os
from pathlib import Path

from handoff_tui import locate
from handoff_tui.git import running
from handoff_tui.project import Project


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
