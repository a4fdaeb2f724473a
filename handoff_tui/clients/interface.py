"""What handoff needs of a coding client. Each implements it in a folder beside this file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from handoff_tui import events
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project


@dataclass(frozen=True)
class Process:
    """The process that a hook runs under."""

    pid: int = 0
    role: str = ""
    folder: str = ""
    pane: str = ""
    tmux_socket: str = ""
    headless: bool = False
    scripted: bool = False
    client: str = ""
    """As `Session.client` has it."""


@dataclass(frozen=True)
class Reply:
    context: str = ""
    """For the model."""
    shown: str = ""
    """For the person."""
    hold: bool = False
    """Refuse this tool call, with the context as the reason."""


class Unreadable(HandoffError):
    """The file cannot be opened, or is no transcript."""


class Transcript(Protocol):
    """One file of a past or running session. Reading it may raise `Unreadable`."""

    path: Path
    position: int
    """How many bytes have been read."""
    damaged: list[int]

    def title(self) -> str:
        """The name that the person gave the session."""


class Rewound(NamedTuple):
    turns: tuple[str, ...]
    since: int
    until: int


class Blocked(NamedTuple):
    """Another hook refused a prompt. Ours ran beside it, and may even come later."""

    at: int
    text: str
    """Empty if the client left it out."""


Loss = Rewound | Blocked


class Trail(Protocol):
    """A running session's transcript, followed as it grows."""

    def advance(self) -> list[Loss]: ...

    def has(self, turn: str) -> bool: ...

    def may_be_rewinding(self) -> bool: ...


@runtime_checkable
class Rewinding(Protocol):
    """A client whose model can lose turns with no hook to say so."""

    def trail(self, transcript: Path, pid: int) -> Trail: ...


class Client(Protocol):
    name: str
    """As people type it, and as its program is called."""
    title: str
    stored_as: str
    """Its `Session.client`."""
    context_limit: int
    """The most that one reply may tell the model, as `width` counts."""
    login_variables: tuple[str, ...]
    """How the names start that say who is logged in, and where. `up` hands these to its panes."""
    ends_on: int
    """The signal on which it saves the conversation and exits. A key could answer a question."""

    def width(self, text: str) -> int: ...

    # Hooks

    def process_of(self, variables: Mapping[str, str]) -> Process: ...

    def parse(self, payload: bytes, at: int) -> tuple[str, events.Event | None]:
        """The client's name for the event, and the event unless it is unreadable or of no use."""

    def bare_event(self, name: str, session: str, at: int) -> events.Event | None:
        """An event of which only the name is known."""

    def render(self, name: str, reply: Reply) -> str: ...

    # Transcripts

    def transcripts_folder(self) -> Path: ...

    def past_sessions(self, folder: Path, project: Project, roots: Sequence[Path]) -> list[Path]:
        """The transcripts under the folder that ran in the project, whose worktrees are `roots`."""

    def with_subagents(self, paths: Iterable[Path]) -> list[Path]:
        """Every transcript in or belonging to the paths, in the order to read them."""

    def open(self, path: Path) -> Transcript: ...

    def read(self, transcript: Any) -> Iterator[events.Event]:
        """What `open` gave, as the events that its hooks would have given."""

    def inside_checkout(self, path: str) -> str:
        """A path from a checkout's root, less the folder of a worktree that the client made."""

    # Setting up and starting

    def install(self, project: Project) -> None: ...

    def uninstall(self, project: Project) -> bool:
        """Returns whether there was anything to take out."""

    def is_installed(self, project: Project) -> bool: ...

    def examine(self, project: Project) -> Iterator[tuple[str, ...]]:
        """For `doctor`: a level, a finding and, for a problem, its remedy."""

    def renew(self, project: Project) -> None:
        """Bring handoff's own installed files up to this release."""

    def launch(self, role: str, arguments: Sequence[str] = (), resume: str = "") -> list[str]:
        """The command that opens a session for the role, or reopens the session `resume`."""
