"""Home: the team, the log, what needs the person, and a place to ask."""

from textual.app import ComposeResult
from textual.containers import Vertical

from handoff_tui.protocol import showing_calls
from handoff_tui.protocol.calls import Request
from handoff_tui.ui import keys
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.marks import name
from handoff_tui.ui.drawing.sheet import MUTED, Sheet, flat, press, spread
from handoff_tui.ui.pages.page import Page
from handoff_tui.ui.widgets.ask_pane import AskPane
from handoff_tui.ui.widgets.board import Board
from handoff_tui.ui.widgets.log_view import LogView
from handoff_tui.ui.widgets.team_view import TeamView


class HomePage(Page):
    BINDINGS = keys.bindings("home")

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.main = self.team_view = TeamView(desk)
        self.log_view = LogView(desk, shy=True)
        self.standing = Board(self._draw_standing, title="Now", id="now", shy=True)
        self.ask_pane = AskPane(desk)

    def compose(self) -> ComposeResult:
        yield Vertical(self.team_view, self.log_view, id="left")
        yield Vertical(self.standing, self.ask_pane, id="right")

    def request(self) -> Request[object]:
        return (
            showing_calls.log_page(only=self.only)
            if self.log_view.has_focus
            else showing_calls.overview()
        )

    def reload(self) -> None:
        self.team_view.redraw()
        self.standing.redraw()
        self.log_view.reload()
        self.desk.questions.load_saved()

    def tick(self) -> None:
        if self.team_view.tick():
            self.standing.redraw()

    def narrow(self, only: str) -> None:
        self.only = only
        self.team_view.only = " ".join(word[1:] for word in only.split() if word[0] == "@")
        self.team_view.redraw()
        self.log_view.narrow(only)

    def _draw_standing(self, sheet: Sheet) -> None:
        team = self.desk.team
        if team.waiting:
            sheet.heading(("Waiting for you", "bold yellow"))
        for role in team.waiting:
            start = len(sheet.lines)
            who = [("[O_O] ", "bold yellow"), name(team, role.name)]
            sheet.add(spread(sheet.width, who, [press("w", "goes there")]))
            sheet.paragraph(flat(role.detail), lead="  ", most=2)
            sheet.mark(role.id, role, start)
        for title, found in (
            ("Your mail", team.mail[::-1]),
            ("Open needs", team.needs),
            ("Standing decisions", team.decisions),
        ):
            if found:
                sheet.heading(title)
            for record in found:
                record_lines.item(sheet, team, record)
        if not sheet.lines:
            sheet.paragraph(("Open needs, decisions and your mail appear here.", MUTED))
