"""Decisions, notes and passages in memory, and the one query by which they are found."""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from handoff_tui.recall.commit_search import CommitSearch
from handoff_tui.recall.decisions import Decisions
from handoff_tui.recall.indexing import Indexer
from handoff_tui.recall.passage_loader import PassageLoader
from handoff_tui.recall.passages import Passages
from handoff_tui.recall.queries import Query


class Memory:
    def __init__(self, indexer: Indexer) -> None:
        self._store, self._indexer = indexer.store, indexer
        self._beside = ThreadPoolExecutor(1, "recall")
        self._ahead = ThreadPoolExecutor(1, "embedding")
        self.decisions = Decisions(indexer)
        self.loader = PassageLoader(indexer)
        self.passages = Passages(self._store, self.loader)
        self.commits = CommitSearch(self._store)
        self.gone_names: frozenset[str] = frozenset()
        """The identifiers in notes that the code no longer has."""
        self._beside.submit(Query.of_prompt, "")  # loads the lists of common words

    def reload(self) -> None:
        """After the graph was changed wholesale."""
        self.decisions.reload()
        self.loader.reload()

    def query(self, prompt: str) -> Future[Query]:
        """Embedding takes as long as recording the prompt, so it runs beside that."""
        return self._beside.submit(self._query, prompt)

    def embed_for(self, query: Future[Query], seconds: float) -> None:
        """Wait for passages' vectors, since one without scores low. Those that match go first."""
        deadline = time.monotonic() + seconds

        def embed() -> None:
            while time.monotonic() < deadline and (self.loader.embed(found) or self.loader.embed()):
                pass

        if (found := query.result()).subjects:
            wait([self._ahead.submit(embed)], seconds)

    def _query(self, prompt: str) -> Query:
        query, store = Query.of_prompt(prompt), self._store
        is_of_use = query.subjects and (store.last_number("decision") or self.loader.index.count)
        return query.with_meaning(self._indexer.embedder if is_of_use else None)
