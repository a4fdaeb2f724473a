"""All passages, or all decisions, in memory: as arrays, with no text, and a row for each number."""

import threading
from collections.abc import Iterable, Sequence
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
    "foreign": bool,
    "reasons": np.uint8,
    "open": bool,
    "turns_back": bool,
}
_SOURCES = {source: number for number, source in enumerate(SOURCES)}
_GROWTH = 1.25
_LARGEST_MERGE = 300_000  # sorting more leaves the allocator holding tens of megabytes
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
    foreign: bool = False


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
    foreign: NDArray[np.bool_]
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
        for name, kind in _COLUMNS.items():
            setattr(self, name, np.zeros(1, kind))
        self._postings: list[_Postings] = []
        self._sum, self._summed = np.zeros(0, np.float32), 0
        self._codes = np.zeros((0, 0), np.uint8)
        self._signs = np.zeros((0, 0), np.uint64)

    def add(self, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        columns = zip(*entries, strict=True)
        numbers, ids, sessions, requests, times, sources, states, words, foreign = columns
        rows = np.array(numbers, np.int32)
        heads, hashes, lengths = packing.unpack_words(list(words))
        postings = _merged([*self._postings, _Postings(hashes, np.repeat(rows, lengths))])
        with self.lock:
            self.reserve(int(rows.max()) + 1)
            self.id[rows] = [key.encode() for key in ids]
            self.standing[rows] = [not state for state in states]
            self.retracted[rows] = [state == "retracted" for state in states]
            self.at[rows], self.foreign[rows], self.lacks_vectors = times, foreign, True
            self.source[rows] = [_SOURCES.get(source, 0) for source in sources]
            self.session[rows] = [self.sessions.setdefault(s, len(self.sessions)) for s in sessions]
            self.turn[rows] = [self.turns.setdefault(r, len(self.turns)) for r in requests]
            for name in ("reasons", "open", "turns_back"):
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
            total = packing.unit_vectors(codes).sum(axis=0)
            self._sum = self._sum + total if self._summed else total
            self._summed += len(rows)

    @property
    def has_vectors(self) -> bool:
        return bool(self._summed)

    @property
    def centre(self) -> Vectors:
        """The mean of the vectors."""
        return np.asarray(self._sum / self._summed, np.float32)

    def of_sessions(self, sessions: Iterable[str]) -> NDArray[np.bool_]:
        chosen = np.zeros(len(self.sessions) + 1, bool)
        chosen[[self.sessions[key] for key in sessions if key in self.sessions]] = True
        return chosen.take(self.session)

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

    def explains(self, rows: Rows) -> NDArray[np.bool_]:
        """Which passages give a reason, or were committed. No other is told unasked."""
        return np.asarray((self.reasons[rows] > 0) | (self.source[rows] == SOURCES.index("commit")))

    def have_all(self, hashes: list[int], rows: Rows) -> NDArray[np.bool_]:
        """Which rows have every term. However common those are, that answers a search."""
        found = np.full(len(rows), bool(hashes))
        for holders in self.holders(hashes):
            found &= np.isin(rows, holders)
        return found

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

    def _count(self) -> None:
        self.count = int(np.count_nonzero(self.standing))

    def reserve(self, rows: int) -> None:
        """Growing copies every column, so a loader says beforehand how many will come."""
        if rows <= len(self.at):
            return
        more = (0, max(rows + rows // 50, int(_GROWTH * len(self.at))) - len(self.at))
        for name in _COLUMNS:
            column = getattr(self, name)
            setattr(self, name, np.concatenate([column, np.zeros(more[1], column.dtype)]))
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
