"""Which recorded edit wrote one line."""

from collections.abc import Iterable

from handoff_tui.history import tracing
from handoff_tui.records import Record


def author_of(file: list[str], index: int, newest_first: Iterable[Record]) -> Record | None:
    return tracing.authors(file, [index], list(newest_first)).get(index)
