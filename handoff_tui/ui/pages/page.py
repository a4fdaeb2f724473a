"""What the screen asks of a page, and the list with a preview that several pages are."""

from collections.abc import Iterable
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from handoff_tui import refs
from handoff_tui.protocol import showing_calls, topics
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.shapes import Briefing
from handoff_tui.records import Record
from handoff_tui.ui.desk import Desk, Prompt, ref_of, role_of
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.sheet import MUTED, Sheet
from handoff_tui.ui.widgets.board import Board


class Page(Container):
    main: Board
    """The pane that has the focus at first."""

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(id=name)
        self.desk = desk
        self.only = ""

    @property
    def subject(self) -> object:
        """What is selected in the pane that has the focus."""
        boards = (board for board in self.query(Board) if board.has_focus)
        return next(boards, self.main).subject

    def request(self) -> Call[object]:
        """What fills the page."""
        raise NotImplementedError

    def reload(self) -> None:
        """Something has changed, or the page has come into view."""
        raise NotImplementedError

    def tick(self) -> None:
        """Ages on the page may have changed."""

    def leave(self) -> None:
        """Another page is about to be shown."""

    def back(self) -> None:
        """Esc was pressed, and there was nothing else to leave."""

    def narrow(self, only: str) -> None:
        self.only = only
        self.main.redraw()

    def matches(self, *texts: str) -> bool:
        whole = " ".join(texts).lower()
        return all(word.lstrip("@") in whole for word in self.only.lower().split())

    def keeps(self, record: Record, *more: str) -> bool:
        return self.matches(record.ref, record.role, record.to, record.text, record.detail, *more)

    def turn_to(self, role: str) -> None:
        """Only the review is of one role."""

    def go_to_time(self, at: int) -> None:
        """Only the log and the memory have a time."""

    def action_answer(self) -> None:
        ref, role = ref_of(self.subject), role_of(self.subject)
        if refs.kind_of(ref) == "need":
            self.post_message(Prompt(f"resolve {ref} "))
        elif role:
            self.desk.see(self.subject)
            self.post_message(Prompt(f"msg {role} "))
        else:
            self.desk.complain("Select a need or a message first.")


class Browser(Page):
    """Views on tabs. Each is a list, and a wide screen shows the selection whole beside it."""

    TABS: ClassVar[dict[str, str]]

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.view = next(iter(self.TABS))
        self.found: Any = None
        self.main = Board(self._draw_list, title=" ", id="list")
        self.detail = Board(self._draw_detail, title="Detail", id="detail")
        self._whole: showing_calls.InFull | None = None
        self._fetched: object = None

    def compose(self) -> ComposeResult:
        yield self.main
        yield self.detail

    def draw(self, sheet: Sheet) -> None:
        raise NotImplementedError

    def watched(self) -> Iterable[str]:
        """The topics that can change what the view shows."""
        return topics.ALL

    def reload(self) -> None:
        asked = self.request()
        wanted = asked, self.desk.link.touched(*self.watched())
        if wanted == self._fetched and self.found is not None:
            return
        self._fetched = wanted

        def loaded(found: Any) -> None:
            if asked == self.request() and (found or []) != self.found:
                self.found = found or []
                self.main.redraw()
                self.arrived()
                self.set_class(not self.found, "vacant")
                self._load_detail()

        self.desk.link.get(self, asked, loaded)

    def arrived(self) -> None:
        """New data has been drawn."""

    def show(self, view: str) -> None:
        self.view, self.found = view, None
        self.main.redraw(afresh=True)
        self.reload()

    def action_tab(self, step: int) -> None:
        views = list(self.TABS)
        self.show(views[(views.index(self.view) + step) % len(views)])

    def on_board_moved(self, event: Board.Moved) -> None:
        if event.board is self.main:
            self._load_detail()

    def on_resize(self) -> None:
        self._load_detail()

    def _load_detail(self) -> None:
        def loaded(whole: showing_calls.InFull | None) -> None:
            before, self._whole = self._whole, whole
            self.detail.redraw(
                afresh=not (before and whole and before["record"] == whole["record"])
            )

        if (ref := ref_of(self.main.subject)) and self.detail.display:
            self.desk.link.get(self.detail, showing_calls.record_in_full(ref=ref), loaded)
        else:
            loaded(None)

    def _draw_list(self, sheet: Sheet) -> None:
        self.main.border_title = self._tabs(sheet.width - 2)
        if self.found is None:
            sheet.add(("Loading…", MUTED))
        else:
            self.draw(sheet)
        if self.only and self.found and not sheet.spots:
            sheet.lines.clear()
            sheet.hint("Nothing matches the filter.", "Esc clears it.")

    def _draw_detail(self, sheet: Sheet) -> None:
        subject = self.main.subject
        if isinstance(subject, Briefing):
            record_lines.briefing(sheet, self.desk.team, subject)
        elif self._whole and ref_of(subject):
            record_lines.whole(sheet, self.desk.team, self._whole)
        else:
            self.draw_other(sheet, subject)

    def draw_other(self, sheet: Sheet, subject: object) -> None:
        """The preview of a selection that is no record."""
        sheet.paragraph(subject if isinstance(subject, str) else ("Nothing is selected.", MUTED))

    def _tabs(self, width: int) -> Text:
        chosen = "bold reverse blue"
        tabs = Text(" ").join(
            Text(f" {title} ", chosen if view == self.view else "not bold dim")
            for view, title in self.TABS.items()
        )
        place = f" {list(self.TABS).index(self.view) + 1}/{len(self.TABS)}"
        short = Text.assemble((f" {self.TABS[self.view]} ", chosen), (place, MUTED))
        return tabs if tabs.cell_len <= width else short
