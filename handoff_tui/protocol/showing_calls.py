"""Methods that fill the screen's pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from handoff_tui.events import FAR_FUTURE
from handoff_tui.protocol.calls import Declared, Packed
from handoff_tui.protocol.knowing_calls import Remembered
from handoff_tui.protocol.reading_calls import Shown, Status
from handoff_tui.records import Decision, Mail, Message, Need

if TYPE_CHECKING:
    from handoff_tui.protocol.shapes import Briefing, Entry, Node, Tie
    from handoff_tui.records import Record


AFTER_RECORDS = 1 << 50
"""The `seq` of a briefing in the log: it follows the request of the same millisecond."""


class Overview(Status):
    ties: list[Packed[Tie]]
    needs: list[Packed[Need]]
    mail: list[Packed[Mail]]
    decisions: list[Packed[Decision]]
    unnamed: int
    """How many roles have a made-up name."""
    numbers: dict[str, int]
    """By a role's id, its place among all the roles that the project has had."""
    context: dict[str, int]
    """By a role's id, how many tokens its model last read."""


class LogPage(TypedDict):
    entries: list[Packed[Entry]]
    more: bool


class Learned(TypedDict):
    learner: str
    at: int
    via: str
    record: Packed[Record]


class InFull(Shown):
    replaces: Packed[Decision] | None
    successor: Packed[Decision] | None
    cites: list[Packed[Record]]
    paths: list[str]
    learners: list[tuple[str, int, str]]


class MemoryPage(TypedDict):
    items: list[Remembered]
    more: bool
    told: dict[str, int]
    """By a record's id, in how many briefings."""
    seen: int
    """The last `seq` when the person last looked."""
    passages: int


class Edges(TypedDict):
    edge: str
    total: int
    nodes: list[Packed[Node]]


class Neighbourhood(TypedDict):
    centre: Packed[Node]
    into: list[Edges]
    out: list[Edges]


@Declared
def overview() -> Overview:
    """`status`, with the edges between roles and what the person should look at."""


@Declared
def log_page(
    *,
    at: int = FAR_FUTURE,
    seq: int = AFTER_RECORDS,
    older: bool = True,
    limit: int = 150,
    only: str = "",
) -> LogPage:
    """Entries on one side of a place, oldest first. `only` has words, `@role` and `is:kind`."""


@Declared
def log_since(*, seq: int, at: int, limit: int = 150) -> LogPage:
    """The records written after `seq`, and the briefings from the time `at` on."""


@Declared
def handoffs(*, view: str) -> list[Packed[Record]] | list[Packed[Briefing]] | list[Learned]:
    """`needs`, `messages`, `told` or `learned`."""


@Declared
def record_in_full(*, ref: str) -> InFull:
    """`show`, with the records that it points at and the roles that have learned it."""


@Declared
def records_by_ref(*, refs: Sequence[str]) -> list[Packed[Record]]: ...


@Declared
def briefing_text(*, briefing: str) -> Packed[Briefing]: ...


@Declared
def mail_for_person() -> list[Packed[Message]]: ...


@Declared
def memory_page(*, view: str, at: int = 0, only: str = "") -> MemoryPage:
    """One of the six memories, or `told`. `semantic` also has the rules and some passages."""


@Declared
def turning_points() -> list[int]:
    """The latest times at which a decision or a need was made or closed, oldest first."""


@Declared
def neighbourhood(*, label: str = "", key: str = "", limit: int = 5) -> Neighbourhood | None:
    """A node with the edges into and out of it. With none named, the latest decision or record."""


@Declared
def queries_behind(*, name: str, parameters: dict[str, Any]) -> list[str]:
    """Run a page's method, and return the queries that it made, ready to run again."""
