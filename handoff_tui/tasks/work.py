"""Where a role works, and what it has changed against its base."""

import os
from pathlib import Path
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.errors import HandoffError
from handoff_tui.git import bases, diffs, head, positions, running, status
from handoff_tui.git.bases import Branches
from handoff_tui.git.positions import NOWHERE, Position
from handoff_tui.graph import sessions, turns
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Role, Store
from handoff_tui.project import Project
from handoff_tui.protocol.reviewing_calls import Size, Work
from handoff_tui.sessions import assignments
from handoff_tui.tasks import worktrees
from handoff_tui.tasks.review_wording import MOST_FILES


class Changes(NamedTuple):
    folder: str
    base: str
    position: Position
    until: str
    """The branch's last commit, if it is checked out nowhere."""
    files: list[diffs.Changed]


def session_of(store: Store, role: Role) -> Session:
    if role.person:
        raise HandoffError(
            f"{role.name} is on another machine, and so is its work. "
            f"`handoff log --role {role.name}` shows what it has shared."
        )
    session = sessions.find(store, turns.last_attended(store, role.id))
    session = session or sessions.latest_of(store, role.id)
    session = assignments.unstarted(store, role.id, session) or session
    if not session and (folder := assignments.of(store, role.id).folder):  # `up` is setting it up
        return Session("", role.id, 0, state="ended", worktree=folder)
    if not session or session.imported:
        raise HandoffError(f"{role.name} has not run here. `handoff status` lists those who have.")
    return session


def place_of(store: Store, project: Project, session: Session) -> tuple[str, str]:
    """Its checkout and branch. One that was made for it holds, wherever its session has gone."""
    folder, branch = session.worktree, session.branch
    task = assignments.of(store, session.role)
    # A name that `up` once gave a worktree may since have been used in the main checkout.
    if os.path.isdir(task.folder) and (task.titled or folder != str(project.root)):
        folder = task.folder
    # Once a session has ended, the main checkout may move on without it.
    is_there = session.state != "ended" or folder != str(project.root)
    if is_there and os.path.isdir(folder) and (checkout := project.checkout_at(folder)):
        branch = head.branch_of(checkout)
    return folder, branch or ("" if session.id else worktrees.branch_for(Path(folder).name))


def work_of(store: Store, project: Project, role: Role, *, needs_git: bool = True) -> Work:
    session = session_of(store, role)
    checkout = project.checkout_at(str(project.root))
    if needs_git and checkout and not checkout.git_dir:
        raise HandoffError("This project is no git repository, so there is nothing to compare.")
    folder, branch = place_of(store, project, session)
    return {
        "id": role.id,
        "role": role.name,
        "root": str(project.root),
        "worktree": folder,
        "branch": branch,
        "state": session.state,
    }


def changes(
    store: Store, role: Role, branches: Branches, folder: str, branch: str, typed_base: str = ""
) -> Changes:
    """The branch outlives its checkout, and what can be landed can be reviewed."""
    until, checkout = "", locate.find_repository(folder) if os.path.isdir(folder) else None
    if not checkout or head.branch_of(checkout) != branch:
        folder = bases.checkouts(branches.root).get(branch, "")
    if not folder:
        folder, until = branches.root, branches.refs.local.get(branch, "")
        if not until:
            raise HandoffError(
                f"{role.name}'s checkout and branch are gone. `handoff log --role {role.name}` "
                "lists what it did."
            )
    base = branches.named(typed_base) if typed_base else branches.base_of(branch)
    tip = branches.refs.local.get(branch) or status.head(folder)
    position = positions.of(branches, branch, base, tip) if tip else NOWHERE
    if base.name == branch:
        position = NOWHERE
    if not position.fork:
        empty = tip or running.output(folder, "hash-object", "-t", "tree", "--stdin").strip()
        position = position._replace(fork=empty)
    changed = diffs.changed_files(folder, position.fork, until)
    if base.name == branch and changed:  # what only the others here edited is theirs
        paths = [file.path for file in changed[:MOST_FILES]]
        editors = turns.editors(store, paths, folder, bases.committed_at(folder))
        changed = [file for file in changed if role.id in editors.get(file.path, [role.id])]
    return Changes(folder, base.name, position, until, changed)


def size(changed: list[diffs.Changed]) -> Size:
    added, removed = sum(f.added for f in changed), sum(f.removed for f in changed)
    return {"files": len(changed), "added": added, "removed": removed}
