"""Methods for the person's data: forgetting, exporting, restoring and importing it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict

from handoff_tui.protocol.calls import Declared, Packed

if TYPE_CHECKING:
    from handoff_tui.records import Record


class Plan(TypedDict):
    through: int
    counts: dict[str, int]
    teammates: dict[str, int]
    """How many of them each teammate would lose, on every machine."""
    sample: list[Packed[Record]]


class Forgotten(TypedDict):
    removed: int
    caveat: str


class Size(TypedDict):
    folder: str
    bytes: int
    external: bool
    counts: dict[str, int]
    retention_days: float


class ExportPage(TypedDict):
    lines: list[dict[str, Any]]
    next: int | None


class Found(TypedDict):
    files: list[str]
    unproven: dict[str, list[str]]
    """By the folder that they ran in, those that may as well be of another repository."""


class Imported(TypedDict):
    transcripts: int
    sessions: int
    requests: int
    edits: int
    decisions: int
    needs: int
    messages: int
    already_there: int
    damaged_lines: int
    damaged: dict[str, list[int]]
    failed: list[str]
    by_meaning: bool
    unknown_rows: int


@Declared
def plan_forgetting(*, text: str = "", role: str = "", before: int = 0) -> Plan:
    """What `forget` would remove. With no condition, that is everything."""


@Declared
def forget(*, through: int, text: str = "", role: str = "", before: int = 0) -> Forgotten: ...


@Declared
def size() -> Size: ...


@Declared
def export_header() -> dict[str, Any]: ...


@Declared
def export_page(*, part: str, start: int) -> ExportPage: ...


@Declared
def restore(*, path: str, revive: bool = False) -> dict[str, int]:
    """How many of each kind were added, `already_there` and `forgotten`."""


@Declared
def find_transcripts(*, folder: str, client: str = "") -> Found:
    """The sessions under the client's folder that ran in this project or any of its worktrees."""


@Declared
def import_transcripts(*, paths: list[str]) -> Imported:
    """Returns once the records are searchable. Progress is `{step, done, total}`."""


@Declared
def await_index() -> bool:
    """Returns once every record is searchable: True if by meaning too."""
