"""What is done with each event from a live session, and what it is answered. All on the lane."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from handoff_tui import events
from handoff_tui.briefing import news, nudges, occasions, quotations
from handoff_tui.briefing.lost_turns import LostTurns
from handoff_tui.briefing.telling import Telling, withdraw_unconfirmed
from handoff_tui.clients import known
from handoff_tui.clients.interface import Reply
from handoff_tui.graph import reads
from handoff_tui.history.following import Follower
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.mail.waiters import Waiters
from handoff_tui.recall.passage_recall import Recall
from handoff_tui.recall.relevance import Relevance
from handoff_tui.recording.backlog import Backlog
from handoff_tui.recording.callers import Callers
from handoff_tui.recording.checkouts import Checkouts
from handoff_tui.recording.live import LiveRecorder
from handoff_tui.recording.queued_prompts import QueuedPrompts
from handoff_tui.recording.recorder import Recorder
from handoff_tui.recording.shell_edits import ShellEdits
from handoff_tui.redaction.intake import captured
from handoff_tui.sessions.roster import Member, Roster
from handoff_tui.settings import Current, Settings
from handoff_tui.text import one_line


@dataclass(frozen=True)
class Answer:
    output: str = ""
    telling: Telling | None = None
    """To commit once the hook has passed the output on, or else to release."""
    is_start: bool = False
    """A start can wait for the embedding model, off the lane; a prompt cannot."""


@dataclass(kw_only=True)
class Reactions:
    roster: Roster
    mailbox: Mailbox
    waiters: Waiters
    recorder: Recorder
    live: LiveRecorder
    queued: QueuedPrompts
    shell: ShellEdits
    checkouts: Checkouts
    callers: Callers
    backlog: Backlog
    relevance: Relevance
    recall: Recall
    follower: Follower
    lost: LostTurns
    settings: Current
    changed: Callable[[], None]

    def handle(
        self,
        variables: Mapping[str, str],
        payload: bytes,
        at: int,
    ) -> Answer:
        client = known.of_hook(variables)
        name, event = client.hooks.parse(payload, at)
        if event is None:
            return Answer()
        process = client.hooks.process_of(variables)
        self.recorder.project.follow_move(event.cwd or process.folder)
        before = self.roster.members.get(event.session)
        since = before.session.last_at if before else at
        member = self.roster.admit(event, process)
        member.variables = process.variables or member.variables
        event, chosen = member.complete(event), self.settings.of(variables)
        quotations.follow_setting(member, chosen)
        try:
            self.checkouts.follow(member, event, process.folder)
            member.standing = self.follower.glance(
                member.session.branch,
                waiting=isinstance(event, events.Started | events.Prompted),
                unhurried=isinstance(event, events.Started) or "HANDOFF_HOOK_SECONDS" in variables,
            )
            self.lost.before(member, event)
            self.queued.follow(member.session, event)
            said = self._react(member, event, chosen, since)
        finally:
            member.save()
            self.waiters.arm_queue(member)
            self.changed()
        is_start = isinstance(event, events.Started)
        if not isinstance(said, Telling):
            return Answer(client.hooks.render(name, Reply(said or "")))
        if said.via in ("prompt", "tool", "read"):
            news.add_newcomers(said, self.roster.beside(member))
        if not said.lines:
            said.commit(self.mailbox)
            return Answer(is_start=is_start)
        said.reserve()
        return Answer(client.hooks.render(name, said.reply()), said, is_start)

    def end_session(self, member: Member, at: int, why: str) -> None:
        if why == "killed":
            withdraw_unconfirmed(member, self.mailbox)
        self.backlog.add(member.session.transcript)
        self.roster.end(member, at, why)
        self.waiters.dismiss(member.session.id)
        self.changed()

    def missed(self, name: str, session: str, at: int) -> None:
        """Bring a session's state up to an event that its hook could only leave a note of."""
        member = self.roster.members.get(session)
        event = member.client.hooks.bare_event(name, session, at) if member else None
        if isinstance(event, events.Ended | events.Stopped | events.Paused):
            self.noticed(event)

    def noticed(self, event: events.Event) -> None:
        """The end of a turn or a session, when there is no hook to answer."""
        member = self.roster.members.get(event.session)
        if member and event.at > member.session.last_at:
            self._react(member, event, self.settings.now._replace(remind_decisions=False), event.at)
            member.save()
            self.changed()

    def watch_sessions(self, at: int) -> None:
        """What no hook reports: a client that was killed, or a branch switched from outside."""
        for member in self.roster.dead(at):
            if member.session.pid_started or not self.waiters.is_held(member):
                self.end_session(member, at, "killed")
        for member in self.roster.members.values():
            if member.session.state != "working":  # else its own command may be the one switching
                self.checkouts.follow_branch(member, at)
        self.lost.look(list(self.roster.members.values()), at)
        self.waiters.ring()

    def _react(
        self, member: Member, event: events.Event, chosen: Settings, since: int
    ) -> Telling | str | None:
        session = member.session
        match event:
            case events.Started():
                if event.source == "compact":
                    session.epoch, session.compacted_at = session.epoch + 1, event.at
                    member.forget_cached()
                if chosen.shell_edits:
                    self.shell.watch(session.worktree, event.at)
                return occasions.at_start(self.roster, member, chosen.start_budget)
            case events.Prompted():
                return self._prompted(member, event, chosen)
            case events.ToolStarting():
                return self._tool_starting(member, event, chosen)
            case events.ToolFinished():
                return self._tool_finished(member, event, chosen, since)
            case events.Waiting():
                asked = one_line(captured(event.question, 400), 200)
                earlier = session.detail if session.state == "waiting" else ""
                _set_state(member, "waiting", event, asked or earlier or "It needs your permission")
            case events.Stopped() if not event.agent:
                reminded = event.continued and session.reminded_turn == (event.turn or session.turn)
                self.live.record(member, replace(event, reminded=reminded))
                self._end_turn(member, event)
                _set_state(member, "idle", event)
                return self.waiters.prolong(member) or nudges.reminder(member, event, chosen)
            case events.Paused():
                if event.interrupted and not member.client.hooks.keeps_interrupted_prompts:
                    withdraw_unconfirmed(member, self.mailbox)
                self._end_turn(member, event)
                _set_state(member, "paused", event, one_line(captured(event.why, 400), 200))
            case events.Ended():
                self.shell.turn_over(event)
                self.end_session(member, event.at, event.reason)
            case _ if event.agent:
                self.recorder.request_for(session, event)
        return None

    def _prompted(self, member: Member, event: events.Prompted, chosen: Settings) -> Telling:
        session = member.session
        if event.turn != session.turn:
            session.unconfirmed = []
        asks = event.origin != "system" or event.wake
        if event.wake:
            mail = self.mailbox.waiting_for(session.role)[:5]
            gist = "; ".join(f"{r.ref} from {r.role}: {one_line(r.text, 200)}" for r in mail)
            event = replace(event, text=f"Woken by {gist}") if gist else replace(event, wake=False)
        # Embedding takes as long as all the rest, so it runs beside it.
        relevant = self.relevance.begin(event.text if asks else "", frozenset(member.files))
        said = quotations.begin(member, self.recall, event.text if asks else "")
        self.live.record(member, event)
        session.in_turn, member.ringing_until = True, 0.0
        _set_state(member, "working", event)
        if event.origin in ("person", "command"):
            session.wakes = 0
        member.save()
        telling = occasions.at_prompt(member, self.mailbox, relevant.result, chosen.prompt_budget)
        member.may_have_rewound = member.is_owed_a_briefing = False
        return quotations.add_for_prompt(telling, self.recall, said.result())

    def _tool_starting(
        self, member: Member, event: events.ToolStarting, chosen: Settings
    ) -> Telling | None:
        _note_activity(member, event)
        self.callers.note(event)
        if event.command or event.will_edit:
            self.shell.starting(member, event, event.will_edit)
        if not event.will_edit:
            return None
        path = self.recorder.path_of(member.session, event, event.will_edit)
        checkout = self.recorder.checkout_of(member.session, event.will_edit, event.cwd)
        root = checkout.root if checkout else ""
        others = [self.recorder.path_of(member.session, event, c.path) for c in event.intended[1:]]
        return nudges.before_edit(member, self.mailbox, event, path, root, chosen, others)

    def _tool_finished(
        self, member: Member, event: events.ToolFinished, chosen: Settings, since: int
    ) -> Telling | None:
        _note_activity(member, event)
        if event.command:
            self.shell.finished(member, event, since)
            started = self.callers.tool_calls.get(event.call, event)  # before any `cd`
            event = replace(event, changes=(), cwd=started.cwd)
        batch = self.live.record(member, event)
        for edit in (record for record in batch.drafts if record.kind == "edit"):
            self.shell.edited(event, edit.worktree, edit.path)
        if member.session.state == "ended":
            return None
        read = sorted(path for _, path in batch.reads)
        if member.is_owed_a_briefing and not event.agent:
            member.is_owed_a_briefing = False
            request = reads.by_id(member.store, member.session.intent)
            relevant = self.relevance.begin(
                request.text if request else "", frozenset(member.files)
            )
            again = occasions.at_prompt(member, self.mailbox, relevant.result, chosen.prompt_budget)
            said = quotations.begin(member, self.recall, request.text if request else "")
            quotations.add_for_prompt(again, self.recall, said.result())
            return quotations.add_for_reads(occasions.with_reads(again, read), self.recall, read)
        telling = occasions.after_tool(
            member, self.mailbox, event.agent, read, chosen.prompt_budget
        )
        return quotations.add_for_reads(telling, self.recall, read)

    def _end_turn(self, member: Member, event: events.Event) -> None:
        member.session.in_turn, member.session.unconfirmed, member.ringing_until = False, [], 0.0
        self.shell.turn_over(event)


def _note_activity(member: Member, event: events.ToolEvent) -> None:
    """A background subagent may work on, or ask for permission, while its parent is idle."""
    session = member.session
    if not event.agent:
        session.in_turn, session.unconfirmed = True, []
    answered = session.state == "waiting" and isinstance(event, events.ToolFinished)
    if answered or not event.agent:
        _set_state(member, "working" if session.in_turn else "idle", event)


def _set_state(member: Member, state: events.State, event: events.Event, detail: str = "") -> None:
    if member.session.state != "ended":
        member.set_state(state, event.at, detail)
