"""A question over the page, which one key answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.screen import ModalScreen

from handoff_tui.ui import keys
from handoff_tui.ui.drawing.sheet import KEY, Sheet, press
from handoff_tui.ui.widgets.board import Board


class Choice(NamedTuple):
    keys: str
    """The first is shown. Enter does what `y` does."""
    label: str
    do: Callable[[], object]


class Choices(ModalScreen[None]):
    BINDINGS = keys.bindings("choosing")
    AUTO_FOCUS = "Board"

    def __init__(self, title: str, text: str, choices: Sequence[Choice]) -> None:
        super().__init__()
        self.text, self.choices = text, choices
        self.board = Board(self._draw, title=title)
        self.board.border_subtitle = press("esc", "leaves it")

    def compose(self) -> ComposeResult:
        yield self.board

    def on_mount(self) -> None:
        self.call_after_refresh(self.board.action_last)  # on a small screen, the keys come first

    def on_key(self, event: events.Key) -> None:
        if choice := self.chosen_by("y" if event.key == "enter" else event.key):
            event.stop()
            self.dismiss()
            choice.do()

    def chosen_by(self, key: str) -> Choice | None:
        return next((choice for choice in self.choices if key in choice.keys.split(",")), None)

    def _draw(self, sheet: Sheet) -> None:
        sheet.paragraph(self.text)
        sheet.gap() if self.choices else None
        for choice in self.choices:
            self._draw_choice(sheet, choice)

    def _draw_choice(self, sheet: Sheet, choice: Choice) -> None:
        sheet.paragraph((choice.label, "bold"), lead=(f" {choice.keys.partition(',')[0]}  ", KEY))


def confirm(title: str, question: str, confirmed: Callable[[], object]) -> Choices:
    return Choices(
        title, question, [Choice("y", "Yes", confirmed), Choice("n", "No", lambda: None)]
    )
