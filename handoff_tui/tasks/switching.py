"""Moving a role to another client, or to a fresh context. The old session goes only afterwards."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from handoff_tui.errors import HandoffError
from handoff_tui.panes import server, tmux, typing, window
from handoff_tui.panes.choices import Dialog
from handoff_tui.protocol import reviewing_calls, task_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.tasks import arguments as kept_arguments
from handoff_tui.tasks import checks, crew, ending, lineup, worktrees
from handoff_tui.tasks.lineup import Seat

_START_SECONDS = 60
_SURVIVAL_SECONDS = 1.5  # a client may take its prompt and then find that it has no login


class Switched(Noted):
    role: str
    client: str


def switch(
    hub: HubClient,
    role: str,
    client: str,
    arguments: Sequence[str] = (),
    *,
    asks: Callable[[Dialog], object],
) -> Switched:
    """It returns once the new session has taken up the task.

    `asks` gets each dialog that the client shows before that, such as whether to trust the folder.
    """
    project, chosen = hub.project, crew.client_named(client, hub.project)
    work = hub.run(reviewing_calls.work_of(role=role, needs_git=False))
    role = work["role"]
    server.check()
    crew.check_ready(project, chosen)
    if hub.run(task_calls.state_of_task(role=role))["setup"]:
        raise HandoffError(f"{role} is still being set up. Switch it once it has started.")
    before = next((seat for seat in lineup.load(project) if seat.role == role), None)
    if not arguments and before and before.client == chosen.name:
        arguments = kept_arguments.lasting(hub, before)
    own = work["branch"] == worktrees.branch_for(role)
    seat = Seat(role, chosen.name, work["worktree"], list(arguments), own)
    if not os.path.isdir(seat.folder) and not own:
        raise HandoffError(f"{role}'s worktree is gone. `handoff new` starts a task afresh.")
    seat = replace(seat, folder=crew.folder_of(hub, seat))
    with checks.locked(project, f"{work['id']}-switch"):
        old = [each for each in ending.running(hub) if each.role == role]
        try:
            prompt = hub.run(task_calls.hand_over(role=role))["prompt"]
            _start(hub, crew.launch_of(seat, prompt=prompt), asks, is_running=bool(old))
            lineup.save(project, [*lineup.load(project), kept_arguments.without_secrets(seat)])
            stubborn = ending.stop(hub, old)
        finally:
            hub.run(task_calls.end_handover(role=role))
    note = f"{role} now runs in {chosen.title}, and has been given its task."
    note += " Its old session would not end. Quit it in its own terminal." * bool(stubborn)
    return Switched(role=role, client=chosen.name, note=note)


def _start(
    hub: HubClient, launch: window.Launch, asks: Callable[[Dialog], object], *, is_running: bool
) -> None:
    pane, deadline = window.open_one(hub.project, launch), time.monotonic() + _START_SECONDS
    has_begun, shown = False, None
    try:
        while time.monotonic() < deadline and window.is_alive(hub.project, pane):
            if not has_begun and hub.run(task_calls.has_taken_over(role=launch.role)):
                has_begun, deadline = True, time.monotonic() + _SURVIVAL_SECONDS
            if not has_begun and (dialog := _dialog_in(pane)) and dialog.choices != shown:
                shown = dialog.choices
                asks(dialog)
            time.sleep(0.1)
        is_alive = window.is_alive(hub.project, pane)
        if not (has_begun and is_alive):
            how = "It did not take its prompt, and shows" if is_alive else "It ended, and said"
            untouched = f"{launch.role}'s session goes on as it was." * is_running
            raise tmux.failure({launch.command[0]: f"{how}:\n{window.last_words(pane)}"}, untouched)
    except BaseException:
        window.close(pane)
        raise
    window.release(pane)


def _dialog_in(pane: str) -> Dialog | None:
    with contextlib.suppress(HandoffError):  # it has just closed
        return typing.dialog_in(tmux.Place(server.own_socket(), pane))
    return None
