"""Whether the history bears on a request at all, and which few passages say so best."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from handoff_tui.recall.passage_index import Index, Rows
from handoff_tui.recall.queries import Query
from handoff_tui.recall.ranking import Ranked, Scores, are_prompts

_LEAST_CLOSENESS = 0.405
_FROM_WORDS = 0.15
_PER_TENFOLD = 0.035  # the more was said, the closer something comes by chance
_LEAST_WORDS = 0.36
_TIED_TO_FILE = 0.08
_UNKNOWN_WORDS = 0.15
_UNKNOWN_NAME = 0.07
_FULL_VOCABULARY = 2_000  # in a history of fewer passages, an unknown word says less

_SHARE_OF_BEST_TURN = 0.5
_SHARE_OF_BEST = 0.6
_LIKE_A_MATCH = 0.4
_LIKE_A_MATCH_IN_WORDS = 0.15
_BEHIND_BEST = 0.5
_UNRELATED = 0.4
_REPETITION = 0.6
_SAME_POINT = 0.55
_SAME_SUBJECT = 0.8
_SAME_WORDS = 0.85
_TAKEN_BACK = 0.3
_FRAME = 54  # characters that one costs beyond its text
_LEAD_IN = 90
_RETRACTED_TOO = 0.75


def bears(index: Index, query: Query, ranked: Ranked, *, tied: bool = False) -> bool:
    """Words and names that the history has never seen mean that the subject is new."""
    if not query.has_subject or not len(ranked.rows):
        return False
    unknown, names = len(ranked.unknown), len(ranked.unknown.intersection(query.names))
    doubt = _UNKNOWN_WORDS * unknown / len(query.hashes) + _UNKNOWN_NAME * min(names, 2)
    doubt = doubt * min(index.count / _FULL_VOCABULARY, 1) - _TIED_TO_FILE * tied
    if ranked.closeness is None:
        return ranked.words - 3 * doubt >= _LEAST_WORDS
    evidence = ranked.closeness + _FROM_WORDS * min(ranked.words, 1) - doubt
    return evidence >= _LEAST_CLOSENESS + _PER_TENFOLD * math.log10(index.count)


def has_all(index: Index, query: Query, ranked: Ranked) -> bool:
    """Some candidate has every word, however common. That answers a search."""
    rows = ranked.rows
    for holders in index.holders(query.hashes):
        rows = rows[np.isin(rows, holders)]
    return bool(len(rows) and query.hashes)


def choose(
    index: Index, ranked: Ranked, room: int, told: Collection[str] = (), barred: Sequence[int] = ()
) -> list[int]:
    """The best that fit whole in so many characters, each adding something to those before it.

    `told` are the ids of those that the session has had; `barred` are numbers to pass over.
    """
    if not len(rows := ranked.rows):
        return []
    known = np.array([key.decode() in told for key in index.id[rows]])
    repeats = ranked.alike[known].max(axis=0, initial=0)
    repeats = np.maximum(repeats, _like_retracted(index, ranked))
    scores = _latest_first(index, ranked)
    usable = ~known & (ranked.turn_match >= _SHARE_OF_BEST_TURN * ranked.turn_match.max())
    # A turn may deal with several things, so standing beside a match is not enough.
    matches = ranked.match >= _SHARE_OF_BEST * ranked.match.max()
    least = _LIKE_A_MATCH_IN_WORDS if ranked.closeness is None else _LIKE_A_MATCH
    usable &= ranked.alike[matches].max(axis=0, initial=0) >= least
    usable &= np.array([row not in barred for row in rows.tolist()])
    usable &= scores >= scores.max() - _BEHIND_BEST
    usable &= ~_are_lead_ins(index, rows)
    sizes = index.size[rows].astype(int) + _FRAME
    chosen: list[int] = []
    while (usable := usable & (sizes <= room) & (repeats < _SAME_WORDS)).any():
        gains = scores - _REPETITION * np.maximum(repeats - _UNRELATED, 0)
        best = int(np.where(usable, gains, -np.inf).argmax())
        chosen.append(best)
        room, usable[best] = room - sizes[best], False
        repeats = np.maximum(repeats, ranked.alike[best])
    return list(rows[chosen].tolist())


def in_order(index: Index, ranked: Ranked, numbers: Sequence[int]) -> list[int]:
    """The chosen, each ahead of any earlier one that it may contradict."""
    places = {number: place for place, number in enumerate(ranked.rows.tolist())}
    ordered: list[int] = []
    for number in numbers:
        rivals = (
            position
            for position, other in enumerate(ordered)
            if index.at[number] > index.at[other] and index.turn[number] != index.turn[other]
            if ranked.alike[places[number], places[other]] > _SAME_POINT
        )
        ordered.insert(next(rivals, len(ordered)), number)
    return ordered


def _are_lead_ins(index: Index, rows: Rows) -> NDArray[np.bool_]:
    """Such as "Update the changelog:", which would be told only because it fits the last gap."""
    is_slight = index.open[rows] & (index.size[rows] < _LEAD_IN) & (index.reasons[rows] == 0)
    return np.asarray(is_slight & ~are_prompts(index, rows))


def _like_retracted(index: Index, ranked: Ranked) -> Scores:
    """1 for each that repeats a retracted passage, as a commit does the closing words."""
    rows, retracted = ranked.rows, np.flatnonzero(index.retracted)[-500:]
    if not len(retracted):
        return np.zeros(len(rows), np.float32)
    alike = index.term_vectors(rows) @ index.term_vectors(retracted).T
    alike = np.maximum(alike, index.vectors(rows) @ index.vectors(retracted).T)
    # Another session's later words may be the very correction.
    is_echo = index.session[rows, None] == index.session[retracted]
    is_echo |= index.at[rows, None] <= index.at[retracted]
    return np.asarray(((alike > _RETRACTED_TOO) & is_echo).any(axis=1), np.float32)


def _latest_first(index: Index, ranked: Ranked) -> Scores:
    """Where two turns speak to one point, the later goes first: nothing here can tell whether they
    agree. If it says that something was given up, the earlier also loses."""
    rows, scores = ranked.rows, ranked.scores
    at, turn = index.at[rows], index.turn[rows]
    later = (at > at[:, None]) & (turn != turn[:, None])  # a column is later than a row
    takes_back = later & index.turns_back[rows] & (ranked.alike > _SAME_POINT)
    restates = later & ~index.open[rows] & (ranked.alike > _SAME_SUBJECT)
    ceiling = np.where(takes_back, scores - 0.01, np.inf).min(axis=1)
    scores = np.where(takes_back.any(axis=1), np.minimum(scores - _TAKEN_BACK, ceiling), scores)
    floor = np.where(restates, scores[:, None] + 0.01, -np.inf).max(axis=0)
    return np.asarray(np.maximum(scores, floor), np.float32)
