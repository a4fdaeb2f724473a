"""What happens in a session, whichever client it runs in and whether seen live or imported."""

import hashlib
import time
from dataclasses import dataclass
from typing import Any, Literal

Origin = Literal["person", "command", "peer", "system"]
State = Literal["working", "idle", "waiting", "paused", "ended"]
BUSY = ("working", "waiting")
"""The states of a session that is in the middle of a turn."""

STORED_TEXT_LIMIT = 32_000
"""Characters kept of a prompt, outcome or patch; the rest is cut and marked."""

WRITTEN_TEXT_LIMIT = 8_000
"""Characters allowed in a message, decision or need; more is refused."""

REPLY_LIMIT = 8_000
"""Characters in the reply of one of handoff's tools."""

FAR_FUTURE = 10**13


def now() -> int:
    """Epoch milliseconds, the unit of every time in handoff."""
    return time.time_ns() // 1_000_000


def derive_id(*parts: str) -> str:
    """An id that is the same on every machine and on every replay."""
    joined = "\0".join(parts).encode(errors="replace")
    return hashlib.blake2b(joined, digest_size=16).hexdigest()


@dataclass(frozen=True, kw_only=True, slots=True)
class Event:
    """On its own, only a sign of life. Text in events is not yet redacted or cut."""

    session: str
    at: int
    turn: str = ""
    """The client's prompt id; a transcript that has none gives the opening row's id."""
    agent: str = ""
    """The subagent that acted, if one did."""
    cwd: str = ""
    branch: str = ""
    """Only transcripts say; for a live session the hub looks at the checkout."""
    title: str = ""
    """The name that the person gave the session."""
    transcript: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Started(Event):
    source: str
    """startup, resume, clear, compact or fork."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Ended(Event):
    reason: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Prompted(Event):
    id: str
    text: str
    origin: Origin
    wake: bool = False
    """handoff's own waiter caused this prompt."""
    other_ids: tuple[str, ...] = ()
    """From a transcript: the ids that its hook may have given it instead."""
    row: str = ""
    """From a transcript: the id of its row, which a fork's copy keeps."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Stopped(Event):
    outcome: str
    continued: bool = False
    """A hook already prolonged or started this turn."""
    reminded: bool = False
    """These words answer handoff's reminder, so they are not the request's outcome."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Remarked(Event):
    """What the model told the person in mid-turn, never its thinking. Only transcripts have it."""

    text: str
    is_plan: bool = False
    """A plan that the person accepted."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Paused(Event):
    """The turn ended early: by Esc, or because the model failed."""

    interrupted: bool
    why: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Waiting(Event):
    """The session cannot go on until the person answers."""

    question: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Change:
    """What one tool call did to one file."""

    path: str
    """As the client gave it: usually absolute."""
    op: Literal["create", "update", "delete"]
    patch: str
    """Unified-diff hunks with no file header. A bare `@@` opens a hunk whose place is unknown."""


@dataclass(frozen=True, kw_only=True, slots=True)
class ToolEvent(Event):
    tool: str
    call: str
    """The client's id for this tool call."""
    command: str = ""
    """The shell command, if the tool runs one."""


@dataclass(frozen=True, kw_only=True, slots=True)
class ToolStarting(ToolEvent):
    intended: tuple[Change, ...] = ()
    """What the call would do to each file. Writing a whole file counts as creating it."""

    @property
    def will_edit(self) -> str:
        return self.intended[0].path if self.intended else ""


@dataclass(frozen=True, kw_only=True, slots=True)
class ToolFinished(ToolEvent):
    read: str = ""
    changes: tuple[Change, ...] = ()
    sent: tuple[str, str] | None = None
    """Recipient and text of a message that the client delivered by itself."""
    inferred: bool = False
    """The changes were found by comparing the working tree."""
    failed: bool = False
    """Transcripts leave such calls out. They give every other `command`, for what it committed."""

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.read,) if self.read else ()


@dataclass(frozen=True, kw_only=True, slots=True)
class OwnToolCalled(ToolEvent):
    """A call to one of handoff's tools that succeeded; `tool` is its bare name."""

    arguments: dict[str, Any]
    reply: str
