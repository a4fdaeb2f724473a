"""A role's pane, live, with the person's own keys passed to it. That is how they answer it."""

import re
from concurrent.futures import ThreadPoolExecutor

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.screen import ModalScreen

from handoff_tui.errors import HandoffError
from handoff_tui.text import printable
from handoff_tui.ui import keys
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.drawing.marks import name
from handoff_tui.ui.drawing.sheet import Sheet, press
from handoff_tui.ui.state import Role
from handoff_tui.ui.widgets.board import Board

_SECONDS = 0.3
_COLOUR = re.compile(r"(\x1b\[[\d;]*m)")
_OTHER_ESCAPE = re.compile(r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[\d;]*:[\d;:]*m")
_MODIFIERS = {"ctrl": "C-", "alt": "M-", "shift": "S-"}
_NAMED = {
    **{key: key.title() for key in "enter escape tab space up down left right home end".split()},  # noqa: SIM905
    "backspace": "BSpace",
    "delete": "DC",
    "insert": "IC",
    "pageup": "PPage",
    "pagedown": "NPage",
    **{f"f{number}": f"F{number}" for number in range(1, 13)},
}


def lines_of(role: Role) -> list[Text]:
    """Off the app's thread. Of all that a pane can tell a terminal, only colours are kept."""
    from handoff_tui.panes import tmux

    shown = _OTHER_ESCAPE.sub("", tmux.capture(role.tmux_socket, role.pane, coloured=True))
    parts = (part if _COLOUR.fullmatch(part) else printable(part) for part in _COLOUR.split(shown))
    lines = list(Text.from_ansi("".join(parts)).split("\n", allow_blank=True))
    while lines and not lines[-1].plain.strip():
        lines.pop()
    for line in lines:
        line.rstrip()
    return lines


class LivePane(ModalScreen[None]):
    def __init__(self, desk: Desk, role: Role) -> None:
        super().__init__()
        self.desk, self.role = desk, role
        self.board = Board(self._draw, title=" ")
        self.board.border_title = Text.assemble("Your keys go to ", name(desk.team, role.name))
        self.board.border_subtitle = press(keys.KEYS["passing"][0].shown[0], "comes back")
        self._lines: list[Text] = []
        self._in_order = ThreadPoolExecutor(1)

    def compose(self) -> ComposeResult:
        yield self.board

    def on_mount(self) -> None:
        self._look()
        self.set_interval(_SECONDS, self._look)

    def on_unmount(self) -> None:
        self._in_order.shutdown(wait=False)

    def take(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Key) and event.key in keys.KEYS["passing"][0].keys.split(","):
            self.dismiss()
        elif self._is_there():
            self._in_order.submit(self._send, event)
            self._look()

    def _is_there(self) -> bool:
        """Once the session has ended, its pane may hold a shell."""
        now = next((role for role in self.desk.team.roles if role.id == self.role.id), None)
        return bool(now and now.live and now.pane == self.role.pane)

    def _send(self, event: events.Key | events.Paste) -> None:
        from handoff_tui.panes import tmux

        place = tmux.Place(self.role.tmux_socket, self.role.pane)
        try:
            if isinstance(event, events.Paste):
                tmux.type_text(place, printable(event.text.replace("\r", "\n")), pasted=True)
            elif event.is_printable and event.character and "+" not in event.key:
                tmux.type_text(place, event.character)
            elif key := _tmux_name(event.key):
                tmux.press(place, key)
        except HandoffError as error:
            self.desk.link.later(self.desk.complain, str(error))

    def _look(self) -> None:
        if self._is_there():
            looking = self._in_order.submit(lines_of, self.role)
            self.desk.link.work(looking.result, self._show, self._lost)
        else:
            self._lost(f"{self.role.name} has ended.")

    def _show(self, lines: list[Text]) -> None:
        if self.is_attached and lines != self._lines:
            self._lines = lines
            self.board.redraw()
            self.board.action_last()

    def _lost(self, why: str) -> None:
        """It stays open, or the rest of a sentence would act as shortcuts."""
        self._show([Text(why, "red")])

    def _draw(self, sheet: Sheet) -> None:
        for line in self._lines:
            is_rule = len(set(line.plain)) == 1
            sheet.paragraph(line[: sheet.width] if is_rule else line)


def _tmux_name(key: str) -> str:
    if key == "shift+tab":
        return "BTab"
    *held, last = key.split("+")
    named = _NAMED.get(last, last if len(last) == 1 else "")
    return named and "".join(_MODIFIERS.get(modifier, "") for modifier in held) + named
