"""An answer: its words, and its rows as a table."""

import json
import re
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from handoff_tui import refs
from handoff_tui.protocol.shapes import Node
from handoff_tui.shortening import short_path
from handoff_tui.text import count
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Sheet, column_widths, fit, flat, press
from handoff_tui.ui.questions import Exchange
from handoff_tui.ui.state import Snapshot

_PATH = re.compile(r"[^\s/]*/\S+")
_NARROWEST = 6
_VIA = {
    "saved": "saved question, no model",
    "model": "Cypher by the model",
    "search": "search results",
    "stand-in": "a stand-in, from recorded history",
    "records": "the role's records",
}


def words(sheet: Sheet, exchange: Exchange, most: int = 0) -> None:
    if exchange.step:
        sheet.paragraph((f"{exchange.step}…  ", "yellow"), press("esc", "cancels"))
    elif exchange.error:
        sheet.paragraph((exchange.error, "red"))
    elif exchange.answer:
        text = Text(exchange.answer)
        text.highlight_regex(refs.ANY, "blue")
        sheet.paragraph(text, most=most)


def summary(exchange: Exchange) -> str:
    rows = f"{'first ' * exchange.cut}{count(len(exchange.rows), 'row')} · {exchange.ms:.1f} ms"
    return " · ".join(filter(None, [rows * bool(exchange.columns), _VIA.get(exchange.via)]))


def table(sheet: Sheet, team: Snapshot, exchange: Exchange, most: int = 0) -> None:
    """With `most`, a few rows among other lines. Without, all of them under a fixed heading."""
    if not exchange.columns:
        return record_lines.listing(sheet, team, exchange.sources[: most or None])
    rows = exchange.rows[: most or None]
    cells = [[flat(_plain(value)) for value in row] for row in rows]
    widths = _widths([exchange.columns, *cells], sheet.width)
    names = {role.name for role in team.roles}

    def line(texts: list[str], style: str = "") -> Text:
        styles = (
            style or (team.colour(t) if t in names else "blue" if refs.kind_of(t) else "none")
            for t in texts
        )
        parts = zip(widths, texts, styles, strict=False)
        return fit(
            sheet.width,
            Text("  ").join(
                fit(w, (short_path(t, w) if _PATH.fullmatch(t) else t, s)) for w, t, s in parts
            ),
        )

    head = [
        line([flat(c) for c in exchange.columns], "bold"),
        line(["─" * w for w in widths], FAINT),
    ]
    (sheet.lines if most else sheet.head).extend(head)
    for number, (row, texts) in enumerate(zip(rows, cells, strict=True)):
        sheet.row(str(number), _subject(exchange.columns, row), line(texts))
    return None if rows else sheet.add(("No rows.", MUTED))


def _subject(columns: list[str], row: list[Any]) -> object:
    """A row opens the first record that it names, or else itself in full."""
    for value in row:
        ref = value.get("ref") if isinstance(value, dict) else value
        if isinstance(ref, str) and refs.kind_of(ref):
            return Node("Record", ref, "\t".join(map(_plain, row)))
    return dict(zip(columns, map(_plain, row), strict=False))


def _plain(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _widths(rows: list[list[str]], room: int) -> list[int]:
    wanted = [max(1, *map(cell_len, column)) for column in zip(*rows, strict=False)]
    return column_widths(wanted, room, _NARROWEST) or [min(w, _NARROWEST) for w in wanted]
