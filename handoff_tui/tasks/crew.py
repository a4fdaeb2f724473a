"""Starting, ending and bringing back a team's sessions, whichever client each runs in."""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from handoff_tui.clients import known
from handoff_tui.clients.interface import Client
from handoff_tui.errors import HandoffError
from handoff_tui.git import bases, positions
from handoff_tui.panes import tmux, window
from handoff_tui.processes import is_alive
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls, reviewing_calls, task_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.reviewing_calls import Listed
from handoff_tui.tasks import checks, ignored_files, lineup, runs, worktrees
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
    notes: list[str] = field(default_factory=list)


def seats_for(
    hub: HubClient, typed: Sequence[str], *, own_worktrees: bool, arguments: Sequence[str] = ()
) -> list[Seat]:
    """From `ROLE` and `ROLE:CLIENT`."""
    seats = {}
    for word in (word for each in typed for word in each.split(",") if word):
        name, _, client = word.partition(":")
        role, folder = tmux.role_name(name), "" if own_worktrees else str(hub.project.worktree)
        seats[role] = Seat(
            role, client_named(client, hub.project).name, folder, list(arguments), own_worktrees
        )
    if len(seats) > tmux.MOST_ROLES:
        raise HandoffError(f"A team has at most {tmux.MOST_ROLES} roles. Name fewer.")
    return list(seats.values())


def last_team(hub: HubClient) -> tuple[list[Seat], dict[str, str]]:
    """The seats as they were left, and the conversation that each had."""
    kept = [seat for seat in lineup.load(hub.project) if not _is_done(hub.project, seat)]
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
    taken = running(hub)
    if (name := name and tmux.role_name(name)) in taken:
        raise HandoffError(f"{name} is already running. Pick another name.")
    names = (session["role"], *(f"{session['role'][:36]}-{n}" for n in range(2, 1000)))
    role, folder = name or next(each for each in names if each not in taken), session["worktree"]
    client = known.named(session["client"]).name
    before = [s for s in lineup.load(hub.project) if (s.role, s.client) == (role, client)]
    own = session["branch"] == worktrees.branch_for(role) and not session["imported"]
    return Seat(role, client, folder, lasting(hub, before[0]) if before else [], own)


def start(
    hub: HubClient,
    seats: Sequence[Seat],
    conversations: dict[str, str] | None = None,
    *,
    prompts: dict[str, str] | None = None,
    with_screen: bool = True,
    joins: bool = False,
) -> Started:
    """With nobody running they are a new team, unless `joins` keeps the last one beside them."""
    project, conversations, prompts = hub.project, conversations or {}, prompts or {}
    in_panes = {pane.role for pane in window.panes_of(project) if not pane.dead} - {window.SCREEN}
    there, notes = _reported(hub) | in_panes, list[str]()
    missing = [seat for seat in seats if seat.role not in there]
    for seat in missing:
        check_ready(project, known.named(seat.client))
    missing = [replace(seat, folder=folder_of(hub, seat, notes.append)) for seat in missing]
    launches = [
        launch_of(seat, conversations.get(seat.role, ""), prompts.get(seat.role, ""))
        for seat in missing
    ]
    failed = tmux.open_panes(
        project, launches, with_screen=with_screen, running=lambda: _reported(hub)
    )
    started = [seat for seat in missing if seat.role not in failed]
    safe = [without_secrets(seat) for seat in started]
    if started:
        with checks.locked(project, "lineup"):
            kept = lineup.load(project)
            joins = joins or bool(in_panes) or any(seat.role in there for seat in kept)
            lineup.save(project, [*(kept if joins else ()), *safe])
    for pane in window.panes_of(project) if prompts else ():
        if pane.role in prompts and any(s.role == pane.role and s.own_worktree for s in started):
            hub.run(
                task_calls.note_pane(role=pane.role, pane=pane.id, socket=pane.socket, pid=pane.pid)
            )
    if failed.pop(window.SCREEN, "") and not failed:
        notes.append("The screen did not start. `handoff` opens it.")
    if failed:
        others = f"{', '.join(seat.role for seat in started)} did start. " if started else ""
        anew = "`handoff up ROLE` starts a new conversation." * bool(failed.keys() & conversations)
        raise tmux.failure(failed, others + anew)
    return Started(
        fresh=[seat.role for seat in started if seat.role not in conversations],
        resumed=[seat.role for seat in started if seat.role in conversations],
        running=[seat.role for seat in seats if seat.role in there],
        forgets_arguments=safe != started,
        notes=notes,
    )


