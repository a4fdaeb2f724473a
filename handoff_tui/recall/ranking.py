"""How well each passage answers a request: by its own words and meaning, by those of its turn,
by what the best matches have in common, and by whether it explains anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from handoff_tui.prose.sources import SOURCES
from handoff_tui.recall.embeddings import Vectors
from handoff_tui.recall.passage_index import Index, Rows
from handoff_tui.recall.queries import Query

Scores = NDArray[np.float32]

# Fitted to model-labelled probes, and rounded. Halving or doubling any one changes little.
_WORDS = 0.2
_MEANING = 0.1
_TURN_WORDS = 0.2
_BEST_OF_TURN = 0.55
_BEST_OF_SESSION = 0.15
_LIKENESS = 0.95
_ECHO = 0.4
_PER_CUE = 0.06
_BY_SOURCE = np.array([{"commit": 0.11, "comment": 0.06}.get(name, 0) for name in SOURCES])
_PER_CHARACTER = -0.0003
_OPEN = -0.15
_LATE = -0.06
_EDITED = 0.2
_AFFECTS = 0.15

# These bounds keep the cost nearly the same in any size of history.
_BY_WORDS = 80
_BY_MEANING = 120
_TURNS_OPENED = 6
_FROM_TURNS = 100
_LEADERS = 12
_KEPT = 60

_SAME_REQUEST = 0.93
_USUAL_LENGTH = 18
_USUAL_RARE_TERMS = 3
_UNRELATED = 0.4  # the cosine of two passages that share only their project


@dataclass(frozen=True)
class Ties:
    """What ties passages to one file."""

    passages: Sequence[int] = ()
    """The numbers of those that affect it."""
    requests: Mapping[str, int] = field(default_factory=dict)
    """Those that edited it, each with how many files it edited."""
    sessions: Sequence[str] = ()
    """Those that edited it: the reason is often given some turns before or after the edit."""
    name: Sequence[int] = ()
    """The hash of its name as a term."""


@dataclass(frozen=True)
class Ranked:
    """The best candidates as columns, in order."""

    rows: Rows
    scores: Scores
    match: Scores
    """By its own words and meaning alone."""
    turn_match: Scores
    """How well the best passage of each one's turn matches."""
    alike: Scores
    """A matrix of how much each two resemble each other."""
    closeness: float | None
    """The best cosine to the request; None when going by words alone."""
    words: float
    """The best match of words: about 1 for three rare ones."""
    unknown: set[int]
    """The request's terms that no passage has."""


class Reader(NamedTuple):
    """A session still has its own words, back to its last compaction."""

    session: str
    compacted_at: int = 0


class Worded(NamedTuple):
    """The part of ranking that needs no vector, and so need not wait for one."""

    words: Scores
    turn_words: Scores
    unknown: set[int]


def rank(
    index: Index,
    query: Query,
    reader: Reader | None = None,
    ties: Ties | None = None,
    among: NDArray[np.bool_] | None = None,
    worded: Worded | None = None,
) -> Ranked:
    """The words that `reader` still has are left out. With `ties`, so is all that has none."""
    among = index.standing if among is None else index.standing & among
    among = among.copy()
    if reader:
        own = np.flatnonzero(index.session == index.sessions.get(reader.session, -1))
        among[own[index.at[own] >= reader.compacted_at]] = False
    tie = _tie_strengths(index, ties) if ties else None
    if tie is not None:
        among &= tie >= 0
    all_words, all_turn_words, unknown = worded or by_words(index, query.hashes)
    rows = _best(all_words * among, _BY_WORDS)
    if query.vector is not None:
        rows = np.union1d(rows, index.nearest(query.vector, among, _BY_MEANING))
    vectors = index.vectors(rows)
    if reader:  # the same request from another day tells nothing, and would outshine the reasons
        is_echo = (_closeness(vectors, query) > _SAME_REQUEST) & are_prompts(index, rows)
        among[rows[is_echo]], rows, vectors = False, rows[~is_echo], vectors[~is_echo]
    # The why often shares no word with the request, but stands beside a what that does.
    first = _closeness(vectors, query) + all_words[rows] / 2 + all_turn_words[index.turn[rows]] / 4
    more = _rest_of_turns(index, rows[np.argsort(-first)], among)
    rows, vectors = np.concatenate([rows, more]), np.concatenate([vectors, index.vectors(more)])

    turns, closeness = index.turn[rows], _closeness(vectors, query)
    words, turn_words = all_words[rows], all_turn_words[turns]
    has_meaning = bool(closeness.any())
    if not has_meaning:
        closeness, vectors = words, index.term_vectors(rows)
    match: Scores = np.asarray(closeness + words / 2, np.float32)
    best_of_turn = _best_of(turns, match)
    scores = _WORDS * words + _MEANING * closeness + _TURN_WORDS * turn_words + _worth(index, rows)
    scores += _BEST_OF_TURN * best_of_turn + _BEST_OF_SESSION * _best_of(index.session[rows], match)
    scores += _LIKENESS * _likeness(vectors, np.asarray(match + turn_words / 4))
    if tie is not None:
        scores += tie[rows]

    kept = np.argsort(-scores, kind="stable")[:_KEPT]
    rows, alike = rows[kept], vectors[kept] @ vectors[kept].T
    scores = scores[kept] + _ECHO * _echoes(index, rows, alike)
    order = np.argsort(-scores, kind="stable")
    return Ranked(
        rows[order],
        scores[order],
        match[kept[order]],
        best_of_turn[kept[order]],
        alike[np.ix_(order, order)],
        float(closeness.max()) if has_meaning else None,
        float(words.max(initial=0)),
        unknown,
    )


