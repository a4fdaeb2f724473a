"""A path that a client gave: as the graph has it, and as a file on this machine."""

import os
import re

from handoff_tui import events
from handoff_tui.clients import known
from handoff_tui.graph.session import Session
from handoff_tui.project import Project
from handoff_tui.recording.former_checkouts import FormerCheckouts

_NO_CHECKOUT = re.compile(r"(?:\w:)?(?:/(?:home|Users)/[^/]+|/root|/tmp)?/?")


def stored(project: Project, session: Session, event: events.Event, path: str) -> str:
    """As the graph has it. It may come from another machine, or a worktree that is gone."""
    root, cwd = session.worktree.replace("\\", "/"), event.cwd.replace("\\", "/")
    path = (path.replace("\\", "/") if "\\" in event.cwd else path).replace("\0", "")
    inside = known.named(session.client).transcripts.inside_checkout
    whole = os.path.normpath(os.path.join(cwd, path))
    if not project.checkout_at(os.path.dirname(whole)):
        if os.path.isdir(cwd) and project.checkout_at(root):
            return whole  # the session has only stepped out of its checkout
        for folder in (root, cwd):
            if folder and path.startswith(f"{folder}/"):
                return inside(os.path.normpath(path[len(folder) + 1 :]))
    return inside(project.relative(path, cwd))


def local(
    project: Project,
    former: FormerCheckouts | None,
    session: Session,
    event: events.Event,
    path: str,
) -> str:
    """The file itself. For a checkout that is not here, the same file of this one."""
    whole = os.path.normpath(os.path.join(event.cwd or session.worktree, path.replace("\0", "")))
    if not former:
        return whole
    in_graph = stored(project, session, event, path)
    if checkout := project.checkout_at(os.path.dirname(whole)):
        return os.path.join(checkout.root, in_graph)
    root, named = (each.replace("\\", "/") for each in (session.worktree, path))
    began_there = not _NO_CHECKOUT.fullmatch(root) and any(
        each.startswith(f"{root}/") for each in (named, whole)
    )
    inside = in_graph if began_there else former.relative(whole)
    return os.path.join(project.root, inside) if inside else whole
