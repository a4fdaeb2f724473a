"""Keeping up with branches, worktrees and conflicts."""

import contextlib

from handoff_tui.clients import known
from handoff_tui.errors import HandoffError
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import job


@job(seconds=1)
def follow_git(hub: Hub) -> None:
    if not hub.follower.resting.locked():
        hub.follower.look()


@job(seconds=1)
def reach_new_worktrees(hub: Hub) -> None:
    roots = set(hub.follower.branching.views)
    for client in known.CLIENTS:
        with contextlib.suppress(HandoffError):  # `doctor` explains a broken file
            client.setup.spread(hub.project)
    while roots == set(hub.follower.branching.views) and not hub.stopping.wait(1):
        pass


@job(seconds=2)
def look_for_conflicts(hub: Hub) -> None:
    hub.conflicts.look()


@job(seconds=1)
def follow_tasks(hub: Hub) -> None:
    if hub.progress.is_watched:
        hub.progress.look(hub.overview.sessions())
