"""Roles in worktrees of their own, and what a repository looks like from outside."""

from handoff_tui.tasks import worktrees
from tests.support.endpoint import say, use
from tests.support.waiting import until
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
    session = world.session(name, worktrees.prepare(world.project, name).folder)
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


def reaches(world, role, **wanted):
    until(
        lambda: statuses(world).get(role, {}).items() >= wanted.items(),
        explain=lambda: statuses(world),
    )


def write(world, role, path, content):
    folder = world.root.with_name(f"{world.root.name}-worktrees") / role
    return use("Write", file_path=str(folder / path), content=content)


def script_three_tasks(world, endpoint, prompts):
    """By role. One asks a question, one fails the check at first, and one needs a permission."""
    auth, retry, docs = prompts
    endpoint.script(
        prompts[auth],
        say("Should tokens be per user or per app?"),
        write(world, auth, "auth.py", "PER = 'app'\n"),
        say("Tokens are per app now."),
    )
    endpoint.script(
        prompts[retry],
        write(world, retry, "retry.py", "BROKEN\n"),
        say("Requests are tried again."),
        write(world, retry, "retry.py", "RETRIES = 2\n"),
        say("The check passes."),
    )
    endpoint.script(
        prompts[docs],
        use("Bash", command="echo 0 > codes.md && git add codes.md && git commit -qm wip"),
        say("The exit codes are listed in codes.md."),
    )
