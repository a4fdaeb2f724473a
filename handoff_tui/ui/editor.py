"""A text of several lines to edit, over the page."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual.widgets import TextArea

from handoff_tui.ui import keys
from handoff_tui.ui.drawing.sheet import hints


class Editor(ModalScreen[None]):
    BINDINGS = keys.bindings("editing")
    AUTO_FOCUS = "TextArea"

    def __init__(
        self, title: str, text: str, accept: Callable[[str], object], keep: Callable[[str], object]
    ) -> None:
        """`keep` gets the text however the window is left."""
        super().__init__()
        self._accept, self._keep = accept, keep
        self.area = TextArea(text, classes="pane", highlight_cursor_line=False)
        self.area.cursor_blink = False
        self.area.border_title = Text(title)
        self.area.border_subtitle = hints(key.hint for key in keys.KEYS["editing"])

    def compose(self) -> ComposeResult:
        yield self.area

    def action_accept(self) -> None:
        self.action_leave()
        self._accept(self.area.text)

    def action_leave(self) -> None:
        self._keep(self.area.text)
        self.dismiss()
