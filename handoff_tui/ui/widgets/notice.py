"""The line under the page that says what came of a key."""

from functools import partial

from textual.timer import Timer
from textual.widgets import Label

from handoff_tui.text import one_line

_LINES = 2
_MORE = " O shows all of it."


class Notice(Label):
    def __init__(self) -> None:
        super().__init__(id="notice", markup=False)
        self.whole = ""
        """What is shown, if it had to be cut. That stays until Esc or the next notice."""
        self._timer: Timer | None = None

    def say(self, text: str, *, bad: bool = False, stays: bool = False) -> None:
        if self._timer:
            self._timer.stop()
        room = self.screen.size.width * _LINES
        self.whole = text if len(text) > room or text.count("\n") > _LINES else ""
        self.update(one_line(text, max(room - len(_MORE), 20)) + _MORE if self.whole else text)
        self.set_class(bad, "bad").display = bool(text)
        if text and not (stays or self.whole):
            self._timer = self.set_timer(5 + len(text) / 15, partial(self.say, ""))