def _best_of(groups: NDArray[np.int32], match: Scores) -> Scores:
    """For each, the best match in its group."""
    best = np.zeros(groups.max(initial=0) + 1, np.float32)
    np.maximum.at(best, groups, match)
    return best[groups]


def by_words(index: Index, hashes: list[int]) -> Worded:
    """BM25 for each passage and for each turn, scaled so that long requests gain only a little."""
    words = np.zeros(len(index.at), np.float32)
    turn_words = np.zeros(len(index.turn_sizes), np.float32)
    usual = index.count / max(int(np.count_nonzero(index.turn_sizes)), 1)
    damping = 1.2 * (0.25 + 0.75 * index.turn_sizes / max(usual, 1))
    total, holders = 0.0, index.holders(hashes)
    for rows in filter(len, holders):
        rarity = _rarity(len(rows), index.count)
        total += rarity
        words[rows] += rarity
        counts = np.bincount(index.turn[rows], minlength=len(turn_words)).astype(np.float32)
        turn_words += rarity * counts / (counts + damping)
    scale = 2.2 / (_USUAL_RARE_TERMS * _rarity(0.5, index.count) * max(total, 0.1)) ** 0.5
    words *= scale / (1.48 + np.float32(0.72 / _USUAL_LENGTH) * index.length)
    unknown = {term for term, rows in zip(hashes, holders, strict=False) if not len(rows)}
    return Worded(words, turn_words * scale, unknown)


def _rarity(holders: float, among: int) -> float:
    return float(np.log(1 + (max(among - holders, 0) + 0.5) / (holders + 0.5)))


def _closeness(vectors: Vectors, query: Query) -> Scores:
    if query.vector is None or vectors.shape[1] < len(query.vector):
        return np.zeros(len(vectors), np.float32)
    return vectors[:, : len(query.vector)] @ query.vector


def _rest_of_turns(index: Index, best_first: Rows, among: NDArray[np.bool_]) -> Rows:
    wanted = np.zeros(len(among), bool)
    for turn in list(dict.fromkeys(index.turn[best_first].tolist()))[:_TURNS_OPENED]:
        wanted |= index.turn == turn
    wanted[best_first] = False
    rows = np.flatnonzero(wanted & among)
    return rows[np.argsort(-_worth(index, rows), kind="stable")[:_FROM_TURNS]]


def _likeness(vectors: Vectors, scores: Scores) -> Scores:
    """Closeness to the best matches, in whose words the history speaks of the matter."""
    leaders = np.argsort(-scores)[:_LEADERS]
    shares = np.exp(8 * (scores[leaders] - scores.max(initial=0)))
    shares /= max(shares.sum(), 1e-9)
    # Being like every candidate proves nothing, and nor does being like itself.
    common = 0.8 * vectors.sum(axis=0) / max(len(vectors), _KEPT)
    likeness = vectors @ (shares @ vectors[leaders] - common)
    likeness[leaders] -= 0.4 * shares
    return np.asarray(likeness)


def _echoes(index: Index, rows: Rows, alike: Scores) -> Scores:
    """What a session settles it says again: in a comment, a commit and its closing words."""
    session, at = index.session[rows], index.at[rows]
    again = (session[:, None] == session) & (at[:, None] != at)
    return np.asarray((alike * again).max(axis=1, initial=_UNRELATED) - _UNRELATED)


def _worth(index: Index, rows: Rows) -> Scores:
    """Whatever the request: a reason beats a report, and what was committed beats an offer."""
    source = index.source[rows]
    worth = _PER_CUE * np.minimum(index.reasons[rows], 3)
    worth += _BY_SOURCE[source] + _PER_CHARACTER * index.size[rows]
    # People put their reasons as questions, too.
    worth += _OPEN * (index.open[rows] & ~(are_prompts(index, rows) & (index.reasons[rows] > 0)))
    return np.asarray(worth + _LATE * np.log1p(index.place[rows] // 2), np.float32)


def are_prompts(index: Index, rows: Rows) -> NDArray[np.bool_]:
    return np.asarray(index.source[rows] == SOURCES.index("prompt"))


def _tie_strengths(index: Index, ties: Ties) -> Scores:
    """Less than 0 for a passage that has no tie."""
    by_turn = np.zeros(len(index.turns), np.float32)
    for request, files in ties.requests.items():
        if request in index.turns:
            by_turn[index.turns[request]] = _EDITED / files**0.5
    tie = by_turn.take(index.turn)
    tie[[number for number in ties.passages if number < len(tie)]] += _AFFECTS
    edited = np.zeros(len(index.sessions), bool)
    edited[[index.sessions[s] for s in ties.sessions if s in index.sessions]] = True
    tied = edited.take(index.session) | (tie > 0)
    for rows in index.holders(list(ties.name)):
        tied[rows] = True
    return np.asarray(tie - ~tied)


def _best(scores: Scores, most: int) -> Rows:
    rows = np.flatnonzero(scores > 0.25 * scores.max())
    return rows if len(rows) <= most else rows[np.argpartition(-scores[rows], most)[:most]]
