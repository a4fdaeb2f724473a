"""The place to type a question, and Home's short view of the answer."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Label

from handoff_tui.ui.desk import Desk, Open
from handoff_tui.ui.drawing import exchanges
from handoff_tui.ui.drawing.sheet import MUTED, Sheet, flat, press
from handoff_tui.ui.questions import BLANK
from handoff_tui.ui.widgets.board import Board
from handoff_tui.ui.widgets.line import Line


class QuestionLine(Horizontal):
    def __init__(self, desk: Desk) -> None:
        super().__init__(classes="prompt")
        self.questions = desk.questions
        self.line = Line(desk.questions.complete, "Press a to ask, in words or Cypher")

    def compose(self) -> ComposeResult:
        yield Label("›")
        yield self.line

    def offer(self, saved: str) -> None:
        """Ask a saved question, or let its blank be filled in first."""
        if blank := BLANK.search(saved):
            self.line.put(BLANK.sub("", saved))
            self.line.cursor_position = blank.start()
            self.screen.set_focus(self.line)
        else:
            self.questions.ask(saved)

    def on_input_submitted(self) -> None:
        if question := self.line.take():
            self.questions.ask(question)
        self.post_message(Line.Left(self.line))


class AskPane(Vertical):
    def __init__(self, desk: Desk) -> None:
        super().__init__(classes="pane")
        self.desk = desk
        self.border_title = Text("Ask")
        self.asking = QuestionLine(desk)
        self.board = Board(self._draw, shy=True)
        desk.questions.listeners.append(lambda: self.board.redraw(afresh=True))

    def compose(self) -> ComposeResult:
        yield self.asking
        yield self.board

    def on_open(self, event: Open) -> None:
        if isinstance(event.subject, str):
            event.stop()
            self.asking.offer(event.subject)

    def _draw(self, sheet: Sheet) -> None:
        questions = self.desk.questions
        if not (exchange := questions.current):
            for saved in [q for q in questions.saved if not BLANK.search(q)][:2]:
                sheet.row(saved, saved, (f"  {saved}", MUTED))
            return
        from handoff_tui.ui.drawing import code  # Pygments is slow to load

        self.border_subtitle = press("6", "edit and rerun")
        if exchange.question != exchange.cypher:
            sheet.paragraph((flat(exchange.question), "bold"), most=2)
        exchanges.words(sheet, exchange, most=6)
        if exchange.cypher:
            sheet.gap()
            sheet.paragraph(code.cypher(code.by_clause(exchange.cypher)), most=7)
        if exchange.columns:
            sheet.gap()
            exchanges.table(sheet, self.desk.team, exchange, most=4)
        sheet.add((exchanges.summary(exchange), MUTED))
