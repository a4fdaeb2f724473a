"""The live sessions: which role each one holds, and what state it is in."""

import time
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import psutil

from handoff_tui import events
from handoff_tui.clients import known
from handoff_tui.clients.interface import Client, Completer, Process
from handoff_tui.graph import learned, reads, sessions, writes
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Role, Store
from handoff_tui.history.branching import Branching
from handoff_tui.reasons.phrases import Difference, difference
from handoff_tui.recall.queries import Query
from handoff_tui.records import AnyKind, Decision
from handoff_tui.sessions import roles

_CLEAR_MILLISECONDS = 30_000
_UNWATCHED_MILLISECONDS = 3_600_000
_SAME_PROCESS = ("clear", "resume", "fork")


@dataclass(frozen=True)
class Intent:
    """What a tool call is about to do to one file."""

    path: str
    """As the graph has it."""
    root: str
    """Of its checkout; empty for a file outside the project."""
    patch: str

    @cached_property
    def change(self) -> Difference:
        return difference(self.patch)


@dataclass
class Task:
    """What briefings keep at hand about a session's last request that had a subject."""

    query: Query | None = None
    decisions: list[Decision] = field(default_factory=list)
    """Those that bear on it."""
    passages_told: int = 0
    commits_told: int = 0


class Handover(NamedTuple):
    """A role that is moving to another session. For that long, two sessions hold it."""

    at: int
    until: float
    paths: list[str]
    """The files that git says it has changed."""


class Member:
    """A session, and what the hub keeps at hand for it. A restart rebuilds that from the graph."""

    def __init__(self, store: Store, session: Session) -> None:
        self.store = store
        self.session = session
        self.agent_told: dict[str, set[str]] = {}
        self.taking: set[str] = set()
        """Mail and corrections in a reply that the hook has not yet acknowledged."""
        self.rung: set[str] = set()
        """Mail that was handed over once; after Esc it waits for the next prompt."""
        self.ringing_until = 0.0
        self.not_promptable: set[str] = set()
        """The person's messages that could not be given to it as a prompt, and go as mail."""
        self.leaving_until = 0.0
        self.variables: Mapping[str, str] = {}
        """Those of its last hook, which may hold settings of its own."""
        self.told_of: dict[str, int] = {}
        """For mail too long for one briefing: how much of it has been told."""
        self.caught_up: set[str] = set()
        """The mail that `catch_up` has given it whole."""
        self.unexplained_stamp: Hashable = None
        """The graph's state when nothing new was known of the edits in `unexplained`."""
        self.unanswered: list[Intent] = []
        """Its own edits for which the reason of their lines could not be told beforehand."""
        self.decided_stamp = -1
        """`Store.stamp` of decisions when it last heard all that it was owed of them."""
        self.not_woken = ""
        """Why mail that would wake it is waiting."""
        self.may_have_rewound = False
        """Its next prompt may follow a rewind, which can be seen only afterwards."""
        self.missed_its_start = False
        """Its client takes no context at that kind of start, so the next briefing has it."""
        self.is_owed_a_briefing = False
        """Its last prompt did follow one, so that briefing may have left things out."""
        self.task = Task()
        self.branching = Branching(store)
        """The branches as of its last hook."""
        self._saved = session.values()

    @property
    def name(self) -> str:
        return self.store.name_of(self.session.role)

    @property
    def client(self) -> Client:
        return known.named(self.session.client)

    @property
    def is_handing_over(self) -> bool:
        """Its role's mail waits for the session that takes over."""
        return time.monotonic() < self.leaving_until

    def complete(self, event: events.Event) -> events.Event:
        """With the ids that its client's hooks leave out."""

        def stored(ids: Iterable[str]) -> set[str]:
            taken = writes.known_ids(self.store, [*ids])
            # A hook sends its event again if the hub dies before it answers.
            return taken - {r.id for r in reads.by_ids(self.store, taken) if r.at == event.at}

        return self._completer.complete(event, self.session.work.turn, stored)

    @cached_property
    def _completer(self) -> Completer:
        return self.client.hooks.completer()

    @cached_property
    def told(self) -> set[str]:
        return learned.told(self.store, self.session)

    @cached_property
    def files(self) -> set[str]:
        """The files it has read or edited."""
        return sessions.files_seen(self.store, self.session.id)

    def placed(self, record: AnyKind) -> AnyKind:
        """The record as it stands to this session's checkout."""
        return self.branching.seen_from(self.session.worktree, self.session.branch, record)

    def known_to(self, agent: str) -> set[str]:
        """A subagent has a context of its own."""
        return self.agent_told.setdefault(agent, set()) if agent else self.told

    def forget_cached(self) -> None:
        self.caught_up.clear()
        for name in ("told", "files"):
            self.__dict__.pop(name, None)

    def set_state(self, state: events.State, at: int, detail: str = "") -> None:
        if self.session.state != state:
            self.session.state, self.session.state_at = state, at
        self.session.detail = detail
        self.session.ended_at = at if state == "ended" else None

    def save(self) -> None:
        values = self.session.values()
        changes = {name: value for name, value in values.items() if value != self._saved[name]}
        # These two change on every hook, and a restart does no harm with older values.
        if (
            changes.keys() - {"last_at", "cursor"}
            or self.session.last_at - self._saved["last_at"] > 5_000
        ):
            sessions.update(self.store, self.session.id, changes)
            self._saved = values

    def was_saved(self, name: str) -> None:
        """Another write has stored this field."""
        self._saved[name] = self.session.values()[name]


