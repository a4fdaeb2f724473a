"""Passages in a search: they bring their turn forward, and are shown with it."""

from dataclasses import replace

import numpy as np

from handoff_tui.graph import passages
from handoff_tui.graph.search_reads import Filter
from handoff_tui.graph.store import Store
from handoff_tui.recall import scorer
from handoff_tui.recall.index import Index
from handoff_tui.recall.passages import distinct, tied, with_worth
from handoff_tui.recall.queries import Query
from handoff_tui.recall.record_search import Hit
from handoff_tui.records import Passage

_PRINTED = 400  # characters of a request
_PER_TURN = 4
_PER_HIT = 3
_LEAST = 0.4
_SHARE_OF_BEST = 0.6
_FIRST = 0.99  # of the best record's score, so that a decision on the point stays ahead
_STEP = 0.97
_EVERY_WORD = 0.2


def with_passages(
    store: Store, index: Index, query: Query, hits: list[Hit], limit: int, only: Filter
) -> list[Hit]:
    """A passage is a hit of its own only where its request is none."""
    found = _matching(store, index, query, limit, only)
    if only.kinds == ("passage",):
        return [Hit(passage, _STEP**place) for place, passage in enumerate(found[:limit])]
    by_turn: dict[str, list[Passage]] = {}
    for passage in found:
        by_turn.setdefault(passage.request, []).append(passage)
    requests = passages.requests_by_id(store, by_turn)
    merged = {hit.record.id: hit for hit in hits}
    score = max((hit.score for hit in hits), default=1.0) * _FIRST
    for key, group in by_turn.items():
        # A prompt was ranked as a record, and a short one is printed whole.
        is_short = key in requests and len(requests[key].text) <= _PRINTED
        if not (group := [p for p in group if not (is_short and p.source == "prompt")][:_PER_TURN]):
            continue
        lift = score if any(passage.source != "prompt" for passage in group) else 0
        if hit := merged.get(key):
            merged[key] = replace(hit, score=max(hit.score, lift), passages=tuple(group))
        elif lift and (not only.kinds or "passage" in only.kinds):
            merged[group[0].id] = Hit(group[0], score, tuple(group[1:]))
        score *= _STEP
    return sorted(merged.values(), key=lambda hit: -hit.score)[:limit]


def _matching(store: Store, index: Index, query: Query, limit: int, only: Filter) -> list[Passage]:
    """The best first, or none if not even that one bears on the query."""
    if not index.count or (only.kinds and not {"passage", "request"} & set(only.kinds)):
        return []
    affecting = [number for path in only.paths[:50] for number in passages.ties(store, path)[0]]
    sessions = passages.sessions_of(store, only.author) if only.author else None
    with index.lock:
        among = (index.at >= only.since) & (index.at <= (only.until or index.at.max()))
        among &= True if sessions is None else index.of_sessions(sessions)
        among &= tied(index, affecting, only.requests) if only.paths else True
        matches = scorer.score(index, query, among)
        best = matches.scores.max(initial=0) - matches.doubt
        if best < _LEAST and not index.have_all(query.hashes, matches.rows).any():
            return []
        rows, scores, _ = with_worth(index, matches)
        scores += _EVERY_WORD * index.have_all(query.hashes, rows)
        near_best = int((scores >= _SHARE_OF_BEST * scores.max(initial=0)).sum())
        rows = rows[np.argsort(-scores, kind="stable")[:near_best]]
        numbers = distinct(index, rows)[: limit * _PER_HIT]
    stored = passages.numbered(store, numbers)
    return [stored[number] for number in numbers if number in stored]
