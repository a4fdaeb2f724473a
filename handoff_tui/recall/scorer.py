"""The one scorer: how well decisions, notes and passages bear on a request.

A score is a cosine, moved up by rare words in common and down by reasons for doubt. The weights
were fitted to model-labelled probes, and rounded.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from handoff_tui.recall.index import Index, Rows
from handoff_tui.recall.queries import Query

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

_WORDS = 0.3
_SEVERAL_WORDS = 0.5  # one shared word is often chance
_FOREIGN_WORDS = 0.8
_WORDS_ALONE = 1.8
_CENTRALITY = 0.5
_LEAST_CENTRALITY = -0.05
_UNKNOWN_WORDS = 0.33
_MOST_FOR_UNKNOWN_WORDS = 0.9
_MOSTLY_PASTED = 0.08

_USUAL_TERMS = 4
_CANDIDATES = 100  # by words, and again by meaning: this keeps the cost flat


class Scored(NamedTuple):
    """The best candidates, in order."""

    rows: Rows
    scores: Scores
    doubt: float
    """To take off every score before telling unasked: the request may be about something new."""


def score(index: Index, query: Query, among: Mask) -> Scored:
    """Hold the index's lock."""
    among = among & index.standing
    words, unknown = _by_words(index, query)
    rows = _best(words * among)
    vector = query.vector if index.has_vectors else None
    if vector is None:
        scores = _WORDS_ALONE * words[rows]
    else:
        rows = np.union1d(rows, index.nearest(vector, among, _CANDIDATES))
        vectors, centre = index.vectors(rows)[:, : len(vector)], index.centre[: len(vector)]
        # What is close to all the rest is close to any request.
        centrality = np.maximum(vectors @ centre - centre @ centre, _LEAST_CENTRALITY)
        closeness = vectors @ vector - _CENTRALITY * centrality
        # To the model all text in a language that it does not know is alike.
        scores = np.where(
            index.foreign[rows] | query.is_foreign,
            (closeness + _FOREIGN_WORDS * words[rows]) * (words[rows] > 0),
            closeness + _WORDS * words[rows] * np.minimum(words[rows] / _SEVERAL_WORDS, 1),
        )
    order = np.argsort(-scores, kind="stable")
    return Scored(rows[order], np.asarray(scores[order], np.float32), _doubt(index, query, unknown))


def _by_words(index: Index, query: Query) -> tuple[Scores, float]:
    """For each row, 1 if it has four words that no other has. And the share that none has."""
    words, count = np.zeros(len(index.at), np.float32), index.count
    holders = [rows for rows in index.holders(query.hashes) if len(rows)]
    total = unknown = float(len(query.hashes) - len(holders))
    for rows in holders:
        rarity = rarity_of(len(rows), count) / rarity_of(1, count)
        words[rows] += rarity
        total += rarity
    words /= math.sqrt(_USUAL_TERMS * max(total, _USUAL_TERMS))
    return words, unknown / max(len(query.hashes), 1)


def rarity_of(holders: float, among: int) -> float:
    return math.log(1 + (max(among - holders, 0) + 0.5) / (holders + 0.5))


def _doubt(index: Index, query: Query, unknown: float) -> float:
    """The more is remembered, the more it says that a word has never come up."""
    tenfolds = max(math.log10(max(index.count, 1)) - 1, 0)
    for_words = min(_UNKNOWN_WORDS * tenfolds, _MOST_FOR_UNKNOWN_WORDS) * unknown
    return for_words + _MOSTLY_PASTED * query.is_mostly_pasted


def _best(words: Scores) -> Rows:
    rows = np.flatnonzero(words > 0.25 * words.max())
    if len(rows) > _CANDIDATES:
        rows = rows[np.argpartition(-words[rows], _CANDIDATES)[:_CANDIDATES]]
    return rows
