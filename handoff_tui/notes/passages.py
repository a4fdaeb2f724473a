"""Keeping passages made, loaded and embedded, in the background and for those who wait."""

import contextlib
import time
from collections.abc import Callable

from handoff_tui.database.connection import DatabaseUnavailable
from handoff_tui.graph import passages
from handoff_tui.graph.search_reads import Filter
from handoff_tui.graph.store import Store
from handoff_tui.lane import Lane
from handoff_tui.notes.passage_maker import Maker
from handoff_tui.recall import passage_search
from handoff_tui.recall.meaning import Meaning
from handoff_tui.recall.memory import Memory
from handoff_tui.recall.queries import Query
from handoff_tui.recall.record_search import Hit
from handoff_tui.records import Statement
from handoff_tui.settings import Current

_FRESHEN_SECONDS = 1.0
_FEW = 200  # passages without a vector; nobody waits for more


class PassageKeeper:
    def __init__(
        self, store: Store, memory: Memory, meaning: Meaning, lane: Lane, settings: Current
    ) -> None:
        self._store, self._meaning = store, meaning
        self.loader, self._overruled = memory.loader, memory.passages.overruled
        self.maker = Maker(store, self.loader, lane, settings)

    def step(self) -> bool:
        """Load or make a few more; False if nothing was left."""
        if not self.maker.is_on:
            return False
        self._overruled.catch_up()
        return self.loader.load() or self.maker.step()

    def embed(self, query: Query | None = None) -> bool:
        if self.maker.is_on and self.loader.is_worth_a_model:
            self._meaning.want()
        return self.maker.is_on and self.loader.embed(query)

    def await_ready(self, progress: Callable[[str, int, int], None]) -> None:
        """Returns once all that was said is found by its words, and by meaning if it is little."""
        total = self.maker.left
        while self.step():
            progress("Finding reasons", total - self.maker.left, total)
        waiting = self.loader.unembedded
        while waiting < _FEW and self.embed():
            progress("Embedding reasons", waiting - self.loader.unembedded, waiting)

    def wake(self, patience: float) -> None:
        """At a session's start, which can wait for a new hub as its first prompt cannot."""
        deadline = time.monotonic() + patience
        with contextlib.suppress(DatabaseUnavailable):
            while self.maker.is_on and time.monotonic() < deadline and self.loader.load():
                pass
        if self.maker.is_on and self.loader.is_worth_a_model:
            self._meaning.embedder(max(deadline - time.monotonic(), 0))

    def among(self, hits: list[Hit], text: str, limit: int, only: Filter) -> list[Hit]:
        """The hits of a search, with the passages that match. What was just said counts."""
        if not self.maker.is_on:
            return hits
        deadline = time.monotonic() + _FRESHEN_SECONDS
        query = Query.of_search(text)
        needed = None if self.loader.unembedded < _FEW else query
        with contextlib.suppress(DatabaseUnavailable):  # a full disk must not stop a read
            while time.monotonic() < deadline and (self.step() or self.embed(needed)):
                pass
        query = query.with_meaning(self.loader.embedder)
        return passage_search.with_passages(
            self._store, self.loader.index, query, hits, limit, only
        )

    def silence(self, passage: Statement) -> None:
        """It was retracted, or has become a decision."""
        if passage.kind != "passage":
            return
        number = [int(passage.ref[1:])]
        if not passage.closed:
            passages.set_outdated(self._store, number)
        self.loader.set_told(number, told=False, retracted=passage.closed)
