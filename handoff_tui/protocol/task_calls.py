"""Methods for a task's life. git, tmux and the checks run in the caller; these keep the state."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypedDict

from handoff_tui.protocol.calls import Declared
from handoff_tui.protocol.writing_calls import Noted

Attention = Literal["asks", "limit", "failed", "crashed", "check_failed", "conflict", "finished"]


class GitState(TypedDict):
    base: str
    dirty: bool
    ahead: int
    behind: int
    landed: bool
    files: int
    added: int
    removed: int


class Run(TypedDict):
    state: Literal["running", "passed", "failed", "timed_out", "cancelled"]
    at: int
    pid: int
    """The process that waits for it."""
    files: str
    """A mark of the role's changed files when it began. It changes with the next edit."""
    tested: str
    """A mark of the commands and the merged tree."""


class TaskState(TypedDict):
    task: str
    git: GitState | None
    setup: Run | None
    """Only while it runs."""
    check: Run | None
    attention: Attention | None
    attention_detail: str
    """The question, the failure or the files."""
    resets_at: int | None
    """When a limit does, if its client has said."""


class DigestLine(TypedDict):
    role: str
    task: str
    text: str


class Digest(TypedDict):
    since: int
    stuck: list[DigestLine]
    ready: list[DigestLine]
    landed: list[DigestLine]
    decided: list[DigestLine]
    text: str


class Handover(TypedDict):
    prompt: str
    """The new session's first."""


@Declared
def free_name(*, wanted: str, taken: Sequence[str]) -> str:
    """The name, or the first like it that no role has had and that is not `taken`."""


@Declared
def begin_task(
    *, role: str, folder: str, client: str, title: str = "", pid: int = 0, goes_on: bool = False
) -> str:
    """Returns the role's id. With a title, the role shows before it has a session."""


@Declared
def note_pane(*, role: str, pane: str, socket: str, pid: int) -> None:
    """Its client has been started there."""


@Declared
def end_task(*, role: str, happened: bool = True) -> None:
    """Its card goes. A task that never `happened` leaves no trace."""


@Declared
def note_run(*, role: str, kind: str, run: Run) -> Run:
    """Returns it with its `files` filled in."""


@Declared
def state_of_task(*, role: str) -> TaskState:
    """As git has it at this moment."""


@Declared
def edited_paths(*, role: str) -> list[str]: ...


@Declared
def dismiss(*, role: str) -> Noted:
    """Take down the role's flag, until it has a new cause."""


@Declared
def send_back(*, role: str) -> Noted:
    """Wake the role with its conflict or its failing check."""


@Declared
def digest(*, since: int = 0, looks: bool = True) -> Digest:
    """Since that time, or else since the person last `looks` at one."""


@Declared
def hand_over(*, role: str) -> Handover:
    """For a while, a new session with this name shares the role with the one that has it."""


@Declared
def has_taken_over(*, role: str) -> bool:
    """Whether the new session has had its first prompt."""


@Declared
def end_handover(*, role: str) -> None: ...


@Declared
def note_ended(*, sessions: Sequence[str]) -> None:
    """The person has ended those, so it is no crash if they ran no last hook."""


@Declared
def live_pids() -> dict[str, int]:
    """By session, only where the process is known to be that client and no later one."""
