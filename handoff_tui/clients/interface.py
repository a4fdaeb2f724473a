"""What handoff needs of a coding client. Each implements it in a folder beside this file."""

import importlib
import json
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, Self, cast

from handoff_tui import events
from handoff_tui.clients import surroundings
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

if TYPE_CHECKING:
    from handoff_tui.clients.model_replies import ModelCall, ModelReply

Variables = Mapping[str, str]

Findings = Iterator[tuple[str, ...]]
"""For `doctor`: each is a level, a finding and, for a problem, its remedy."""

Waking = Literal["waiter", "queue", "never"]
"""How mail reaches an idle session: a hook that waits, `Hooks.wake`, or only the next prompt.
A client that is never woken is kept going at the end of a turn, if mail has come meanwhile."""

WAKE_MARK = "[handoff] You have mail:"
"""How a prompt starts that handoff sends, where the client gives it no mark of its own."""

GREETING = "[handoff] This session is joining the team. There is nothing to do or say."
"""The first prompt of a client that runs no hook before one. The hook keeps it from the model."""
JOINED = "Joined the team. The model was not called."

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
    variables: Variables = field(default_factory=dict, compare=False, repr=False)
    """Those that may hold the session's own settings."""

    @classmethod
    def having(cls, variables: Variables, client: str, pid: int, *, headless: bool) -> Self:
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

    def summary(self) -> str:
        """The title that the client made up, once the transcript has been read."""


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


class Recollection(NamedTuple):
    """One thing that a client has written down for its own later sessions."""

    text: str
    detail: str = ""
    when: tuple[str, ...] = ()
    is_rule: bool = False


class Memories(NamedTuple):
    folders: Callable[[Path, Project], list[Path]]
    """From its folder of transcripts: those that hold the project's Markdown files."""
    read: Callable[[str], Iterable[Recollection]]


@dataclass(frozen=True, kw_only=True)
class Hooks:
    """How a live session's events come in, and how handoff's words reach its model."""

    parse: Callable[[bytes, int], tuple[str, events.Event | None]]
    """From a payload and its time: the client's name for the event, and the event if of use."""
    render: Callable[[str, Reply], str]
    """Nothing where the text would not reach the model, so that it does not count as told."""
    process_of: Callable[[Variables], Process]
    context_limit: int
    """The most that one reply may tell the model, as `width` counts."""
    waking: Waking
    wake: Callable[[Sleeper, str], str] = lambda sleeper, text: "it has no queue"
    """Queues the text as a prompt, or returns why that cannot be done. It may be slow."""
    width: Callable[[str], int] = len
    completer: Callable[[], Completer] = Completer
    before_the_lane: Mapping[str, Callable[[Variables, bytes], Variables]] = field(
        default_factory=dict
    )
    """By its name for an event: slow work that comes first, and gives the hook's variables."""
    hears_before_tools: bool = True
    """Whether context that is given before a tool call reaches the model."""
    keeps_interrupted_prompts: bool = True
    """Whether a prompt and its briefing stay in the context after an early Esc."""

    def bare_event(self, name: str, session: str, at: int) -> events.Event | None:
        """An event of which only the name is known."""
        payload = json.dumps({"hook_event_name": name, "session_id": session})
        return self.parse(payload.encode(), at)[1]


