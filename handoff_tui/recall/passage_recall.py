"""Which passages to tell a session, for its prompt or for a file that it reads."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from handoff_tui.graph import passages
from handoff_tui.graph.store import Store
from handoff_tui.prose.terms import terms
from handoff_tui.recall import choosing
from handoff_tui.recall.overruling import Overruled
from handoff_tui.recall.packing import hashed
from handoff_tui.recall.passage_index import Index
from handoff_tui.recall.passage_loader import PassageLoader
from handoff_tui.recall.queries import Query
from handoff_tui.recall.ranking import Ranked, Reader, Ties, by_words, rank
from handoff_tui.records import Record

_SESSIONS_KEPT = 200
_TRIES = 2  # to fill the room of those that prove to be overruled


@dataclass(frozen=True)
class Candidates:
    index: Index
    ranked: Ranked


@dataclass
class Asked:
    """A session's last prompt that had a subject."""

    query: Query
    spent: int = 0
    """Characters told after reads since then."""
    decisions: list[Record] = field(default_factory=list)
    """Those that bore on it."""


class Recall:
    def __init__(self, store: Store, loader: PassageLoader, embedding: Executor) -> None:
        self._store, self._loader, self._embedding = store, loader, embedding
        self._beside = ThreadPoolExecutor(1, "recall")
        self.overruled = Overruled(store)
        self.asked: dict[str, Asked] = {}

    def begin(self, reader: Reader, prompt: str) -> Future[Candidates | None]:
        """`for_prompt`, beside the lane."""
        return self._beside.submit(self.for_prompt, reader, prompt)

    def for_prompt(self, reader: Reader, prompt: str) -> Candidates | None:
        """None when nothing bears on it."""
        index = self._loader.index
        if not index.count or not (query := Query.of(prompt)).has_subject:
            return None
        embedder = self._loader.embedder
        # The same thread embeds it for decisions, so that is done once, and beside the words.
        vector = self._embedding.submit(embedder.of_prompt, prompt) if embedder else None
        with index.lock:
            worded = by_words(index, query.hashes)
            query = query.meaning(vector.result()) if vector else query
            self._remember(reader.session, query)
            ranked = rank(index, query, reader, worded=worded)
            return Candidates(index, ranked) if choosing.bears(index, query, ranked) else None

    def for_file(self, reader: Reader, path: str, request: Callable[[], str]) -> Candidates | None:
        """Those tied to the file that bear on the request, which a new hub has to look up."""
        index, session = self._loader.index, reader.session
        if not index.count:
            return None
        if session not in self.asked:
            self._remember(session, self.query(request()))
        if not (query := self.asked[session].query).has_subject:
            return None
        numbers, requests = passages.ties(self._store, path)
        ties = Ties(
            numbers,
            {request: files for request, _, files in requests},
            [session for _, session, _ in requests],
            hashed(terms(PurePosixPath(path).name)[-1:]),
        )
        with index.lock:
            ranked = rank(index, query, reader, ties)
            bears = choosing.bears(index, query, ranked, tied=True)
            return Candidates(index, ranked) if bears else None

    def query(self, text: str) -> Query:
        query, embedder = Query.of(text), self._loader.embedder
        return query.meaning(embedder.of_prompt(text)) if embedder and query.has_subject else query

    def best(
        self,
        found: Candidates,
        room: int,
        told: Collection[str] = (),
        decisions: Sequence[Record] = (),
    ) -> list[Record]:
        """Those that fit, in order. `told` are ids; the session has `decisions` too."""
        self.overruled.catch_up()
        barred: list[int] = []
        kept: list[Record] = []
        for _ in range(_TRIES):
            with found.index.lock:
                numbers = choosing.choose(found.index, found.ranked, room, told, barred)
                numbers = choosing.in_order(found.index, found.ranked, numbers)
            stored = passages.numbered(self._store, numbers) if numbers else {}
            # The graph has the last word on what still stands.
            good = [n for n in numbers if n in stored and self._stands(stored[n], decisions)]
            kept = [stored[number] for number in good]
            if good == numbers:
                break
            barred += set(numbers) - set(good)
        return kept

    def _stands(self, passage: Record, decisions: Sequence[Record]) -> bool:
        return not passage.closed and not self.overruled.silences(passage, decisions)

    def _remember(self, session: str, query: Query) -> None:
        others = [each for each in self.asked.items() if each[0] != session]
        self.asked = dict([*others[-_SESSIONS_KEPT:], (session, Asked(query))])
