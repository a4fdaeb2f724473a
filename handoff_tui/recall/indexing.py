"""Making records searchable, a few at a time so that no write holds up a hook."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

from handoff_tui.graph import search_index
from handoff_tui.graph.search_index import PLACES_PER_SESSION, Gist, Source
from handoff_tui.graph.store import Store
from handoff_tui.recall import documents
from handoff_tui.recall.embeddings import Embedder, Vectors
from handoff_tui.records import COORDINATOR, Record

_TERMS_AT_ONCE = 48
_VECTORS_AT_ONCE = 16
_FILES_PER_GIST = 100
_FILE_WEIGHT = 2.0  # the files that a session changed say more about it than most prompts do
_FULL_WEIGHT_CHARACTERS = 80  # and "go on" says little


class Indexer:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.embedder: Embedder | None = None
        self._wording = threading.Lock()
        self._embedding = threading.Lock()
        self._path_vector = lru_cache(maxsize=3_000)(self._embed_one)

    def use(self, embedder: Embedder | None) -> None:
        """Start embedding with this model, from the first record if it is not the stored one."""
        with self._embedding:
            self.embedder = None
            if embedder and self.store.meta.get("embedding_model") != embedder.name:
                search_index.change_model(self.store, embedder.name, embedder.dim)
            self._path_vector.cache_clear()
            self.embedder = embedder

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Off the lane: wait for the batch under way, and start no other."""
        with self._embedding, self._wording:
            yield

    @property
    def worded(self) -> int:
        """The `seq` up to which records can be found by their words."""
        return int(self.store.meta.get("worded_seq", 0))

    @property
    def embedded(self) -> int:
        return int(self.store.meta.get("embedded_seq", 0))

    def step(self) -> bool:
        """Do a little of what is left, words before meaning; False if nothing was."""
        return self.add_terms() or self.refresh() or self.add_vectors()

    def add_terms(self) -> bool:
        with self._wording:
            through = min(self.worded + _TERMS_AT_ONCE, self.store.seq)
            if through <= self.worded:
                return False
            self._write_terms(search_index.window(self.store, self.worded, through), through)
            return True

    def refresh(self) -> bool:
        """Index again the records that changed, such as a request that got its outcome."""
        with self._wording:
            sources = search_index.stale(self.store, _VECTORS_AT_ONCE)
            if sources:
                self._write_terms(sources, self.worded)
        if sources:
            with self._embedding:
                done = [s.record for s in sources if s.record.seq <= self.embedded]
                if self.embedder and (vectors := self._vectors(self.embedder, done)):
                    search_index.write_vectors(self.store, _listed(vectors), [], {})
        return bool(sources)

    def add_vectors(self) -> bool:
        with self._embedding:
            through = min(self.embedded + _VECTORS_AT_ONCE, self.worded)
            if not self.embedder or through <= self.embedded:
                return False
            records = [s.record for s in search_index.window(self.store, self.embedded, through)]
            vectors = self._vectors(self.embedder, records)
            gists = self._gists_with(records, vectors)
            with self._wording:  # both kinds of write touch the gists
                cursor = {"embedded_seq": through}
                search_index.write_vectors(self.store, _listed(vectors), gists, cursor)
            return True

    def _write_terms(self, sources: list[Source], through: int) -> None:
        gists = search_index.gists(self.store, {source.record.session for source in sources})
        numbered = int(self.store.meta.get("gists", 0))
        rows: list[dict[str, Any]] = []
        for source in sources:
            record, place = source.record, source.place
            if record.session and record.session not in gists:
                numbered += 1
                gists[record.session] = Gist(record.session, numbered)
            if place is None:
                place = _take_place(gists[record.session], record) if record.session else 0
            values = documents.indexed_values(record) | {"place": place}
            rows.append({"seq": record.seq, "stamp": source.stamp, "values": values})
        cursors = {"worded_seq": through, "gists": numbered}
        search_index.write_terms(self.store, rows, list(gists.values()), cursors)

    def _vectors(self, embedder: Embedder, records: list[Record]) -> dict[int, Vectors]:
        """Edits and notices have none: their meaning is in a record one edge away."""
        meant = [r for r in records if r.text and r.kind != "edit" and r.role != COORDINATOR]
        decided = {r.seq: documents.vector_of(embedder, r) for r in meant if r.kind == "decision"}
        texts = {r.seq: documents.embedded_text(r) for r in meant if r.seq not in decided}
        distinct = list(dict.fromkeys(texts.values()))
        vectors = dict(zip(distinct, embedder.embed(distinct), strict=True))
        return decided | {seq: vectors[text] for seq, text in texts.items()}

    def _gists_with(self, records: list[Record], vectors: dict[int, Vectors]) -> list[Gist]:
        gists = search_index.gists(self.store, {record.session for record in records})
        sums: dict[str, Vectors] = {}
        for record in records:
            if not (gist := gists.get(record.session)) or record.is_automatic:
                continue
            path = record.path if record.kind == "edit" else ""
            checksum = zlib.crc32(path.encode())
            if record.seq in vectors:
                weight = min(len(record.text) / _FULL_WEIGHT_CHARACTERS, 1)
                part = weight * vectors[record.seq]
            elif path and checksum not in gist.files and len(gist.files) < _FILES_PER_GIST:
                gist.files.append(checksum)
                part = _FILE_WEIGHT * self._path_vector(path)
            else:
                continue
            sums[gist.session] = sums.get(gist.session, np.array(gist.vector or 0)) + part
        for session, total in sums.items():
            gists[session].vector = as_parameter(total)
        return [gists[session] for session in sums]

    def _embed_one(self, text: str) -> Vectors:
        assert self.embedder
        return np.asarray(self.embedder.embed([text])[0])


def as_parameter(vector: Vectors) -> list[float]:
    """Parameters travel as text, so digits that make no difference are left off."""
    return list(np.round(vector.astype(float), 5).tolist())


def _listed(vectors: dict[int, Vectors]) -> dict[int, list[float]]:
    return {seq: as_parameter(vector) for seq, vector in vectors.items()}


def _take_place(gist: Gist, record: Record) -> int:
    """Only what somebody asked for has neighbours; every other record has position 0."""
    gist.size += 1
    if record.kind != "request" or record.origin == "system":
        return gist.number * PLACES_PER_SESSION
    gist.prompts += 1
    return gist.number * PLACES_PER_SESSION + gist.prompts