@dataclass(frozen=True, kw_only=True)
class Transcripts:
    """What the client has stored: past sessions, and what no hook reports of a live one."""

    folder: Callable[[], Path]
    past_sessions: Callable[[Path, Project, Sequence[Path]], list[Path]]
    """Those under the folder that ran in the project, whose worktrees are the last argument."""
    wrote: Callable[[dict[str, Any], Path], bool] = lambda first_row, path: False
    with_subagents: Callable[[Iterable[Path]], list[Path]] = list
    """Every transcript in or belonging to the paths, in the order to read them."""
    open: Callable[[Path], Transcript]
    read: Callable[[Any], Iterator[events.Event]]
    """What `open` gave, as the events that its hooks would have given."""
    size: Callable[[Path], int] = lambda path: path.stat().st_size if path.is_file() else 0
    """It grows with the transcript, which need not be a file. 0 if there is none."""
    worktrees: str = ""
    """The folder of a checkout in which the client makes worktrees of its own."""
    unreported_end: Callable[[str, str, int], events.Paused | None] = lambda *_: None
    """From a session, its transcript and a time: how its turn has ended since, if it has."""
    trail: Callable[[Path, int], Trail] | None = None
    """For a client whose model can lose turns with no hook to say so."""
    is_answered: Callable[[int, str, int], bool | None] = lambda pid, transcript, asked_at: None
    """Whether the person has answered its question. None if it does not say."""
    context_used: Callable[[str], int] = lambda transcript: 0
    """How many tokens its model last read. 0 if it does not say."""
    memories: Memories | None = None

    def inside_checkout(self, path: str) -> str:
        """A path from a checkout's root, less the folder of a worktree that the client made."""
        is_inside = self.worktrees and path.startswith(f"{self.worktrees}/")
        return (is_inside and path[len(self.worktrees) + 1 :].partition("/")[2]) or path


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What `init`, `doctor` and `uninstall` do."""

    install: Callable[[Project], None]
    uninstall: Callable[[Project], bool]
    """Returns whether there was anything to take out."""
    is_intact: Callable[[], bool]
    """Whether the files that `install` wrote outside the project are there. It is quick."""
    examine: Callable[[Project], Findings]
    probe: Callable[[str], tuple[list[str], dict[str, str]]]
    """From a closed URL: arguments and variables with which it runs a hook and reaches no model."""
    renew: Callable[[Project], None]
    """Brings handoff's own installed files up to this release."""
    is_enabled: Callable[[Project], bool] = lambda project: False
    """For a client that does not enrol: whether the project's own settings load handoff."""
    instruction_files: tuple[str, ...] = ("AGENTS.md",)
    """Those in a checkout that it gives its model by itself."""
    home_changes: Callable[[], list[str]] = list
    """What `install` writes into the client's home settings."""
    spread: Callable[[Project], None] = lambda project: None
    """Reaches worktrees that were added since `init`, where that does not happen by itself."""
    is_itself: Callable[[], bool] = lambda: True
    """Whether the program of its name on PATH answers as this client."""


@dataclass(frozen=True, kw_only=True)
class Models:
    """How the client's model is called outside any session."""

    ask: Callable[["ModelCall"], "ModelReply"]
    """One reply that fits the call's schema, with no tools, hooks or trace left."""
    small_model: Callable[[Variables, Path], str]
    """The name of its smallest good model in a checkout. Empty for the one that the person uses."""


@dataclass(frozen=True, kw_only=True)
class Launcher:
    """How a session is started and ended in a pane."""

    command: Callable[[str, Sequence[str], str, str], list[str]]
    """From a role, the person's arguments, a session to reopen and a first prompt, if any."""
    login_variables: tuple[str, ...]
    """How the names start that say who is logged in, and where. `up` hands these to its panes."""
    opening_options: tuple[str, ...] = ()
    """Those that pick a conversation or prompt it. They hold for one start, with their values."""
    input_mark: str = ""
    """A pattern for what stands before the cursor in its empty input. With none, never paste."""
    ends_on: int = signal.SIGTERM
    """The signal on which it saves the conversation and exits. A key could answer a question."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Client:
    """Each part is a constant in a module of the client's folder, and loads when first used."""

    name: str
    """As people type it, and as its program and its folder are called."""
    title: str
    stored_as: str
    """Its `Session.client`."""
    example: str
    """How a person starts a session with a role."""
    is_of_session: Callable[[str], bool]
    """Whether a variable belongs to a session that we run in, and not to the person's login."""
    enrols: bool = True
    """Its hooks are in the person's home folder, and act only in projects that have its mark."""

    def is_installed(self, project: Project) -> bool:
        if self.enrols:
            return os.path.exists(surroundings.enrolment(project.marker, self.name))
        return self.setup.is_enabled(project)

    @cached_property
    def hooks(self) -> Hooks:
        return cast(Hooks, self._module("payloads").HOOKS)

    @cached_property
    def transcripts(self) -> Transcripts:
        return cast(Transcripts, self._module("transcripts").TRANSCRIPTS)

    @cached_property
    def setup(self) -> Setup:
        return cast(Setup, self._module("installing").SETUP)

    @cached_property
    def model(self) -> Models:
        return cast(Models, self._module("one_shot").MODELS)

    @cached_property
    def launcher(self) -> Launcher:
        return cast(Launcher, self._module("launching").LAUNCHER)

    def _module(self, name: str) -> Any:
        return importlib.import_module(f"{__package__}.{self.name}.{name}")
