"""What hubs say to each other. All of it is checked on arrival, and unknown fields are ignored."""

from pathlib import PurePosixPath
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from handoff_tui import refs
from handoff_tui.events import FAR_FUTURE, STORED_TEXT_LIMIT, State
from handoff_tui.redaction.redact import redact
from handoff_tui.text import printable

LONGEST = 500_000
"""Characters in one change or message."""
FORGOTTEN = "forgotten:"


def _inside_the_project(path: str) -> str:
    if not is_shareable(path):
        raise ValueError("not a path in the repository")
    return path


def is_shareable(path: str) -> bool:
    is_plain = 0 < len(path) <= 1_000 and printable(path) == path and "\n" not in path
    return is_plain and not path.startswith(("/", "~/")) and ".." not in PurePosixPath(path).parts


Id = Annotated[str, Field(pattern=r"^[^\s\x00-\x1f]{0,200}$")]
Word = Annotated[str, Field(pattern=r"^[\w .:-]{0,100}$")]
Name = Annotated[str, Field(min_length=1, max_length=70)]
Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f-\x9f]{0,250}$")]
Text = Annotated[str, Field(max_length=STORED_TEXT_LIMIT + 1_000)]
Path = Annotated[str, AfterValidator(_inside_the_project)]
Time = Annotated[int, Field(ge=0, lt=FAR_FUTURE)]
Place = Annotated[int, Field(ge=0, lt=2**53)]


class _Said(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)


class Member(_Said):
    change: Literal["member"] = "member"
    letter: Annotated[str, Field(pattern=f"^[{refs.MACHINE_LETTERS}]{{1,3}}$")]
    machine: Id
    """Random: it says nothing of the machine."""
    person: Name
    has_left: bool = False
    remotes: Annotated[tuple[Id, ...], Field(max_length=20)] = ()
    """See `team/choosing.py`."""


class Made(_Said):
    change: Literal["made"] = "made"
    id: Annotated[Id, Field(min_length=1)]
    ref: Annotated[str, Field(pattern=rf"^[a-z][0-9]{{1,12}}[{refs.MACHINE_LETTERS}]{{1,3}}$")]
    at: Time
    role: Name
    text: Text
    session: Id = ""
    request: Id = ""
    turn: Id = ""
    agent: Id = ""
    replaces: Id = ""
    reply_to: Id = ""
    subkind: Literal["", "decision", "convention", "message", "resolution"] = ""
    origin: Literal["", "person", "command", "peer", "system"] = ""
    op: Literal["", "create", "update", "delete"] = ""
    tool: Word = ""
    source: Word = ""
    client: Word = ""
    head: Annotated[str, Field(pattern="^[0-9a-f]{0,64}$")] = ""
    branch: Line = ""
    topic: Line = ""
    reason: Text = ""
    outcome: Text = ""
    patch: Text = ""
    files: Annotated[tuple[Path, ...], Field(max_length=200)] = ()
    when: Annotated[tuple[Line, ...], Field(max_length=10)] = ()
    drawn: bool = False
    imported: bool = False
    inferred: bool = False
    only_comments: bool = False
    to: Name | None = None
    queued: bool = False
    is_placed: bool = False
    """Its recipient's machine is settled, so no other may take it."""


class Closed(_Said):
    change: Literal["closed"] = "closed"
    id: Id
    at: Time
    by: Name
    how: Literal["replaced", "retracted", "resolved", "declined", "withdrawn"]
    why: Text = ""
    is_passage: bool = False
    successor: Id = ""


class Claimed(_Said):
    """A need for anyone has an owner."""

    change: Literal["claimed"] = "claimed"
    id: Id
    role: Name
    machine: Id = ""


class Taken(_Said):
    """One of the recipient's machines has the mail."""

    change: Literal["taken"] = "taken"
    id: Id
    machine: Id


class Delivered(_Said):
    change: Literal["delivered"] = "delivered"
    id: Id


class Answered(_Said):
    change: Literal["answered"] = "answered"
    id: Id
    outcome: Text


class Dropped(_Said):
    """With no time, the decision's branch has turned up again."""

    change: Literal["dropped"] = "dropped"
    id: Id
    at: Time | None = None


class Landed(_Said):
    """The decision's branch has been merged. Its author's hub knows, since it has the patches."""

    change: Literal["landed"] = "landed"
    id: Id
    base: Line


class Forgotten(_Said):
    change: Literal["forgotten"] = "forgotten"
    id: Annotated[Id, Field(min_length=1)]
    by: Annotated[str, Field(max_length=70)] = ""


Update = Closed | Claimed | Taken | Delivered | Answered | Dropped | Landed
Change = Member | Made | Update | Forgotten


class Ring(_Said):
    """The log has grown. A small growth comes along, so that no hub need ask for it."""

    message: Literal["ring"] = "ring"
    start: Place
    previous: Id
    stamp: Id
    count: Place
    bodies: list[str] = []

    @property
    def end(self) -> int:
        return self.start + self.count


class LiveRole(_Said):
    name: Name
    state: State
    seconds: Annotated[int, Field(ge=0, lt=10**9)]
    """In that state. No machine's clock is trusted."""
    client: Word
    branch: Line = ""
    doing: Annotated[Line, AfterValidator(redact)] = ""


class Lease(_Said):
    """Who is running on one machine. It is never stored, and lapses unless it is repeated."""

    message: Literal["lease"] = "lease"
    machine: Id
    person: Name
    roles: Annotated[list[LiveRole], Field(max_length=100)] = []
    is_hello: bool = False
    is_goodbye: bool = False


class Outgoing(NamedTuple):
    id: str
    """The server keeps only the first change with an id."""
    target: str
    body: str
    blanks: str = ""
    """The record whose changes lose their bodies."""


def outgoing(change: Change, salt: str = "") -> Outgoing:
    body = change.model_dump_json(exclude_defaults=True)
    body = f'{{"change":"{change.change}",{body[1:]}'
    if isinstance(change, Member):
        return Outgoing(f"member:{change.letter}{salt}", "-", body)
    if isinstance(change, Forgotten):
        return Outgoing(f"{FORGOTTEN}{change.id}", "-", body, change.id)
    return Outgoing(f"{change.change}:{change.id}{salt}", change.id, body)


_CHANGES: TypeAdapter[Change] = TypeAdapter(Annotated[Change, Field(discriminator="change")])
_MESSAGES: TypeAdapter[Ring | Lease] = TypeAdapter(
    Annotated[Ring | Lease, Field(discriminator="message")]
)


def read_change(body: object) -> Change | None:
    try:
        is_text = isinstance(body, str) and len(body) <= LONGEST
        return _CHANGES.validate_json(str(body)) if is_text else None
    except ValidationError:
        return None


def read_message(text: str) -> Ring | Lease | None:
    try:
        return _MESSAGES.validate_json(text) if len(text) <= LONGEST else None
    except ValidationError:
        return None
