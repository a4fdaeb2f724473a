"""The kinds of record, as they are written, read and sent between processes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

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


@dataclass(frozen=True, kw_only=True)
class _Request:
    outcome: str = ""
    """Its turn's closing words."""
    turn: str = ""
    origin: str = ""


@dataclass(frozen=True, kw_only=True)
class _Edit:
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
class _Decision:
    """A passage has `files` and `source` too, and is closed and muted in the same way."""

    reason: str = ""
    topic: str = ""
    files: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    """Requests at which it will be needed."""
    replaces: str = ""
    muted: str = ""
    """Why it is no longer told, though it stands."""
    drawn: bool = False
    """It is a note: a model drew it from a session, and nobody has confirmed it."""
    quote: str = ""
    """The words in the session that support a note."""
    names: tuple[str, ...] = ()
    """The identifiers in a note that the code had."""
    source: str = ""
    """Where it was said: prompt, plan, remark, closing, commit or comment."""


@dataclass(frozen=True, kw_only=True)
class _Mail:
    """A need or a message. A convention for one role has a recipient too."""

    recipient: str = ""
    """The id of the role; `to` is its name today, filled in on reading."""
    to: str = ""
    status: str = ""
    """A need is open, resolved, declined or withdrawn; a message is queued or delivered."""
    resolution: str = ""
    queued: bool = False
    """It has not yet reached its recipient."""
    wakes: bool = False
    via: str = ""
    cites: tuple[str, ...] = ()
    reply_to: str = ""


@dataclass(frozen=True, kw_only=True)
class _Closable:
    valid_to: int | None = None
    """When a decision or passage was closed; `closed_at` is the same for a need."""
    closed_at: int | None = None
    closed_by: str = ""
    """The name of a role."""
    closed_how: str = ""
    """replaced or retracted."""
    closed_why: str = ""

    @property
    def closed(self) -> bool:
        return self.valid_to is not None or self.closed_at is not None


@dataclass(frozen=True, kw_only=True)
class _OnABranch:
    """An edit, decision or need. A convention holds on every branch."""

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
        """Nothing for what is plain fact to the reader."""
        if self.dropped_at:
            return f"tried on {self.branch}, never merged"
        there = {None: "", True: ", which is in this clone", False: ", which is not in this clone"}
        return f"on branch {self.elsewhere}{there[self.in_clone]}" if self.elsewhere else ""


@dataclass(frozen=True, kw_only=True)
class _InATeam:
    person: str = ""
    """Whose it is, if it was made on another machine."""
    team: str = ""
    """The graph that it came from."""
    serial: str = ""
    """The ref that it would have had here, if its own ends in a machine's letter."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Record(_InATeam, _OnABranch, _Closable, _Mail, _Decision, _Edit, _Request):
    """Every kind has one shape in the log and in JSON. Parts that do not apply keep defaults."""

    id: str
    kind: Kind
    at: int
    text: str
    """An edit's text is its path."""
    ref: str = ""
    seq: int = 0
    author: str = ""
    """The id of the role; `role` is its name today, filled in on reading."""
    role: str = ""
    session: str = ""
    request: str = ""
    """The id of the request behind this record; for a machine's prompt, the person's last one."""
    imported: bool = False
    agent: str = ""
    """The subagent that wrote a decision, if one did."""
    first_ref: str = ""
    """For a decision or need from a transcript: its ref in the graph that first recorded it."""
    subkind: str = ""
    """The node's own `kind`. For a decision: decision or convention. For a message: message,
    resolution, or from the coordinator notice, overlap, topic, branch or digest."""

    @property
    def noun(self) -> str:
        """What people call it."""
        if self.drawn:
            return "noted rule" if self.subkind == "convention" else "note"
        return self.subkind or self.kind

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Record":
        known = {key: value for key, value in data.items() if key in cls.__dataclass_fields__}
        known.update({key: tuple(value) for key, value in known.items() if isinstance(value, list)})
        return cls(**known)
