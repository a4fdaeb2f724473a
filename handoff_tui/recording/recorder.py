"""The one path from events to records, for hooks, catch-up and import.

`take` notes what an event comes to, `drafts` redacts what is new, and `keep` writes it. A hook
does all three on the lane. A transcript does the first two beside it, many events at a time.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from handoff_tui import events, locate
from handoff_tui.events import derive_id
from handoff_tui.git.head import branch_of, commit_of
from handoff_tui.graph import commits, erasing, past, reads, renames, writes
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store
from handoff_tui.notes import sayings
from handoff_tui.project import Project
from handoff_tui.prose.pastes import gist
from handoff_tui.recording import drafts, paths, replayed
from handoff_tui.recording.batch import Batch
from handoff_tui.recording.comment_edits import only_comments
from handoff_tui.recording.mentions import files_attached
from handoff_tui.recording.shell_commands import moves_by
from handoff_tui.recording.shell_reads import files_shown
from handoff_tui.recording.withholding import Withholding
from handoff_tui.records import Decision, Edit, Message, Need, Record, Request, only
from handoff_tui.redaction.intake import captured, captured_patch
from handoff_tui.sessions import roles
from handoff_tui.sessions.roster import Roster
from handoff_tui.text import one_line

_AGENTS_KEPT = 30


class Recorder:
    """A `Session` is the place that its events have reached: the turn, the request, the subagents.

    Hooks pass the live one. A transcript passes a blank one of its own, which is never stored.
    """

    def __init__(self, store: Store, project: Project, roster: Roster) -> None:
        self.store, self.project, self.roster = store, project, roster
        self.withholding = Withholding(store, project)
        self.hear: Callable[[list[tuple[events.Event, str]]], None] = lambda said: None
        """Takes `Batch.said` once its requests and edits are stored."""

    def record(self, session: Session, event: events.Event, request: str = "") -> Batch:
        """On the lane, a hook's event. The batch's drafts are then the records that were added."""
        batch = Batch(live=True)
        self.take(batch, session, event, request)
        self.draft(batch)
        batch.drafts = self.keep(batch)
        self.hear(batch.said)
        return batch

    def take(self, batch: Batch, session: Session, event: events.Event, request: str = "") -> None:
        if sayings.may_say(event):
            batch.said.append((event, request or self.request_for(session, event, live=batch.live)))
        match event:
            case events.Prompted():
                self._prompted(batch, session, event)
            case events.ToolFinished():
                read = [*event.reads, *_read_by_shell(event, live=batch.live)]
                self._follow_copies(batch, session, event, read)
                for move in () if batch.live else moves_by(event.command, event.cwd):
                    old, new = (self.path_of(session, event, path) for path in move)
                    batch.moves += [(old, new, event.at)] * ("/" not in (old[:1], new[:1]))
                if read or event.changes or event.sent:
                    request = request or self.request_for(session, event, live=batch.live)
                    stored = (self.path_of(session, event, path) for path in read)
                    batch.reads.update((request, p) for p in stored if not os.path.isabs(p))
                    self._finished(batch, session, event, request)
            case events.OwnToolCalled():
                request = self.request_for(session, event, live=batch.live)
                call = replayed.Call(self.store, event, request)
                batch.makers |= call.makers(lambda path: self.path_of(session, event, path))
                batch.closings += call.closings()
            case events.Stopped() if event.outcome and not (event.agent or event.reminded):
                batch.outcomes[session.id, event.turn or session.work.turn] = event.outcome

    def draft(self, batch: Batch) -> None:
        there = set() if batch.live else writes.known_ids(self.store, list(batch.makers))
        batch.drafts = [make() for key, make in batch.makers.items() if key not in there]
        batch.known = len(there)
        if not batch.live:  # what a hook recorded is left as it is
            turns = {draft.turn for draft in only(Request, batch.drafts)}
            turns |= past.turns_without_outcome(self.store, [turn for _, turn in batch.outcomes])
            batch.outcomes = {key: text for key, text in batch.outcomes.items() if key[1] in turns}
            marks = writes.known_ids(self.store, [erasing.file_mark(p) for _, p in batch.reads])
            batch.reads = {read for read in batch.reads if erasing.file_mark(read[1]) not in marks}
        batch.outcomes = {key: captured(text) for key, text in batch.outcomes.items()}
        batch.drafts = [
            replace(draft, outcome=batch.outcomes.get((draft.session, draft.turn), ""))
            if draft.kind == "request"
            else draft
            for draft in batch.drafts
        ]

    def keep(self, batch: Batch) -> list[Record]:
        """On the lane. Returns the records that were added."""
        authored = [draft for draft in batch.drafts if isinstance(draft, Decision | Need)]
        added = self._fill_blanks(batch)
        added += writes.add(
            self.store, [d for d in batch.drafts if not isinstance(d, Decision | Need)]
        )
        added += replayed.keep(self.store, authored, batch.closings)
        if batch.live:
            for (session, turn), text in batch.outcomes.items():
                writes.set_outcome(self.store, session, turn, text)
        elif batch.outcomes:
            past.fill_outcomes(self.store, [(*key, text) for key, text in batch.outcomes.items()])
        for old, new, at in batch.moves:
            stored = [old, *commits.files_under(self.store, old)] if old else []
            renames.add(self.store, [(path, new + path.removeprefix(old), at) for path in stored])
        if batch.reads:
            writes.add_reads(self.store, sorted(batch.reads))
        return added

    def request_for(self, session: Session, event: events.Event, *, live: bool = True) -> str:
        """The request that an event belongs to. A subagent keeps the one that started it."""
        for agent, started_by in session.work.agents:
            if agent == event.agent:
                return started_by
        request = session.work.request
        if not request or (event.turn and event.turn != session.work.turn):
            request = self._request_in_turn(session, event, live) or (
                self._blank_request(session, event)
                if live
                else request or past.request_before(self.store, session.id, event.at)
            )
        if event.agent:
            session.work.agents = [*session.work.agents[-_AGENTS_KEPT:], [event.agent, request]]
        return request

    def path_of(self, session: Session, event: events.Event, path: str) -> str:
        return paths.stored(self.project, session, event, path)

    def checkout_of(self, session: Session, path: str, cwd: str) -> locate.Checkout | None:
        folder = os.path.dirname(os.path.join(cwd or session.worktree, path))
        return self.project.checkout_at(folder) or self.project.checkout_at(session.worktree)

    def _prompted(self, batch: Batch, session: Session, event: events.Prompted) -> None:
        by_machine = event.origin == "system"
        behind = session.work.intent if by_machine and not event.wake else ""
        batch.makers[event.id] = lambda: replace(
            drafts.request_record(event, session.role), request=behind
        )
        attached = () if by_machine else files_attached(event.text, event.cwd or session.worktree)
        stored = (self.path_of(session, event, file) for file in attached)
        batch.reads.update((event.id, path) for path in stored if not os.path.isabs(path))
        was_blank = session.work.request == writes.unseen_request_id(session.id, event.turn)
        if was_blank or not by_machine or event.turn != session.work.turn:
            # A machine's prompt in mid-turn does not take over the turn's edits.
            session.work.request = event.id
            session.work.intent = behind or event.id
        session.work.turn = event.turn

    def _finished(
        self, batch: Batch, session: Session, event: events.ToolFinished, request: str
    ) -> None:
        def edit(change: events.Change) -> Callable[[], Edit]:
            return lambda: self._edit(batch, session, event, change, request)

        batch.makers |= {derive_id("edit", event.call, c.path): edit(c) for c in event.changes}
        if event.sent:
            key = derive_id("message", event.call)
            batch.makers[key] = lambda: self._native_message(session, event, request)

    def _edit(
        self,
        batch: Batch,
        session: Session,
        event: events.ToolFinished,
        change: events.Change,
        request: str,
    ) -> Edit:
        path = self.path_of(session, event, change.path)
        file = paths.local(self.project, batch.former, session, event, change.path)
        now = batch.live or bool(event.command)
        is_withheld = (batch.withholding or self.withholding).withholds(
            file, session.process.transcript, now=now
        )
        patch = "" if is_withheld else change.patch
        change = replace(change, patch=captured_patch(patch, file))
        draft = drafts.edit_record(event, change, path=path, author=session.role, request=request)
        checkout = self.checkout_of(session, change.path, event.cwd)
        if checkout and batch.live:
            draft = replace(draft, branch=branch_of(checkout), head=commit_of(checkout))
            if change.op == "update" and only_comments(Path(checkout.root, path), patch):
                draft = replace(draft, only_comments=True)
        return replace(draft, worktree=checkout.root if checkout else "", inferred=event.inferred)

    def _follow_copies(
        self, batch: Batch, session: Session, event: events.ToolFinished, read: list[str]
    ) -> None:
        def local(path: str) -> str:
            return paths.local(self.project, batch.former, session, event, path)

        withholding = batch.withholding or self.withholding
        withholding.follow(event, read, local)
        if event.command and event.changes and not batch.live:
            changes = [replace(change, path=local(change.path)) for change in event.changes]
            withholding.compare(str(self.project.root), changes, events.now())

    def _native_message(
        self, session: Session, event: events.ToolFinished, request: str
    ) -> Message:
        """The client has delivered it, so it is only written down."""
        name, text = event.sent or ("", "")
        name = name.partition(" [")[0]  # the client may add the session's short id
        live = [member.session for member in list(self.roster.members.values())]
        role = roles.find(self.store, name)
        to = next((each.role for each in live if each.title == name), role.id if role else "")
        return drafts.native_message_record(
            event, text, author=session.role, recipient=to, request=request
        )

    def _request_in_turn(self, session: Session, event: events.Event, live: bool) -> str:
        found = reads.requests_in_turn(self.store, session.id, event.turn) if event.turn else []
        found = [request for request in found if live or request.at <= event.at]
        asked = [request for request in found if request.origin != "system"] or found
        return asked[-1].id if asked else ""

    def _blank_request(self, session: Session, event: events.Event) -> str:
        blank = drafts.blank_request(event, session.role)
        writes.add(self.store, [blank])
        if not event.agent:
            session.work.turn, session.work.request = event.turn, blank.id
            session.work.unheard_turns = [*session.work.unheard_turns[-_AGENTS_KEPT:], event.turn]
        return blank.id

    def _fill_blanks(self, batch: Batch) -> list[Record]:
        """A prompt takes the place of the blank that has held its turn's edits."""
        requests = {draft.id: draft for draft in batch.drafts if draft.kind == "request"}
        members = {key: self.roster.members.get(draft.session) for key, draft in requests.items()}
        if batch.live:  # it is seldom so, and asking the graph would delay every prompt
            requests = {
                key: draft
                for key, draft in requests.items()
                if (member := members[key]) and draft.turn in member.session.work.unheard_turns
            }
        filled = writes.fill_unseen_requests(self.store, [*requests.values()]) if requests else []
        for key in filled:
            if (member := members[key]) and member.session.work.turn == requests[key].turn:
                member.session.work.request = member.session.work.intent = key
                member.session.work.doing = one_line(gist(requests[key].text), 200)
                member.save()
        return [requests[key] for key in filled]


def _read_by_shell(event: events.ToolFinished, *, live: bool) -> list[str]:
    """A search may name a folder. Of a path that is gone by now, only the name can tell."""
    return [
        path
        for path in files_shown(event.command, event.cwd)
        if os.path.isfile(path) or not (live or os.path.isdir(path) or not Path(path).suffix)
    ]
