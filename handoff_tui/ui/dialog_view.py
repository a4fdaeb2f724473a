"""A role's open dialog, shown here. Only the person's own key answers it."""

from functools import partial

from textual import events

from handoff_tui.panes.choices import Dialog
from handoff_tui.tasks import dialogs
from handoff_tui.text import printable
from handoff_tui.ui.choices import Choice, Choices
from handoff_tui.ui.desk import Desk, Prompt, TypeIn
from handoff_tui.ui.drawing.sheet import Sheet, hints
from handoff_tui.ui.state import Role

_HINTS = (("type", "to write to it"), ("tab", "its pane"), ("esc", "closes"))
_MARK = 6  # characters before a choice's words: its cursor and its number


class DialogView(Choices, inherit_bindings=False):
    """It opens before the dialog has been read, so that no word of a reply acts as a key.

    Any character but a shown choice begins a message, so a digit in a sentence approves nothing.
    """

    def __init__(self, desk: Desk, role: Role) -> None:
        super().__init__(f"{role.name} asks", "Reading its screen…", [])
        self._desk, self._role = desk, role
        self.board.border_subtitle = hints(_HINTS)

    def on_mount(self) -> None:
        link = self._desk.link
        link.work(lambda: dialogs.read(link.client, self._role.name), self._show, self._unread)

    def on_key(self, event: events.Key) -> None:
        if self.chosen_by(event.key):
            return  # the handler of `Choices` comes next
        if event.key == "tab":
            self.dismiss()
            self.app.post_message(TypeIn(self._role))
        elif event.key == "escape":
            self.dismiss()
        elif event.is_printable:
            self._write(event.character or "")
        else:
            return
        event.stop()

    def on_paste(self, event: events.Paste) -> None:
        self._write(" ".join(printable(event.text).split()))

    def _write(self, begun: str) -> None:
        self.post_message(Prompt(f"msg {self._role.name} {begun}"))

    def _show(self, dialog: Dialog | None) -> None:
        if not dialog:
            return self._unread("It shows no choices. Tab passes your keys to its pane.")
        link, name = self._desk.link, self._role.name

        def answer(key: str) -> None:
            link.work(lambda: dialogs.answer(link.client, name, dialog, key), self._desk.say)

        self.text = printable("\n".join(dialog.lines))
        self.choices = [Choice(k, label, partial(answer, k)) for k, label in dialog.choices.items()]
        return self._redraw()

    def _draw(self, sheet: Sheet) -> None:
        """Each choice in its place, as a line under it may explain it, less the client's keys."""
        left = list(self.choices)
        for line in self.text.split("\n"):
            if left and line.endswith(left[0].label) and len(line) <= len(left[0].label) + _MARK:
                sheet.gap() if len(left) == len(self.choices) else None
                self._draw_choice(sheet, left.pop(0))
            elif left or "esc" not in line.lower().split():
                sheet.paragraph(line, lead="    " * (len(left) < len(self.choices)))
        for choice in left:
            self._draw_choice(sheet, choice)

    def _unread(self, why: str) -> None:
        self.text = f"{self._role.detail}\n\n{why}"
        self._redraw()

    def _redraw(self) -> None:
        if self.is_attached:
            self.board.redraw()
            self.call_after_refresh(self.board.action_last)
