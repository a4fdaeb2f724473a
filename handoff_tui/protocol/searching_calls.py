"""Methods that ask the history."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from handoff_tui.protocol.calls import Declared, Packed

if TYPE_CHECKING:
    from handoff_tui.records import Kind, Record


class Found(TypedDict):
    hits: list[Packed[Record]]
    """Each also has `score` and `closed`."""
    note: str
    """What limited the search."""


class Explained(TypedDict):
    edit: Packed[Record]
    request: Packed[Record] | None
    decisions: list[Packed[Record]]


class Why(TypedDict):
    path: str
    line: int | None
    edits: list[Explained]
    decisions: list[Packed[Record]]
    note: str
    """What is unknown."""


@Declared
def search(
    *,
    query: str,
    limit: int = 10,
    role: str = "",
    kinds: Sequence[Kind] = (),
    file: str = "",
    since: int = 0,
    until: int = 0,
) -> Found: ...


@Declared
def timeline(*, topic: str, at: int = 0) -> list[Packed[Record]]:
    """Decisions, oldest first. A replaced one has the ref of the next in `replaced_by`."""


@Declared
def why(*, path: str, cwd: str = "", limit: int = 10) -> Why: ...
