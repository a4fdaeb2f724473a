"""The one answer to why an edit was made, for briefings, `why`, `show`, `review` and `pr`."""

from collections.abc import Hashable
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from handoff_tui.graph import passages, reads
from handoff_tui.graph.store import Store
from handoff_tui.prose import cues
from handoff_tui.prose.cutting import LONGEST
from handoff_tui.prose.terms import terms
from handoff_tui.protocol import topics
from handoff_tui.reasons.proposals import accepted_by
from handoff_tui.records import Decision, Edit, Passage, Request

_DEPENDS_ON = topics.ALL - {topics.BRIEFINGS}
_LEAST_WORTH = 1.0
_SOURCE_WORTH = {"comment": 0.3, "commit": 0.4, "remark": 0.3, "closing": 0.2}


class Explanation(NamedTuple):
    """The weightiest first. Without decisions or a passage, the closing words are all there is."""

    decisions: list[Decision]
    """Recorded ones, then notes. Closed ones too: whoever briefs a session leaves those out."""
    passage: Passage | None
    """Only where no decision stands."""
    proposal: str
    """What a request such as "yes" accepted."""
    asked: Request | None
    """The request that it went on from."""
    request: Request | None


def is_complete(store: Store, found: Explanation) -> bool:
    """False while its turn may still give a reason, or its closing words wait to be cut."""
    if found.decisions or found.passage or not found.request:
        return True
    return bool(found.request.outcome) and not passages.is_uncut(store, found.request.id)


def explain(store: Store, edit: Edit) -> Explanation:
    return _explain(store, edit, (store.stamp(*_DEPENDS_ON), store.last_number("passage")))


@lru_cache(maxsize=50)
def _explain(store: Store, edit: Edit, state: Hashable) -> Explanation:
    request = reads.one(store, Request, edit.request)
    if request and request.request:  # a finished subagent's prompt says nothing of the purpose
        request = reads.one(store, Request, request.request) or request
    decisions = [d for d in reads.decisions_behind(store, edit) if _bears_on(store, edit, d)]
    passage = None if any(not d.closed for d in decisions) else _passage_for(store, edit, state)
    proposal, asked = (accepted_by(store, request) if request else None) or ("", None)
    return Explanation(decisions, passage, proposal, asked, request)


def _bears_on(store: Store, edit: Edit, decision: Decision) -> bool:
    """One that names only other files must share a word with the change, as a test's does."""
    if not decision.files or edit.path in decision.files:
        return True
    names = (PurePath(path).stem for path in decision.files)
    said = set(terms(" ".join([decision.text, decision.reason, *names])))
    return bool(said.difference(terms(PurePath(edit.path).suffix)) & _words_changed(store, edit))


@lru_cache(maxsize=4)
def _words_changed(store: Store, edit: Edit) -> frozenset[str]:
    patch = edit.patch or reads.with_patch(store, edit).patch
    lines = [line for line in patch[:4_000].split("\n") if line.startswith(("+", "-"))]
    return frozenset(terms("\n".join([edit.path, *lines])))


@lru_cache(maxsize=4)  # the edits of a request are mostly explained one after another
def _said_around(store: Store, key: str, state: Hashable) -> list[Passage]:
    """What was said in a request's turn, or committed soon after."""
    if not store.last_number("passage") or not (request := reads.one(store, Request, key)):
        return []
    later = passages.requests_around(store, request, later=True, limit=2)
    return [
        passage
        for passage in passages.said_for(store, [key, *(each.id for each in later)])
        if passage.source != "prompt" or len(request.text) > LONGEST
        if passage.request == key or passage.source == "commit"
        if not (passage.closed or passage.muted)
    ]


def _passage_for(store: Store, edit: Edit, state: Hashable) -> Passage | None:
    around = _said_around(store, edit.request, state)
    said = [each for each in around if each.source != "comment" or edit.id in each.cites]
    if not said:
        return None
    changed = _words_changed(store, edit)
    remarks = [each for each in said if each.source == "remark" and each.at <= edit.at]
    just_before = max((each.at for each in remarks), default=0)

    def worth(passage: Passage) -> float:
        words, explains = _weighed(passage.text)
        shared = len(words & changed) / (len(words) + 5)
        is_tied = edit.path in passage.files and (
            passage.source != "remark" or passage.at == just_before
        )
        relates = min(2 * shared, 0.6) + 0.5 * is_tied
        return (explains + relates + _SOURCE_WORTH.get(passage.source, 0)) * (relates > 0.25)

    best = max(said, key=worth)
    return best if worth(best) >= _LEAST_WORTH else None


@lru_cache(maxsize=2_000)  # the edits of one turn share its passages
def _weighed(text: str) -> tuple[frozenset[str], float]:
    """Its words, and how much it explains."""
    return frozenset(terms(text)), 0.35 * min(cues.reasons_in(text), 3) - cues.is_open(text) / 2
