"""Whether the history bears on a request at all, and which few passages say so best."""

import math
from collections.abc import Collection

import numpy as np

from handoff_tui.passages.index import Index
from handoff_tui.passages.queries import Query
from handoff_tui.passages.ranking import Ranked, Scores

_LEAST_CLOSENESS = 0.34
_PER_TENFOLD = 0.035  # the more was said, the closer something comes by chance
_LEAST_WORDS = 0.36
_TIED_TO_FILE = 0.08
_UNKNOWN_WORDS = 0.15
_UNKNOWN_NAME = 0.07
_FULL_VOCABULARY = 2_000  # in a history of fewer passages, an unknown word says less

_SHARE_OF_BEST_TURN = 0.5
_BEHIND_BEST = 0.5
_UNRELATED = 0.4
_REPETITION = 0.6
_SAME_POINT = 0.55
_SAME_WORDS = 0.88
_TAKEN_BACK = 0.3


def bears(index: Index, query: Query, ranked: Ranked, *, tied: bool = False) -> bool:
    """Words and names that the history has never seen mean that the subject is new."""
    if not query.has_subject or not len(ranked.rows):
        return False
    unknown, names = (
        sum(not len(rows) for rows in index.holders(hashes))
        for hashes in (query.hashes, query.names)
    )
    doubt = _UNKNOWN_WORDS * unknown / len(query.hashes) + _UNKNOWN_NAME * min(names, 2)
    doubt = doubt * min(index.count / _FULL_VOCABULARY, 1) - _TIED_TO_FILE * tied
    if ranked.closeness is None:
        return ranked.words - 3 * doubt >= _LEAST_WORDS
    return ranked.closeness - doubt >= _LEAST_CLOSENESS + _PER_TENFOLD * math.log10(index.count)


def choose(
    index: Index, ranked: Ranked, room: int, frame: int, told: Collection[int] = ()
) -> list[int]:
    """The best that fit whole in so many characters, each adding something to those before it.

    `frame` is what one costs beyond its text. `told` are numbers that the session has had.
    """
    if not len(rows := ranked.rows):
        return []
    known = np.isin(rows, list(told))
    repeats = ranked.alike[known].max(axis=0, initial=0)
    scores = ranked.scores - _TAKEN_BACK * _taken_back(index, ranked)
    usable = ~known & (ranked.turn_match >= _SHARE_OF_BEST_TURN * ranked.turn_match.max())
    usable &= scores >= scores.max() - _BEHIND_BEST
    sizes = index.size[rows].astype(int) + frame
    chosen: list[int] = []
    while (usable := usable & (sizes <= room) & (repeats < _SAME_WORDS)).any():
        gains = scores - _REPETITION * np.maximum(repeats - _UNRELATED, 0)
        best = int(np.where(usable, gains, -np.inf).argmax())
        chosen.append(int(rows[best]))
        room, usable[best] = room - sizes[best], False
        repeats = np.maximum(repeats, ranked.alike[best])
    return chosen


def _taken_back(index: Index, ranked: Ranked) -> Scores:
    """1 for each passage on whose point a later turn says that something was given up."""
    at, turn = index.at[ranked.rows], index.turn[ranked.rows]
    later = (at > at[:, None]) & (turn != turn[:, None]) & index.turns_back[ranked.rows]
    return np.asarray((later & (ranked.alike > _SAME_POINT)).any(axis=1), np.float32)
