"""The one widget that shows a sheet: it scrolls, keeps a selection, and draws only what is seen."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.actions import SkipAction
from textual.cache import LRUCache
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from handoff_tui.ui import keys
from handoff_tui.ui.desk import Open
from handoff_tui.ui.drawing.sheet import Painter, Sheet, Spot, fit

_STRIPS_KEPT = 200


class Board(ScrollView, can_focus=True, inherit_bindings=False):
    BINDINGS = keys.bindings("moving")
    ALLOW_SELECT = False

    @dataclass
    class Moved(Message):
        board: "Board"

    def __init__(
        self, paint: Painter, *, title: str = "", id: str | None = None, shy: bool = False
    ) -> None:
        """A shy board shows its selection only while it has the focus."""
        super().__init__(id=id, classes="pane" if title else "")
        self.paint, self.shy = paint, shy
        self.sheet = Sheet(0)
        self.spot: Spot | None = None
        self.border_title = Text(title)
        self._strips: LRUCache[object, Strip] = LRUCache(_STRIPS_KEPT)
        self._stale = True
        self._wanted: Callable[[Spot], object] | None = None

    @property
    def subject(self) -> object:
        return self.spot.subject if self.spot else None

    @property
    def room(self) -> int:
        """Lines that scroll into view at once."""
        return max(self.size.height - len(self.sheet.head), 1)

    def redraw(self, *, afresh: bool = False) -> None:
        """Paint again. The selection keeps its place on the screen, unless it is `afresh`."""
        self._stale = not (width := self.size.width)
        if self._stale:
            return  # hidden; it is painted when it is shown
        old, before, sheet = self.sheet, None if afresh else self.spot, Sheet(width - 1)
        self.paint(sheet)
        self.sheet = sheet
        same = next((s for s in sheet.spots if before and s.key == before.key), None)
        near = before.y if before else 0
        self.spot = same or min(sheet.spots, key=lambda s: abs(s.y - near), default=None)
        if afresh or _outline(sheet) != _outline(old):
            self._resize(Size(sheet.width, len(sheet.head) + len(sheet.lines)))
            self.refresh()
        else:
            self._refresh_changed(old, before)
        if afresh or (same and before and self.scroll_y):
            self._scroll(self.scroll_y + same.y - before.y if same and before else 0)
        if self.subject != (before.subject if before else None):
            self.post_message(self.Moved(self))
        if self._wanted:
            self.select_where(self._wanted)

    def select(self, spot: Spot) -> None:
        before, self.spot = self.spot, spot
        lowest = max(self.scroll_y, spot.y + spot.height - self.room)
        self._scroll(0 if spot is self.sheet.spots[0] and not lowest else min(lowest, spot.y))
        if spot != before:
            self._refresh_spots(before, spot)
            self.post_message(self.Moved(self))

    def select_where(self, wanted: Callable[[Spot], object]) -> None:
        """A board that is not laid out yet makes the selection once it is."""
        self._wanted = wanted if self._stale else None
        if not self._stale and (spot := next(filter(wanted, self.sheet.spots), None)):
            self.select(spot)

    def action_move(self, lines: int) -> None:
        here = self.spot
        ahead = [s for s in self.sheet.spots if here and (s.y - here.y) * lines > 0]
        if not here or not ahead:
            return self._scroll(self.scroll_y + lines)
        goal = here.y + lines
        return self.select(min(ahead, key=lambda s: (abs(s.y - goal), _apart(s, here))))

    def action_sideways(self, step: int) -> None:
        here = self.spot
        beside = [s for s in self.sheet.spots if here and (s.x - here.x) * step > 0 and s.width]
        if not here or not beside:
            raise SkipAction  # the page may have a use for the key
        self.select(min(beside, key=lambda s: (abs(s.y - here.y), _apart(s, here))))

    def action_leap(self, screens: int) -> None:
        self.action_move(screens * max(self.room - 1, 1))

    def action_first(self) -> None:
        self.action_move(-len(self.sheet.lines))
        self._scroll(0)

    def action_last(self) -> None:
        self.action_move(len(self.sheet.lines))

    def action_open(self) -> None:
        if self.spot:
            self.post_message(Open(self.subject))

    def on_resize(self, event: events.Resize) -> None:
        if self.size.width - 1 != self.sheet.width:
            self.redraw()

    def on_show(self) -> None:
        if self._stale:
            self.redraw()

    def on_click(self, event: events.Click) -> None:
        if not (at := event.get_content_offset(self)):
            return
        y = at.y + int(self.scroll_y) - len(self.sheet.head)
        self.select_where(
            lambda s: 0 <= y - s.y < s.height and 0 <= at.x - s.x < (s.width or self.size.width)
        )
        if event.chain == 2:
            self.action_open()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        head, spot = len(self.sheet.head), self.spot
        number = y - head + (int(self.scroll_y) if y >= head else 0)
        strip = self._strip(number)
        shown = spot and spot.shaded and (self.has_focus or not self.shy)
        if not (spot and shown and 0 <= number - spot.y < spot.height):
            return strip
        end = spot.x + (spot.width or self.sheet.width)
        shaded = Segment.apply_style(strip.crop(spot.x, end), post_style=self._shade())
        return Strip.join([strip.crop(0, spot.x), Strip(shaded), strip.crop(end)])

    def _refresh_changed(self, old: Sheet, selected: Spot | None) -> None:
        top, lines = int(self.scroll_y), self.sheet.lines
        for y in range(top, min(top + self.room, len(lines))):
            if _content(lines[y]) != _content(old.lines[y]):
                self.refresh_line(len(old.head) + y)
        if selected != self.spot:
            self._refresh_spots(selected, self.spot)

    def _refresh_spots(self, *spots: Spot | None) -> None:
        for spot in filter(None, spots):
            self.refresh_lines(len(self.sheet.head) + spot.y, spot.height)

    def line(self, number: int) -> Text:
        lines = self.sheet.head if number < 0 else self.sheet.lines
        return lines[number] if number < len(lines) else Text()

    def _strip(self, number: int) -> Strip:
        """Kept by what the line says, since a line that has only moved looks the same."""
        line, width = self.line(number), self.size.width
        key = (width, _content(line))
        if (strip := self._strips.get(key)) is None:
            base = self.rich_style
            segments = Segment.apply_style(fit(width - 1, line).render(self.app.console), base)
            strip = self._strips[key] = Strip(segments).adjust_cell_length(width, base).simplify()
        return strip

    def _shade(self) -> Style:
        if self.app.native_ansi_color:
            return Style(reverse=True, dim=False, color="default")
        return Style(bgcolor=self.app.theme_variables["chosen"])

    def _resize(self, size: Size) -> None:
        if size != self.virtual_size:
            self.virtual_size = size
            self._scroll_update(
                size
            )  # now, or the scroll that follows would be cut to the old size

    def _scroll(self, y: float) -> None:
        self.scroll_target_y = self.scroll_y = max(min(y, len(self.sheet.lines) - self.room), 0)


def _outline(sheet: Sheet) -> object:
    return sheet.width, len(sheet.lines), sheet.head


def _content(line: Text) -> object:
    return line.plain, line.style, *line.spans


def _apart(one: Spot, other: Spot) -> int:
    return abs(one.x + one.width // 2 - other.x - other.width // 2)
