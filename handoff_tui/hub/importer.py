"""Storing what transcripts hold and the graph lacks. Running it again adds nothing."""

import os
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from handoff_tui import events
from handoff_tui.capture import intake, prompts, transcripts
from handoff_tui.capture.tools import text_of
from handoff_tui.capture.transcript_rows import Rows
from handoff_tui.capture.transcripts import OwnToolCalled
from handoff_tui.coordination import roles
from handoff_tui.events import WRITTEN_TEXT_LIMIT, derive_id
from handoff_tui.graph import erasing, past, reads, sessions, writes
from handoff_tui.graph.sessions import Session
from handoff_tui.graph.store import Role
from handoff_tui.hub.core import Hub
from handoff_tui.records import Record
from handoff_tui.text import one_line

_EVENTS_AT_ONCE = 48  # so that no write keeps a hook waiting
_CLIENT_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+/")
_RECORDED = re.compile(r"Recorded decision (d\d+)")
_NEWS_MILLISECONDS = 86_400_000
_START_SLACK = 60_000
_TURNS_QUEUED = 10  # commands queued ahead of a prompt each take a turn


class Importer:
    """With `missed`, recent events count as news, since hooks would have announced them."""

    def __init__(self, hub: Hub, *, missed: bool = False) -> None:
        self.hub, self.store, self._missed = hub, hub.store, missed
        self.added: Counter[str] = Counter()
        self.known = 0
        self._decisions: dict[str, str] = {}
        """Ids by the ref that each had in the graph where it was first recorded."""
        self._roots: dict[str, str] = {}

    def run(self, rows: Rows) -> Iterator[None]:
        """Yields after each batch; stopping there loses nothing."""
        self._title = rows.title()
        self._sessions: dict[str, Session] = {}
        self._requests: dict[tuple[str, str], str] = {}
        """By session and subagent: the request being worked on."""
        self._intent: dict[str, str] = {}
        self._turn = ""
        self._recent_turns: deque[str] = deque(maxlen=_TURNS_QUEUED)
        self._prompts_seen: set[str] = set()
        stream = transcripts.read(rows)
        while batch := list(islice(stream, _EVENTS_AT_ONCE)):
            self._store(self._with_hooks_ids(batch))
            yield

    def _with_hooks_ids(self, batch: list[events.Event]) -> list[events.Event]:
        """A queued prompt may open a later turn than the one in which its hook ran."""
        options: dict[int, list[str]] = {}
        for place, event in enumerate(batch):
            if isinstance(event, events.Prompted):
                prompt, earlier = prompts.Prompt(event.text, event.origin), self._recent_turns
                options[place] = [event.id, *(prompts.request_id(t, prompt) for t in earlier)]
                if event.turn not in earlier:
                    earlier.appendleft(event.turn)
        known = writes.known_ids(self.store, [id for ids in options.values() for id in ids])
        for place, ids in options.items():
            hooked = (id for id in ids if id in known and id not in self._prompts_seen)
            self._prompts_seen.add(chosen := ids[0] if ids[0] in known else next(hooked, ids[0]))
            if isinstance(event := batch[place], events.Prompted):
                batch[place] = replace(event, id=chosen)
        return batch

    def _store(self, batch: list[events.Event]) -> None:
        # Redacting is the slow part, so drafts are made only for the ids that are new.
        makers: dict[str, tuple[events.Event, Callable[[], Record]]] = {}
        read: set[tuple[str, str]] = set()
        for event in batch:
            self._roots.setdefault(event.session, event.cwd)
            makers |= {id: (event, make) for id, make in self._makers(event, read)}
        known = writes.known_ids(self.store, list(makers))
        self.known += len(known)
        drafts = [self._owned(make(), e) for id, (e, make) in makers.items() if id not in known]
        closings = {(e.session, e.turn): e for e in batch if isinstance(e, events.Stopped)}
        turns = {draft.turn for draft in drafts}
        turns |= past.turns_without_outcome(self.store, [turn for _, turn in closings])
        outcomes = {k: intake.captured(e.outcome) for k, e in closings.items() if e.turn in turns}
        drafts = [replace(d, outcome=outcomes.get((d.session, d.turn), "")) for d in drafts]
        if drafts:
            self.added.update(record.kind for record in self.hub.on_lane(self._add, drafts))
        if outcomes:
            past.fill_outcomes(self.store, [(*key, text) for key, text in outcomes.items()])
        if read:
            gone = writes.known_ids(self.store, [erasing.file_mark(path) for _, path in read])
            kept = [pair for pair in sorted(read) if erasing.file_mark(pair[1]) not in gone]
            writes.add_reads(self.store, kept)
        for event in batch:
            if isinstance(event, OwnToolCalled) and event.tool == "retract_decision":
                self._retract(event)

    def _add(self, drafts: list[Record]) -> list[Record]:
        requests = [draft for draft in drafts if draft.kind == "request"]
        for filled in writes.fill_unseen_requests(self.store, requests) if requests else ():
            self.added["request"] += 1
            draft = next(request for request in requests if request.id == filled)
            member = self.hub.team.members.get(draft.session)
            if member and member.session.turn == draft.turn:
                member.session.request = member.session.intent = filled
                member.session.doing = one_line(draft.text, 200)
                member.save()
        added = writes.add(self.store, [draft for draft in drafts if not draft.replaces])
        for draft in drafts:  # one at a time, so that each finds the one that it replaces
            added += writes.add(self.store, [draft]) if draft.replaces else []
        past.extend_session(self.store, drafts[-1].session, drafts[-1].at)
        return added

    def _makers(
        self, event: events.Event, read: set[tuple[str, str]]
    ) -> Iterator[tuple[str, Callable[[], Record]]]:
        if isinstance(event, events.Prompted):
            intent = self._intent.get(event.session, "") if event.origin == "system" else ""
            # A machine's prompt in mid-turn does not take over the turn's edits.
            if event.origin != "system" or event.turn != self._turn:
                self._requests[event.session, ""] = event.id
            self._intent[event.session], self._turn = intent or event.id, event.turn
            yield event.id, lambda: replace(intake.request_record(event, ""), request=intent)
        elif isinstance(event, OwnToolCalled) and event.tool == "record_decision":
            request = self._request_for(event)
            if recorded := _RECORDED.search(event.reply):
                old = self._decisions.get(text_of(event.arguments.get("replaces")).lower(), "")
                self._decisions[recorded[1]] = derive_id("decision", event.call)
                yield self._decisions[recorded[1]], lambda: self._decision(event, request, old)
        elif isinstance(event, events.ToolFinished):
            request = self._request_for(event)
            if event.read and not os.path.isabs(path := self._relative(event.read, event)):
                read.add((request, path))
            for change in event.changes:
                yield derive_id("edit", event.call, change.path), self._edit(event, change, request)
            if event.sent:
                yield derive_id("message", event.call), lambda: self._message(event, request)

    def _request_for(self, event: events.Event) -> str:
        """A subagent keeps the request that started it."""
        key = event.session, event.agent
        if key not in self._requests:
            request = self._requests.get((event.session, ""))
            if not request and event.turn:
                in_turn = reads.requests_in_turn(self.store, event.session, event.turn)
                request = next((r.id for r in in_turn[::-1] if r.at <= event.at), None)
            self._requests[key] = request or past.request_before(
                self.store, event.session, event.at
            )
        return self._requests[key]

    def _edit(
        self, event: events.ToolEvent, change: events.Change, request: str
    ) -> Callable[[], Record]:
        def make() -> Record:
            path = self._relative(change.path, event)
            checkout = self.hub.project.checkout_at(os.path.dirname(change.path))
            draft = intake.edit_record(event, change, path=path, author="", request=request)
            return replace(draft, worktree=checkout.root if checkout else "")

        return make

    def _message(self, event: events.ToolFinished, request: str) -> Record:
        name, text = event.sent or ("", "")
        role = roles.find(self.store, name.partition(" [")[0])
        to = role.id if role else ""
        return intake.native_message_record(event, text, author="", recipient=to, request=request)

    def _decision(self, event: OwnToolCalled, request: str, replaces: str) -> Record:
        text, reason, topic = (
            intake.captured(text_of(event.arguments.get(name)), WRITTEN_TEXT_LIMIT).strip()
            for name in ("decision", "reason", "topic")
        )
        named = event.arguments.get("files")
        listed = map(text_of, named[:200] if isinstance(named, list) else [])
        paths = [intake.captured(path, 1000) for path in listed if path]
        return Record(
            id=derive_id("decision", event.call),
            kind="decision",
            subkind="decision",
            at=event.at,
            text=text,
            reason=reason,
            topic=one_line(topic, 200),
            files=tuple(dict.fromkeys(self._relative(path, event) for path in paths)),
            replaces=replaces,
            session=event.session,
            request=request,
        )

    def _retract(self, event: OwnToolCalled) -> None:
        if decision := self._decisions.get(text_of(event.arguments.get("ref")).lower()):
            why = intake.captured(text_of(event.arguments.get("reason")), WRITTEN_TEXT_LIMIT)
            session = sessions.find(self.store, event.session)
            role = self.store.name_of(session.role) if session else ""
            writes.retract(
                self.store, decision, at=event.at, role=role, session=event.session, why=why
            )

    def _relative(self, path: str, event: events.Event) -> str:
        """A transcript may come from another machine, or from a worktree that is gone."""
        root, cwd = self._roots[event.session].replace("\\", "/"), event.cwd.replace("\\", "/")
        path = path.replace("\\", "/").replace("\0", "") if "\\" in event.cwd else path
        if not self.hub.project.checkout_at(os.path.dirname(os.path.join(cwd, path))):
            for folder in (root, cwd):
                if folder and path.startswith(f"{folder}/"):
                    return _CLIENT_WORKTREE.sub("", os.path.normpath(path[len(folder) + 1 :]))
        return _CLIENT_WORKTREE.sub("", self.hub.project.relative(path.replace("\0", ""), cwd))

    def _owned(self, draft: Record, event: events.Event) -> Record:
        if event.session not in self._sessions:
            self._sessions[event.session] = self.hub.on_lane(self._session, event)
        session = self._sessions[event.session]
        since = max(events.now() - _NEWS_MILLISECONDS, session.started_at - _START_SLACK)
        return replace(draft, author=session.role, imported=not self._missed or event.at < since)

    def _session(self, event: events.Event) -> Session:
        if session := sessions.find(self.store, event.session):
            return session
        if name := roles.normalise(self._title):
            role = roles.ensure(self.store, next(roles.with_suffixes(name)))
        else:
            name = f"past-{derive_id(event.session)[:7]}"
            role = self.store.roles.get(derive_id("role", name)) or Role(
                derive_id("role", name), name, named=False
            )
            sessions.save_role(self.store, role)
        session = Session(event.session, role.id, event.at, state="ended", imported=True)
        session.state_at = session.last_at = session.ended_at = event.at
        session.branch, session.transcript = event.branch, event.transcript
        sessions.create(self.store, session)
        self.added["session"] += 1
        return session
