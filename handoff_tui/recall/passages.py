"""Which passages bear on a request so clearly, and explain so much, that they are worth telling."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from handoff_tui.graph import passages
from handoff_tui.graph.store import Store
from handoff_tui.prose.sources import SOURCES
from handoff_tui.recall import scorer
from handoff_tui.recall.index import Index, Rows
from handoff_tui.recall.overruling import Overruled
from handoff_tui.recall.passage_loader import PassageLoader
from handoff_tui.recall.queries import Query
from handoff_tui.recall.scorer import Mask, Scored, Scores
from handoff_tui.records import Decision, Passage

_LEAST = 0.86
_PER_REASON = 0.08
_WORTH = {"commit": 0.14, "comment": 0.05, "remark": -0.04, "prompt": -0.06}
_BY_SOURCE = np.array([_WORTH.get(source, 0) for source in SOURCES])
_OPEN = -0.12
_ON_THE_FILE = 0.15
_BESIDE_A_MATCH = 0.3
_LIKENESS = 0.45
_PER_MISSING_SUBJECT = 0.035

_ENOUGH_SUBJECTS = 5
_SHARE_OF_BEST = 0.45  # no worth makes up for a weaker match
_LEADERS = 8
_SAME_POINT = 0.55
_SAME_WORDS = 0.75
_SAME_REQUEST = 0.93


class Reader(NamedTuple):
    session: str
    compacted_at: int
    """It still has its own words, back to then."""
    told: Collection[str]
    decisions: Sequence[Decision]
    """Those that bear on its request. A passage on the same point is not told beside one."""


class Passages:
    def __init__(self, store: Store, loader: PassageLoader) -> None:
        self._store, self._loader = store, loader
        self.overruled = Overruled(store)

    def bearing_on(self, query: Query, reader: Reader, most: int, path: str = "") -> list[Passage]:
        """The latest first, as it may overturn the others. With a path, only those tied to it."""
        index = self._loader.index
        if not index.count or not query.subjects or most <= 0:
            return []
        affecting, requests = passages.ties(self._store, path) if path else ([], [])
        with index.lock:
            among = _unknown_to(index, reader) & ~index.of_sessions(self._loader.noted)
            among &= tied(index, affecting, requests) if path else True
            if not among.any():
                return []
            rows, scores, doubt = with_worth(index, scorer.score(index, query, among))
            scores += _ON_THE_FILE * np.isin(rows, affecting) - doubt
            scores -= _PER_MISSING_SUBJECT * max(_ENOUGH_SUBJECTS - query.subjects, 0)
            if not query.is_foreign:  # the cues are English
                scores[~index.explains(rows)] = 0
            rows = rows[np.argsort(-scores, kind="stable")][: int((scores >= _LEAST).sum())]
            numbers = distinct(index, _not_the_request(index, rows, query), reader.told)[: 2 * most]
        if not numbers:
            return []
        self.overruled.catch_up()
        stored = passages.numbered(self._store, numbers)
        found = [stored[number] for number in numbers if number in stored]
        # The graph has the last word on what still stands.
        found = [p for p in found if not (p.closed or p.muted)]
        found = [p for p in found if not self.overruled.silences(p, reader.decisions)]
        return sorted(found[:most], key=lambda passage: -passage.at)


def with_worth(index: Index, scored: Scored) -> Scored:
    """Whatever the request, a reason beats a report, and what was committed beats an offer."""
    rows, scores, doubt = scored
    worth = _PER_REASON * np.minimum(index.reasons[rows], 3) + _BY_SOURCE[index.source[rows]]
    best_of_turn = np.zeros(len(index.turns), np.float32)
    np.maximum.at(best_of_turn, index.turn[rows], scores)
    # The why often stands beside a what that matches better.
    worth += _BESIDE_A_MATCH * (best_of_turn[index.turn[rows]] - scores)
    worth += _OPEN * index.open[rows] + _LIKENESS * _likeness(index, rows, scores)
    scores = (scores + worth) * (scores >= _SHARE_OF_BEST * scores.max(initial=0))
    return Scored(rows, np.asarray(scores, np.float32), doubt)


def tied(index: Index, affecting: Sequence[int], requests: Collection[str]) -> Mask:
    """Those that name a file, or were said in a turn that changed it."""
    found = np.isin(index.turn, [index.turns.get(request, -1) for request in requests])
    found[[number for number in affecting if number < len(found)]] = True
    return found


def distinct(index: Index, best_first: Rows, told: Collection[str] = ()) -> list[int]:
    """Less those that repeat a better, known or retracted one, or that are taken back later."""
    if not len(rows := best_first):
        return []
    vectors, at, turn = index.vectors(rows), index.at[rows], index.turn[rows]
    alike = vectors @ vectors.T
    is_later = (at > at[:, None]) & (turn != turn[:, None])  # a column is later than a row
    usable = ~(is_later & index.turns_back[rows] & (alike > _SAME_POINT)).any(axis=1)
    retracted = np.flatnonzero(index.retracted)[-500:]
    # Another session's later words may be the very correction.
    may_echo = index.session[rows, None] == index.session[retracted]
    may_echo |= at[:, None] <= index.at[retracted]
    usable &= ~((vectors @ index.vectors(retracted).T > _SAME_WORDS) & may_echo).any(axis=1)
    chosen = [place for place, key in enumerate(index.id[rows]) if key.decode() in told]
    known = len(chosen)
    for place in np.flatnonzero(usable).tolist():
        if place not in chosen and alike[place, chosen].max(initial=0) <= _SAME_WORDS:
            chosen.append(place)
    return list(rows[chosen[known:]].tolist())


def _unknown_to(index: Index, reader: Reader) -> Mask:
    return np.asarray(~index.of_sessions([reader.session]) | (index.at < reader.compacted_at))


def _not_the_request(index: Index, rows: Rows, query: Query) -> Rows:
    """The same request from another day tells nothing."""
    if query.vector is None or not index.has_vectors:
        return rows
    is_echo = index.vectors(rows)[:, : len(query.vector)] @ query.vector > _SAME_REQUEST
    return np.asarray(rows[~(is_echo & (index.source[rows] == SOURCES.index("prompt")))])


def _likeness(index: Index, rows: Rows, scores: Scores) -> Scores:
    """The why often shares no word with the request, but does with the best matches."""
    if not len(rows):
        return scores
    shares = np.exp(8 * (scores[:_LEADERS] - scores[0]))
    shares /= shares.sum()
    vectors = index.vectors(rows)
    likeness = vectors @ (shares @ vectors[:_LEADERS])
    likeness[:_LEADERS] -= shares / 2 * index.embedded[rows[:_LEADERS]]
    return np.asarray(likeness)
