"""Building the knowledge graph in the background: by rules always, by the model within a budget."""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from handoff_tui.clients.known import environment
from handoff_tui.clients.model import Model
from handoff_tui.database.connection import DatabaseUnavailable
from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.graph import entities, knowledge_reads
from handoff_tui.notes import extraction
from handoff_tui.notes.budget import Budget
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls, topics
from handoff_tui.recall import linking
from handoff_tui.recall.indexing import Indexer
from handoff_tui.recall.naming import named_in
from handoff_tui.records import Record
from handoff_tui.settings import Current

BATCH = 25
_READ_AT_ONCE = 200
_LINKED_AT_ONCE = 8  # hooks wait behind each of these on the lane
_HOUR = 3_600_000
_FRESHEN_SECONDS = 2
_LONGEST_WAIT = 30 * 60_000  # for a batch to fill, since a call costs much the same however full
_REST_AFTER_FAILURE_SECONDS = 1_800


class Learner:
    def __init__(
        self,
        indexer: Indexer,
        spending: Budget,
        settings: Current,
        changed: Callable[[], None],
        stopping: threading.Event,
    ) -> None:
        self._store, self._indexer, self._lane = indexer.store, indexer, spending.lane
        self._spending = spending
        self._settings, self._changed, self._stopping = settings, changed, stopping
        self._reading, self._extracting = threading.Lock(), threading.Lock()
        self._spoken: set[str] = set()
        self._spoken_as_of: object = None

    def link_backlog(self, may_work: Callable[[], bool]) -> None:
        """Search comes first: this waits for an import, and until words are indexed."""
        while may_work() and self._store.seq - self._indexer.worded < BATCH:
            started = time.monotonic()
            if not self.read_some():
                return
            self._stopping.wait(time.monotonic() - started)

    def freshen(self) -> None:
        """Link what was recorded a moment ago. A backlog is left to the background."""
        deadline = time.monotonic() + _FRESHEN_SECONDS
        with contextlib.suppress(DatabaseUnavailable):  # a full disk must not stop a read
            while time.monotonic() < deadline and self.read_some():
                pass

    def extract_when_due(self, project: Project) -> None:
        """It has no caller, so it uses the login of whichever process started the hub."""
        chosen = self._settings.now
        if not chosen.knowledge_model or not self.calls_left:
            return
        waiting = self.waiting()
        if len(waiting) < BATCH and not (waiting and waiting[0].at < now() - _LONGEST_WAIT):
            self._stopping.wait(30)
            return
        model = Model(project, chosen, environment(), self._stopping.is_set).smallest()
        if self._spending.paused_until(model.client):
            self._stopping.wait(30)
            return
        try:
            self.extract_batch(model)
        except HandoffError:
            self._stopping.wait(_REST_AFTER_FAILURE_SECONDS)  # `status` shows why

    def read_some(self) -> bool:
        """Link a few more records by rule; False if none was left."""
        store = self._store
        with self._reading:
            after = int(store.meta.get("knowledge_seq", 0))
            through = min(after + _READ_AT_ONCE, store.seq)
            if through > after:
                self._link(knowledge_reads.unread(store, after, through))
                self._lane(store.set_meta, knowledge_seq=through)
            elif changed := knowledge_reads.changed(store, BATCH):
                self._link(changed)
                self._lane(knowledge_reads.mark_read, store, changed)
            else:
                return False
            return True

    def _link(self, records: Sequence[Record]) -> None:
        store = self._store
        as_of = store.last_number("decision"), store.meta.get("knowledge_extracted_at")
        if records and as_of != self._spoken_as_of:
            self._spoken, self._spoken_as_of = entities.spoken_stems(store), as_of
        named = [(r.id, names) for r in records if (names := named_in(r, self._spoken))]
        for start in range(0, len(named), _LINKED_AT_ONCE):
            self._lane(linking.link, store, dict(named[start : start + _LINKED_AT_ONCE]))

    def budget(self) -> reading_calls.Budget:
        return {
            "enabled": self._settings.now.knowledge_model,
            "calls_today": self._spending.today("fact_calls"),
            "calls_per_day": self._settings.now.knowledge_calls_per_day,
            "problem": self._spending.problem,
        }

    @property
    def calls_left(self) -> int:
        chosen, today = self._settings.now, self._spending.today
        own = chosen.knowledge_calls_per_day - today("fact_calls")
        return max(min(own, chosen.notes_calls_per_day - today("calls")), 0)

    def waiting(self) -> list[Record]:
        return knowledge_reads.unextracted(self._store, BATCH, now() - _HOUR)

    def extract_batch(self, model: Model) -> int:
        """One call to the model, if records and budget are left. Returns how many it read."""
        store = self._store
        with self._extracting:
            if not self.calls_left or not (records := self.waiting()):
                return 0
            ask = partial(self._spending.ask, model.smallest(), also="fact_calls")
            findings = extraction.extract(store, ask, records)
            for finding in findings:
                self._lane(extraction.keep, store, finding)
            self._lane(store.set_meta, knowledge_extracted_at=now())
        store.touch(topics.KNOWLEDGE)
        self._changed()
        return len(records)
