"""A line to type in, with history and completion."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.cells import cell_len
from textual import events, on
from textual.geometry import Region, Size
from textual.message import Message
from textual.reactive import Reactive
from textual.suggester import Suggester
from textual.widgets import Input

from handoff_tui.text import printable
from handoff_tui.ui import keys

Completer = Callable[[str], list[str]]
"""From what is typed to the whole lines that it could become."""


class Field(Input):
    # Input would lay the whole screen out again for each character.
    virtual_size = Reactive(Size(0, 0), layout=False)

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False  # an idle screen writes nothing

    @on(events.Resize)
    @on(Input.Changed)
    def _show_cursor(self) -> None:
        """Input leaves it out of view after a resize, and after its first paste."""
        cursor = Region(cell_len(self.value[: self.cursor_position]), 0, 2, 1)
        self.scroll_to_region(cursor, force=True, animate=False)

    def _on_paste(self, event: events.Paste) -> None:
        # Input would keep only the first line.
        event.text = printable(" ".join(event.text.splitlines()).replace("\t", " "))


class Line(Field):
    BINDINGS = keys.bindings("typing")

    @dataclass
    class Left(Message):
        line: "Line"

    def __init__(self, complete: Completer, placeholder: str = "", id: str | None = None) -> None:
        self.complete = complete
        super().__init__(placeholder=placeholder, id=id)
        self.history: list[str] = []
        """Never written to disk: it has not passed the redactor."""
        self._place = 0
        self._draft = ""
        self._cycle: list[str] = []

    def validate_value(self, value: str) -> str:
        """With a suggester, Input starts a worker for each character, even of a long message."""
        self.suggester = _FirstCompletion(self.complete) if value and self.complete(value) else None
        return value

    def put(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)

    def take(self) -> str:
        """Empty the line, and keep what it held in the history."""
        text, self.value = self.value.strip(), ""
        if text:
            self.history = [*(line for line in self.history[-200:] if line != text), text]
        self._place = len(self.history)
        return text

    def action_recall(self, step: int) -> None:
        if self._place == len(self.history):
            self._draft = self.value
        self._place = max(min(self._place + step, len(self.history)), 0)
        self.put([*self.history, self._draft][self._place])

    def action_complete(self) -> None:
        if self.value in self._cycle and len(self._cycle) > 1:
            self.put(self._cycle[(self._cycle.index(self.value) + 1) % len(self._cycle)])
        elif choices := self.complete(self.value):
            self._cycle = choices
            self.put(choices[0])

    def action_leave(self) -> None:
        self.post_message(self.Left(self))


class _FirstCompletion(Suggester):
    def __init__(self, complete: Completer) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = complete

    async def get_suggestion(self, value: str) -> str | None:
        return next((line for line in self._complete(value) if line.startswith(value)), None)
