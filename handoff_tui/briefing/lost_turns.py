"""Turns that a model no longer has, since they were rewound or another hook blocked the prompt.

No hook says so, and the transcript does only after the prompt's hook has returned. All on the lane.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from handoff_tui import events
from handoff_tui.briefing.telling import withdraw
from handoff_tui.clients import known
from handoff_tui.clients.interface import Blocked, Rewound, Trail
from handoff_tui.graph import losses, reads
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.records import Edit
from handoff_tui.sessions.roster import Member

_AFTER_THE_END = 5_000
_LATE = 3_000  # how long after another hook's refusal ours may start
_REQUESTS_KEPT = 100


@dataclass
class _Watch:
    member: Member
    trail: Trail
    unanswered: list[tuple[events.Prompted, Session]] = field(default_factory=list)
    """This turn's prompts, each with the session as it was before it."""
    blocked: list[Blocked] = field(default_factory=list)


class LostTurns:
    def __init__(self, mailbox: Mailbox, changed: Callable[[], None]) -> None:
        self._mailbox, self._store, self._changed = mailbox, mailbox.store, changed
        self._watches: dict[str, _Watch] = {}

    def before(self, member: Member, event: events.Event) -> None:
        """Catch up with the transcript, if this event's answer may depend on it."""
        if not (watch := self._watch(member)):
            return
        is_prompt = isinstance(event, events.Prompted)
        if is_prompt or (watch.unanswered and not watch.trail.has(member.session.work.turn)):
            self._advance(watch)
        if isinstance(event, events.Prompted):
            watch.unanswered = [
                *watch.unanswered[-9:],
                (event, Session.of(member.session.values())),
            ]
        elif isinstance(event, events.Stopped | events.Paused) and not event.agent:
            watch.unanswered.clear()

    def look(self, members: list[Member], at: int) -> None:
        for member in members:
            self._watch(member)
        for key, watch in list(self._watches.items()):
            session = watch.member.session
            self._advance(watch)
            if session.state in ("idle", "paused") and not watch.member.may_have_rewound:
                watch.member.may_have_rewound = watch.trail.may_be_rewinding()
            if session.ended_at and at - session.ended_at > _AFTER_THE_END:
                del self._watches[key]

    def _watch(self, member: Member) -> _Watch | None:
        session = member.session
        if session.id not in self._watches and session.process.transcript:
            client = known.named(session.client)
            if client.transcripts.trail:
                trail = client.transcripts.trail(
                    Path(session.process.transcript), session.process.pid
                )
                self._watches[session.id] = _Watch(member, trail)
        if watch := self._watches.get(session.id):
            watch.member = member
        return watch

    def _advance(self, watch: _Watch) -> None:
        for loss in watch.trail.advance():
            if isinstance(loss, Blocked):
                watch.blocked.append(loss)
            else:
                self._rewound(watch.member, loss)
        for loss in list(watch.blocked):
            fitting = [
                (prompt, before)
                for prompt, before in watch.unanswered
                if prompt.at <= loss.at + _LATE
                and (prompt.text == loss.text if loss.text else not watch.trail.has(prompt.turn))
            ]
            if fitting:
                watch.unanswered.remove(fitting[-1])
                self._blocked(watch.member, *fitting[-1])
            if fitting or events.now() > loss.at + 2 * _LATE:
                watch.blocked.remove(loss)

    def _blocked(self, member: Member, prompt: events.Prompted, before: Session) -> None:
        told = losses.briefings_between(self._store, before.id, prompt.at, events.FAR_FUTURE)
        withdraw(member, self._mailbox, [key for key, via in told[:1] if via == "prompt"])
        losses.drop_request(self._store, prompt.id)
        if prompt.turn == member.session.work.turn:
            for name in ("turn", "request", "intent", "doing", "in_turn"):
                setattr(member.session.work, name, getattr(before.work, name))
            if member.session.state == "working" and before.state != "working":
                member.set_state(before.state, prompt.at, before.detail)
        member.save()
        self._changed()

    def _rewound(self, member: Member, loss: Rewound) -> None:
        store, session = self._store, member.session
        lost = [r.id for t in loss.turns for r in reads.requests_in_turn(store, session.id, t)]
        if lost := [request for request in lost if request not in session.work.rewound]:
            session.work.rewound = [*session.work.rewound, *lost][-_REQUESTS_KEPT:]
            losses.drop_lookups(store, session.id, loss.since, loss.until)
            told = losses.briefings_between(store, session.id, loss.since, loss.until)
            withdraw(member, self._mailbox, [key for key, _ in told])
            member.forget_cached()
            member.is_owed_a_briefing = session.work.in_turn
            edits = losses.edits_for(store, lost)
            losses.mark_undone(store, [edit.id for edit in edits if _is_undone(store, edit)])
            member.save()
            self._changed()


def _is_undone(store: Store, edit: Edit) -> bool:
    """The person may have rewound only the conversation, so the file has the last word."""
    patch = reads.with_patch(store, edit).patch.splitlines()
    added, removed = ({line[1:].strip() for line in patch if line[:1] == s} for s in "+-")
    kept = {line[1:].strip() for line in patch if line[:1] == " "} | {""}
    try:
        text = Path(edit.worktree, edit.path).read_text(errors="replace")
    except OSError:
        return edit.op == "create"
    now = {line.strip() for line in text.splitlines()}
    new, gone = added - removed - kept, removed - added - kept
    return bool(new or gone) and gone <= now and not (new and new <= now)
