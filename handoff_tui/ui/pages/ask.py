"""Ask: a question, the Cypher that answers it, and the rows."""

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import TextArea

from handoff_tui.protocol import asking_calls
from handoff_tui.protocol.calls import Call
from handoff_tui.text import printable
from handoff_tui.ui import clipboard, keys
from handoff_tui.ui.desk import Desk, Open
from handoff_tui.ui.dialogs import Reader
from handoff_tui.ui.drawing import code, exchanges
from handoff_tui.ui.drawing.sheet import MUTED, Sheet, flat, press
from handoff_tui.ui.pages.page import Page
from handoff_tui.ui.questions import BLANK, Exchange
from handoff_tui.ui.widgets.ask_pane import QuestionLine
from handoff_tui.ui.widgets.board import Board


class CypherEditor(TextArea):
    """TextArea has no grammar for Cypher, so its lines are coloured here."""

    def get_line(self, line_index: int) -> Text:
        line = code.cypher(printable(self.document.get_line(line_index)))
        line.end, line.no_wrap = "", True
        return line


class AskPage(Page):
    BINDINGS = keys.bindings("ask")

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.questions = desk.questions
        self.asking = QuestionLine(desk)
        self.listing = Board(self._draw_questions, title="Questions", id="questions")
        self.answer = Board(self._draw_answer, title="Answer", id="answer")
        self.editor = CypherEditor(id="cypher", classes="pane", highlight_cursor_line=False)
        self.rows = Board(self._draw_rows, title="Rows", id="rows", shy=True)
        self.main = self.listing
        self._shown: tuple[Exchange | None, str] = None, ""

    def compose(self) -> ComposeResult:
        self.editor.border_title = Text("Cypher")
        self.editor.border_subtitle = press("e", "edit  ") + press("ctrl+r", "run")
        self.editor.cursor_blink = False
        with Vertical(id="side"):
            yield Vertical(self.asking, id="asking", classes="pane")
            yield self.listing
        yield Vertical(self.answer, self.editor, self.rows, id="work")

    def on_mount(self) -> None:
        self.questions.listeners.append(self._redraw)
        self._redraw()

    def request(self) -> Call[object]:
        return asking_calls.saved_questions()

    def reload(self) -> None:
        self.questions.load_saved()

    def front(self, pane: Board) -> None:
        """A narrow screen has room for the list of questions or for the answer."""
        self.main = pane
        self.set_class(pane is not self.listing, "answering")

    def back(self) -> None:
        if not self.editor.has_focus or not self.questions.current:
            self.front(self.listing)
        elif not self.questions.current.cypher:
            self.front(self.answer)

    def on_open(self, event: Open) -> None:
        if isinstance(event.subject, Exchange):
            self.questions.show(event.subject)
        elif isinstance(event.subject, str):
            self.asking.offer(event.subject)
        else:
            return
        event.stop()

    def on_board_moved(self, event: Board.Moved) -> None:
        chosen = event.board.subject
        if isinstance(chosen, Exchange) and event.board.has_focus and self.screen.has_class("wide"):
            self._show(chosen)

    def on_descendant_blur(self, event: events.DescendantBlur) -> None:
        if event.widget is self.editor and self.app.app_focus:
            self.remove_class("editing")

    def action_edit(self) -> None:
        self.front(self.rows)
        self.remove_class("blank", "wordy").add_class("editing")
        self.screen.set_focus(self.editor)
        self.editor.move_cursor(self.editor.document.end)

    def action_run(self) -> None:
        if query := self._query():
            self.questions.ask(query, is_cypher=True)

    def action_plan(self) -> None:
        def draw(sheet: Sheet, steps: list[str]) -> None:
            for step in steps:
                name, _, detail = step.strip().partition(" | ")
                depth = (len(step) - len(step.lstrip())) // 4
                lead = (f"{' ' * (depth - 1)}╰ " if depth else "", MUTED)
                sheet.paragraph((name, "bold"), "  ", code.cypher(detail), lead=lead)

        if query := self._query():
            self.app.push_screen(Reader(self.desk, "Plan", draw, asking_calls.plan(query=query)))

    def action_copy_cypher(self) -> None:
        if query := self._query():
            clipboard.copy(self.app, self.desk, query)

    def _query(self) -> str:
        if not self.editor.text.strip():
            self.desk.complain("There is no Cypher yet. Ask something, or press e and type it.")
        return self.editor.text.strip()

    def _redraw(self) -> None:
        exchange = self.questions.current
        self.listing.redraw()
        if exchange:
            self.listing.select_where(lambda spot: spot.subject is exchange)
        self._show(exchange)
        if exchange and not self.asking.line.value:
            self.front(self.rows if exchange.cypher or exchange.sources else self.answer)
            editing = self.editor.has_focus and (exchange.step or exchange.error)
            if self.display and not editing and not self.screen.has_class("typing"):
                self.screen.set_focus(self.main)

    def _show(self, exchange: Exchange | None) -> None:
        self.questions.current = exchange
        cypher = exchange.cypher if exchange else ""
        if (exchange, cypher) != self._shown and cypher != self.editor.text.strip():
            self.editor.load_text(code.by_clause(cypher))
        self._shown = exchange, cypher
        self.set_class(not exchange or not (cypher or exchange.sources), "blank")
        self.set_class(not cypher, "wordy")
        said = exchange and (exchange.answer or exchange.error or exchange.step)
        self.set_class(bool(cypher) and not said, "bare")
        self.rows.border_title = Text("Rows" if cypher else "Sources")
        self.rows.border_subtitle = Text(exchanges.summary(exchange) if exchange else "", MUTED)
        self.answer.redraw(afresh=True)
        self.rows.redraw(afresh=True)

    def _draw_questions(self, sheet: Sheet) -> None:
        if asked := [e for e in self.questions.history if self.matches(e.question)]:
            sheet.heading("Asked")
        for exchange in reversed(asked):
            glyph = ("… ", "yellow") if exchange.step else ("✗ ", "red") if exchange.error else "› "
            sheet.row(f"asked {exchange.question}", exchange, glyph, flat(exchange.question))
        sheet.heading("Saved: no model needed")
        for saved in filter(self.matches, self.questions.saved):
            text = Text(saved)
            text.highlight_regex(BLANK, "yellow")
            sheet.row(saved, saved, ("  ", MUTED), text)

    def _draw_answer(self, sheet: Sheet) -> None:
        if not (exchange := self.questions.current):
            return sheet.hint(
                "Ask the graph anything.",
                "Every answer comes with its Cypher and its rows.",
                Text(),
                press("enter", "asks the selected question."),
                press("a", "asks your own. Start with @backend to ask a role."),
                press("e", "opens the Cypher editor."),
            )
        if exchange.question != exchange.cypher and self.screen.has_class("tall"):
            sheet.paragraph((flat(exchange.question), "bold"))
        return exchanges.words(sheet, exchange)

    def _draw_rows(self, sheet: Sheet) -> None:
        if self.questions.current:
            exchanges.table(sheet, self.desk.team, self.questions.current)
