"""Which standing decisions bear on a prompt, or look like a new decision.

This runs before every prompt, so the standing decisions are kept in memory: a prompt costs one
embedding, one product of matrices and one read of the graph.
"""

import math
import threading
from array import array
from collections import defaultdict
from collections.abc import Set
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from handoff_tui.graph import past, reads
from handoff_tui.graph.entity_keys import entity_stem
from handoff_tui.prose.terms import terms
from handoff_tui.recall import documents, linking
from handoff_tui.recall.embeddings import Embedder, Vectors
from handoff_tui.recall.indexing import Indexer
from handoff_tui.records import Record

SMALL_TALK = frozenset(
    terms(
        "thanks thank thx ty cheers ok okay k yes yeah yep yup nope sure right fine good great "
        "nice cool perfect awesome excellent lovely brilliant wonderful lgtm looks sounds seems "
        "go going ahead continue carry proceed keep next done stop wait hold try retry hi hello "
        "hey bye morning sorry lot much many well work works job makes sense got see agreed "
        "alright appreciate appreciated exactly correct finish resume left anyway hmm oh ah wow "
        "really think know thing things one way really still now today back get need want like"
    )
)
_WORDED_CHARACTERS = 3_000
_AT_ONCE = 4
_MOST = 8
_MOST_REACHED = 3  # through entities and facts

_TOPIC = 0.8
_CENTRALITY = 0.6
_WORDS = 0.03
_MOST_FROM_WORDS = 0.3
_OWN_FILE = 0.05
_NAMED_FILE = 0.3
_SAME_TOPIC = 0.35
_LEAST_BEST = 0.17
_LEAST = 0.08
_CLEAR = 0.28
_SHARE_OF_BEST = 0.35
_LEAST_RESEMBLANCE = 0.53


class _Standing:
    """The standing decisions as one model sees them. Rows are only ever added."""

    def __init__(self, embedder: Embedder | None) -> None:
        self.embedder = embedder
        self.loaded = 0
        self.ids: list[str] = []
        self.topics: list[str] = []
        self.closed: set[int] = set()
        self.vectors = np.zeros((64, embedder.dim if embedder else 1), np.float32)
        self.total = np.zeros_like(self.vectors[0])
        self._discount: Vectors = np.zeros(0, np.float32)
        self.topic_vectors: dict[str, Vectors] = {}
        # Arrays, because numpy copies one without converting each row number.
        self.by_term: defaultdict[str, array[int]] = defaultdict(lambda: array("l"))
        self.by_file: defaultdict[str, list[int]] = defaultdict(list)
        self.by_topic: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, decision: Record, vector: Vectors | None) -> None:
        row = len(self.ids)
        if row == len(self.vectors):
            self.vectors = np.concatenate([self.vectors, np.zeros_like(self.vectors)])
        if vector is not None:
            self.vectors[row] = vector
            self.total += vector
        self.ids.append(decision.id)
        self.topics.append(entity_stem(decision.topic))
        self.by_topic[self.topics[row]].append(row)
        for term in set(terms(documents.own_text(decision)[:_WORDED_CHARACTERS])):
            self.by_term[term].append(row)
        for path in decision.files:
            self.by_file[path].append(row)

    def vector_for(self, decision: Record, stored: list[float] | None) -> Vectors | None:
        """A prompt seldom shares a decision's details, so its topic is given a say of its own."""
        if not self.embedder:
            return None
        text, topic = documents.embedded_text(decision), decision.topic
        vector = np.array(stored, np.float32) if stored else self.embedder.embed([text])[0]
        if topic:
            if topic not in self.topic_vectors:
                self.topic_vectors[topic] = self.embedder.embed([topic])[0]
            vector = vector + _TOPIC * self.topic_vectors[topic]
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    def closeness(self, vector: Vectors) -> Vectors:
        """Less a little for a decision that is close to all others, and so to any prompt."""
        vectors = self.vectors[: len(self.ids)]
        if len(self._discount) != len(vectors):
            centrality = vectors @ self.total / len(vectors)
            self._discount = _CENTRALITY * np.maximum(centrality - centrality.mean(), -0.06)
        return np.asarray(vectors @ vector - self._discount)

    def word_evidence(self, wanted: Set[str]) -> Vectors:
        """For each row: 1 for a shared term that no other decision has, less for commoner ones."""
        evidence, count = np.zeros(len(self.ids), np.float32), len(self.ids)
        for term in wanted & self.by_term.keys():
            rows = np.array(self.by_term[term])
            evidence[rows] += math.log(1 + count / len(rows)) / math.log(1 + count)
        return evidence


