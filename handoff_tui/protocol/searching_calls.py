"""Methods that ask the history."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from handoff_tui.protocol.calls import Declared, Packed
from handoff_tui.records import Decision, Edit, Passage, Request

if TYPE_CHECKING:
    from handoff_tui.records import Kind, Record


class Found(TypedDict):
    hits: list[Packed[Record]]
    """Each also has `score`, `closed`, and the `passages` of its turn that match."""
    note: str
    """What limited the search."""


class Explained(TypedDict):
    edit: Packed[Edit]
    request: Packed[Request] | None
    decisions: list[Packed[Decision]]
    lines: list[tuple[int, int]]
    """The first and last of each run of lines that it wrote, if lines were asked about."""
    sure: bool
    """False if it is named only because its session wrote most of the line's commit."""
    proposal: str
    """What the request accepted, if that was only "yes" or "2"."""
    asked: Packed[Request] | None
    """For such a request or a slash command, the last one before it that had a subject."""
    passage: Packed[Passage] | None
    """What was said that best explains the edit."""


class Committed(TypedDict):
    sha: str
    subject: str
    body: str
    author: str
    at: int
    lines: list[tuple[int, int]]


class Described(TypedDict):
    branch: str
    base: str
    title: str
    body: str
    markdown: str
    """The title as a heading, and the body."""
    commit: str
    """The same as a commit message."""


class Why(TypedDict):
    path: str
    line: int | None
    edits: list[Explained]
    decisions: list[Packed[Decision]]
    note: str
    """What is unknown."""
    commits: list[Committed]
    of: str
    """What was asked about: file, folder, lines or commits."""
    last_line: int | None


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
def timeline(*, topic: str, at: int = 0) -> list[Packed[Decision]]:
    """Decisions, oldest first. A replaced one has the ref of the next in `replaced_by`."""


@Declared
def why(*, path: str, cwd: str = "", limit: int = 10) -> Why: ...


@Declared
def pull_request(*, base: str = "", role: str = "") -> Described:
    """For the role's branch, or else that of the caller's checkout."""
