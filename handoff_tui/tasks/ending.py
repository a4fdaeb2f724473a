"""Ending sessions cleanly: by the signal that each client saves on, never by keys."""

import contextlib
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import psutil

from handoff_tui.clients import known
from handoff_tui.errors import HandoffError
from handoff_tui.events import BUSY
from handoff_tui.panes import window
from handoff_tui.processes import is_alive
from handoff_tui.protocol import reading_calls, task_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.tasks import lineup
from handoff_tui.text import one_line

_PATIENCE_SECONDS = 10


class Running(NamedTuple):
    role: str
    state: str
    client: str
    pid: int
    folder: str
    pane: window.Pane | None
    """If handoff opened it."""
    session: str = ""

    @property
    def is_busy(self) -> bool:
        return self.state in BUSY


def running(hub: HubClient) -> list[Running]:
    """The live sessions, and those in our panes that no hook has reported yet."""
    roles, pids = hub.run(reading_calls.status())["roles"], hub.run(task_calls.live_pids())
    live = [role for role in roles if role["state"] != "ended" and role["session"]]
    sockets = {None, *(role["tmux_socket"] for role in live if role["pane"])}
    everywhere = (pane for socket in sockets for pane in window.panes_of(hub.project, socket))
    panes = [pane for pane in dict.fromkeys(everywhere) if pane.role != window.SCREEN]
    clients = {seat.role: seat.client for seat in lineup.load(hub.project)}
    found = []
    for role in live:
        process = _process(pids.get(role["session"], 0))
        family = [process.pid, *(p.pid for p in process.parents())] if process else []
        # A name proves nothing: the person may have given it to a session of their own.
        pane = next(
            (p for p in panes if p.pid in family or (not family and p.id == role["pane"])), None
        )
        panes = [other for other in panes if other != pane]
        about = role["name"], role["state"], role["client"], process.pid if process else 0
        found.append(Running(*about, role["worktree"], pane, role["session"]))
    return found + [
        Running(p.role, "ended" if p.dead else "idle", clients.get(p.role, ""), 0, "", p)
        for p in panes
    ]


def chosen(hub: HubClient, team: list[Running], names: Sequence[str]) -> list[Running]:
    """With no names, all that `up` started."""
    seats = {seat.role for seat in lineup.load(hub.project)}
    if not names:
        return [each for each in team if each.pane]
    live = [each.role for each in team]
    if unknown := [name for name in names if name not in (*live, *seats)]:
        there = f"Running: {', '.join(live)}." if live else "Nobody is."
        raise HandoffError(f"{one_line(unknown[0], 40)!r} is not running here. {there}")
    return [each for each in team if each.role in names]


def end(hub: HubClient, team: list[Running], leaving: list[Running]) -> list[str]:
    """Returns the roles that would not end. They are left as they are."""
    _remember(hub, team, leaving)
    return stop(hub, leaving)


def stop(hub: HubClient, leaving: list[Running]) -> list[str]:
    """As `end`, but the saved team stays as it is."""
    ours = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    processes: dict[str, list[psutil.Process]] = {}
    for each in leaving:
        pids = {each.pid, each.pane.pid if each.pane and not each.pane.dead else 0}
        pids -= set() if each.pane else ours
        processes[each.role] = list(filter(None, map(_process, pids)))
        # A wrapper around the client ends when the client does.
        client = [process for process in processes[each.role] if process.pid == each.pid]
        for process in client or processes[each.role]:
            with contextlib.suppress(psutil.Error):
                process.send_signal(known.named(each.client).launcher.ends_on)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline and any(
        _process(p.pid) for ps in processes.values() for p in ps
    ):
        time.sleep(0.05)
    for pane in filter(None, (each.pane for each in leaving)):
        window.close(pane.id, pane.socket)  # which hangs up on one that ignored the signal
    stubborn = [
        each.role
        for each in leaving
        if not each.pane and (not processes[each.role] or _process(each.pid))
    ]
    gone = [each.session for each in leaving if each.session and each.role not in stubborn]
    hub.run(task_calls.note_ended(sessions=gone))
    return stubborn


def _remember(hub: HubClient, team: list[Running], leaving: list[Running]) -> None:
    """Whoever leaves while others go on is no longer part of the last team."""
    seats = {seat.role: seat for seat in lineup.load(hub.project)}
    goes_on = any(each.pane and each.state != "ended" for each in team if each not in leaving)
    for each in leaving:
        key = each.pane.role if each.pane else each.role
        if key in seats:
            seats[key] = replace(seats[key], dismissed=goes_on)
        elif not goes_on and each.folder:
            seats[key] = lineup.Seat(key, known.named(each.client).name, each.folder)
    lineup.save(hub.project, seats.values())


def _process(pid: int) -> psutil.Process | None:
    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid) if is_alive(pid) else None
    return None