class Relevance:
    """`catch_up` runs in the background; the rest while a hook or a tool waits."""

    def __init__(self, indexer: Indexer) -> None:
        self.store, self._indexer = indexer.store, indexer
        self._standing = _Standing(None)
        self._next: _Standing | None = None
        self._adding = threading.Lock()
        self.beside = ThreadPoolExecutor(1, "relevance")

    def reload(self) -> None:
        """After the graph was changed wholesale."""
        self._standing, self._next = _Standing(None), None

    def begin(self, prompt: str, files: Set[str]) -> Future[list[Record]]:
        """`bearing_on`, on a thread of its own."""
        return self.beside.submit(self.bearing_on, prompt, files)

    def bearing_on(self, prompt: str, files: Set[str]) -> list[Record]:
        """Standing decisions worth telling, the best first. `files` are the session's own."""
        prompt = prompt[:_WORDED_CHARACTERS]
        wanted = set(terms(prompt)) - SMALL_TALK
        if not self.store.last_number("decision") or not any(len(term) > 1 for term in wanted):
            return []
        standing = self._current()
        vector = standing.embedder.of_prompt(prompt) if standing.embedder else None
        with self._adding:
            # A long prompt shares some words with everything.
            evidence = standing.word_evidence(wanted) * min(4 / math.sqrt(len(wanted)), 1)
            if vector is None:
                scores = _CLEAR * evidence
            else:  # one shared word is often chance, and several seldom are
                scores = np.minimum(_WORDS * evidence**2, _MOST_FROM_WORDS)
                scores += standing.closeness(vector)
            _add_graph(scores, standing, prompt, files)
        best = self._best(standing, scores, _threshold(scores))
        reached = linking.reached_from(self.store, prompt)
        more = [r for r in reached if r.kind == "decision" and not r.closed and r not in best]
        return best + more[:_MOST_REACHED]

    def resembling(self, decision: Record) -> list[Record]:
        """Other standing decisions that this one may be meant to replace."""
        standing, own = self._current(), set(terms(decision.text[:_WORDED_CHARACTERS]))
        with self._adding:
            if decision.id not in standing.ids:
                return []
            row = standing.ids.index(decision.id)
            evidence = standing.word_evidence(own)
            scores = evidence / max(float(evidence[row]), 1e-9)
            if standing.embedder:
                scores = standing.vectors[: len(scores)] @ standing.vectors[row] + 0.4 * scores
            else:
                scores *= 1.5
        scores[row] = 0
        return self._best(standing, scores, _LEAST_RESEMBLANCE)

    def catch_up(self) -> bool:
        """Take in a few more decisions; False once there are none."""
        embedder = self._indexer.embedder
        if embedder is self._standing.embedder:
            return self._load(self._standing, _AT_ONCE)
        # The old set goes on answering until the new model's is whole.
        coming = self._next
        if not coming or coming.embedder is not embedder:
            coming = self._next = _Standing(embedder)
        if not self._load(coming, _AT_ONCE):
            self._standing, self._next = coming, None
        return True

    def _current(self) -> _Standing:
        """What was decided a moment ago counts, but a backlog is left to the background."""
        self._load(self._standing, _AT_ONCE)
        return self._standing

    def _load(self, standing: _Standing, most: int) -> bool:
        first = standing.loaded
        last = min(first + most, self.store.last_number("decision"))
        if last <= first:
            return False
        same_model = standing.embedder is self._indexer.embedder
        found = [
            (decision, standing.vector_for(decision, stored if same_model else None))
            for decision, stored in past.decisions_numbered(self.store, range(first + 1, last + 1))
        ]
        with self._adding:
            if standing.loaded == first:  # else the other thread was quicker
                for decision, vector in found:
                    standing.add(decision, vector)
                standing.loaded = last
        return True

    def _best(self, standing: _Standing, scores: Vectors, least: float) -> list[Record]:
        """The graph has the last word on what still stands."""
        rows = [int(row) for row in np.argsort(-scores)[: 10 * _MOST] if scores[row] >= least]
        best: list[Record] = []
        while rows and len(best) < _MOST:
            taken, rows = rows[: _MOST - len(best)], rows[_MOST - len(best) :]
            found = {d.id: d for d in reads.by_ids(self.store, [standing.ids[r] for r in taken])}
            for row in taken:
                if (decision := found.get(standing.ids[row])) and not decision.closed:
                    best.append(decision)
                else:
                    standing.closed.add(row)
        return best


def _threshold(scores: Vectors) -> float:
    """Doubtful matches are told only while they are among the best seventh of all decisions."""
    if scores.max(initial=0) < _LEAST_BEST:
        return math.inf
    ranked = np.sort(scores)[::-1]
    return float(max(_LEAST, _SHARE_OF_BEST * ranked[0], min(ranked[len(ranked) // 7], _CLEAR)))


def _add_graph(scores: Vectors, standing: _Standing, prompt: str, files: Set[str]) -> None:
    """Decisions gain from the files that they affect, and from a strong match on their topic."""
    for path in files & standing.by_file.keys():
        scores[standing.by_file[path]] += _OWN_FILE / len(standing.by_file[path]) ** 0.5
    named = {word.strip("@`'\"().,:;?!") for word in prompt.split() if "." in word or "/" in word}
    for path in standing.by_file if named else ():
        if path in named or path.rpartition("/")[2] in named:
            scores[standing.by_file[path]] += _NAMED_FILE
    scores[list(standing.closed)] = 0
    if len(scores) and (topic := standing.topics[best := int(scores.argmax())]):
        rows = standing.by_topic[topic]
        scores[rows] += _SAME_TOPIC * (scores[best] - scores[rows]) / math.log2(max(len(rows), 2))