def launch_of(seat: Seat, resume: str = "", prompt: str = "") -> window.Launch:
    command = known.named(seat.client).launcher.command(seat.role, seat.arguments, resume, prompt)
    return window.Launch(seat.role, command, seat.folder)


def client_named(name: str, project: Project) -> Client:
    if not name:
        return known.usual(project)
    if client := next((c for c in known.CLIENTS if name.lower() in (c.name, c.stored_as)), None):
        return client
    choices = ", ".join(client.name for client in known.CLIENTS)
    raise HandoffError(f"There is no client {one_line(name, 40)!r}. Use one of: {choices}.")


def check_ready(project: Project, client: Client) -> None:
    if not shutil.which(client.name):
        raise HandoffError(
            f"`{client.name}` is not on the PATH. Install {client.title}, then try again."
        )
    check_set_up(project, client)


def check_set_up(project: Project, client: Client) -> None:
    if not client.is_installed(project):
        raise HandoffError(
            f"{client.title} is not set up here. Run `handoff init --client {client.name}`."
        )


def folder_of(hub: HubClient, seat: Seat, say: Callable[[str], object] = lambda news: None) -> str:
    """A seat with no folder is a fresh start. One whose folder is gone gets its branch back."""
    project, folder = hub.project, Path(seat.folder)
    if not (seat.folder and folder.is_dir() and project.checkout_at(seat.folder)):
        folder = _own_worktree(hub, seat, say) if seat.own_worktree else project.worktree
    known.named(seat.client).setup.spread(Project.find(folder))
    return str(folder)


def make_ready(
    hub: HubClient, role_id: str, role: str, folder: Path, say: Callable[[str], object]
) -> None:
    """Bring a new worktree its ignored files, and run the project's set-up in it."""
    root = hub.project.root
    worktrees.copy_included(root, folder)
    if command := runs.command_for(root, "setup"):
        say(f"Setting up {role}: {one_line(command, 100)}")
        outcome = checks.watched(hub, role_id, role, "setup", str(folder), [command])
        if outcome != "passed":
            printed = checks.last_lines(runs.output(hub.project, role_id, "setup"))
            raise HandoffError(
                f"The set-up of {role} {checks.verdict(root, outcome)}, so it was not started. "
                f"`git config handoff.setup` has the command.\n{printed}"
            )
    ignored_files.mark_ready(folder)


def running(hub: HubClient) -> set[str]:
    return _reported(hub) | {pane.role for pane in window.panes_of(hub.project) if not pane.dead}


def _own_worktree(hub: HubClient, seat: Seat, say: Callable[[str], object]) -> Path:
    made = worktrees.prepare(hub.project, seat.role, renews=not seat.folder)
    role, client = seat.role, known.named(seat.client).stored_as
    if made.carried:
        say(made.carried)
    role_id = hub.run(
        task_calls.begin_task(
            role=role, folder=str(made.folder), client=client, goes_on=bool(made.carried)
        )
    )
    try:
        if made.is_new:
            make_ready(hub, role_id, role, made.folder, lambda news: None)
    except BaseException:
        worktrees.remove(hub.project.root, made.folder, "" if made.carried else made.branch)
        raise
    return made.folder


def _is_done(project: Project, seat: Seat) -> bool:
    """Its worktree has been removed, and its branch is gone or has landed."""
    if not seat.own_worktree or os.path.isdir(seat.folder):
        return False
    branches, branch = bases.Branches(project.root), worktrees.branch_for(seat.role)
    if branch not in branches.refs.local:
        return True
    return positions.of(branches, branch, branches.base_of(branch)).landed


def _reported(hub: HubClient) -> set[str]:
    """The hub may take a second to notice that a client was killed."""
    roles = hub.run(reading_calls.status())["roles"]
    live = (role for role in roles if role["state"] != "ended")
    return {role["name"] for role in live if is_alive(role["pid"])}
