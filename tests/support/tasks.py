"""Roles in worktrees of their own, and what a repository looks like from outside."""

from handoff_tui.tasks import worktrees
from tests.support.world import git


def commit(folder, subject="Work", **files):
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", subject)


def everything(*folders):
    """Refs, worktrees, a merge under way, the index and all files, ignored ones too."""
    files = {p: p.read_bytes() for f in folders for p in f.glob("*") if p.is_file()}
    listings = [git(folders[0], *asked) for asked in (["show-ref"], ["worktree", "list"])]
    merging = (folders[0] / ".git" / "MERGE_HEAD").exists()
    return files, listings, merging, [git(f, "status", "--porcelain") for f in folders]


def role(world, name, task="", **files):
    """A session in its own worktree, which has written the files for the task."""
    session = world.session(name, worktrees.for_role(world.project, name))
    if task:
        session.prompt(task)
        for path, text in files.items():
            session.write(path, text)
    return session


def hook(root, name, script):
    (path := root / ".git" / "hooks" / name).write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def statuses(world):
    return {each["name"]: each for each in world.hub.call("status", afresh=True)["roles"]}
