"""Starting, ending and landing roles from the screen. libtmux and git load only when needed."""

from typing import Any

from textual.app import App, SuspendNotSupported

from handoff_tui.errors import HandoffError
from handoff_tui.protocol.reviewing_calls import Listed
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.dialogs import Confirm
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
    seat, alike = seats[0], [each for each in team if each.client == seats[0].client]
    if (role := desk.team.find(seat.role)) and role.live:
        raise HandoffError(f"{seat.role} is already running. Pick another name.")

    def run() -> str:
        given = arguments.lasting(desk.link.client, alike[-1]) if alike else []
        return _open(desk, replace(seat, arguments=given), {})

    desk.say(f"Starting {seat.role}…")
    desk.link.work(run, desk.say)


def resume(desk: Desk, session: Listed) -> None:
    def run() -> str:
        from handoff_tui.tasks import crew

        seat = crew.seat_to_resume(desk.link.client, session)
        return _open(desk, seat, {seat.role: session["id"]})

    desk.say("Resuming…")
    desk.link.work(run, desk.say)


def end(app: App[None], desk: Desk, role: Role) -> None:
    def run() -> str:
        from handoff_tui.tasks import ending

        hub = desk.link.client
        team = ending.running(hub)
        if ending.end(hub, team, ending.chosen(hub, team, [role.name])):
            raise HandoffError(f"{role.name} would not end. Quit it in its own terminal.")
        return f"Ended {role.name}. Its worktree stays, and the Sessions page resumes it."

    if not is_here(desk, role):
        return None
    if not role.live:
        return desk.complain(f"{role.name} has ended already.")
    busy = " It is still working." * (role.state in ("working", "waiting"))
    app.push_screen(Confirm(f"End {role.name}?{busy}", lambda: desk.link.work(run, desk.say)))
    return None


def land(app: App[None], desk: Desk, name: str) -> None:
    from handoff_tui.tasks import landing

    hub = desk.link.client

    def ask(prepared: Any) -> None:
        def merge() -> None:
            desk.link.work(lambda: landing.land(hub, prepared), desk.report)

        plan = prepared.plan
        app.push_screen(Confirm(landing.question(prepared), merge)) if plan.commits else merge()

    desk.link.work(lambda: landing.prepare(hub, name), ask)


def _open(desk: Desk, seat: Any, conversations: dict[str, str]) -> str:
    from handoff_tui.clients import known
    from handoff_tui.tasks import crew

    if not (client := known.named(seat.client)).setup.is_installed(desk.project):
        option = "" if client is known.DEFAULT else f" --client {client.name}"
        raise HandoffError(f"This project is not set up yet. Run `handoff init{option}` first.")
    crew.start(desk.link.client, [seat], conversations, with_screen=False, joins=True)
    return f"{'Resumed' if conversations else 'Started'} {seat.role}. On Home, g goes to its pane."


def is_here(desk: Desk, role: Role) -> bool:
    if role.person:
        desk.complain(f"{role.name} runs on another machine. `m` messages it from here.")
    return not role.person


def _has_pane(desk: Desk, role: Role) -> bool:
    if not is_here(desk, role):
        return False
    if not role.live:
        desk.complain(f"{role.name} has ended. `:start {role.name}` starts it again.")
    elif not role.pane:
        desk.complain(f"{role.name} is not running in tmux. `m` messages it from here.")
    return role.live and bool(role.pane)
