"""Methods for entities and facts, insights, and the six memories."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from handoff_tui.protocol.calls import Declared, Packed
from handoff_tui.protocol.reading_calls import Budget
from handoff_tui.protocol.writing_calls import Noted

if TYPE_CHECKING:
    from handoff_tui.protocol.shapes import Insight
    from handoff_tui.records import Record


class Entity(TypedDict):
    id: str
    name: str
    type: str
    aliases: list[str]
    records: int


class Fact(TypedDict):
    subject: str
    relation: str
    object: str
    valid_from: int
    valid_to: int | None
    closed_how: str | None
    source: str
    ref: str
    subject_id: str
    object_id: str


class Known(TypedDict):
    entities: list[Entity]
    facts: list[Fact]
    types: dict[str, int]
    records: list[Packed[Record]]
    budget: Budget


class Extracted(Noted):
    read: int
    more: bool
    budget: Budget


class Insights(Noted):
    insights: list[Packed[Insight]]


class Remembered(TypedDict):
    text: str
    role: str
    at: int
    record: Packed[Record] | None


@Declared
def knowledge(*, name: str = "", type: str = "", limit: int = 40) -> Known:
    """The entities named most and their standing facts; or one, with its history and records."""


@Declared
def extract_knowledge(*, environment: dict[str, str]) -> Extracted:
    """Now, on the caller's login, whether or not it is switched on for the background."""


@Declared
def merge_entities(*, name: str, other: str) -> Noted: ...


@Declared
def split_entity(*, name: str) -> Noted: ...


@Declared
def insights(*, between: Sequence[str] = ()) -> Insights: ...


@Declared
def memory(
    *, view: str = "", role: str = "", at: int = 0, limit: int = 50
) -> dict[str, list[Remembered]]:
    """One view by its name, or all six. `at` is a past time in epoch milliseconds."""
