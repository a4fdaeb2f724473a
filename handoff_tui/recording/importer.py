"""Storing what transcripts hold and the graph lacks. Running it again adds nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from handoff_tui import events
from handoff_tui.clients import known
from handoff_tui.clients.interface import Transcript
from handoff_tui.events import derive_id
from handoff_tui.graph import past, sessions, turns, writes
from handoff_tui.graph.session import Running, Session
from handoff_tui.graph.store import Role
from handoff_tui.lane import Lane
from handoff_tui.protocol import topics
from handoff_tui.recording.batch import Batch
from handoff_tui.recording.copies import Copies
from handoff_tui.recording.former_checkouts import FormerCheckouts
from handoff_tui.recording.recorder import Recorder
from handoff_tui.recording.withholding import Withholding
from handoff_tui.records import Record
from handoff_tui.redaction.intake import captured
from handoff_tui.sessions import roles

_EVENTS_AT_ONCE = 48  # so that no write keeps a hook waiting
_NEWS_MILLISECONDS = 86_400_000
_TITLE_LIMIT = 300
_START_SLACK = 60_000


class Importer:
    """With `missed`, recent events count as news, since hooks would have announced them."""

    def __init__(self, recorder: Recorder, lane: Lane, *, missed: bool = False) -> None:
        self.store, self._recorder, self._lane = recorder.store, recorder, lane
        self._missed = missed
        self.added: Counter[str] = Counter()
        self.known = 0
        self._roots: dict[str, str] = {}
        self._former = FormerCheckouts(recorder.project, recorder.store)
        self._withholding = Withholding(recorder.store, recorder.project, is_brief=True)

    def run(self, rows: Transcript) -> Iterator[None]:
        """Yields after each batch; stopping there loses nothing."""
        self._client, self._title = known.of_transcript(rows.path), rows.title()
        self._places: dict[str, Session] = {}
        self._owners: dict[str, Session] = {}
        self._prompts_seen: set[str] = set()
        copies = Copies(self.store)
        stream = self._client.transcripts.read(rows)
        said: list[tuple[events.Event, str]] = []
        while taken := list(islice(stream, _EVENTS_AT_ONCE)):
            batch = Batch(live=False, former=self._former, withholding=self._withholding)
            for event in self._with_hooks_ids(list(copies.without(taken))):
                self._former.learn(event)
                self._recorder.take(batch, self._place(event), event)
            self._recorder.draft(batch)
            batch.drafts = [self._owned(self._former.placed(draft)) for draft in batch.drafts]
            self.known += batch.known
            if batch.drafts or batch.outcomes or batch.reads or batch.closings or batch.moves:
                self.added.update(record.kind for record in self._lane(self._keep, batch))
            said += batch.said
            yield
        self._recorder.hear(said)  # only now are the edits there that a remark led up to
        if summary := rows.summary():
            for session in self._places:
                self._lane(turns.set_summary, self.store, session, captured(summary, _TITLE_LIMIT))

    def _keep(self, batch: Batch) -> list[Record]:
        if added := self._recorder.keep(batch):
            past.extend_session(self.store, added[-1].session, added[-1].at)
            self.store.touch(topics.EVERYTHING)  # they need not be the newest
        return added

    def _with_hooks_ids(self, taken: list[events.Event]) -> Iterator[events.Event]:
        prompts = [event for event in taken if isinstance(event, events.Prompted)]
        there = writes.known_ids(self.store, [i for e in prompts for i in (e.id, *e.other_ids)])
        for event in taken:
            if isinstance(event, events.Prompted):
                hooked = (i for i in event.other_ids if i in there and i not in self._prompts_seen)
                chosen = event.id if event.id in there else next(hooked, event.id)
                self._prompts_seen.add(chosen)
                event = replace(event, id=chosen)
            yield event

    def _place(self, event: events.Event) -> Session:
        if event.session not in self._places:
            self._places[event.session] = Session(
                event.session,
                "",
                event.at,
                client=self._client.stored_as,
                worktree=self._roots.setdefault(event.session, event.cwd),
                branch=event.branch,
                process=Running(transcript=event.transcript),
            )
        return self._places[event.session]

    def _owned(self, draft: Record) -> Record:
        """A session is stored only with its first new record, so a forgotten one stays away."""
        if draft.session not in self._owners:
            self._owners[draft.session] = self._lane(self._session, self._places[draft.session])
        session = self._owners[draft.session]
        since = max(events.now() - _NEWS_MILLISECONDS, session.started_at - _START_SLACK)
        return replace(draft, author=session.role, imported=not self._missed or draft.at < since)

    def _session(self, place: Session) -> Session:
        if session := sessions.find(self.store, place.id):
            return session
        if name := roles.normalise(self._title):
            role = roles.ensure(self.store, next(roles.with_suffixes(name)))
        else:
            name = f"past-{derive_id(place.id)[:7]}"
            role = self.store.roles.get(derive_id("role", name)) or Role(
                derive_id("role", name), name, named=False
            )
            sessions.save_role(self.store, role)
        session = Session(place.id, role.id, place.started_at, state="ended", imported=True)
        session.state_at = session.last_at = session.ended_at = place.started_at
        session.client, session.branch = place.client, place.branch
        session.process.transcript, session.worktree = place.process.transcript, place.worktree
        session.title = captured(self._title, _TITLE_LIMIT)
        sessions.create(self.store, session)
        self.added["session"] += 1
        return session
