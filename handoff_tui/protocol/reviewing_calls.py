"""Methods for the day's loop: sessions, their turns, and reviewing and landing their work."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from handoff_tui.protocol.calls import Declared, Packed
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.records import Decision, Passage, Request

if TYPE_CHECKING:
    pass


class Listed(TypedDict):
    id: str
    role: str
    client: str
    title: str
    branch: str
    started_at: int
    state: str
    last_at: int
    worktree: str
    requests: int
    imported: bool
    resumable: bool
    """False if it was never prompted: a client keeps no such conversation."""


class Turn(TypedDict):
    request: Packed[Request]
    also: list[str]
    """Prompts that were added while it ran."""
    decisions: list[Packed[Decision]]
    paths: list[str]


class Replay(TypedDict):
    session: Listed
    turns: list[Turn]
    """Oldest first."""
    left_out: int


class Reason(TypedDict):
    request: Packed[Request] | None
    decisions: list[Packed[Decision]]
    proposal: str
    """This, `asked` and `passage` are as `why` has them."""
    asked: Packed[Request] | None
    passage: Packed[Passage] | None


class Hunk(TypedDict):
    old_start: int
    new_start: int
    heading: str
    lines: list[str]
    reasons: list[int]
    """Places in the review's `reasons`. First comes the one behind most of its lines."""


class File(TypedDict):
    path: str
    old_path: str
    status: str
    added: int
    removed: int
    size: int
    mode: str
    """Such as `100644 to 100755`, if that changed."""
    uncommitted: bool
    summarised: str
    """Why it has no hunks: `binary`, `large`, or one of too `many`."""
    hunks: list[Hunk]
    reasons: list[int]


class Conflict(TypedDict):
    roles: list[str]
    branches: list[str]
    files: list[str]


class Work(TypedDict):
    id: str
    role: str
    root: str
    """The main checkout."""
    worktree: str
    branch: str
    state: str


class Size(TypedDict):
    files: int
    added: int
    removed: int


class Review(Work):
    base: str
    commits: int
    size: Size
    files: list[File]
    reasons: list[Reason]
    conflicts_with_base: list[str]
    conflicts: list[Conflict]


@Declared
def sessions(*, words: str = "", limit: int = 0, roles: Sequence[str] = ()) -> list[Listed]:
    """Live ones first, then by their last activity. `words` may be in any prompt or answer."""


@Declared
def find_session(*, id: str) -> Listed:
    """By its id, or the start of it."""


@Declared
def last_sessions(*, roles: Sequence[str]) -> dict[str, Listed]:
    """The latest of each role that has had one, also if the role has another name by now."""


@Declared
def first_prompts(*, role: str) -> list[str]:
    """The start of the first prompt in each of a role's sessions."""


@Declared
def replay(*, id: str, first: int = 0, last: int = 0) -> Replay:
    """All its turns, or only so many of the first or of the last."""


@Declared
def mark_seen(*, session: str, request: str) -> None:
    """The person has read the answer to that request."""


@Declared
def work_of(*, role: str, needs_git: bool = True) -> Work: ...


@Declared
def review(*, role: str, base: str = "", paths: Sequence[str] = ()) -> Review: ...


@Declared
def landed(*, role: str, branch: str, base: str, commit: str, files: Sequence[str]) -> Noted:
    """Tell the running sessions."""
