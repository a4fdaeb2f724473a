"""A decision has the last word: passages on its point are not told beside it, or after its end."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from handoff_tui.graph import passages
from handoff_tui.graph.store import Store
from handoff_tui.prose import cues
from handoff_tui.prose.terms import terms
from handoff_tui.protocol import topics
from handoff_tui.records import Decision, Passage

_SAME_POINT = 0.5
_SAME_POINT_IN_ITS_TURN = 0.2


def on_same_point(passage: Passage, decision: Decision) -> bool:
    """By the share of the decision's words, or of its reason's, that the passage has."""
    said, is_near = _terms(passage.text), passage.request == decision.request
    least = _SAME_POINT_IN_ITS_TURN if is_near else _SAME_POINT
    for words in map(_terms, (decision.text, decision.reason)):
        shared = len(said & words)
        if shared >= (1 if is_near else 2) and shared >= least * min(len(words), len(said)):
            return True
    return False


class Overruled:
    """The decisions that no longer stand, whose reasons were often also said in passing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.reload()

    def reload(self) -> None:
        self._stamp = self._wholesale = -1
        self._since = 0
        self._by_term: defaultdict[str, dict[str, Decision]] = defaultdict(dict)

    def catch_up(self) -> None:
        store = self._store
        if (stamp := store.stamp(topics.CLOSINGS)) == self._stamp:
            return
        wholesale = store.stamp()  # an import may bring closings of any age
        since = self._since if wholesale == self._wholesale else 0
        closed = passages.closed_decisions(store, since) if store.last_number("decision") else []
        by_term = self._by_term if since else defaultdict(dict)
        for decision in closed:
            self._since = max(self._since, decision.valid_to or 0)
            for term in _terms(decision.text) | _terms(decision.reason):
                by_term[term] = by_term[term] | {decision.id: decision}
        self._by_term, self._stamp, self._wholesale = by_term, stamp, wholesale

    def silences(self, passage: Passage, standing: Iterable[Decision]) -> bool:
        closed: dict[str, Decision] = {}
        for term in _terms(passage.text) if self._by_term else ():
            closed |= self._by_term.get(term, {})
        ended_since = (each for each in closed.values() if passage.at <= (each.valid_to or 0))
        upheld = (each for each in standing if not _may_overturn(passage, each))
        return any(on_same_point(passage, decision) for decision in (*upheld, *ended_since))


def _may_overturn(passage: Passage, decision: Decision) -> bool:
    """A later change of mind that nobody recorded is worth knowing beside the decision."""
    is_later = passage.at > decision.at and passage.request != decision.request
    return is_later and cues.turns_back(passage.text)


@lru_cache(maxsize=4_000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text[:1_000]))
