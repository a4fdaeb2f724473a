"""A review's diff. A line is styled only when it is seen, so a long diff opens at once."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.text import Text

from handoff_tui.protocol.reviewing_calls import File, Review
from handoff_tui.records import Decision
from handoff_tui.shortening import short_path
from handoff_tui.tasks import review_wording
from handoff_tui.ui.desk import DiffLine
from handoff_tui.ui.drawing import code
from handoff_tui.ui.drawing.marks import mark_of_record
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Sheet, Spot, fit, flat, spread
from handoff_tui.ui.widgets.board import Board

_COLOURED_AT_ONCE = 80
_GUTTER = 8
_TINTS = {"dark": {"+": "#182e24", "-": "#361d27"}, "light": {"+": "#e2f5e5", "-": "#fde6e9"}}
_SIGNS = {"+": "bold green", "-": "bold red", " ": ""}
_LATER = Text()


class _Code(NamedTuple):
    at: DiffLine
    start: int
    end: int


class DiffView(Board):
    def __init__(self) -> None:
        super().__init__(self._draw, title=" ", id="diff")
        self.review: Review | None = None
        self.notice: list[str] = ["Loading…"]
        """Shown while there is no review."""
        self.comments: dict[DiffLine, str] = {}
        self.starts: list[Spot] = []
        """The first line of each hunk, or of a file that has none."""
        self._rows: dict[int, _Code | tuple[File, int, int]] = {}
        self._colours: dict[tuple[int, int, int], list[Text]] = {}

    def redraw(self, *, afresh: bool = False) -> None:
        super().redraw(afresh=afresh)
        self.refresh()

    def show(self, spot: Spot) -> None:
        """Select it, with its headings above it and as much as fits below."""
        self.select(spot)
        self._scroll(0 if spot is self.starts[0] else spot.y - min(4, self.room // 2))

    def line(self, number: int) -> Text:
        row = self._rows.get(number)
        if not row or not self.review:
            return super().line(number)
        if not isinstance(row, _Code):
            return self._reason_line(self.review, *row)
        at = row.at
        lines = self.review["files"][at.file]["hunks"][at.hunk]["lines"]
        part, place = divmod(at.place, _COLOURED_AT_ONCE)
        if (key := (at.file, at.hunk, part)) not in self._colours:
            some = lines[part * _COLOURED_AT_ONCE : (part + 1) * _COLOURED_AT_ONCE]
            self._colours[key] = code.coloured([line[1:] for line in some], path=at.path)
        sign, source = lines[at.place][0], self._colours[key][place][row.start : row.end]
        lead = (
            f"{'' if row.start else at.number:>{_GUTTER - 3}} ",
            MUTED if sign != " " else FAINT,
        )
        line = fit(self.sheet.width, lead, (f"{sign} ", _SIGNS[sign]), source)
        if tint := _TINTS.get(self.app.theme, {}).get(sign):
            line.stylize(f"on {tint}")
        return line

    def _draw(self, sheet: Sheet) -> None:
        self._rows, self._colours, self.starts = {}, {}, []
        if not (review := self.review):
            return sheet.hint(*self.notice)
        for warning in review_wording.warnings(review):
            sheet.paragraph((warning, "red"), lead=("≠ ", "bold red"), most=2)
        for number, file in enumerate(review["files"]):
            sheet.gap()
            sheet.lines.append(_heading(file, sheet.width))
            if not file["hunks"]:
                self._add_reason(sheet, file, -1)
                words = review_wording.summary(review, file) if file["summarised"] else ""
                whole = DiffLine(review["role"], file["path"], number)
                sheet.row(file["path"], whole, (f"  {words or 'No line has changed.'}", MUTED))
                self.starts.append(sheet.spots[-1])
                self._add_comment(sheet, whole)
            for place in range(len(file["hunks"])):
                self._add_reason(sheet, file, place)
                self._add_code(sheet, _numbered(review, number, place))
            sheet.lines.append(Text())
        if not review["files"]:
            sheet.hint("No changes.", f"Looked at: {review_wording.compared(review)}.")
        return None

    def _add_reason(self, sheet: Sheet, file: File, hunk: int) -> None:
        """A hunk with the same reason as the one above it gets only a rule."""
        reasons = reasons_of(file, hunk)[:1]
        if hunk > 0 and reasons == reasons_of(file, hunk - 1)[:1]:
            parts = [2]
        else:
            parts = [0, 1] if reasons else [0]
        for part in parts:
            self._rows[len(sheet.lines)] = file, hunk, part
            sheet.lines.append(_LATER)

    def _add_code(self, sheet: Sheet, lines: Iterator[DiffLine]) -> None:
        room = max(sheet.width - _GUTTER, 8)
        for at in lines:
            source, y, start = at.text[1:].expandtabs(4), len(sheet.lines), 0
            for piece in [source] if cell_len(source) <= room else chop_cells(source, room):
                self._rows[len(sheet.lines)] = _Code(at, start, start := start + len(piece))
                sheet.lines.append(_LATER)
            key = f"{at.path}\n{at.text[0]}{at.number}"
            sheet.spots.append(Spot(key, at, y, height=len(sheet.lines) - y))
            if not at.place:
                self.starts.append(sheet.spots[-1])
            self._add_comment(sheet, at)

    def _add_comment(self, sheet: Sheet, at: DiffLine) -> None:
        if self.comments and (comment := self.comments.get(at.line)):
            sheet.paragraph((comment, "yellow"), lead=("    ✉ ", "bold yellow"))

    def _reason_line(self, review: Review, file: File, hunk: int, part: int) -> Text:
        bar = ("    ▎ ", "blue")
        if part == 2:
            return Text.assemble(("    ┄┄ ", FAINT), (flat(file["hunks"][hunk]["heading"]), MUTED))
        if not (places := reasons_of(file, hunk)):
            return Text.assemble(("    ▎ ", FAINT), ("No recorded edit wrote this.", MUTED))
        reason = review["reasons"][places[0]]
        if not part:
            asked = flat(review_wording.asked(reason))
            return Text.assemble(
                bar, ("› ", "bold blue"), (asked or "Its request is unknown", "bold")
            )
        for decision in (each for each in reason["decisions"] if not each["closed_how"]):
            mark, because = mark_of_record(Decision.from_json(decision)), flat(decision["reason"])
            text = (flat(decision["text"]), mark.colour)
            return Text.assemble(bar, mark.part, text, (f"  {because}", MUTED))
        outcome = flat(review_wording.said(reason))
        return Text.assemble(bar, (f"  {outcome or 'No answer yet.'}", MUTED))


def reasons_of(file: File, hunk: int) -> list[int]:
    """Where no line of a file is recognised, its last edit is the best there is."""
    is_exact = hunk >= 0 and any(each["reasons"] for each in file["hunks"][:50])
    return (file["hunks"][hunk]["reasons"] if hunk >= 0 else []) or (
        [] if is_exact else file["reasons"]
    )


def _heading(file: File, width: int) -> Text:
    about = flat(review_wording.about(file)) if width > 50 else ""
    path = short_path(flat(file["path"]), max(width - len(about) - 4, width // 2))
    return spread(width, [("▤ ", "blue"), (path, "bold underline")], [(about[: width // 2], MUTED)])


def _numbered(review: Review, file: int, place: int) -> Iterator[DiffLine]:
    """A removed line has its old number, and any other its new one."""
    role, path = review["role"], review["files"][file]["path"]
    hunk = review["files"][file]["hunks"][place]
    old, new = hunk["old_start"], hunk["new_start"]
    for index, line in enumerate(hunk["lines"]):
        yield DiffLine(role, path, file, place, index, old if line[0] == "-" else new, line)
        old, new = old + (line[0] != "+"), new + (line[0] != "-")
