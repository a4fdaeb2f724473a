"""Log: all that has happened, a column for each role."""

from textual.app import ComposeResult

from handoff_tui.protocol import showing_calls
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.shapes import Entry
from handoff_tui.ui import keys
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.pages.page import Page
from handoff_tui.ui.widgets.log_view import LogView

_HOUR = 3_600_000


class LogPage(Page):
    BINDINGS = keys.bindings("log")

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.main = self.log_view = LogView(desk)

    def compose(self) -> ComposeResult:
        yield self.log_view

    def request(self) -> Call[object]:
        return showing_calls.log_page(only=self.only)

    def reload(self) -> None:
        self.log_view.reload()

    def narrow(self, only: str) -> None:
        self.only = only
        self.log_view.narrow(only)

    def go_to_time(self, at: int) -> None:
        self.log_view.jump(at) if at else self.log_view.follow()

    def action_follow(self) -> None:
        self.log_view.follow(not self.log_view.following)

    def action_hours(self, hours: int) -> None:
        if isinstance(entry := self.log_view.subject, Entry):
            self.log_view.jump(entry.at + hours * _HOUR, older=hours < 0)
