"""One briefing while it is put together, and what follows once the session has it."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

from handoff_tui import wording
from handoff_tui.clients.interface import Client, Reply
from handoff_tui.events import REPLY_LIMIT, derive_id, now
from handoff_tui.graph import learned
from handoff_tui.graph.branches import DROPPED
from handoff_tui.graph.store import Role, Store
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.reasons.commit_reasons import Histories
from handoff_tui.recall.memory import Memory
from handoff_tui.recall.queries import Query
from handoff_tui.records import Branched, Edit, Mail, Record
from handoff_tui.sessions.roster import Intent, Member, Roster
from handoff_tui.settings import Settings
from handoff_tui.text import count

_CLOSING_ROOM = 160
_UNEXPLAINED, _UNEXPLAINED_OF_A_REQUEST = 30, 3
_HELD = (
    "This is not an error: handoff held this edit once, so that you know the following first. "
    f"Adjust the edit if you need to, or repeat it and it will go through. {wording.FRAME}"
)


@dataclass(frozen=True)
class AtHand:
    """The parts of the hub that briefings draw on."""

    roster: Roster
    mailbox: Mailbox
    memory: Memory
    histories: Histories


@dataclass(frozen=True)
class Cue:
    """What a session has just done, or is about to."""

    occasion: str
    """A key of `OCCASIONS`."""
    at: int
    agent: str = ""
    query: Future[Query] | None = None
    """Of its prompt."""
    read: Sequence[str] = ()
    edits: Sequence[Intent] = ()
    about: Role | None = None
    """The role that `catch_up` asks about."""


@dataclass
class Telling:
    at_hand: AtHand
    member: Member
    settings: Settings
    cue: Cue
    via: str
    """How the graph says that it was told: start, prompt, tool, read, edit, hold or catch_up."""
    budget: int
    heading: str = f"[handoff] {wording.FRAME}"
    left_out: Counter[str] = field(default_factory=Counter)
    """What did not fit, by the noun for it."""
    commits: list[str] = field(default_factory=list)
    """The shas of those whose message it quotes."""
    explained: set[str] = field(default_factory=set)
    """The files of an edit for whose lines a decision or note was found."""
    unexplained: list[Edit] = field(default_factory=list)
    """Others' edits that it tells before their reason is known."""
    settled: set[str] = field(default_factory=set)
    """The ids of such edits, told earlier, of which there is no more to tell."""
    lines: list[str] = field(default_factory=list)
    lessons: dict[str, str] = field(default_factory=dict)
    """For each record told, by id, how it was told."""
    mail: list[Mail] = field(default_factory=list)
    cursor: int | None = None
    hold: bool = False
    _spent: int = 0
    _size: int = 0
    decided_stamp: int | None = None
    """Set if it has all the corrections and subagents' decisions that were due."""
    _part: tuple[str, int] | None = None
    company: list[str] | None = None
    """Set if it names all the roles that are new in the session's checkout."""

    @property
    def agent(self) -> str:
        return self.cue.agent

    @property
    def store(self) -> Store:
        return self.member.store

    @property
    def client(self) -> Client:
        return self.member.client

    @property
    def room(self) -> int:
        return self.budget - len(self.heading) - _CLOSING_ROOM - self._spent

    @property
    def may_hold(self) -> bool:
        is_attended = not self.member.session.process.headless
        return self.cue.occasion == "edit" and self.settings.hold_edits and is_attended

    def hold_if_allowed(self) -> None:
        """Context given before an edit reaches the model only with its result, which is late."""
        if self.may_hold:
            self.hold, self.via, self.heading = True, "hold", _HELD

    def knows(self, record: Record) -> bool:
        if record.id in self.lessons or record.id in self.member.known_to(self.agent):
            return True
        session = self.member.session
        # A session knows its own words, until compaction takes them, but not its subagents'.
        is_own = record.session == session.id and record.agent == self.agent
        return is_own and not session.context.epoch and record.request not in session.work.rewound

    @property
    def _most(self) -> int:
        """All that one reply may hold, mail included."""
        limit = self.client.hooks.context_limit
        return min(limit, REPLY_LIMIT) if self.cue.occasion == "catch_up" else limit

    def add(self, line: str, *records: Record, via: str = "") -> bool:
        """Add the line if it fits, and note the records as told."""
        size, fixed = self.client.hooks.width(line) + 3, len(self.heading) + _CLOSING_ROOM
        if fixed + self._spent + size > self.budget or fixed + self._size + size > self._most:
            return False
        self._spent += size
        self._append(line, size, records, via)
        return True

    def add_mail(self, line: str, record: Mail, *cited: Record) -> bool:
        """Mail is outside the budget. What is too long for any briefing comes in parts."""
        if begun := self.member.told_of.get(record.id, 0):
            line = "continued: " + wording.in_full(replace(record, text=record.text[begun:]))
        size = self.client.hooks.width(line) + 3
        room = self._most - len(self.heading) - _CLOSING_ROOM - self._size
        if size > room:
            if not self.lines:
                self._add_part(record, begun, room)
            return False
        self._append(line, size, (record, *cited), "")
        self.mail.append(record)
        return True

    def _add_part(self, record: Mail, begun: int, room: int) -> None:
        def line(end: int) -> str:
            part = wording.in_full(replace(record, text=record.text[begun:end]))
            return f"{'continued: ' if begun else ''}{part} The rest of it comes next."

        ends = range(begun, len(record.text))
        end = begun + bisect(ends, room - 3, key=lambda end: self.client.hooks.width(line(end))) - 1
        self._append(line(end), room, (), "")
        self._part = record.id, end

    def close(self) -> None:
        """With the count of what was left out, which alone is not worth a briefing."""
        counted = [count(number, noun) for noun, number in self.left_out.items() if number > 0]
        if counted and (self.lines or (+self.left_out).keys() - {"decision", "edit"}):
            line = f"Not shown: {', '.join(counted)}. The catch_up tool has them."
            self.lines.append(line[: _CLOSING_ROOM - 1])

    @property
    def text(self) -> str:
        return "\n".join([self.heading, *self.lines]) if self.lines else ""

    def reply(self) -> Reply:
        return Reply(self.text, wording.for_person(self.mail), self.hold)

    def reserve(self) -> None:
        """Keep a hook that races this one from telling the same things."""
        self.member.known_to(self.agent).update(self.lessons, self.commits)
        self.member.taking.update(self.lessons)

    def release(self) -> None:
        """The hook gave up before it passed the text on."""
        self.member.known_to(self.agent).difference_update(self.lessons, self.commits)
        self.member.taking.difference_update(self.lessons)

    def commit(self, mailbox: Mailbox) -> None:
        member, session = self.member, self.member.session
        member.taking.difference_update(self.lessons)
        before = session.context.cursor
        session.context.cursor = max(before, self.cursor or 0)
        if self.decided_stamp is not None:
            member.decided_stamp = self.decided_stamp
        if self.company is not None:
            session.context.company = self.company
        if self._part:
            member.told_of[self._part[0]] = self._part[1]
        if not self.agent and (self.unexplained or self.settled):
            self._keep_unexplained()
        if self.agent or not self.lines:
            return member.save()
        at, delivered = now(), [record.id for record in self.mail]
        briefing_id = derive_id("briefing", session.id, str(at), self.text)
        if self.via == "prompt":
            session.context.unconfirmed = [*session.context.unconfirmed, briefing_id]
        briefing = {"id": briefing_id, "at": at, "via": self.via, "epoch": session.context.epoch}
        briefing |= {"text": self.text, "size": len(self.text), "cursor": before, "mail": delivered}
        briefing |= {"commits": self.commits} if self.commits else {}
        lessons = [{"id": record_id, "via": via} for record_id, via in self.lessons.items()]
        learned.save(member.store, session, briefing, lessons)
        member.was_saved("unconfirmed")
        member.rung.update(delivered)
        for record in self.mail:
            mailbox.remove(record)
            member.told_of.pop(record.id, None)
            if self.via == "catch_up":
                member.caught_up.add(record.id)
        return member.save()

    def _keep_unexplained(self) -> None:
        """A few of each request, so that one that changed many files crowds out no other."""
        context, of_request = self.member.session.context, Counter[str]()
        kept = [key for key in context.unexplained if key not in self.settled]
        for edit in (edit for edit in self.unexplained if edit.id in self.lessons):
            of_request[edit.request] += 1
            if edit.id not in kept and of_request[edit.request] <= _UNEXPLAINED_OF_A_REQUEST:
                kept.append(edit.id)
        context.unexplained = kept[-_UNEXPLAINED:]

    def _append(self, line: str, size: int, records: tuple[Record, ...], via: str) -> None:
        self._size += size
        self.lines.append(f"- {line}")
        for position, record in enumerate(records):
            usual = DROPPED if isinstance(record, Branched) and record.dropped_at else self.via
            self.lessons.setdefault(record.id, via if via and not position else usual)


def withdraw_unconfirmed(member: Member, mailbox: Mailbox) -> None:
    """Esc before the model's first output drops the prompt, and our briefing with it."""
    withdraw(member, mailbox, member.session.context.unconfirmed)


def withdraw(member: Member, mailbox: Mailbox, briefings: list[str]) -> None:
    session = member.session
    if briefings:
        session.context.cursor = learned.withdraw(member.store, session, briefings)
        session.context.unconfirmed, member.decided_stamp = [], -1
        member.forget_cached()
        mailbox.reload()
