"""A transcript with one JSON object a line, read in spite of damage."""

import json
import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from handoff_tui.clients.fields import dict_at, text_of, total
from handoff_tui.clients.interface import Unreadable

Row = dict[str, Any]

_LINE_LIMIT = 64 << 20
_TAIL_BYTES = 64 << 10


class JsonLines:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.position = 0
        self.damaged: list[int] = []
        """The numbers of the lines that could not be read whole."""
        self.unknown = 0

    def __iter__(self) -> Iterator[Row]:
        for number, line in enumerate(self.lines(), start=1):
            if (row := row_in(line)) is not None:
                yield row
            elif line.strip():
                self.damaged.append(number)

    def title(self) -> str:
        return ""

    def summary(self) -> str:
        return ""

    def lines(self) -> Iterator[bytes]:
        try:
            with self.path.open("rb") as file:
                while line := file.readline(_LINE_LIMIT):
                    rest = line
                    while len(rest) == _LINE_LIMIT and not rest.endswith(b"\n"):
                        rest, line = file.readline(_LINE_LIMIT), b"too long"
                    self.position = file.tell()
                    yield line
        except OSError as error:
            raise Unreadable(
                f"Cannot read {self.path}: {error.strerror}. Check the path and its permissions."
            ) from error


def first_row(path: Path) -> Row:
    """Among the first few lines, since the file may be anything."""
    try:
        lines = islice(JsonLines(path).lines(), 5) if path.is_file() else ()
        return next(filter(None, map(row_in, lines)), {})
    except Unreadable:
        return {}


def last_rows(path: str, tail: int = _TAIL_BYTES) -> Iterator[Row]:
    """The rows near the end of a file that a client is writing, newest first."""
    try:
        if not os.path.isfile(path):
            return
        with open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - tail, 0))
            lines = file.read(tail).splitlines()
    except OSError:
        return
    yield from filter(None, map(row_in, reversed(lines)))


def last_count(path: str, *, under: Sequence[str], of: Sequence[str]) -> int:
    """The sum of some nested fields, in the newest row that has them."""
    for row in last_rows(path, 8 * _TAIL_BYTES):  # a copy of the whole prompt may follow it
        if found := total(dict_at(row, *under), *of):
            return found
    return 0


def time_in(value: object) -> int:
    """Epoch milliseconds, or 0 if the value is no time."""
    try:
        moment = datetime.fromisoformat(text_of(value))
    except ValueError:
        return 0
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def row_in(line: bytes) -> Row | None:
    try:
        row = json.loads(line.decode("utf-8-sig"), strict=False)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
