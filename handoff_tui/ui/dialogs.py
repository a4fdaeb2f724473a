"""What opens over a page: something to read, or a form."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.shapes import Briefing, Entry
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.ui import clipboard, keys
from handoff_tui.ui.desk import Desk, Mute, Prompt, ShowInGraph, TypeIn, text_of
from handoff_tui.ui.drawing.sheet import MUTED, Sheet, hints
from handoff_tui.ui.state import Role
from handoff_tui.ui.widgets.board import Board
from handoff_tui.ui.widgets.line import Field


class Reader(ModalScreen[None]):
    BINDINGS = keys.bindings("reading")
    AUTO_FOCUS = "Board"
    SCOPE = "reading"
    reloads = False
    follows = False
    """Whether its end stays in view as it grows."""

    def __init__(
        self,
        desk: Desk,
        title: str,
        draw: Callable[[Sheet, Any], object],
        load: Call[Any] | Callable[[], Any] | None = None,
        *,
        subject: object = None,
        every: float = 0,
    ) -> None:
        """`load` runs in a thread, once or every so many seconds, and `draw` gets its result."""
        super().__init__()
        self.desk, self.subject = desk, subject
        self._load = partial(desk.link.client.run, load) if isinstance(load, Call) else load
        self._draw, self._every = draw, every
        self._loaded: list[Any] = [] if load else [None]
        self._error = ""
        self.board = Board(self._paint, title=title)
        idle = ("in_graph", "mute") if not subject else ("mute",) * isinstance(subject, Role)
        shown = (key for key in keys.KEYS[self.SCOPE] if key.label and key.action not in idle)
        self.board.border_subtitle = hints(key.hint for key in shown)

    def compose(self) -> ComposeResult:
        yield self.board

    def on_mount(self) -> None:
        self._fetch()

    def action_copy(self) -> None:
        whole = "\n".join(line.plain.rstrip() for line in self.board.sheet.lines)
        chosen = "" if isinstance(self.subject, Briefing | Entry) else text_of(self.board.subject)
        clipboard.copy(self.app, self.desk, chosen or whole)

    def action_in_graph(self) -> None:
        self.post_message(ShowInGraph(self.board.subject or self.subject))

    def action_mute(self) -> None:
        self.post_message(Mute(self.board.subject or self.subject))

    def action_command(self) -> None:
        self.post_message(Prompt(""))

    def action_type_in(self) -> None:
        self.post_message(TypeIn(self.subject))

    def on_screen_resume(self) -> None:
        """What was opened from here may have changed what is listed."""
        if self._loaded and self.reloads:
            self._fetch()

    def _fetch(self) -> None:
        if self._load:
            self.desk.link.work(self._load, self._show, lambda error: self._show(None, error))

    def _show(self, data: Any, error: str = "") -> None:
        before = self._loaded, self._error
        self._loaded, self._error = [data], error
        if self.is_attached:
            board = self.board
            at_end = board.scroll_y >= len(board.sheet.lines) - board.room
            if not self.follows or before != ([data], error):
                board.redraw()
            if self.follows and at_end:
                self.call_after_refresh(board.action_last)
            if self._every:
                self.set_timer(self._every, self._fetch)

    def _paint(self, sheet: Sheet) -> None:
        if self._error:
            sheet.paragraph((self._error, "red"))
        elif self._loaded:
            self._draw(sheet, self._loaded[0])
        else:
            sheet.add(("Loading…", MUTED))


Filled = Callable[[dict[str, str]], Call[Noted] | None]
"""Makes the request from a form's answers, unless it has used them itself."""


class Question(NamedTuple):
    name: str
    """The hub method's parameter."""
    label: str
    value: str = ""


class Form(ModalScreen[None]):
    """Fills in a hub method's parameters. If the hub refuses, all that was typed stays."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape", "dismiss"),
        ("up", "app.focus_previous"),
        ("down", "app.focus_next"),
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, desk: Desk, title: str, filled: Filled, questions: list[Question]) -> None:
        super().__init__()
        self.desk, self._title, self._filled = desk, title, filled
        self._questions, self._sending = questions, False

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="pane", can_focus=False) as form:
            form.border_title = Text(self._title)
            form.border_subtitle = hints([("enter", "next, save"), ("esc", "cancel")])
            for question in self._questions:
                yield Label(question.label, markup=False)
                yield Field(" ".join(question.value.split()), id=question.name)
            yield Label(id="refusal", markup=False)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        fields = list(self.query(Field))
        if event.input is not fields[-1]:
            self.focus_next()
        elif not self._sending:
            self._sending = True
            answers = {str(field.id): field.value for field in fields}
            if request := self._filled(answers):
                self.desk.link.run(request, self._saved, self._refused)
            else:
                self.dismiss()

    def _saved(self, result: Noted) -> None:
        if self.is_active:
            self.dismiss()
        self.desk.report(result)

    def _refused(self, error: str) -> None:
        self._sending = False
        for label in self.query("#refusal").results(Label):
            label.update(error)
            label.scroll_visible(animate=False)
