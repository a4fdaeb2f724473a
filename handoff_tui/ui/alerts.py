"""The bell and the terminal's notification. Both are sent as text, so they cross SSH."""

import os

from textual.app import App

from handoff_tui.settings import Settings
from handoff_tui.text import one_line
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.state import Role

_NEWS = {"asks": "asks you", "limit": "has hit a limit", "finished": "has finished"}


class Alerts:
    def __init__(self, app: App[None], desk: Desk, settings: Settings) -> None:
        self._app, self._desk, self._settings = app, desk, settings
        self._rung: set[tuple[object, ...]] | None = None

    def check(self) -> None:
        """Once for each stuck role and finished turn, but for turns older than the screen."""
        calling = {role.call: role for role in self._desk.team.calling}
        turns_too = self._settings.alert_finished and self._rung is not None
        fresh = [role for key, role in calling.items() if key not in (self._rung or ())]
        self._rung = set(calling)
        if not (fresh := [role for role in fresh if role.is_stuck or turns_too]):
            return
        if self._settings.alert in ("bell", "both"):
            self._app.bell()
        if self._settings.alert in ("notification", "both"):
            self._notify(_sequence(self._desk.project.name, fresh))

    def _notify(self, sequence: str) -> None:
        if os.environ.get("TMUX"):
            from handoff_tui.panes import tmux

            self._desk.link.work(lambda: tmux.tell_terminals(sequence), lambda _: None)
        elif driver := self._app._driver:
            driver.write(sequence)


def _sequence(project: str, roles: list[Role]) -> str:
    """A notification outlives `forget`, so it names roles and quotes nothing."""
    news = (f"{r.name} {_NEWS.get(r.attention or '', 'is stuck')}" for r in roles)
    text = one_line(f"{project}: {', '.join(news)}", 200).replace(";", ",")
    if os.environ.get("TERM", "").startswith(("foot", "rxvt")):
        return f"\x1b]777;notify;handoff;{text}\x1b\\"
    return f"\x1b]9;handoff · {text}\x1b\\"
