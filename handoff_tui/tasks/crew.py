"""Starting, ending and bringing back a team's sessions, whichever client each runs in."""

import contextlib
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import psutil

from handoff_tui.clients import known
from handoff_tui.clients.interface import Client
from handoff_tui.errors import HandoffError
from handoff_tui.git import worktrees
from handoff_tui.panes import tmux, window
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls, reviewing_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.reviewing_calls import Listed
from handoff_tui.tasks import lineup
from handoff_tui.tasks.arguments import lasting, without_secrets
from handoff_tui.tasks.lineup import Seat
from handoff_tui.text import one_line


@dataclass
class Started:
    fresh: list[str] = field(default_factory=list)
    resumed: list[str] = field(default_factory=list)
    running: list[str] = field(default_factory=list)
    """They were there already."""
    forgets_arguments: bool = False


def seats_for(
    hub: HubClient, typed: Sequence[str], *, own_worktrees: bool, arguments: Sequence[str] = ()
) -> list[Seat]:
    """From `ROLE` and `ROLE:CLIENT`."""
    seats = {}
    for word in (word for each in typed for word in each.split(",") if word):
        name, _, client = word.partition(":")
        role, folder = tmux.role_name(name), "" if own_worktrees else str(hub.project.worktree)
        seats[role] = Seat(
            role, _client(client, hub.project).name, folder, list(arguments), own_worktrees
        )
    if len(seats) > tmux.MOST_ROLES:
        raise HandoffError(f"One window holds at most {tmux.MOST_ROLES} roles. Name fewer.")
    return list(seats.values())


def last_team(hub: HubClient) -> tuple[list[Seat], dict[str, str]]:
    """The seats as they were left, and the conversation that each had."""
    kept = lineup.load(hub.project)
    seats = [replace(seat, arguments=lasting(hub, seat)) for seat in kept if not seat.dismissed]
    last = hub.run(reviewing_calls.last_sessions(roles=[seat.role for seat in seats]))
    conversations: dict[str, str] = {}
    for number, seat in enumerate(seats):
        if (session := last.get(seat.role)) and known.named(session["client"]).name == seat.client:
            seats[number] = replace(seat, role=session["role"])
            conversations |= {session["role"]: session["id"]} if session["resumable"] else {}
    lineup.save(hub.project, [*(seat for seat in kept if seat.dismissed), *seats])
    return seats, conversations


def seat_to_resume(hub: HubClient, session: Listed, name: str = "") -> Seat:
    """In its own folder if that is still here, and under its role's name if that is free."""
    if session["state"] != "ended":
        raise HandoffError(
            f"That session is running, as {session['role']}. `handoff up` goes there."
        )
    if not session["resumable"]:
        raise HandoffError("That session was never prompted, so its client kept nothing of it.")
    taken = _running(hub) | {pane.role for pane in window.panes_of(hub.project) if not pane.dead}
    if (name := name and tmux.role_name(name)) in taken:
        raise HandoffError(f"{name} is already running. Pick another name.")
    names = (session["role"], *(f"{session['role'][:36]}-{n}" for n in range(2, 1000)))
    role, folder = name or next(each for each in names if each not in taken), session["worktree"]
    client = known.named(session["client"]).name
    before = [s for s in lineup.load(hub.project) if (s.role, s.client) == (role, client)]
    own = session["branch"] == f"handoff/{role}" and not session["imported"]
    return Seat(role, client, folder, lasting(hub, before[0]) if before else [], own)


def start(
    hub: HubClient,
    seats: Sequence[Seat],
    conversations: dict[str, str] | None = None,
    *,
    with_screen: bool = True,
    joins: bool = False,
) -> Started:
    """With nobody running they are a new team, unless `joins` keeps the last one beside them."""
    project, conversations = hub.project, conversations or {}
    in_panes = {pane.role for pane in window.panes_of(project) if not pane.dead} - {window.SCREEN}
    running, kept = _running(hub) | in_panes, lineup.load(project)
    missing = [seat for seat in seats if seat.role not in running]
    for client in (known.named(seat.client) for seat in missing):
        if not shutil.which(client.name):
            raise HandoffError(
                f"`{client.name}` is not on the PATH. Install {client.title}, then try again."
            )
    missing = [replace(seat, folder=folder_of(hub, seat)) for seat in missing]
    launches = [
        window.Launch(
            seat.role,
            known.named(seat.client).launcher.command(
                seat.role, seat.arguments, conversations.get(seat.role, "")
            ),
            seat.folder,
        )
        for seat in missing
    ]
    failed = tmux.open_panes(
        project, launches, with_screen=with_screen, running=lambda: _running(hub)
    )
    started = [seat for seat in missing if seat.role not in failed]
    safe = [without_secrets(seat) for seat in started]
    if started:
        joins = joins or bool(in_panes) or any(seat.role in running for seat in kept)
        lineup.save(project, [*(kept if joins else ()), *safe])
    if failed:
        others = f"{', '.join(seat.role for seat in started)} did start. " if started else ""
        anew = "`handoff up ROLE` starts a new conversation." * bool(failed.keys() & conversations)
        raise tmux.failure(failed, others + anew)
    return Started(
        fresh=[seat.role for seat in started if seat.role not in conversations],
        resumed=[seat.role for seat in started if seat.role in conversations],
        running=[seat.role for seat in seats if seat.role in running],
        forgets_arguments=safe != started,
    )


def _client(name: str, project: Project) -> Client:
    if not name:
        return known.usual(project)
    if client := next((c for c in known.CLIENTS if name.lower() in (c.name, c.stored_as)), None):
        return client
    choices = ", ".join(client.name for client in known.CLIENTS)
    raise HandoffError(f"There is no client {one_line(name, 40)!r}. Use one of: {choices}.")


def folder_of(hub: HubClient, seat: Seat) -> str:
    project = hub.project
    if os.path.isdir(seat.folder) and project.checkout_at(seat.folder):
        return seat.folder
    folder = worktrees.for_role(project, seat.role) if seat.own_worktree else project.worktree
    known.named(seat.client).setup.spread(Project.find(folder))
    return str(folder)


def _running(hub: HubClient) -> set[str]:
    """The hub may take a second to notice that a client was killed."""
    roles = hub.run(reading_calls.status())["roles"]
    return {r["name"] for r in roles if r["state"] != "ended" and not _has_exited(r["pid"])}


def _has_exited(pid: int) -> bool:
    with contextlib.suppress(psutil.Error):
        return bool(pid) and psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True
