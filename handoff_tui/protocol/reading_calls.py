"""Methods that show the team and its records."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypedDict

from handoff_tui.protocol.calls import Declared, Packed
from handoff_tui.protocol.task_calls import TaskState
from handoff_tui.records import Decision, Passage, Request

if TYPE_CHECKING:
    from handoff_tui.protocol.reviewing_calls import Conflict
    from handoff_tui.protocol.sharing_calls import TeamStatus
    from handoff_tui.records import Kind, Record


class RoleState(TaskState):
    id: str
    name: str
    session: str
    client: str
    state: str
    state_at: int
    detail: str
    doing: str
    last_at: int
    branch: str
    worktree: str
    pane: str
    tmux_socket: str
    headless: bool
    scripted: bool
    pid: int
    queued: int
    wakeable: bool
    not_woken: str
    request: str
    unseen: bool
    """It has finished that request, and the person has not looked at the answer."""
    answer: str
    """How the answer starts."""
    waking: str
    """How its client can be woken: `waiter`, `queue` or `never`."""
    person: str
    """Whose it is, if it runs on another machine."""


class Budget(TypedDict):
    enabled: bool
    calls_today: int
    calls_per_day: int
    problem: str


class Status(TypedDict):
    team: TeamStatus
    project: str
    root: str
    version: str
    hub_pid: int
    database_pid: int | None
    roles: list[RoleState]
    records: int
    open_needs: int
    unread: int
    repairs: list[str]
    recording_stopped: str
    """The cause and the remedy, if it has."""
    wakes_paused: bool
    knowledge: Budget
    conflicts: list[Conflict]


class Health(TypedDict):
    hub_pid: int
    database_pid: int | None
    ahead: int


class Shown(TypedDict):
    record: Packed[Record]
    request: Packed[Request] | None
    decisions: list[Packed[Decision]]
    proposal: str
    """For an edit, this and `passage` are as `why` has them."""
    passage: Packed[Passage] | None


@Declared
def status(*, afresh: bool = False) -> Status:
    """With `afresh`, git is asked now about each role's work."""


@Declared
def health() -> Health:
    """For `doctor`. It writes, since a full disk lets reads through."""


@Declared
def log(
    *, limit: int = 50, before: int = 0, role: str = "", kind: Kind | None = None
) -> list[Packed[Record]]: ...


@Declared
def show(*, ref: str) -> Shown:
    """One record whole, with the request and the decisions behind it."""


@Declared
def conventions(*, role: str = "") -> list[Packed[Decision]]: ...


@Declared
def catch_up(*, role: str = "") -> str: ...
