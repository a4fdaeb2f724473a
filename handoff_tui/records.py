"""The kinds of record, as they are written, read and sent between processes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self, TypeVar, get_args

Kind = Literal["request", "edit", "decision", "need", "message", "passage"]


class KindInfo(NamedTuple):
    label: str
    """Of its nodes in the graph."""
    letter: str
    """Its refs start with this."""
    glyph: str
    colour: str


KINDS: dict[Kind, KindInfo] = {
    "request": KindInfo("Request", "r", "›", "bold"),
    "edit": KindInfo("Edit", "e", "✎", "dim"),
    "decision": KindInfo("Decision", "d", "◆", "green"),
    "need": KindInfo("Need", "n", "▲", "yellow"),
    "message": KindInfo("Message", "m", "✉", "blue"),
    "passage": KindInfo("Passage", "p", "“", "cyan"),
}
"""The one table of the kinds of record. A kind's key is also the noun for it."""
REF_LETTERS = {kind: info.letter for kind, info in KINDS.items()}
LOGGED = tuple(kind for kind in KINDS if kind != "passage")
"""The kinds that have a `seq` and the label `Record`, and appear in the log."""

PERSON = "you"
COORDINATOR = "coordinator"
ANYONE = "anyone"
"""The recipient of a need that no role has claimed."""


class Ending(NamedTuple):
    """How a decision, passage or need was closed."""

    at: int
    by: str
    how: str
    why: str


@dataclass(frozen=True, kw_only=True)
class _Common:
    kind: ClassVar[Kind]
    id: str
    at: int
    text: str
    ref: str = ""
    seq: int = 0
    author: str = ""
    """The id of the role; `role` is its name today, filled in on reading."""
    role: str = ""
    recipient: str = ""
    """For mail, or a convention for one role; `to` is its name, in the same way."""
    to: str = ""
    session: str = ""
    agent: str = ""
    """The subagent that wrote a decision or need, if one did."""
    request: str = ""
    """The id of the request behind this record; for a machine's prompt, the person's last one."""
    imported: bool = False
    subkind: str = ""
    """The node's own `kind`. For a decision: decision or convention. For a message: message,
    resolution, or from the coordinator notice, overlap, topic, branch or digest."""
    person: str = ""
    """Whose it is, if it was made on another machine; `team` is then the graph it came from."""
    team: str = ""
    serial: str = ""
    """The ref that it would have had here, if its own ends in a machine's letter."""

    @property
    def noun(self) -> str:
        """What people call it."""
        return self.subkind or self.kind

    @property
    def detail(self) -> str:
        """What goes with its text: an outcome, a reason or a resolution."""
        return ""

    @property
    def ending(self) -> Ending | None:
        return None

    @property
    def closed(self) -> bool:
        return self.ending is not None

    @property
    def is_note(self) -> bool:
        return False

    @property
    def is_automatic(self) -> bool:
        """Neither a person nor a model wrote it."""
        return self.role == COORDINATOR

    @property
    def whereabouts(self) -> str:
        """Nothing for what is plain fact to the reader."""
        return ""

    def to_json(self) -> dict[str, Any]:
        """Every kind has the same keys, so that a script need not look at `kind` first."""
        return BLANK | vars(self) | {"kind": self.kind}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        own: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value
            for key, value in data.items()
            if key in DEFAULTS[cls.kind]
        }
        return cls(**own)


@dataclass(frozen=True, kw_only=True)
class _OnABranch(_Common):
    branch: str = ""
    head: str = ""
    dropped_at: int | None = None
    """When its branch was found deleted, with its changes nowhere."""
    elsewhere: str | None = None
    """For one reader, and never stored: the branch that has it while theirs does not."""
    in_clone: bool | None = None
    """For one reader, and never stored: whether a teammate's branch is in this clone."""

    @property
    def whereabouts(self) -> str:
        if self.dropped_at:
            return f"tried on {self.branch}, never merged"
        there = {None: "", True: ", which is in this clone", False: ", which is not in this clone"}
        return f"on branch {self.elsewhere}{there[self.in_clone]}" if self.elsewhere else ""


@dataclass(frozen=True, kw_only=True)
class _Statement(_OnABranch):
    """It gives a reason, and stands until it is replaced or retracted."""

    files: tuple[str, ...] = ()
    source: str = ""
    """Where it was said: prompt, plan, remark, closing, commit or comment."""
    muted: str = ""
    """Why it is no longer told, though it stands."""
    valid_to: int | None = None
    closed_by: str = ""
    """The name of a role."""
    closed_how: str = ""
    """replaced or retracted."""
    closed_why: str = ""

    @property
    def ending(self) -> Ending | None:
        at = self.valid_to
        return None if at is None else Ending(at, self.closed_by, self.closed_how, self.closed_why)


