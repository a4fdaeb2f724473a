"""What all pages share, and the requests that they send up to the app."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from textual.message import Message

from handoff_tui.project import Project
from handoff_tui.protocol import reviewing_calls, writing_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.shapes import TOLD, Briefing, Entry, Node, Tie
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.records import ANYONE, COORDINATOR, PERSON, REF_LETTERS, Decision, Mail, Record
from handoff_tui.ui.link import Link
from handoff_tui.ui.questions import Questions
from handoff_tui.ui.state import Role, Snapshot


@dataclass
class Desk:
    project: Project
    link: Link
    team: Snapshot
    questions: Questions
    say: Callable[[str], None]
    complain: Callable[[str], None]
    insist: Callable[[str], None]
    """Says it until something else is said."""
    comments: dict[str, dict["DiffLine", str]] = field(default_factory=dict)
    """By role, those of a review that have not been sent."""
    drafts: dict[str, str] = field(default_factory=dict)
    """By role, a commit message that the person has edited."""
    switch_asks: set[str] = field(default_factory=set)
    """The roles whose next client has shown a dialog before it starts."""

    def in_background(self, doing: str, job: Callable[[HubClient], str]) -> None:
        from handoff_tui.tasks import runs

        runs.leaving.clear()
        self.say(doing)
        self.link.last(job, self.say)

    def report(self, result: Noted) -> None:
        """The answer of a method that writes."""
        self.say(result["note"])

    def see(self, subject: object) -> None:
        """The person has turned to it, so its answer or its mail is no longer new."""
        if isinstance(subject, Role) and subject.unseen:
            seen = reviewing_calls.mark_seen(session=subject.session, request=subject.request)
            self.link.run(seen, lambda _: None)
        is_mail = isinstance(subject, Mail) and subject.queued and subject.to == PERSON
        if is_mail or any(mail.ref == ref_of(subject) for mail in self.team.mail):
            self.link.run(writing_calls.mark_read(refs=[ref_of(subject)]), lambda _: None)


@dataclass
class Open(Message):
    subject: object


@dataclass
class Prompt(Message):
    """Open the command line with this much typed."""

    text: str


@dataclass
class ShowInGraph(Message):
    subject: object


@dataclass
class Mute(Message):
    subject: object


@dataclass
class TypeIn(Message):
    subject: object


@dataclass(frozen=True)
class Query:
    """Cypher that the person can open, which runs it."""

    cypher: str


class Conversation(NamedTuple):
    id: str
    role: str


class DiffLine(NamedTuple):
    """A place in a review. Without a hunk, it is a whole file."""

    role: str
    path: str
    file: int
    hunk: int = -1
    place: int = 0
    number: int = 0
    text: str = ""

    @property
    def line(self) -> "DiffLine":
        """The same after other files have changed."""
        return DiffLine(self.role, self.path, 0, number=self.number, text=self.text[:1])

    @property
    def where(self) -> str:
        removed = " (a removed line)" * self.text.startswith("-")
        return f"{self.path}:{self.number}{removed}" if self.number else self.path


def ref_of(subject: object) -> str:
    if isinstance(subject, Record):
        return subject.ref
    match subject:
        case Tie(refs=(ref,)):
            return ref
        case Entry(kind=kind, key=ref) if kind != TOLD:
            return ref
        case Node(label=label, key=ref) if label == "Record" or label.lower() in REF_LETTERS:
            return ref
    return ""


def role_of(subject: object) -> str:
    """The session's role that a selection is most about."""
    names: tuple[str, ...] = ()
    match subject:
        case Role() | Node(label="Role"):
            names = (subject.name,)
        case Tie():
            names = (subject.target, subject.source)
        case _ if isinstance(subject, Record | Entry):
            names = (subject.role, subject.to)
        case Briefing() | Node() | Conversation() | DiffLine():
            names = (subject.role,)
    return next((name for name in names if name not in ("", PERSON, COORDINATOR, ANYONE)), "")


def text_of(subject: object) -> str:
    """What copying a selection gives."""
    match subject:
        case Decision():
            return subject.text + (f"\nReason: {subject.reason}" if subject.reason else "")
        case _ if isinstance(subject, Record | Entry | Briefing):
            return subject.text
        case Role() | Node():
            return subject.name
        case Tie():
            return " ".join(subject.refs)
        case Conversation():
            return subject.id
        case DiffLine():
            return f"{subject.path}:{subject.number}" if subject.number else subject.path
        case Query():
            return subject.cypher
        case dict():
            return "\t".join(map(str, subject.values()))
    return subject if isinstance(subject, str) else ""
