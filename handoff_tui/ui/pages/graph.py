"""Graph: walk from node to node, browse the knowledge graph, and read the insights."""

from typing import ClassVar

from rich.text import Text

from handoff_tui.protocol import knowing_calls, showing_calls
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.shapes import TOLD, Briefing, Entry, Node
from handoff_tui.ui import keys
from handoff_tui.ui.desk import Desk, Open, ref_of, role_of
from handoff_tui.ui.drawing import concepts, neighbourhood
from handoff_tui.ui.drawing.sheet import MUTED, Sheet, fit, press
from handoff_tui.ui.pages.page import Browser

_AT_FIRST = 5
_MOST = 200


def node_of(subject: object) -> Node | None:
    if isinstance(subject, Node):
        return subject
    if ref := ref_of(subject):
        return Node("Record", ref, ref)
    match subject:
        case Briefing(id=key) | Entry(key=key):
            return Node("Briefing", key, TOLD)
    return Node("Role", role, role) if (role := role_of(subject)) else None


class GraphPage(Browser):
    BINDINGS = keys.bindings("graph")
    TABS: ClassVar = {
        "neighbourhood": "Neighbourhood",
        "knowledge": "Knowledge",
        "insights": "Insights",
    }

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.trail: list[Node] = []
        self._limit = _AT_FIRST
        self._centre: Node | None = None

    def request(self) -> Call[object]:
        if self.view == "knowledge":
            return knowing_calls.knowledge()
        if self.view == "insights":
            return knowing_calls.insights()
        label, key = (self.trail[-1].label, self.trail[-1].key) if self.trail else ("", "")
        return showing_calls.neighbourhood(label=label, key=key, limit=self._limit)

    def visit(self, node: Node) -> None:
        if self.trail[-1:] != [node]:
            self.trail = [*self.trail[-100:], node]
        self._limit, self.only, self._centre = _AT_FIRST, "", None
        self.show("neighbourhood")

    def arrived(self) -> None:
        if self.view != "neighbourhood" or not self.found:
            return
        centre, before = Node.from_json(self.found["centre"]), self._centre
        self._centre = centre
        self.trail[-1:] = [centre]  # from now on a newer decision must not move the view
        if not before or before.key != centre.key:
            self.main.redraw()
            self.main.select_where(lambda spot: spot.key == neighbourhood.CENTRE)

    def on_resize(self) -> None:
        self.main.call_after_refresh(self.main.redraw)  # the drawing is centred in the height

    def on_open(self, event: Open) -> None:
        subject, walking = event.subject, self.view == "neighbourhood"
        if isinstance(subject, neighbourhood.More):
            self._limit = min(self._limit * 4, _MOST)
            self.reload()
        elif isinstance(subject, Node) and not (walking and subject == self._centre):
            self.visit(subject)
        else:
            return
        event.stop()

    def action_read(self) -> None:
        self.app.post_message(Open(self.main.subject))

    def action_retrace(self) -> None:
        if len(self.trail) > 1:
            self.trail.pop()
            self.visit(self.trail.pop())

    def draw(self, sheet: Sheet) -> None:
        if not self.found:
            return sheet.hint("The graph is empty.", "It grows as sessions work.")
        team, height = self.desk.team, self.main.size.height
        if self.view == "knowledge":
            return concepts.entities(sheet, self.found, self.matches)
        if self.view == "insights":
            return concepts.insights(sheet, team, self.found, self.matches)
        if height > 10:
            steps = [neighbourhood.caption(team, node) for node in self.trail[-4:]]
            for step in steps:
                step.truncate(max(sheet.width // len(steps) - 3, 8), overflow="ellipsis")
            sheet.head = [fit(sheet.width, Text.assemble((" › ", MUTED)).join(steps)), Text()]
        return neighbourhood.draw(sheet, team, self.found, height - len(sheet.head), self.only)

    def draw_other(self, sheet: Sheet, subject: object) -> None:
        if isinstance(subject, Node | neighbourhood.More):
            sheet.paragraph(neighbourhood.caption(self.desk.team, subject))
            sheet.paragraph(
                press("enter", "goes there." if isinstance(subject, Node) else "shows more.")
            )
        else:
            super().draw_other(sheet, subject)
