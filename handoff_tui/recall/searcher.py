"""Search as callers ask for it, and the background work that keeps records searchable."""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from handoff_tui.database.connection import DatabaseUnavailable
from handoff_tui.errors import HandoffError
from handoff_tui.graph import search_reads
from handoff_tui.graph.search_reads import Filter
from handoff_tui.project import Project
from handoff_tui.recall import record_search
from handoff_tui.recall.decisions import Decisions
from handoff_tui.recall.embeddings import Embedder
from handoff_tui.recall.indexing import Indexer
from handoff_tui.recall.meaning import Meaning
from handoff_tui.records import KINDS, Kind
from handoff_tui.text import check_query

_MOST_HITS = 1_000
_FRESHEN_SECONDS = 1.0
_BATCHES_OWED = 10
_WORTH_A_MODEL = 50  # records without a vector


@dataclass
class Searcher:
    project: Project
    indexer: Indexer
    decisions: Decisions
    meaning: Meaning
    stopping: threading.Event

    def search(self, query: str, limit: int, only: Filter) -> list[record_search.Hit]:
        check_query(query)
        limit = max(min(limit, _MOST_HITS), 1)
        return record_search.search(self.indexer.store, self.ready(), query, limit, only)

    def narrowed(
        self, kinds: Sequence[Kind], author: str, since: int, until: int, file: str, folder: str
    ) -> Filter:
        if unknown := set(kinds) - set(KINDS):
            raise HandoffError(f"{min(unknown)!r} is not a kind. Use one of {', '.join(KINDS)}.")
        if Path(self.project.worktree, file) == self.project.worktree:  # the whole project
            return Filter(tuple(kinds), author, since, until)
        store = self.indexer.store
        paths = search_reads.paths_like(
            store, self.project.relative(file.replace("\0", ""), folder)
        )
        requests = search_reads.requests_that_changed(store, paths) if paths else []
        return Filter(tuple(kinds), author, since, until, tuple(paths or [file]), tuple(requests))

    def ready(self) -> Embedder | None:
        """The model, once what was recorded a moment ago can be found too."""
        embedder = self.meaning.embedder()
        deadline = time.monotonic() + _FRESHEN_SECONDS
        with contextlib.suppress(DatabaseUnavailable):  # a full disk must not stop a read
            # Counted, not timed: a busy machine must not leave out what has the very words.
            for _ in range(_BATCHES_OWED):
                if not (self.indexer.add_terms() or self.indexer.refresh()):
                    break
            while time.monotonic() < deadline and self.indexer.step():
                pass
        return embedder

    def index_new(self) -> None:
        indexer, store = self.indexer, self.indexer.store
        waiting = store.seq - indexer.embedded
        if store.last_number("decision") or waiting >= _WORTH_A_MODEL or indexer.embedder:
            self.meaning.want()
        while not (self.stopping.is_set() or store.is_filling) and (
            self.decisions.catch_up() or indexer.add_terms() or indexer.add_vectors()
        ):
            pass

    def index_changed(self) -> None:
        while not self.stopping.is_set() and self.indexer.refresh():
            pass

    def await_index(self, progress: Callable[[str, int, int], None]) -> bool:
        """Returns once every record is searchable: True if by meaning too."""
        indexer, last = self.indexer, self.indexer.store.seq
        first = indexer.worded
        while indexer.worded < last and indexer.add_terms():
            progress("Indexing words", indexer.worded - first, last - first)
        self.meaning.await_model(progress)
        first = indexer.embedded
        while indexer.refresh() or (indexer.embedded < last and indexer.add_vectors()):
            progress("Embedding", indexer.embedded - first, last - first)
        while self.decisions.catch_up():
            pass
        return indexer.embedder is not None
