"""All passages in memory, as arrays and with no text. A passage's row is the number in its ref."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from handoff_tui.prose.sources import SOURCES
from handoff_tui.recall import packing
from handoff_tui.recall.embeddings import Vectors

Rows = NDArray[np.intp]

_COLUMNS: dict[str, Any] = {
    "id": "S32",
    "standing": bool,
    "retracted": bool,
    "embedded": bool,
    "at": np.int64,
    "source": np.uint8,
    "session": np.int32,
    "turn": np.int32,
    "length": np.uint16,
    "size": np.uint16,
    "place": np.uint8,
    "reasons": np.uint8,
    "open": bool,
    "turns_back": bool,
}
_SOURCES = {source: number for number, source in enumerate(SOURCES)}
_GROWTH = 1.25
_LARGEST_MERGE = 300_000  # sorting more leaves the allocator holding tens of megabytes
_SKETCH_BITS = 256
_SAMPLE = 10_000


class Entry(NamedTuple):
    number: int
    id: str
    session: str
    request: str
    at: int
    source: str
    state: str
    """Empty, `retracted` or `outdated`."""
    words: str
    """From `packing.pack_words`."""


class _Postings:
    """For some passages, the rows that hold each term."""

    def __init__(self, hashes: packing.Hashes, rows: NDArray[np.int32]) -> None:
        order = np.argsort(hashes, kind="stable")
        self.rows, hashes = rows[order], hashes[order]
        starts = np.flatnonzero(np.r_[True, hashes[1:] != hashes[:-1]][: len(hashes)])
        self.terms, self.starts = hashes[starts], np.r_[starts, len(hashes)].astype(np.int32)

    def hashes(self) -> packing.Hashes:
        return np.repeat(self.terms, np.diff(self.starts))

    def of(self, terms: packing.Hashes) -> list[NDArray[np.int32]]:
        first = self.starts[self.terms.searchsorted(terms)].tolist()
        last = self.starts[self.terms.searchsorted(terms, "right")].tolist()
        return [self.rows[a:b] for a, b in zip(first, last, strict=True)]


class Index:
    """Hold `lock` while reading. One thread at a time writes, and holds it only for moments."""

    id: NDArray[np.bytes_]
    standing: NDArray[np.bool_]
    """False for a row that is unused, or not to be told."""
    retracted: NDArray[np.bool_]
    embedded: NDArray[np.bool_]
    at: NDArray[np.int64]
    source: NDArray[np.uint8]
    session: NDArray[np.int32]
    turn: NDArray[np.int32]
    """The request, as its number in `turns`."""
    length: NDArray[np.uint16]
    """In distinct terms; `size` is in characters."""
    size: NDArray[np.uint16]
    place: NDArray[np.uint8]
    reasons: NDArray[np.uint8]
    open: NDArray[np.bool_]
    turns_back: NDArray[np.bool_]

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.count = 0
        self.loaded = 0
        """The number up to which the graph has been read."""
        self.is_stale = self.lacks_vectors = False
        self.sessions: dict[str, int] = {}
        self.turns: dict[str, int] = {}
        self.turn_sizes = np.zeros(1, np.float32)
        for name, kind in _COLUMNS.items():
            setattr(self, name, np.zeros(1, kind))
        self._postings: list[_Postings] = []
        self._sketches = np.zeros((1, _SKETCH_BITS // 8), np.uint8)
        self._codes = np.zeros((0, 0), np.uint8)
        self._signs = np.zeros((0, 0), np.uint64)

    def add(self, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        numbers, ids, sessions, requests, times, sources, states, words = zip(*entries, strict=True)
        rows = np.array(numbers, np.int32)
        heads, hashes, lengths = packing.unpack_words(list(words))
        postings = _merged([*self._postings, _Postings(hashes, np.repeat(rows, lengths))])
        sketches = np.zeros((len(rows), _SKETCH_BITS), bool)
        sketches[np.repeat(np.arange(len(rows)), lengths), hashes % _SKETCH_BITS] = True
        with self.lock:
            self.reserve(int(rows.max()) + 1)
            self._sketches[rows] = np.packbits(sketches, axis=1)
            self.id[rows] = [key.encode() for key in ids]
            self.standing[rows] = [not state for state in states]
            self.retracted[rows] = [state == "retracted" for state in states]
            self.at[rows], self.length[rows], self.lacks_vectors = times, lengths, True
            self.source[rows] = [_SOURCES.get(source, 0) for source in sources]
            self.session[rows] = [self.sessions.setdefault(s, len(self.sessions)) for s in sessions]
            self.turn[rows] = [self.turns.setdefault(r, len(self.turns)) for r in requests]
            for name in packing.HEAD.names or ():
                getattr(self, name)[rows] = heads[name]
            self._postings = postings
            self._count()

    def add_vectors(self, numbers: Sequence[int], packed: list[str]) -> None:
        if not packed:
            return
        rows, codes = np.array(numbers), packing.unpack_vectors(packed)
        signs = packing.signs(codes)
        with self.lock:
            if self._codes.shape[1] != codes.shape[1]:
                self._codes = np.zeros((len(self.at), codes.shape[1]), np.uint8)
                self._signs = np.zeros((signs.shape[1], len(self.at)), np.uint64)
            self._codes[rows], self._signs[:, rows], self.embedded[rows] = codes, signs.T, True

    def set_told(self, numbers: Sequence[int], *, told: bool, retracted: bool = False) -> None:
        with self.lock:
            if rows := [number for number in numbers if number < len(self.at) and self.id[number]]:
                self.standing[rows], self.retracted[rows] = told, retracted
                self.lacks_vectors |= told
                self._count()

    def holders(self, hashes: list[int]) -> list[Rows]:
        """For each term, the rows that have it."""
        terms = np.array(hashes, np.uint32)
        parts = zip(*(postings.of(terms) for postings in self._postings), strict=True)
        return [np.concatenate(part, dtype=np.intp) for part in parts]

    def nearest(self, vector: Vectors, among: NDArray[np.bool_], most: int) -> Rows:
        """Roughly the closest, by how many dimensions have another sign."""
        if not len(self._signs):
            return np.zeros(0, np.intp)
        wanted = packing.signs(packing.codes_of(vector)[None])[0]
        distance = np.zeros(len(self.at), np.uint16)
        for column, word in zip(self._signs, wanted, strict=True):
            distance += np.bitwise_count(column ^ word)
        far = 64 * len(wanted)
        distance[~(among & self.embedded)] = far
        step = len(distance) // _SAMPLE + 1  # a sample says well enough how far to look
        nearer = np.bincount(distance[::step]).cumsum() * step
        rows = np.flatnonzero(distance <= min(int(nearer.searchsorted(2 * most)), far - 1))
        return rows[np.argsort(distance[rows], kind="stable")[:most]]

    def vectors(self, rows: Rows) -> Vectors:
        """Unit vectors, or zeros for a row that has none yet."""
        if not len(self._signs):
            return np.zeros((len(rows), 0), np.float32)
        return packing.unit_vectors(self._codes[rows]) * self.embedded[rows, None]

    def term_vectors(self, rows: Rows) -> Vectors:
        """What stands in for meaning without a model: unit vectors of which terms each has."""
        bits = np.unpackbits(self._sketches[rows], axis=1).astype(np.float32)
        bits -= bits.mean(axis=1, keepdims=True)
        return np.asarray(bits / np.maximum(np.linalg.norm(bits, axis=1, keepdims=True), 1e-9))

    def _count(self) -> None:
        turns = self.turn[self.standing]
        self.count = len(turns)
        self.turn_sizes = np.bincount(turns, minlength=len(self.turns)).astype(np.float32)

    def reserve(self, rows: int) -> None:
        """Growing copies every column, so a loader says beforehand how many will come."""
        if rows <= len(self.at):
            return
        more = (0, max(rows + rows // 50, int(_GROWTH * len(self.at))) - len(self.at))
        for name in _COLUMNS:
            column = getattr(self, name)
            setattr(self, name, np.concatenate([column, np.zeros(more[1], column.dtype)]))
        self._sketches = np.pad(self._sketches, (more, (0, 0)))
        if len(self._signs):
            self._codes = np.pad(self._codes, (more, (0, 0)))
            self._signs = np.pad(self._signs, ((0, 0), more))


def _merged(postings: list[_Postings]) -> list[_Postings]:
    """Each is kept under half the size of the one before, so there are few and adding is cheap."""
    while len(postings) > 1 and 2 * len(postings[-1].rows) >= len(postings[-2].rows):
        if len((pair := postings[-2:])[0].rows) + len(pair[1].rows) > _LARGEST_MERGE:
            break
        hashes = np.concatenate([one.hashes() for one in pair])
        postings = [*postings[:-2], _Postings(hashes, np.concatenate([one.rows for one in pair]))]
    return postings
