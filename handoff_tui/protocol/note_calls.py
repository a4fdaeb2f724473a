"""Methods for notes, and for steering what is told."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from handoff_tui.protocol.calls import Declared, Packed
from handoff_tui.protocol.writing_calls import Noted

if TYPE_CHECKING:
    from handoff_tui.records import Record


class NotesState(TypedDict):
    setting: str
    """`model`, `off`, or empty while the person has not answered."""
    model: str
    waiting: int
    """Sessions with text that has not been read."""
    calls_today: int
    calls_per_day: int
    tokens_today: int
    characters_told: int
    paused_until: int
    problem: str


class Kept(TypedDict):
    record: Packed[Record]
    told: int
    """In how many briefings."""


class Read(Noted):
    notes: int
    """How many were added."""


class Steered(Noted):
    records: list[Packed[Record]]


@Declared
def notes_state(*, environment: dict[str, str] | None = None) -> NotesState:
    """It names the model only if it is given the caller's login."""


@Declared
def set_notes(*, on: bool) -> Noted:
    """This project's answer."""


@Declared
def read_for_notes(*, environment: dict[str, str], idle_too: bool = False) -> Read:
    """Now, on the caller's login. Nothing happens while notes are off."""


@Declared
def kept() -> list[Kept]:
    """The standing notes, the last written first."""


@Declared
def mark_kept_seen() -> None: ...


@Declared
def confirm(*, refs: Sequence[str], replaces: str = "") -> Steered: ...


@Declared
def mute(*, refs: Sequence[str], muted: bool = True) -> Steered: ...
