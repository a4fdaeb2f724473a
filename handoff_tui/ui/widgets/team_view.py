"""The team's pane."""

from rich.text import Text
from textual import events

from handoff_tui.ui.desk import Desk
from handoff_tui.ui.drawing import cards
from handoff_tui.ui.drawing.sheet import Sheet, Spot
from handoff_tui.ui.state import Role
from handoff_tui.ui.widgets.board import Board

_SHARE = {True: 0.6, False: 0.5}  # of the height, on a wide screen and a narrow one


class TeamView(Board):
    def __init__(self, desk: Desk) -> None:
        super().__init__(self._draw, title="Team", id="team")
        self.desk, self.team = desk, desk.team
        self.only = ""
        self.border_subtitle = cards.legend()
        self._ages: list[str] = []
        self._title = Text()

    def tick(self) -> bool:
        """Whether an age on the screen has changed."""
        if changed := self._ages != self._ages_now():
            self.redraw()
        return changed

    def select(self, spot: Spot) -> None:
        super().select(spot)
        if not all(each.shaded for each in self.sheet.spots):
            self.redraw()  # a card draws its own selection

    def action_move(self, lines: int) -> None:
        super().action_move(lines)
        self._see()

    def action_sideways(self, step: int) -> None:
        super().action_sideways(step)
        self._see()

    def on_click(self, event: events.Click) -> None:
        self.call_later(self._see)

    def _see(self) -> None:
        """Only where the answer is shown beside the cards."""
        if not self.screen.has_class("short"):
            self.desk.see(self.subject)

    def redraw(self, *, afresh: bool = False) -> None:
        before = self.spot
        super().redraw(afresh=afresh)
        if self.spot and (not before or before.key != self.spot.key):
            super().redraw()  # a card draws its own selection

    def _ages_now(self) -> list[str]:
        times = [role.since for role in self.team.roles] + [n.at for n in self.team.needs]
        return [self.team.age(at) for at in times]

    def _draw(self, sheet: Sheet) -> None:
        self._ages = self._ages_now()
        height = int(self.screen.size.height * _SHARE[self.screen.has_class("wide")]) - 2
        cards.draw(sheet, self.team, self.spot.key if self.spot else "", self.only.lower(), height)
        # The order is steady, so one that is stuck may be scrolled out of view.
        roles = [spot for spot in sheet.spots if isinstance(spot.subject, Role)]
        is_long = any(spot.y >= height for spot in roles)
        stuck = [role.name for role in self.team.stuck if is_long]
        title = Text.assemble("Team", (f"  needs you: {', '.join(stuck)}" * bool(stuck), "yellow"))
        if title != self._title:
            self._title = self.border_title = title
