"""Getting the embedding model into the hub: from disk when it is first of use, else by download."""

import threading
import time
from collections.abc import Callable

from handoff_tui.recall import embeddings
from handoff_tui.recall.decisions import Decisions
from handoff_tui.recall.indexing import Indexer
from handoff_tui.settings import Current

_RETRY_SECONDS = 600
_LOAD_SECONDS = 60
_PROGRESS_SECONDS = 0.2


class Meaning:
    def __init__(self, indexer: Indexer, decisions: Decisions, settings: Current) -> None:
        self._indexer, self._decisions, self._settings = indexer, decisions, settings
        self._lock = threading.Lock()
        self._model: str | None = None
        self._tried_at = 0.0
        self._on_disk_tried = threading.Event()
        self.settled = threading.Event()
        """Set when the model is in use, or cannot be had for now."""

    def want(self) -> None:
        """Begin loading the model that the settings name, unless that is done or under way."""
        model = self._settings.now.embedding_model
        with self._lock:
            failed = self.settled.is_set() and not self._indexer.embedder
            due = failed and time.monotonic() - self._tried_at > _RETRY_SECONDS
            busy = self._model is not None and not self.settled.is_set()
            if not busy and (model != self._model or due):
                self._model, self._tried_at = model, time.monotonic()
                self.settled.clear()
                self._on_disk_tried.clear()
                threading.Thread(target=self._load, args=(model,), daemon=True).start()

    def embedder(self, patience: float = _LOAD_SECONDS) -> embeddings.Embedder | None:
        """It waits for a model that is on disk, but not for a download."""
        self.want()
        self._on_disk_tried.wait(patience)
        return self._indexer.embedder

    def await_model(self, progress: Callable[[str, int, int], None]) -> None:
        """Also for a download."""
        self.want()
        while not self.settled.wait(_PROGRESS_SECONDS):
            progress("Loading the embedding model", 0, 0)

    def shortfall(self) -> str:
        """What a person or model should know about the results, if anything."""
        indexer = self._indexer
        if not indexer.embedder and not self.settled.is_set():
            return "Searched by words only: the embedding model is still being downloaded."
        if not indexer.embedder:
            return (
                f"Searched by words only: the embedding model {self._model} is not available. "
                "When online, run `handoff init` to fetch it, then `handoff stop`."
            )
        waiting = indexer.store.seq - indexer.embedded
        return f"{waiting:,} records are not yet searchable by meaning." if waiting > 20 else ""

    def _load(self, model: str) -> None:
        indexer = self._indexer
        try:
            indexer.use(embeddings.load(model, download=False))
            while indexer.embedder and self._decisions.catch_up():
                pass
            self._on_disk_tried.set()
            if not indexer.embedder:
                indexer.use(embeddings.load(model, download=True))
        finally:
            self._on_disk_tried.set()
            self.settled.set()
