"""Building the knowledge graph in the background: by rules always, by the model within a budget."""

import threading
import time
from typing import Any

from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.graph import entities
from handoff_tui.graph import knowledge as stored
from handoff_tui.hub.core import Hub
from handoff_tui.memory import knowledge, knowledge_extraction
from handoff_tui.memory.knowledge_names import named_in
from handoff_tui.model import Model, NoModel
from handoff_tui.records import Record

BATCH = 25
_READ_AT_ONCE = 200
_LINKED_AT_ONCE = 8  # hooks wait behind each of these on the lane
_HOUR = 3_600_000


class Learner:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._reading, self._extracting = threading.Lock(), threading.Lock()
        self._spoken: set[str] = set()
        self._spoken_as_of: object = None
        self.problem = ""
        """Why the last call to the model failed."""

    def read_some(self) -> bool:
        """Link a few more records by rule; False if none was left."""
        hub, store = self._hub, self._hub.store
        with self._reading:
            after = int(store.meta.get("knowledge_seq", 0))
            through = min(after + _READ_AT_ONCE, store.seq)
            if through > after:
                self._link(stored.unread(store, after, through))
                hub.on_lane(store.set_meta, knowledge_seq=through)
            elif changed := stored.changed(store, BATCH):
                self._link(changed)
                hub.on_lane(stored.mark_read, store, changed)
            else:
                return False
            return True

    def _link(self, records: list[Record]) -> None:
        store = self._hub.store
        as_of = store.last_number("decision"), store.meta.get("knowledge_extracted_at")
        if records and as_of != self._spoken_as_of:
            self._spoken, self._spoken_as_of = entities.spoken_stems(store), as_of
        named = [(r.id, names) for r in records if (names := named_in(r, self._spoken))]
        for start in range(0, len(named), _LINKED_AT_ONCE):
            self._hub.on_lane(knowledge.link, store, dict(named[start : start + _LINKED_AT_ONCE]))

    def budget(self) -> dict[str, Any]:
        meta, settings = self._hub.store.meta, self._hub.settings
        is_today = meta.get("knowledge_day") == time.strftime("%Y-%m-%d")
        return {
            "enabled": settings.knowledge_model,
            "calls_today": meta.get("knowledge_calls", 0) if is_today else 0,
            "calls_per_day": settings.knowledge_calls_per_day,
            "problem": self.problem,
        }

    @property
    def calls_left(self) -> int:
        budget = self.budget()
        return max(int(budget["calls_per_day"] - budget["calls_today"]), 0)

    def waiting(self) -> list[Record]:
        return stored.unextracted(self._hub.store, BATCH, now() - _HOUR)

    def extract_batch(self, model: Model) -> int:
        """One call to the model, if records and budget are left. Returns how many it read."""
        hub, store = self._hub, self._hub.store
        with self._extracting:
            if not self.calls_left or not (records := self.waiting()):
                return 0
            hub.on_lane(self._count_call, 1)  # before it, so that a crash cannot make it free
            try:
                findings = knowledge_extraction.extract(store, model, records)
            except HandoffError as error:
                if isinstance(error, NoModel):
                    hub.on_lane(self._count_call, -1)
                self.problem = "" if model.cancelled() else str(error)
                raise
            self.problem = ""
            for finding in findings:
                hub.on_lane(knowledge_extraction.keep, store, finding)
            hub.on_lane(store.set_meta, knowledge_extracted_at=now())
        hub.changed()
        return len(records)

    def _count_call(self, change: int) -> None:
        calls = max(self.budget()["calls_today"] + change, 0)
        self._hub.store.set_meta(knowledge_day=time.strftime("%Y-%m-%d"), knowledge_calls=calls)
