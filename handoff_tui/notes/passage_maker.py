"""Making passages in the background, from stored records and from words that nothing else keeps."""

import threading
from collections import deque
from collections.abc import Sequence

from handoff_tui import events
from handoff_tui.graph import passages, search_index
from handoff_tui.graph.store import Store
from handoff_tui.lane import Lane
from handoff_tui.notes import comments, sayings
from handoff_tui.notes.sayings import Saying
from handoff_tui.prose.cutting import cut
from handoff_tui.protocol import topics
from handoff_tui.recall import packing
from handoff_tui.recall.passage_loader import PassageLoader
from handoff_tui.records import Edit, Passage
from handoff_tui.redaction.intake import captured
from handoff_tui.settings import Current

_SOURCES_AT_ONCE = 48
_WRITTEN_AT_ONCE = 50  # so that no write keeps a hook waiting


class Maker:
    """A cursor says how far stored records are cut. A lost event is found in its transcript."""

    def __init__(self, store: Store, loader: PassageLoader, lane: Lane, settings: Current) -> None:
        self._store, self._loader, self._lane, self._settings = store, loader, lane, settings
        self._heard: deque[tuple[events.Event, str]] = deque()
        self._stamp = -1
        self.lock = threading.RLock()
        """Hold it, off the lane, to keep passages from being made."""

    @property
    def is_on(self) -> bool:
        return self._settings.now.passages

    @property
    def left(self) -> int:
        """How many records and events wait to be cut."""
        return self._store.seq - self._cut + len(self._heard) if self.is_on else 0

    def hear(self, said: Sequence[tuple[events.Event, str]]) -> None:
        """From any thread: events that `may_say` something, each with its request's id."""
        if self.is_on:
            self._heard.extend(said)

    def add(self, new: Sequence[tuple[Passage, int]]) -> None:
        """Each with its position in what was said."""
        for start in range(0, len(new), _WRITTEN_AT_ONCE):
            part = new[start : start + _WRITTEN_AT_ONCE]
            more = {
                draft.id: {"position": position, "words": packing.pack_words(draft.text, position)}
                for draft, position in part
            }
            self._lane(passages.add, self._store, [draft for draft, _ in part], more)

    def step(self) -> bool:
        """Do a little of what is left; False if nothing was."""
        with self.lock:
            return self.is_on and (self._cut_changed() or self.cut_heard() or self._cut_stored())

    def cut_heard(self) -> bool:
        with self.lock:
            taken = [self._heard.popleft() for _ in range(min(len(self._heard), _SOURCES_AT_ONCE))]
            said = (saying for each in taken for saying in sayings.in_event(*each))
            self._keep([saying._replace(text=captured(saying.text)) for saying in said])
            return bool(taken)

    @property
    def _cut(self) -> int:
        return int(self._store.meta.get("cut_seq", 0))

    def _cut_stored(self) -> bool:
        through = min(self._cut + _SOURCES_AT_ONCE, self._store.seq)
        if through <= self._cut:
            return False
        window = search_index.window(self._store, self._cut, through, events.STORED_TEXT_LIMIT)
        records = [each.record for each in window if each.record.kind in ("request", "edit")]
        self._keep([saying for record in records for saying in sayings.in_record(record)])
        for edit in (record for record in records if record.kind == "edit"):
            self._follow_comments(edit)
        self._store.set_meta(cut_seq=through)
        return True

    def _cut_changed(self) -> bool:
        stamp = self._store.stamp(topics.OUTCOMES)
        if stamp == self._stamp:
            return False
        if not (requests := passages.uncut_requests(self._store, _SOURCES_AT_ONCE)):
            self._stamp = stamp
            return False
        drafts = self._keep([s for request in requests for s in sayings.in_record(request)])
        if tied := [draft for draft in drafts if draft.source == "prompt" and draft.files]:
            self._lane(passages.add_files, self._store, tied)
        self._lane(passages.mark_cut, self._store, requests)
        return True

    def _keep(self, said: Sequence[Saying]) -> list[Passage]:
        """Returns all the passages in what was said, new or not."""
        if not said:
            return []
        requests = passages.requests_by_id(self._store, (saying.request for saying in said))
        edits = passages.edits_for(self._store, requests)
        unquoted = passages.unquoted(self._store, {each.session for each in requests.values()})
        found: dict[str, tuple[Passage, int]] = {}
        for saying in said:
            if (request := requests.get(saying.request)) and request.session not in unquoted:
                for each in sayings.passages_of(saying, request, edits.get(request.id, ())):
                    found.setdefault(each[0].id, each)
        there = passages.known(self._store, list(found)) if found else set()
        new = [each for key, each in found.items() if key not in there]
        self.add(new)
        if again := [key for key in there if found[key][0].source == "comment"]:
            self._loader.set_told(passages.revive_comments(self._store, again), told=True)
        return [draft for draft, _ in found.values()]

    def _follow_comments(self, edit: Edit) -> None:
        """A comment that was taken out of its file is no longer told."""
        gone = {text for each in comments.removed(edit.path, edit.patch) for text in cut(each)}
        if gone := gone - {t for each in comments.added(edit.path, edit.patch) for t in cut(each)}:
            standing = passages.comments_on(self._store, edit.path, edit.at)
            if numbers := [number for number, text in standing if text in gone]:
                passages.set_outdated(self._store, numbers)
                self._loader.set_told(numbers, told=False)
