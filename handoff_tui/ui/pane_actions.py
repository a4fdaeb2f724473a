"""Starting, ending and visiting roles from the screen. libtmux loads only when needed."""

from typing import Any

from textual.app import App, SuspendNotSupported

from handoff_tui.errors import HandoffError
from handoff_tui.events import BUSY
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.reviewing_calls import Listed
from handoff_tui.ui.choices import confirm
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.live_pane import LivePane
from handoff_tui.ui.state import Role


def go_to(app: App[None], desk: Desk, role: Role | None) -> None:
    from handoff_tui.panes import tmux

    if not role or not _has_pane(desk, role):
        return None if role else desk.complain("Select a role first.")
    desk.see(role)
    place = tmux.Place(role.tmux_socket, role.pane)

    def attach(shown: bool) -> None:
        if shown:
            return
        try:
            with app.suspend():
                tmux.attach(place)
        except (SuspendNotSupported, HandoffError):
            desk.complain(f"Cannot attach from here. {role.name} is in tmux pane {role.pane}.")

    return desk.link.work(lambda: tmux.select(place), attach)


def type_in(app: App[None], desk: Desk, role: Role) -> None:
    if _has_pane(desk, role):
        desk.see(role)
        app.push_screen(LivePane(desk, role))


def start(desk: Desk, name: str) -> None:
    """`ROLE[:CLIENT]`. It gets a worktree and arguments as the last one of its client did."""
    from dataclasses import replace

    from handoff_tui.tasks import arguments, crew, lineup

    team = lineup.load(desk.project)
    own = any(seat.own_worktree for seat in team)
    if len(seats := crew.seats_for(desk.link.client, [name], own_worktrees=own)) != 1:
        raise HandoffError("Name one role, such as deploy or deploy:codex.")
    seat = seats[0]
    if (role := desk.team.find(seat.role)) and role.live:
        raise HandoffError(f"{seat.role} is already running. Pick another name.")

    def run(hub: HubClient) -> str:
        return _open(hub, replace(seat, arguments=arguments.of_last(hub, seat.client)), {})

    desk.in_background(f"Starting {seat.role}…", run)


def resume(desk: Desk, session: Listed) -> None:
    def run(hub: HubClient) -> str:
        from handoff_tui.tasks import crew

        seat = crew.seat_to_resume(hub, session)
        return _open(hub, seat, {seat.role: session["id"]})

    desk.in_background("Resuming…", run)


def end(app: App[None], desk: Desk, role: Role) -> None:
    def run() -> str:
        from handoff_tui.tasks import ending

        hub = desk.link.client
        team = ending.running(hub)
        if ending.end(hub, team, ending.chosen(hub, team, [role.name])):
            raise HandoffError(f"{role.name} would not end. Quit it in its own terminal.")
        return f"Ended {role.name}. Its worktree stays, and the Sessions page resumes it."

    if not role.live:
        return desk.complain(f"{role.name} has ended already.")
    busy = " It is still working." * (role.state in BUSY)
    question = f"End {role.name}?{busy} Its worktree stays; F would remove that too."
    app.push_screen(confirm("End", question, lambda: desk.link.work(run, desk.say)))
    return None


def _open(hub: HubClient, seat: Any, conversations: dict[str, str]) -> str:
    from handoff_tui.tasks import crew

    crew.start(hub, [seat], conversations, with_screen=False, joins=True)
    return f"{'Resumed' if conversations else 'Started'} {seat.role}. On Home, g goes to its pane."


def _has_pane(desk: Desk, role: Role) -> bool:
    if role.person:
        desk.complain(f"{role.name} runs on another machine. `m` messages it from here.")
    elif not role.live:
        desk.complain(f"{role.name} has ended. `:start {role.name}` starts it again.")
    elif not role.pane:
        desk.complain(f"{role.name} is not running in tmux. `m` messages it from here.")
    return role.live and bool(role.pane)
