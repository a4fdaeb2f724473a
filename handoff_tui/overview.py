"""The team at a glance. Each part is read again only after a change that touched it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, TypeVar

from handoff_tui.clients import known
from handoff_tui.graph import log_reads, reads, sessions
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store
from handoff_tui.history.log_pages import passed_on
from handoff_tui.lane import Lane
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.mail.waiters import Waiters
from handoff_tui.protocol import topics
from handoff_tui.protocol.reading_calls import RoleState
from handoff_tui.protocol.shapes import Tie
from handoff_tui.protocol.task_calls import TaskState
from handoff_tui.records import PERSON, Decision, Mail, Message, Need, Request
from handoff_tui.sessions import assignments, roles
from handoff_tui.sessions.roster import Roster
from handoff_tui.shortening import unmarked
from handoff_tui.tasks.progress import Progress
from handoff_tui.text import one_line

T = TypeVar("T")

_RECENT = 100


class Overview:
    """Off the lane."""

    def __init__(
        self, roster: Roster, mailbox: Mailbox, waiters: Waiters, progress: Progress, lane: Lane
    ) -> None:
        self._store, self._roster, self._mailbox = roster.store, roster, mailbox
        self._waiters, self._progress, self._lane = waiters, progress, lane
        self._keeping = True
        self._kept: dict[object, tuple[int, Any]] = {}
        self._answers: tuple[object, dict[str, str]] = None, {}

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """Meanwhile nothing is kept, so that every query is really made."""
        self._keeping = False
        try:
            yield
        finally:
            self._keeping = True

    def sessions(self) -> list[Session]:
        """Live ones as they came, new tasks', the last of ended roles, then teammates'."""
        ended = self._read(sessions.last_of_named_roles, topics.ROLES)
        members = self._roster.members
        live = self._lane(lambda: {m.session.role: deepcopy(m.session) for m in members.values()})
        last = {s.role: s for s in ended if s.role in self._store.roles} | live
        new = (
            assignments.unstarted(self._store, role, last.get(role))
            for role in self._read(assignments.unfinished, topics.TASKS)
            if role not in live
        )
        own = live | {session.role: session for session in new if session}
        return [*own.values(), *(s for s in last.values() if s.role not in own), *self._teammates()]

    def roles(self, *, afresh: bool = False) -> list[RoleState]:
        """With `afresh` git is asked now. Otherwise it is as it was last seen."""
        if afresh:
            self._progress.look(self.sessions(), afresh=True)
        listed = self.sessions()
        shown = [(s, self._progress.state(s)) for s in listed if self._progress.is_shown(s)]
        found = self._lane(lambda: [self._state(*each) for each in shown])
        resting = tuple(role["request"] for role in found if role["state"] == "idle")
        if self._answers[0] != (asked := (resting, self._store.stamp(topics.OUTCOMES))):
            requests = reads.each(self._store, Request, resting)
            self._answers = asked, {r.id: one_line(unmarked(r.outcome), 200) for r in requests}
        for role in found:
            role["answer"] = self._answers[1].get(role["request"], "")
        return found

    def persons_mail(self) -> list[Mail]:
        person = roles.find(self._store, PERSON)
        return self._lane(self._mailbox.waiting_for, person.id) if person else []

    def open_needs(self) -> list[Need]:
        return self._read(reads.open_needs, "need", topics.CLOSINGS, topics.MAIL)

    def decisions(self) -> list[Decision]:
        return self._read(_standing_decisions, "decision", topics.CLOSINGS)

    def ties(self) -> list[Tie]:
        needs = self.open_needs()[:_RECENT] + self._read(_closed_needs, topics.CLOSINGS)
        return [
            *(Tie("need", n.role, n.to, (n.ref,), n.at, int(not n.closed)) for n in needs),
            *self._read(_message_ties, "message", topics.MAIL),
            *self._read(_learned_ties, topics.BRIEFINGS),
        ]

    def _read(self, read: Callable[[Store], T], *watched: str) -> T:
        stamp, kept = self._store.stamp(*watched), self._kept.get(read)
        if not (kept and self._keeping) or kept[0] != stamp:
            kept = self._kept[read] = stamp, read(self._store)
        found: T = kept[1]
        return found

    def _teammates(self) -> Iterator[Session]:
        for key, mate in self._store.teammates.items():
            if role := self._store.roles.get(key):
                own = {"id": "", "role": key, "started_at": 0, "last_at": mate.state_at}
                yield Session.of(own | mate._asdict() | {"person": role.person})

    def _state(self, session: Session, task: TaskState) -> RoleState:
        member = self._roster.members.get(session.id)
        return {
            **task,
            "id": session.role,
            "name": self._store.name_of(session.role),
            "session": session.id,
            "client": session.client,
            "state": session.state,
            "state_at": session.state_at,
            "detail": session.detail,
            "doing": session.work.doing,
            "last_at": session.last_at,
            "branch": session.branch,
            "worktree": session.worktree,
            "pane": session.process.pane,
            "tmux_socket": session.process.tmux_socket,
            "headless": session.process.headless,
            "scripted": session.process.scripted,
            "pid": session.process.pid,
            "queued": len(self._mailbox.waiting_for(session.role)),
            "wakeable": session.id in self._waiters,
            "not_woken": self._waiters.replies.obstacle(member) or member.not_woken
            if member
            else "",
            "request": session.work.request,
            "unseen": session.state == "idle" and session.work.request not in ("", session.seen),
            "answer": "",
            "waking": known.named(session.client).hooks.waking,
            "person": session.person or "",
        }


def _standing_decisions(store: Store) -> list[Decision]:
    return [decision for decision in reads.latest(store, Decision, 12) if not decision.closed]


def _closed_needs(store: Store) -> list[Need]:
    return [need for need in reads.latest(store, Need, 5) if need.closed]


def _message_ties(store: Store) -> list[Tie]:
    pairs = defaultdict(list)
    for message in reads.latest(store, Message, _RECENT):
        if message.subkind != "resolution":  # the need's own edge shows that
            pairs[message.role, message.to].append(message)
    return [
        Tie("message", *pair, tuple(m.ref for m in sent), sent[0].at, sum(m.queued for m in sent))
        for pair, sent in pairs.items()
    ]


def _learned_ties(store: Store) -> list[Tie]:
    pairs = defaultdict(list)
    for lesson in log_reads.lessons(store, [row[0] for row in log_reads.briefings(store, _RECENT)]):
        if passed_on(lesson):
            pairs[store.name_of(lesson.author), store.name_of(lesson.learner)].append(lesson)
    return [
        Tie("learned", *pair, tuple(dict.fromkeys(x.ref for x in lessons)), lessons[0].at)
        for pair, lessons in pairs.items()
    ]
