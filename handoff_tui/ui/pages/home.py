"""Home: who needs the person and what they said, beside the team, the log and a place to ask."""

from textual.app import ComposeResult
from textual.containers import Vertical

from handoff_tui.protocol import showing_calls
from handoff_tui.protocol.calls import Call
from handoff_tui.tasks import review_wording
from handoff_tui.ui import keys
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.sheet import MUTED, Sheet
from handoff_tui.ui.pages.page import Page
from handoff_tui.ui.state import Role
from handoff_tui.ui.widgets.ask_pane import AskPane
from handoff_tui.ui.widgets.board import Board
from handoff_tui.ui.widgets.log_view import LogView
from handoff_tui.ui.widgets.team_view import TeamView
from handoff_tui.ui.widgets.turn_view import Turns, TurnView

_ROOM_FOR_ALL = 36  # rows in which the team, an answer and the log fit above each other
_HANDS_OFF_SECONDS = 15


class HomePage(Page):
    BINDINGS = keys.bindings("home")

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.main = self.team_view = TeamView(desk)
        self.log_view = LogView(desk, shy=True)
        self.now = Board(self._draw_now, title="Now", id="now", shy=True)
        self.ask_pane = AskPane(desk)
        self.turns = Turns(desk, self._draw_answer)
        # One is beside the team and one under it; the width decides which is shown.
        self._answers = TurnView(self.turns, "beside"), TurnView(self.turns, "under")
        self._calling: list[object] = []

    def compose(self) -> ComposeResult:
        yield Vertical(self.team_view, self._answers[1], self.log_view, id="left")
        yield Vertical(self._answers[0], self.now, self.ask_pane, id="right")

    def request(self) -> Call[object]:
        return (
            showing_calls.log_page(only=self.only)
            if self.log_view.has_focus
            else showing_calls.overview()
        )

    def reload(self) -> None:
        self.team_view.redraw()
        self._turn_to_who_calls()
        self._follow_selection()
        self.now.redraw()
        self.log_view.reload()
        self.desk.questions.load_saved()

    def tick(self) -> None:
        if self.team_view.tick():
            self.now.redraw()
            self._draw_answer()

    def narrow(self, only: str) -> None:
        self.only = only
        self.team_view.only = " ".join(word[1:] for word in only.split() if word[0] == "@")
        self.team_view.redraw()
        self.log_view.narrow(only)

    def go_to(self, role: Role) -> None:
        self.team_view.select_where(lambda spot: spot.key == role.id)
        self._follow_selection()

    def on_board_moved(self, event: Board.Moved) -> None:
        if event.board is self.team_view:
            self._follow_selection()

    def on_resize(self) -> None:
        self.set_class(self.size.height < _ROOM_FOR_ALL, "cramped")

    def action_scroll_answer(self, screens: int) -> None:
        for answer in self._answers:
            answer.action_leap(screens)

    def _turn_to_who_calls(self) -> None:
        """Unless the person is busy here, or has yet to deal with the role in view."""
        calling = self.desk.team.calling
        before, self._calling = self._calling, [role.call for role in calling]
        is_free = self.desk.link.typing.quiet_for() > _HANDS_OFF_SECONDS
        is_new = set(self._calling) - set(before)
        shown = self.team_view.subject
        if is_new and is_free and (not before or shown not in calling):
            self.go_to(calling[0])

    def _follow_selection(self) -> None:
        """While an edge is selected, the last role stays in view."""
        chosen, before = self.team_view.subject, self.turns.role
        wanted = chosen if isinstance(chosen, Role) else before
        self.turns.show(
            next((r for r in self.desk.team.roles if wanted and r.id == wanted.id), None)
        )
        self._draw_answer()

    def _draw_answer(self) -> None:
        role = self.turns.role
        self.set_class(not (role and (role.request or role.attention)), "silent")
        for answer in self._answers:
            answer.follow()

    def _draw_now(self, sheet: Sheet) -> None:
        team = self.desk.team
        if team.conflicts:
            sheet.heading(("Conflicts ahead", "bold red"))
        for conflict in team.conflicts:
            start, text = len(sheet.lines), review_wording.conflict(conflict)
            sheet.paragraph(text, lead=("≠ ", "bold red"), most=3)
            sheet.mark(text, team.find(conflict["roles"][0]) or text, start)
        for title, found in (
            ("Your mail", [mail for mail in team.mail[::-1] if mail.subkind != "conflict"]),
            ("Open needs", team.needs),
            ("Standing decisions", team.decisions),
        ):
            if found:
                sheet.heading(title)
            for record in found:
                record_lines.item(sheet, team, record)
        if not sheet.lines:
            sheet.paragraph(("Open needs, decisions and your mail appear here.", MUTED))
