"""Keeping the index in memory in step with the graph, and giving each passage its meaning."""

import threading
from collections.abc import Sequence

import numpy as np

from handoff_tui.graph import notes, passages
from handoff_tui.graph.store import Store
from handoff_tui.recall import packing, scorer
from handoff_tui.recall.embeddings import Embedder
from handoff_tui.recall.index import Entry, Index
from handoff_tui.recall.indexing import Indexer
from handoff_tui.recall.queries import Query

_LOADED_AT_ONCE = 500
_EMBEDDED_AT_ONCE = 24
_WORTH_A_MODEL = 50


class PassageLoader:
    """Its steps run off the lane. Words find a passage as soon as it is loaded."""

    def __init__(self, indexer: Indexer) -> None:
        self._store: Store = indexer.store
        self._indexer = indexer
        self.index = Index()
        self._loading = threading.Lock()
        self._taken: set[int] = set()
        """Numbers that some thread is embedding."""
        self.noted = notes.sessions_read(self._store)
        """The sessions that have been read for notes, whose passages are no longer told."""

    @property
    def embedder(self) -> Embedder | None:
        """The model, if it is the one that made the stored vectors."""
        embedder = self._indexer.embedder
        is_ours = embedder and embedder.name == self._store.meta.get("passage_model")
        return embedder if is_ours else None

    @property
    def is_worth_a_model(self) -> bool:
        """Not for a few orders and reports, which explain nothing."""
        is_many = self._store.last_number("passage") >= _WORTH_A_MODEL
        return is_many or bool(self.index.reasons.any())

    @property
    def unembedded(self) -> int:
        with self.index.lock:
            return int(np.count_nonzero(self.index.standing & ~self.index.embedded))

    @property
    def is_behind(self) -> bool:
        """As after a large import."""
        return self.index.lacks_vectors and self.unembedded > _EMBEDDED_AT_ONCE

    def reload(self) -> None:
        """After the graph was changed wholesale. The old index answers until the new is whole."""
        self.index.is_stale, self.noted = True, notes.sessions_read(self._store)

    def set_told(self, numbers: Sequence[int], *, told: bool, retracted: bool = False) -> None:
        """After the graph has it. A passage that is not loaded yet is loaded as it then is."""
        self.index.set_told(numbers, told=told, retracted=retracted)

    def load(self) -> bool:
        """Take in some more passages; False once there are none."""
        with self._loading:
            embedder = self._indexer.embedder
            if embedder and not self.embedder and self._store.last_number("passage"):
                self.index.is_stale |= "passage_model" in self._store.meta
                passages.drop_meanings(self._store, embedder.name)
            if not self.index.is_stale:
                return self._load_more(self.index)
            self.index.is_stale, fresh = False, Index()
            while self._load_more(fresh):
                pass
            fresh.is_stale, self.index = self.index.is_stale, fresh
            return True

    def embed(self, query: Query | None = None) -> bool:
        """A few more: reasons first, and the newest. False at the end. Threads may share it.

        With a query, only those that match its words, and the best first.
        """
        index, embedder = self.index, self.embedder
        if not embedder or index.is_stale or not index.lacks_vectors:
            return False
        with index.lock:
            waiting = np.flatnonzero(index.standing & ~index.embedded)
            index.lacks_vectors = bool(len(waiting))
            if query:
                matching = scorer.score(index, query, index.standing).rows[::-1]
                waiting = matching[~index.embedded[matching]]
            if len(explaining := waiting[index.explains(waiting)]) > len(self._taken):
                waiting = explaining
            newest = waiting[-_EMBEDDED_AT_ONCE - len(self._taken) :].tolist()
            numbers = [n for n in newest if n not in self._taken][-_EMBEDDED_AT_ONCE:]
            self._taken.update(numbers)
        if not numbers:
            return False
        try:
            texts = passages.texts(self._store, numbers)
            packed = list(map(packing.pack_vector, embedder.embed(list(texts.values()))))
            with self._loading:
                if self.embedder is embedder:
                    passages.set_meanings(self._store, dict(zip(texts, packed, strict=True)))
                    index.add_vectors(list(texts), packed)
            index.set_told([number for number in numbers if number not in texts], told=False)
        finally:
            with index.lock:
                self._taken.difference_update(numbers)
        return True

    def _load_more(self, index: Index) -> bool:
        through = min(index.loaded + _LOADED_AT_ONCE, self._store.last_number("passage"))
        if through <= index.loaded:
            return False
        with index.lock:
            index.reserve(self._store.last_number("passage") + 1)
        rows = passages.index_rows(self._store, index.loaded, through)
        index.add([Entry(int(r[0]), r[1], r[2], r[3], int(r[4]), r[5], r[6], r[7]) for r in rows])
        embedded = [row for row in rows if row[8]]
        index.add_vectors([int(row[0]) for row in embedded], [row[8] for row in embedded])
        index.loaded = through
        return True
