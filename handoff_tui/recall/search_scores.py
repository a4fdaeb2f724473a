"""One score from a record's words, its meaning, its neighbours and its session as a whole."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from handoff_tui.graph.search_index import PLACES_PER_SESSION
from handoff_tui.recall.scorer import rarity_of

Table = NDArray[np.float64]
"""A row for each record: node id, place, length, then what was measured."""


@dataclass(frozen=True)
class Weights:
    words: float = 1.0
    meaning: float = 1.6
    every_word: float = 0.3
    session_words: float = 0.4
    session_meaning: float = 1.4
    substance: float = 0.05
    length_penalty: float = 0.4
    least_similarity: float = 0.15
    # By distance in the session: two before, one before, one after, two after.
    neighbour_words: tuple[float, ...] = (0.65, 0.7, 0.3, 0.65)
    neighbour_meaning: tuple[float, ...] = (0.2, 0.35, 0.15, 0.2)


WEIGHTS = Weights()
NEAREST = 100
NEIGHBOURS = (-2, -1, 1, 2)

_OCCURRENCES = np.array([0, 0.5, 1, 2])  # by a term's strength in a record
_UNKNOWN_WORD = 0.3
_SATURATION = 1.2
_USUAL_LENGTH = 20
_SESSION_LENGTH_PENALTY = 0.8


@dataclass(frozen=True)
class Term:
    text: str
    holders: Table
    frequency: float
    """How many records have it: an estimate if `holders` is only the first of them."""
    trust: float = 1.0
    """Less than 1 for a guess at a misspelt word."""


class Pool:
    """The candidates for one query, as columns."""

    def __init__(
        self, terms: list[Term], nearest: Table, others: list[Table], records: int, sessions: int
    ) -> None:
        self.terms, self._records, self._sessions = terms, records, max(sessions, 1)
        cards = np.concatenate([t[:, :3] for t in (nearest, *others, *(t.holders for t in terms))])
        self.node, first = np.unique(cards[:, 0].astype(np.int64), return_index=True)
        self.place, self.length = cards[first, 1].astype(np.int64), cards[first, 2]
        self.is_prompt = self.place % PLACES_PER_SESSION > 0
        self.sessions, self.session = np.unique(
            self.place // PLACES_PER_SESSION, return_inverse=True
        )
        self.strength = np.zeros((len(self.node), len(terms)), np.int64)
        for column, term in enumerate(terms):
            self.strength[self.rows_of(term.holders), column] = term.holders[:, 3]
        self.similarity = np.zeros(len(self.node))
        self.similarity[self.rows_of(nearest)] = 1 - nearest[:, 3]
        # Among many records, only being closer than the last of the nearest means anything.
        last = 1 - nearest[:, 3].max() if len(nearest) >= NEAREST else 0
        self._floor = max(last, WEIGHTS.least_similarity)
        self._gist = np.zeros(len(self.sessions))
        self._size = np.full(len(self.sessions), records / self._sessions)

    def rows_of(self, table: Table) -> NDArray[np.intp]:
        return np.searchsorted(self.node, table[:, 0])

    def learn_gists(self, gists: Table) -> None:
        """Each row has a session's number, size and distance from the query."""
        rows = np.searchsorted(self.sessions, gists[:, 0])
        self._size[rows], self._gist[rows] = gists[:, 1], np.clip(1 - gists[:, 2], 0, 1)

    def scores(self) -> Table:
        own = self._own_scores()
        # A session's gist lifts its records, but cannot make a hit of one that matched nothing.
        gist = np.maximum(self._gist[self.session], 0.6 * self.similarity)
        whole = WEIGHTS.session_words * self._session_words()[self.session]
        total = (own + whole + WEIGHTS.session_meaning * gist) * (own > 0)
        substance = np.log(np.minimum(self.length, 2 * _USUAL_LENGTH) / _USUAL_LENGTH + 0.1)
        return np.asarray(total * (1 + WEIGHTS.substance * substance * self.is_prompt))

    def _own_scores(self) -> Table:
        rarity = np.array([rarity_of(max(t.frequency, 1), self._records) for t in self.terms])
        # A word that no record has still counts a little against those that match the others.
        asked = rarity @ np.array([1 if t.frequency else _UNKNOWN_WORD for t in self.terms])
        rarity *= np.array([t.trust for t in self.terms]) / max(asked, 1e-9)
        relative = self.length[:, None] / _USUAL_LENGTH
        words = _saturated(_OCCURRENCES[self.strength], relative, WEIGHTS.length_penalty)
        meaning = np.maximum(self.similarity - self._floor, 0)
        near_words, near_meaning = words.copy(), meaning.copy()
        by_place = np.argsort(self.place)
        shares = zip(NEIGHBOURS, WEIGHTS.neighbour_words, WEIGHTS.neighbour_meaning, strict=True)
        for distance, word_share, meaning_share in shares:
            found = np.searchsorted(self.place[by_place], self.place + distance)
            other = by_place[np.minimum(found, len(by_place) - 1)]
            is_near = self.place[other] == self.place + distance
            is_near &= self.is_prompt & self.is_prompt[other]
            # A neighbour supplies the words that a record lacks; it does not count them twice.
            near_words = np.maximum(near_words, word_share * words[other] * is_near[:, None])
            near_meaning += meaning_share * meaning[other] * is_near
        coverage = (self.strength > 0) @ rarity
        return np.asarray(
            WEIGHTS.words * near_words @ rarity
            + WEIGHTS.meaning * near_meaning
            + WEIGHTS.every_word * coverage**4
        )

    def _session_words(self) -> Table:
        """BM25 again, with each session as one document and each of its records as a word."""
        total = np.zeros(len(self.sessions))
        relative = self._size * self._sessions / max(self._records, 1)
        possible = 0.0
        for column, term in enumerate(self.terms):
            counts = np.bincount(self.session, self.strength[:, column] > 0)
            spread = np.count_nonzero(counts) * term.frequency / max(counts.sum(), 1)
            rarity = rarity_of(max(spread, 1), self._sessions)
            total += term.trust * rarity * _saturated(counts, relative, _SESSION_LENGTH_PENALTY)
            possible += rarity * (1 if term.frequency else _UNKNOWN_WORD)
        return total / max(total.max(initial=0), possible / 2, 1e-9)


def _saturated(counts: NDArray[np.number], relative_length: Table, penalty: float) -> Table:
    damping = _SATURATION * (1 - penalty + penalty * relative_length)
    return np.asarray(counts * (_SATURATION + 1) / (counts + damping))
