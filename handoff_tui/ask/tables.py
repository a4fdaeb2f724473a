"""Rows as text, for a terminal or a model."""

import json
from collections.abc import Sequence
from typing import Any

from handoff_tui.text import count, one_line

_CELL = 400
_ALIGNED = 48
_FOR_A_MODEL = 7_000  # characters


def cell(value: Any, limit: int = _CELL) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return one_line(text, limit)


def table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[str]:
    """The heading, then one line for each row."""
    cells = [[cell(value) for value in row] for row in (columns, *rows)]
    widths = [min(max(map(len, column)), _ALIGNED) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def for_model(columns: Sequence[str], rows: Sequence[Sequence[Any]], cut: bool) -> str:
    """One JSON array a line, so that stored text cannot pass for a row of its own."""
    lines, used = [json.dumps(list(columns), ensure_ascii=False)], 0
    for row in rows:
        short = [v if len(str(v)) <= 1_500 else cell(v, 1_500) for v in row]
        line = json.dumps(short, ensure_ascii=False)
        if (used := used + len(line) + 1) > _FOR_A_MODEL:
            break
        lines.append(line)
    shown, total = len(lines) - 1, count(len(rows), "row")
    if shown == len(rows) and not cut:
        return "\n".join([*lines, total])
    more = "more than " if cut else ""
    return "\n".join(
        [*lines, f"Cut: the first {shown} of {more}{total}. Narrow, aggregate or SKIP."]
    )
