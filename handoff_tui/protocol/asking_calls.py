"""Methods that answer plain questions and run guarded Cypher."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict

from handoff_tui.protocol.calls import Declared, Packed

if TYPE_CHECKING:
    from handoff_tui.records import Record


class Rows(TypedDict):
    columns: list[str]
    rows: list[list[Any]]
    cut: bool
    ms: float


class Answered(TypedDict):
    answer: str
    via: Literal["saved", "model", "search", "live", "stand-in", "records"]
    cypher: str | None
    columns: list[str]
    rows: list[dict[str, Any]]
    cut: bool
    ms: float
    sources: list[Packed[Record]]
    note: str


@Declared
def ask(
    *, question: str, environment: dict[str, str], role: str = "", use_saved: bool = True
) -> Answered:
    """`environment` is the caller's `known.environment()`. Progress is `{step, cypher?}`.

    Hanging up ends the model's process.
    """


@Declared
def saved_questions() -> list[str]:
    """Each is answered at once by `ask`, with its ROLE, PATH or TOPIC filled in."""


@Declared
def graph_guide() -> str: ...


@Declared
def cypher(*, query: str) -> Rows: ...


@Declared
def plan(*, query: str) -> list[str]:
    """The steps that the database would take, indented."""