class Roster:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.members: dict[str, Member] = {}
        self._handovers: dict[str, Handover] = {}
        self.reload()

    def reload(self) -> None:
        before = self.members
        self.members = {s.id: Member(self.store, s) for s in sessions.live(self.store)}
        for key in before.keys() & self.members.keys():
            self.members[key].variables = before[key].variables

    def holding(self, role: str) -> Member | None:
        return next((m for m in self.members.values() if m.session.role == role), None)

    def begin_handover(self, role: str, handover: Handover) -> None:
        self._handovers[role] = handover
        if member := self.holding(role):
            member.leaving_until = handover.until

    def handover_of(self, role: str) -> Handover | None:
        found = self._handovers.get(role)
        return found if found and time.monotonic() < found.until else None

    def end_handover(self, role: str) -> None:
        self._handovers.pop(role, None)
        if member := self.holding(role):
            member.leaving_until = 0.0

    def beside(self, member: Member) -> list[Member]:
        """The others in its checkout."""
        here = [m for m in self.members.values() if m.session.worktree == member.session.worktree]
        return [other for other in here if other.session.role != member.session.role]

    def find(self, session: str) -> Member | None:
        """A live or ended session."""
        if session in self.members:
            return self.members[session]
        stored = sessions.find(self.store, session)
        return Member(self.store, stored) if stored else None

    def admit(self, event: events.Event, client: Process) -> Member:
        """The event's session, which joins or returns if it has to."""
        member = self.find(event.session)
        # A late tool event or Stop does not bring an ended session back.
        returns = isinstance(event, events.Started | events.Prompted)
        if not member or (returns and event.session not in self.members):
            member = self._join(event, client, member.session if member else None)
        session = member.session
        session.last_at = event.at
        session.process.transcript = event.transcript or session.process.transcript
        if returns and client.pid != session.process.pid and not client.shared:
            _attach(session, client)
        if event.title and event.title != session.title:
            session.title = event.title
            if not client.role:
                self._follow_title(member)
        return member

    def end(self, member: Member, at: int, why: str) -> None:
        member.set_state("ended", at, why)
        member.session.work.in_turn = False
        member.save()
        self.members.pop(member.session.id, None)

    def dead(self, at: int) -> list[Member]:
        return [member for member in self.members.values() if _is_dead(member.session, at)]

    def _join(self, event: events.Event, client: Process, session: Session | None) -> Member:
        source = event.source if isinstance(event, events.Started) else ""
        for member in self.dead(event.at):
            self.end(member, event.at, "killed")
        before = self._predecessor(event, client, source)
        role = self._role_for(event, client, session or before)
        if not before and source == "fork" and (name := client.role or event.title):
            original = roles.find(self.store, name)
            before = sessions.latest_of(self.store, original.id) if original else None
        is_new = session is None
        if session is None:
            last = sessions.latest_of(self.store, role.id)
            session = Session(event.session, role.id, event.at)
            session.context.cursor = last.context.cursor if last else 0
        session.role, session.title, session.imported = role.id, event.title, False
        session.state, session.state_at, session.ended_at = "idle", event.at, None
        session.detail, session.last_at = "", event.at
        if before and is_new and source == "clear":
            session.context.epoch, session.context.wakes = (
                before.context.epoch + 1,
                before.context.wakes,
            )
        _attach(session, client)
        sessions.create(self.store, session, before.id if before and is_new else "")
        if before and is_new and source == "fork":
            learned.inherit(self.store, session, before.id)
        member = self.members[session.id] = Member(self.store, session)
        return member

    def _predecessor(self, event: events.Event, client: Process, source: str) -> Session | None:
        """The session that this one follows in its process. No payload names it."""
        if client.shared or not (source in _SAME_PROCESS or (source and client.shows_one)):
            return None

        def fits(session: Session) -> bool:
            name = client.role or event.title
            role = roles.find(self.store, name) if name else None
            same_name = not role or self.store.name_of(session.role).startswith(role.name)
            same_title = bool(event.title) and event.title == session.title
            return session.process.pid == client.pid and (same_name or same_title)

        if source == "clear":
            cleared = sessions.just_cleared(self.store, event.at - _CLEAR_MILLISECONDS)
            if before := next(filter(fits, cleared), None):
                return before
        for member in reversed(list(self.members.values())):
            if (client.pid or source == "clear") and fits(member.session):
                self.end(member, event.at, source)
                return member.session
        return None

    def _role_for(self, event: events.Event, client: Process, before: Session | None) -> Role:
        name = roles.normalise(client.role) or roles.normalise(event.title)
        if client.role and (asked := roles.find(self.store, name)) and self.handover_of(asked.id):
            return asked
        earlier = self.store.roles.get(before.role) if before else None
        if earlier and before and not self.holding(earlier.id):
            asked = roles.find(self.store, name) if name else earlier
            keeps_suffix = asked is not None and earlier.name.startswith(f"{asked.name}-")
            same_title = not client.role and event.title == before.title
            if asked == earlier or keeps_suffix or same_title:
                return earlier
        if not name and earlier and earlier.named:
            name = earlier.name
        if not name:
            return roles.ensure(
                self.store, roles.made_up_name(self.store, event.session), named=False
            )
        return self._first_free(name)

    def _first_free(self, name: str) -> Role:
        candidates = (roles.ensure(self.store, each) for each in roles.with_suffixes(name))
        return next(role for role in candidates if not self.holding(role.id))

    def _follow_title(self, member: Member) -> None:
        """The person renamed the session in the client."""
        name = roles.normalise(member.session.title)
        holder = roles.find(self.store, name)
        if not name or (holder and holder.id == member.session.role):
            return
        if name in roles.RESERVED or holder:
            member.session.role = self._first_free(name).id
            sessions.create(self.store, member.session)
        else:
            roles.rename(self.store, self.store.roles[member.session.role], name)


def _attach(session: Session, client: Process) -> None:
    session.process.pid, session.process.pid_started = client.pid, _started(client.pid)
    session.client = client.client or session.client
    session.process.pane, session.process.tmux_socket = client.pane, client.tmux_socket
    session.process.headless, session.process.scripted = client.headless, client.scripted


def _is_dead(session: Session, at: int) -> bool:
    if not session.process.pid_started:
        return at - session.last_at > _UNWATCHED_MILLISECONDS
    started = _started(session.process.pid)
    return not started or abs(started - session.process.pid_started) > 3


def _started(pid: int) -> float:
    """When a living process started, on a clock that setting the time does not move; else 0."""
    try:
        process = psutil.Process(pid)
        if not pid or process.status() == psutil.STATUS_ZOMBIE:
            return 0.0
        # What psutil itself knows a process by. The public `create_time` follows the clock.
        return float(process._proc.create_time(monotonic=True))  # type: ignore[attr-defined]
    except psutil.Error:
        return 0.0
