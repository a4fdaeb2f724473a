"""A session, in four parts. Its node holds them all as flat properties."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from handoff_tui.events import State


@dataclass
class Running:
    """Where and how its client runs."""

    pid: int = 0
    pid_started: float = 0.0
    """Tells the client from a later process with its pid; 0 if the process was never seen."""
    pane: str = ""
    tmux_socket: str = ""
    transcript: str = ""
    headless: bool = False
    scripted: bool = False


@dataclass
class Work:
    """The turn that it is in."""

    in_turn: bool = False
    turn: str = ""
    request: str = ""
    """The request that it is working on."""
    intent: str = ""
    """The last request that a machine did not make."""
    doing: str = ""
    agents: list[list[str]] = field(default_factory=list)
    """Pairs of a recent subagent and the request that started it."""
    unheard_turns: list[str] = field(default_factory=list)
    """Recent turns whose prompt no hook reported in time."""
    rewound: list[str] = field(default_factory=list)
    """Recent requests that have left its context, with all that it wrote for them."""


@dataclass
class Context:
    """What its model has heard from handoff."""

    epoch: int = 0
    compacted_at: int | None = None
    overflow: str | None = None
    """What its client said if the last turn failed on a full context. Resuming keeps it full."""
    cursor: int = 0
    """The `seq` up to which news has been told or counted."""
    unconfirmed: list[str] = field(default_factory=list)
    """Briefings that an interrupt would still withdraw."""
    company: list[str] = field(default_factory=list)
    """The roles that it knows to be in its checkout."""
    unexplained: list[str] = field(default_factory=list)
    """The ids of others' edits that it was told of before their turn had given a reason."""
    wakes: int = 0
    reminded_at: int = 0
    reminded_turn: str = ""


@dataclass
class Session:
    """Lists in its parts are replaced, never changed, so that `values` shows what to save."""

    id: str
    role: str
    """The role's id."""
    started_at: int
    client: str = "claude-code"
    state: State = "idle"
    state_at: int = 0
    detail: str = ""
    """What it waits for, or why it paused or ended."""
    last_at: int = 0
    ended_at: int | None = None
    title: str = ""
    summary: str | None = None
    """The title that its client gave it."""
    worktree: str = ""
    branch: str = ""
    seen: str = ""
    """The last request whose answer the person has looked at."""
    imported: bool = False
    person: str | None = None
    """Whose it is, if it ran on another machine."""
    unquoted: bool | None = None
    """It ran with passages turned off for itself, so none is ever cut from its words."""
    unnoted: bool | None = None
    """It ran with notes turned off for itself, so no model ever reads it."""

    process: Running = field(default_factory=Running)
    work: Work = field(default_factory=Work)
    context: Context = field(default_factory=Context)

    def values(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name not in _PARTS}
        return own | vars(self.process) | vars(self.work) | vars(self.context)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        def known(kind: Any) -> dict[str, Any]:
            return {name: values[name] for name in kind.__dataclass_fields__ if name in values}

        return cls(**known(cls) | {name: kind(**known(kind)) for name, kind in _PARTS.items()})


_PARTS = {"process": Running, "work": Work, "context": Context}
