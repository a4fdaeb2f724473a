"""What handoff needs of a coding client. Each implements it in a folder beside this file."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, Self, runtime_checkable

from handoff_tui import events
from handoff_tui.clients.model_replies import ModelCall, ModelReply
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

Findings = Iterator[tuple[str, ...]]
"""For `doctor`: each is a level, a finding and, for a problem, its remedy."""

Waking = Literal["waiter", "queue", "never"]
"""How mail reaches an idle session: a hook that waits, `Client.wake`, or only the next prompt.
A client that is never woken is kept going at the end of a turn, if mail has come meanwhile."""

WAKE_MARK = "[handoff] You have mail:"
"""How a prompt starts that handoff sends, where the client gives it no mark of its own."""

Stored = Callable[[Iterable[str]], set[str]]
"""Which of these records' ids are taken."""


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
    shared: bool = False
    """It serves several sessions, so it says nothing of this one."""
    shows_one: bool = False
    """Whatever its start says, a new session takes the place of this process's last one."""
    variables: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """Those that may hold the session's own settings."""

    @classmethod
    def having(cls, variables: Mapping[str, str], client: str, pid: int, *, headless: bool) -> Self:
        return cls(
            pid=pid,
            role=variables.get("HANDOFF_ROLE", ""),
            pane=variables.get("TMUX_PANE", ""),
            tmux_socket=variables.get("TMUX", "").rsplit(",", 2)[0],
            headless=headless,
            scripted=bool(variables.get("HANDOFF_SCRIPTED")),
            client=client,
            variables={
                name: text for name, text in variables.items() if name.startswith("HANDOFF_")
            },
        )


class Sleeper(NamedTuple):
    """An idle session."""

    session: str
    pid: int
    transcript: str
    paused: bool


class Completer:
    """Completes one live session's events with what only its earlier ones show."""

    def complete(self, event: events.Event, turn: str, stored: Stored) -> events.Event:
        """`turn` is the one that the session was in."""
        return event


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
    unknown: int
    """How many rows were skipped because their kind is unknown."""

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
    """A method with a body is for a client that has nothing to add there."""

    name: str
    """As people type it, and as its program is called."""
    title: str
    stored_as: str
    """Its `Session.client`."""
    naming_example: str
    """How a person starts a session with a role."""
    context_limit: int
    """The most that one reply may tell the model, as `width` counts."""
    login_variables: tuple[str, ...]
    """How the names start that say who is logged in, and where. `up` hands these to its panes."""
    ends_on: int
    """The signal on which it saves the conversation and exits. A key could answer a question."""
    opening_options: tuple[str, ...] = ()
    """Those that pick a conversation or prompt it. They hold for one start, with their values."""
    waking: Waking
    keeps_interrupted_prompts: bool
    """Whether a prompt and its briefing stay in the context after an early Esc."""

    def width(self, text: str) -> int: ...

    # Hooks

    def process_of(
        self, variables: Mapping[str, str], event: events.Event | None = None
    ) -> Process: ...

    def parse(self, payload: bytes, at: int) -> tuple[str, events.Event | None]:
        """The client's name for the event, and the event unless it is unreadable or of no use."""

    def bare_event(self, name: str, session: str, at: int) -> events.Event | None:
        """An event of which only the name is known."""

    def render(self, name: str, reply: Reply) -> str:
        """Nothing where the text would not reach the model, so that it does not count as told."""

    def completer(self) -> Completer:
        return Completer()

    # What no hook reports

    def unreported_end(self, session: str, transcript: str, since: int) -> events.Paused | None:
        """How the session's turn has ended since that time, if its transcript shows that it has."""
        return None

    def wake(self, sleeper: Sleeper, text: str) -> str:
        """Queue the text as a prompt, or return why that cannot be done. It may be slow."""
        return f"{self.title} has no queue"

    # Transcripts

    def transcripts_folder(self) -> Path: ...

    def past_sessions(self, folder: Path, project: Project, roots: Sequence[Path]) -> list[Path]:
        """The transcripts under the folder that ran in the project, whose worktrees are `roots`."""

    def with_subagents(self, paths: Iterable[Path]) -> list[Path]:
        """Every transcript in or belonging to the paths, in the order to read them."""

    def wrote(self, first_row: dict[str, Any], path: Path) -> bool:
        return False

    def open(self, path: Path) -> Transcript: ...

    def read(self, transcript: Any) -> Iterator[events.Event]:
        """What `open` gave, as the events that its hooks would have given."""

    def inside_checkout(self, path: str) -> str:
        """A path from a checkout's root, less the folder of a worktree that the client made."""
        return path

    # Its model

    def ask(self, call: ModelCall) -> ModelReply:
        """One reply that fits the call's schema, with no tools, hooks or trace left."""

    def small_model(self, variables: Mapping[str, str], checkout: Path) -> str:
        """The name of its smallest good model. Empty where only the person's own is known."""

    def is_of_session(self, variable: str) -> bool:
        """Whether it belongs to a session that we run in, and not to the person's login."""

    # Setting up and starting

    def home_changes(self) -> list[str]:
        """What `install` writes into the client's home settings."""
        return []

    def install(self, project: Project) -> None: ...

    def uninstall(self, project: Project) -> bool:
        """Returns whether there was anything to take out."""

    def is_installed(self, project: Project) -> bool: ...

    def is_intact(self) -> bool:
        """Whether the files that `install` wrote outside the project are there. It is quick."""

    def examine(self, project: Project) -> Findings: ...

    def is_itself(self) -> bool:
        """Whether the program of its name on PATH answers as this client."""
        return True

    def probe(self, closed_url: str) -> tuple[list[str], dict[str, str]]:
        """Arguments and variables with which the client runs a hook and reaches no model."""

    def renew(self, project: Project) -> None:
        """Bring handoff's own installed files up to this release."""

    def spread(self, project: Project) -> None:
        """Reach worktrees that were added since `init`, where that does not happen by itself."""
        return

    def launch(self, role: str, arguments: Sequence[str] = (), resume: str = "") -> list[str]:
        """The command that opens a session for the role, or reopens the session `resume`."""


@runtime_checkable
class Summarised(Protocol):
    """A transcript whose client makes up titles."""

    def summary(self) -> str: ...


@runtime_checkable
class ReportsAnswers(Protocol):
    """A client that shows somewhere whether it still waits for the person."""

    def is_answered(self, pid: int, transcript: str, asked_at: int) -> bool | None:
        """None if it does not say."""
