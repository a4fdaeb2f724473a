"""A sheet: lines of styled text, and the spots on it that can be selected."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from handoff_tui.text import one_line

MUTED = "dim"
FAINT = "bright_black"
KEY = "bold blue"

Part = str | Text | tuple[str, str]
_CONSOLE = Console()


class Spot(NamedTuple):
    key: str
    """The same after a refresh, which is how the selection is kept."""
    subject: object
    y: int
    x: int = 0
    width: int = 0
    """0 is the whole line."""
    height: int = 1
    shaded: bool = True
    """False if the drawing itself shows that it is selected."""


@dataclass
class Sheet:
    width: int
    lines: list[Text] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    head: list[Text] = field(default_factory=list)
    """Lines that stay in place while the rest scrolls."""

    def add(self, *parts: Part) -> None:
        self.lines.append(fit(self.width, *parts))

    def gap(self) -> None:
        if self.lines and self.lines[-1].plain.strip():
            self.lines.append(Text())

    def heading(self, title: Part) -> None:
        self.gap()
        line = Text.assemble((title, "bold") if isinstance(title, str) else title, " ")
        self.add(line, ("─" * (self.width - line.cell_len), FAINT))

    def paragraph(self, *parts: Part, lead: Part = "", most: int = 0) -> None:
        """Wrapped text, hanging from its lead."""
        first = Text.assemble(lead)
        for number, line in enumerate(wrap(self.width - first.cell_len, *parts, most=most)):
            self.lines.append(Text.assemble(" " * first.cell_len if number else first, line))

    def mark(self, key: str, subject: object, start: int) -> None:
        """Make the lines from `start` on one spot."""
        self.spots.append(Spot(key, subject, start, height=len(self.lines) - start))

    def row(self, key: str, subject: object, *parts: Part) -> None:
        self.add(*parts)
        self.mark(key, subject, len(self.lines) - 1)

    def hint(self, title: str, *advice: Part) -> None:
        """An empty state."""
        self.lines.append(Text())
        self.paragraph((title, "bold"), lead=" ")
        for line in advice:
            self.paragraph((line, MUTED) if isinstance(line, str) else line, lead=" ")


Painter = Callable[[Sheet], object]


def fit(width: int, *parts: Part) -> Text:
    """Exactly that many cells, whatever the characters' widths."""
    line = Text.assemble(*parts)
    line.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return line


def spread(width: int, left: Iterable[Part], right: Iterable[Part]) -> Text:
    end = Text.assemble(*right)
    return Text.assemble(fit(width - end.cell_len - 1, *left), " ", end)


def wrap(width: int, *parts: Part, most: int = 0) -> list[Text]:
    width = max(width, 4)
    lines = list(Text.assemble(*parts).wrap(_CONSOLE, width, overflow="fold", tab_size=4))
    if most and len(lines) > most:
        lines[most - 1].rstrip()
        last = Text.assemble(lines[most - 1], " ", lines[most])
        last.truncate(width - 1)
        last.rstrip()
        lines[most - 1 :] = [last.append("…")]
    return lines


def flat(text: str) -> str:
    return one_line(text, 400)


def press(key: str, does: str) -> Text:
    return Text.assemble((key, KEY), (f" {does}", MUTED))


def hints(keys: Iterable[tuple[str, str]]) -> Text:
    """Each is a key and what it does."""
    return Text("  ").join(press(*each) for each in keys)


def column_widths(wanted: list[int], width: int, narrowest: int) -> list[int] | None:
    """Short columns keep their width, and long ones share the rest. None if they cannot fit."""
    room = width - 2 * (len(wanted) - 1)
    capped = ([min(each, cap) for each in wanted] for cap in range(room, narrowest - 1, -1))
    return next((widths for widths in capped if sum(widths) <= room), None)
