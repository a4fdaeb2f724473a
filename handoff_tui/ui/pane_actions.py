"""The screen's use of tmux. libtmux is slow to load, so that waits until it is needed."""

from textual.app import App, SuspendNotSupported

from handoff_tui.errors import HandoffError
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.state import Role


def go_to(app: App[None], desk: Desk, role: Role | None) -> None:
    from handoff_tui.panes import tmux

    if not role:
        return desk.complain("Select a role first.")
    if not role.live:
        return desk.complain(f"{role.name} has ended. `:start {role.name}` starts it again.")
    if not role.pane:
        return desk.complain(f"{role.name} is not running in tmux. `m` messages it from here.")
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


def start(desk: Desk, name: str) -> None:
    from handoff_tui.clients import known
    from handoff_tui.panes import tmux

    name = tmux.role_name(name)
    if (role := desk.team.find(name)) and role.live:
        raise HandoffError(f"{name} is already running. Pick another name.")

    def run() -> None:
        if not known.DEFAULT.is_installed(desk.project):
            raise HandoffError("This project is not set up yet. Run `handoff init` first.")
        tmux.up(desk.project, [name], with_screen=False)

    desk.link.work(run, lambda _: desk.say(f"Started {name}. Select it and press g to go there."))