@dataclass(frozen=True, kw_only=True)
class _Mail(_Common):
    status: str = ""
    """A need is open, resolved, declined or withdrawn; a message is queued or delivered."""
    queued: bool = False
    """It has not yet reached its recipient."""
    wakes: bool = False
    via: str = ""
    cites: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Request(_Common):
    kind: ClassVar[Literal["request"]] = "request"
    outcome: str = ""
    """Its turn's closing words."""
    turn: str = ""
    origin: str = ""

    @property
    def detail(self) -> str:
        return self.outcome

    @property
    def is_automatic(self) -> bool:
        return self.origin == "system"


@dataclass(frozen=True, kw_only=True)
class Edit(_OnABranch):
    """Its text is its path."""

    kind: ClassVar[Literal["edit"]] = "edit"
    path: str = ""
    tool: str = ""
    op: str = ""
    patch: str = ""
    """Large, so only reads that say so fill it in."""
    worktree: str = ""
    inferred: bool = False
    only_comments: bool = False
    undone: bool = False
    """Its turn was rewound, and the file restored."""


@dataclass(frozen=True, kw_only=True)
class Decision(_Statement):
    """Or a convention, which holds on every branch, and may be for one role."""

    kind: ClassVar[Literal["decision"]] = "decision"
    reason: str = ""
    topic: str = ""
    when: tuple[str, ...] = ()
    """Requests at which it will be needed."""
    replaces: str = ""
    first_ref: str = ""
    """If it comes from a transcript: its ref in the graph that first recorded it."""
    drawn: bool = False
    """It is a note: a model drew it from a session, and nobody has confirmed it."""
    quote: str = ""
    """The words in the session that support a note."""
    names: tuple[str, ...] = ()
    """The identifiers in a note that the code had."""
    turn: str = ""
    """The reading of its session that gave a note."""
    origin: str = ""
    """The client from whose own memory a note was taken."""

    @property
    def detail(self) -> str:
        return self.reason

    @property
    def is_note(self) -> bool:
        return self.drawn

    @property
    def noun(self) -> str:
        if self.drawn:
            return "noted rule" if self.subkind == "convention" else "note"
        return super().noun


@dataclass(frozen=True, kw_only=True)
class Passage(_Statement):
    """Sentences that were said in a session, or a commit's message."""

    kind: ClassVar[Literal["passage"]] = "passage"
    cites: tuple[str, ...] = ()
    """The edit that wrote a comment."""
    undone: bool = False
    """For one reader, like its branch: its turn's last edit was rewound."""


@dataclass(frozen=True, kw_only=True)
class Need(_Mail, _OnABranch):
    kind: ClassVar[Literal["need"]] = "need"
    resolution: str = ""
    closed_at: int | None = None
    closed_by: str = ""
    first_ref: str = ""

    @property
    def detail(self) -> str:
        return self.resolution

    @property
    def ending(self) -> Ending | None:
        at = self.closed_at
        return None if at is None else Ending(at, self.closed_by, self.status, self.resolution)


@dataclass(frozen=True, kw_only=True)
class Message(_Mail):
    kind: ClassVar[Literal["message"]] = "message"
    reply_to: str = ""
    facts: tuple[str, ...] = ()
    """What a notice is worded from on delivery: its name, and then KEY=VALUE for each fact."""


Record = Request | Edit | Decision | Need | Message | Passage
"""Testing `kind` tells mypy which."""
Mail = Need | Message
Statement = Decision | Passage
Branched = Edit | Decision | Need | Passage
AnyKind = TypeVar("AnyKind", bound=Record)
AnyMail = TypeVar("AnyMail", bound=Mail)


class Placer(Protocol):
    """Fills in `elsewhere` and `in_clone` for one reader."""

    def __call__(self, record: AnyKind, /) -> AnyKind: ...


TYPES: dict[Kind, type[Record]] = {each.kind: each for each in get_args(Record)}
DEFAULTS = {kind: {f.name: f.default for f in fields(each)} for kind, each in TYPES.items()}
BLANK = {name: default for each in DEFAULTS.values() for name, default in each.items()}


def record_from(data: Mapping[str, Any]) -> Record:
    return TYPES[data["kind"]].from_json(data)


def only(kind: type[AnyKind], records: Iterable[Record]) -> list[AnyKind]:
    return [record for record in records if isinstance(record, kind)]
