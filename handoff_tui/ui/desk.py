"""What all pages share, and the requests that they send up to the app."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message

from handoff_tui.project import Project
from handoff_tui.protocol.shapes import TOLD, Briefing, Entry, Node, Tie
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.records import COORDINATOR, PERSON, REF_LETTERS, Record
from handoff_tui.ui.link import Link
from handoff_tui.ui.questions import Questions
from handoff_tui.ui.state import Role, Team


@dataclass
class Desk:
    project: Project
    link: Link
    team: Team
    questions: Questions
    say: Callable[[str], None]
    complain: Callable[[str], None]

    def report(self, result: Noted) -> None:
        """The answer of a method that writes."""
        self.say(result["note"])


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


@dataclass(frozen=True)
class Query:
    """Cypher that the person can open, which runs it."""

    cypher: str


def ref_of(subject: object) -> str:
    match subject:
        case Record(ref=ref) | Tie(refs=(ref,)):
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
        case Record() | Entry():
            names = (subject.role, subject.to)
        case Briefing() | Node():
            names = (subject.role,)
    return next((name for name in names if name not in ("", PERSON, COORDINATOR)), "")


def text_of(subject: object) -> str:
    """What copying a selection gives."""
    match subject:
        case Record():
            return subject.text + (f"\nReason: {subject.reason}" if subject.reason else "")
        case Entry() | Briefing():
            return subject.text
        case Role() | Node():
            return subject.name
        case Tie():
            return " ".join(subject.refs)
        case Query():
            return subject.cypher
        case dict():
            return "\t".join(map(str, subject.values()))
    return subject if isinstance(subject, str) else ""
