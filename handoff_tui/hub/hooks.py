"""The way of a live session's event: it is recorded, moves the session's state, and is answered.

All of it runs on the lane. Whatever must be waited for is handed back to the front as a `Pause`.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from handoff_tui import events
from handoff_tui.briefing import lines, occasions
from handoff_tui.briefing.lost_turns import LostTurns
from handoff_tui.briefing.reminder import reminder
from handoff_tui.briefing.telling import AtHand, Cue, Telling, withdraw_unconfirmed
from handoff_tui.clients import known
from handoff_tui.clients.interface import Reply
from handoff_tui.graph import reads
from handoff_tui.history.following import Follower
from handoff_tui.mail import wakes
from handoff_tui.mail.waiters import Waiters
from handoff_tui.recall.queries import Query
from handoff_tui.recording.backlog import Backlog
from handoff_tui.recording.checkouts import Checkouts
from handoff_tui.recording.live_events import LiveEvents
from handoff_tui.sessions import states
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Current, Settings

# How long each waits for git. Only a hook that was given more time waits as long as a start.
_GIT_SECONDS = {"start": 1.0, "prompt": 0.25}
_VECTOR_SECONDS = 0.15
_UNHURRIED_SECONDS = 3.0
_FILES_PREPARED = 5


class Answer(NamedTuple):
    output: str = ""
    telling: Telling | None = None
    """To commit once the hook has passed the output on, or else to release."""


class Pause(NamedTuple):
    waits: list[Callable[[], object]]
    """Off the lane."""
    then: Callable[[], Answer]


@dataclass(kw_only=True)
class Hooks:
    at_hand: AtHand
    waiters: Waiters
    recording: LiveEvents
    checkouts: Checkouts
    backlog: Backlog
    follower: Follower
    lost: LostTurns
    settings: Current
    warm_up: Callable[[], object]
    """Loads what recall needs. A start can wait for that; a prompt cannot."""
    changed: Callable[[], None]

    def handle(self, variables: Mapping[str, str], payload: bytes, at: int) -> Answer | Pause:
        roster, client = self.at_hand.roster, known.of_hook(variables)
        name, event = client.hooks.parse(payload, at)
        # A client that is closed at its first dialog reports only its end, and had no session.
        if event is None or (isinstance(event, events.Ended) and not roster.find(event.session)):
            return Answer()
        process = client.hooks.process_of(variables)
        self.recording.live.recorder.project.follow_move(event.cwd or process.folder)
        since = before.session.last_at if (before := roster.members.get(event.session)) else at
        member = roster.admit(event, process)
        member.variables = process.variables or member.variables
        event, chosen = member.complete(event), self.settings.of(variables)
        try:
            self.checkouts.follow(member, event, process.folder)
            self.lost.before(member, event)
            cue = self._take(member, event, chosen, since)
            words = self._at_a_stop(member, event, chosen)
        finally:
            member.save()
            self.waiters.arm_queue(member)
            self.changed()
        render = partial(client.hooks.render, name)
        waits = self._waits(member, cue, unhurried=bool(variables.get("HANDOFF_HOOK_SECONDS")))
        if not cue:
            return Answer(render(Reply(words)))
        answer = partial(self._brief, member, chosen, cue, render)
        return Pause(waits, answer) if waits else answer()

    def end_session(self, member: Member, at: int, why: str) -> None:
        if why == "killed":
            withdraw_unconfirmed(member, self.at_hand.mailbox)
        self.backlog.add(member.session.process.transcript)
        self.at_hand.roster.end(member, at, why)
        self.waiters.dismiss(member.session.id)
        self.changed()

    def missed(self, name: str, session: str, at: int) -> None:
        """Bring a session's state up to an event that its hook could only leave a note of."""
        member = self.at_hand.roster.members.get(session)
        event = member.client.hooks.bare_event(name, session, at) if member else None
        if isinstance(event, events.Ended | events.Stopped | events.Paused):
            self.noticed(event)

    def noticed(self, event: events.Event) -> None:
        """The end of a turn or a session, when there is no hook to answer."""
        member = self.at_hand.roster.members.get(event.session)
        if member and event.at > member.session.last_at:
            self._take(member, event, self.settings.of(member.variables), event.at)
            member.save()
            self.changed()

    def watch_sessions(self, at: int) -> None:
        """What no hook reports: a client that was killed, or a branch switched from outside."""
        roster = self.at_hand.roster
        for member in roster.dead(at):
            if member.session.process.pid_started or not self.waiters.is_held(member):
                self.end_session(member, at, "killed")
        for member in roster.members.values():
            if member.session.state != "working":  # else its own command may be the one switching
                self.checkouts.follow_branch(member, at)
        self.lost.look(list(roster.members.values()), at)
        self.waiters.ring()

    def _take(
        self, member: Member, event: events.Event, chosen: Settings, since: int
    ) -> Cue | None:
        """Record it and follow it. Returns the occasion for a briefing, if it is one."""
        query = None
        if isinstance(event, events.Prompted):
            event, query = self._prompted(member, event)
        read = self.recording.take(member, event, chosen, since)
        is_escape = isinstance(event, events.Paused) and event.interrupted
        if is_escape and not member.client.hooks.keeps_interrupted_prompts:
            withdraw_unconfirmed(member, self.at_hand.mailbox)
        states.follow(member, event)
        cue = partial(Cue, at=event.at, agent=event.agent, read=read)
        match event:
            case events.Started():
                return cue("start")
            case events.Prompted():
                return cue("prompt", query=query)
            case events.ToolStarting() if event.intended:
                return cue("edit", edits=self.recording.intents(member, event))
            case events.ToolFinished() if member.is_owed_a_briefing and not event.agent:
                request = reads.by_id(member.store, member.session.work.intent)
                return cue(
                    "prompt", query=self.at_hand.memory.query(request.text if request else "")
                )
            case events.ToolFinished() if member.session.state != "ended":
                return cue("tool")
            case events.Ended():
                self.end_session(member, event.at, event.reason)
        return None

    def _prompted(
        self, member: Member, event: events.Prompted
    ) -> tuple[events.Event, Future[Query]]:
        if event.turn != member.session.work.turn:
            member.session.context.unconfirmed = []
        event = wakes.as_request(member, self.at_hand.mailbox, event)
        asks = event.origin != "system" or event.wake
        return event, self.at_hand.memory.query(event.text if asks else "")

    def _at_a_stop(self, member: Member, event: events.Event, chosen: Settings) -> str:
        if not isinstance(event, events.Stopped) or event.agent:
            return ""
        return self.waiters.prolong(member) or reminder(member, event, chosen)

    def _waits(
        self, member: Member, cue: Cue | None, *, unhurried: bool
    ) -> list[Callable[[], object]]:
        """Sets git to work on what will be asked next, and returns what is worth waiting for."""
        session, histories = member.session, self.at_hand.histories
        patience = _GIT_SECONDS.get(cue.occasion, 0) if cue else 0
        patience = _GIT_SECONDS["start"] if patience and unhurried else patience
        waits: list[Callable[[], object]] = []
        if not (cue and cue.edits):  # git's answer would be too late, and the edit's end asks too
            waits += filter(None, [self.follower.glance(session.branch, patience)])
        member.branching = self.follower.branching
        if not cue:
            return []
        for path in cue.read[:_FILES_PREPARED]:
            lines.history_of(histories, session.worktree, path)
        if unhurried and cue.edits:
            edits = [edit for edit in cue.edits if edit.patch][:_FILES_PREPARED]
            found = (lines.history_of(histories, edit.root, edit.path) for edit in edits)
            if unread := [history for history in found if history and not history.done()]:
                waits.append(partial(wait, unread, _UNHURRIED_SECONDS))
        if cue.query and (memory := self.at_hand.memory).loader.is_behind:
            seconds = _UNHURRIED_SECONDS if unhurried else _VECTOR_SECONDS
            waits.append(partial(memory.embed_for, cue.query, seconds))
        return [*waits, self.warm_up] if cue.occasion == "start" else waits

    def _brief(
        self, member: Member, chosen: Settings, cue: Cue, render: Callable[[Reply], str]
    ) -> Answer:
        member.branching = self.follower.branching
        telling = occasions.compose(self.at_hand, member, chosen, cue)
        if cue.occasion == "prompt":
            member.may_have_rewound = member.is_owed_a_briefing = False
        if not telling.lines:
            telling.commit(self.at_hand.mailbox)
            return Answer()
        telling.reserve()
        reply = telling.reply()
        if cue.occasion == "start":
            mistakes = (f"handoff: {each}" for each in self.settings.mistakes(member.variables))
            reply = replace(reply, shown="\n".join(filter(None, [reply.shown, *mistakes])))
            member.missed_its_start = not render(reply)
        return Answer(render(reply), telling)
