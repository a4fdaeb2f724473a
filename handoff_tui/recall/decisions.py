"""Which standing decisions and notes bear on a request, or look like another.

They are kept in memory, so a prompt costs one embedding and one read of the graph.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import numpy as np

from handoff_tui.graph import past, reads
from handoff_tui.prose import languages
from handoff_tui.prose.terms import identifiers_in
from handoff_tui.recall import documents, linking, packing, scorer
from handoff_tui.recall.embeddings import Embedder
from handoff_tui.recall.index import Entry, Index
from handoff_tui.recall.indexing import Indexer
from handoff_tui.recall.queries import Query
from handoff_tui.records import Decision, Record

_WORDED_CHARACTERS = 3_000
_LOADED_BY_A_HOOK = 4
_LOADED_AT_ONCE = 50
_ENOUGH_SUBJECTS = 3
_NAMED_FILE = 0.3
_NAMED_IDENTIFIER = 0.1
_THROUGH_A_FACT = 0.7  # of the best score
_LEAST_RESEMBLANCE = 0.45


@dataclass(frozen=True)
class Bar:
    """What it takes to be told."""

    least: float
    share_of_best: float
    most: int
    heeds_doubt: bool = True
    per_missing_subject: float = 0.0
    """A word or two come close to something by chance."""


FROM_THE_PAST = Bar(0.43, 0.82, 2)
ON_THE_FILE_READ = Bar(0.32, 0.82, 2)
FROM_A_PEER = Bar(0.18, 0.55, 3, heeds_doubt=False, per_missing_subject=0.06)
"""What a colleague has just decided is worth hearing even if it may not bear."""


@dataclass
class _Loaded:
    embedder: Embedder | None = None
    index: Index = field(default_factory=Index)
    by_name: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """Of a file or an identifier."""


class Decisions:
    """`catch_up` runs in the background; the rest while a hook or a tool waits."""

    def __init__(self, indexer: Indexer) -> None:
        self._store, self._indexer = indexer.store, indexer
        self._adding = threading.Lock()
        self._loaded = _Loaded(indexer.embedder)
        self._next: _Loaded | None = None
        """After a reload or with a new model. The old set goes on answering until this is whole."""

    def reload(self) -> None:
        """After the graph was changed wholesale."""
        self._next = _Loaded(self._indexer.embedder)

    def bearing_on(
        self,
        query: Query,
        bar: Bar,
        may_tell: Callable[[Decision], bool],
        *,
        among: Callable[[Index], scorer.Mask] = lambda index: index.standing,
    ) -> list[Decision]:
        """The best first."""
        if not query.subjects or not self._store.last_number("decision"):
            return []
        loaded, reached = self._current(), linking.reached_from(self._store, query.request)
        with (index := loaded.index).lock:
            if not (wanted := among(index) & index.standing).any():
                return []
            rows, scores, doubt = scorer.score(index, query, wanted)
            by_row = dict(
                zip(rows.tolist(), (scores - doubt * bar.heeds_doubt).tolist(), strict=True)
            )
            for names, more in (
                (_files_named(query), _NAMED_FILE),
                (identifiers_in(query.request), _NAMED_IDENTIFIER),
            ):
                for row in {row for name in names for row in loaded.by_name.get(name, ())}:
                    by_row[row] = by_row.get(row, 0) + more
            through_facts = _THROUGH_A_FACT * max(by_row.values(), default=0)
            for row in np.flatnonzero(one_of(reached)(index)).tolist() if reached else ():
                by_row[row] = max(by_row.get(row, 0), through_facts)
            by_row = {row: score for row, score in by_row.items() if wanted[row]}
        more = bar.per_missing_subject * max(_ENOUGH_SUBJECTS - query.subjects, 0)
        return self._best(index, by_row, replace(bar, least=bar.least + more), may_tell)

    def resembling(
        self, decision: Decision, most: int = 3, least: float = _LEAST_RESEMBLANCE
    ) -> list[Decision]:
        """Other standing decisions that may be on the same point."""
        loaded = self._current()
        with (index := loaded.index).lock:
            if not len(own := np.flatnonzero(index.id == decision.id.encode())):
                return []
            query = Query.of_search(decision.text)
            query = replace(query, vector=index.vectors(own)[0]) if loaded.embedder else query
            rows, scores, _ = scorer.score(index, query, index.id != decision.id.encode())
        by_row = dict(zip(rows.tolist(), scores.tolist(), strict=True))
        return self._best(index, by_row, Bar(least, 0, most), lambda _: True)

    def catch_up(self) -> bool:
        """Take in a few more decisions; False once there are none."""
        if (self._next or self._loaded).embedder is not self._indexer.embedder:
            self.reload()
        if not (coming := self._next):
            return self._load(self._loaded, _LOADED_AT_ONCE)
        if not self._load(coming, _LOADED_AT_ONCE) and coming is self._next:
            self._loaded, self._next = coming, None
        return True

    def _current(self) -> _Loaded:
        """What was decided a moment ago counts, but a backlog is left to the background."""
        self._load(loaded := self._loaded, _LOADED_BY_A_HOOK)
        return loaded

    def _load(self, loaded: _Loaded, most: int) -> bool:
        index, first = loaded.index, loaded.index.loaded
        if (last := min(first + most, self._store.last_number("decision"))) <= first:
            return False
        found = past.decisions_numbered(self._store, range(first + 1, last + 1))
        vectors = []
        if embedder := loaded.embedder:
            is_same_model = embedder is self._indexer.embedder
            for _, decision, stored in found:
                is_usable = stored and is_same_model
                vector = np.array(stored) if is_usable else documents.vector_of(embedder, decision)
                vectors.append(packing.pack_vector(vector))
        with self._adding, index.lock:
            if index.loaded == first:  # else another thread was quicker
                index.add([_entry(number, decision) for number, decision, _ in found])
                index.add_vectors([number for number, _, _ in found], vectors)
                for number, decision, _ in found:
                    files = (PurePosixPath(path).name for path in decision.files)
                    for name in (*files, *identifiers_in(decision.text)):
                        loaded.by_name[name].append(number)
                index.loaded = last
        return True

    def _best(
        self, index: Index, scores: dict[int, float], bar: Bar, may_tell: Callable[[Decision], bool]
    ) -> list[Decision]:
        """The graph has the last word on what still stands."""
        rows = sorted((row for row in scores if scores[row] >= bar.least), key=lambda r: -scores[r])
        rows = rows[: 5 * bar.most]
        stored = {
            d.id: d
            for d in reads.each(self._store, Decision, [key.decode() for key in index.id[rows]])
        }
        found = {
            row: d for row in rows if (d := stored.get(index.id[row].decode())) and not d.closed
        }
        if gone := [row for row in rows if row not in found]:
            index.set_told(gone, told=False)
        rows = [row for row in found if may_tell(found[row])][: bar.most]
        return [found[row] for row in rows if scores[row] >= bar.share_of_best * scores[rows[0]]]


def by_peers(sessions: Collection[str], since: int) -> Callable[[Index], scorer.Mask]:
    """Those that these sessions recorded, or any session since then."""

    def among(index: Index) -> scorer.Mask:
        is_live = index.of_sessions(sessions)
        is_recorded = ~index.of_sessions([""])
        return np.asarray(is_live | (is_recorded & (index.at >= since)))

    return among


def one_of(decisions: Sequence[Record]) -> Callable[[Index], scorer.Mask]:
    return lambda index: np.isin(index.id, [decision.id.encode() for decision in decisions])


def _entry(number: int, decision: Decision) -> Entry:
    said = documents.own_text(decision)[:_WORDED_CHARACTERS]
    names = (PurePosixPath(path).name for path in decision.files[:20])
    words = packing.pack_terms(" ".join([said, *names]))
    session = "" if decision.drawn or decision.imported else decision.session or decision.person
    return Entry(
        number, decision.id, session, "", decision.at, "", "", words, languages.is_foreign(said)
    )


def _files_named(query: Query) -> set[str]:
    words = (word.strip("@`'\"().,:;?!") for word in query.request.split())
    return {PurePosixPath(word).name for word in words if "." in word}
