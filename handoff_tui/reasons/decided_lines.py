"""The decisions and notes whose lines an edit would take out."""

from functools import lru_cache

from handoff_tui.graph import reads
from handoff_tui.graph.store import Store
from handoff_tui.prose.terms import terms
from handoff_tui.reasons.phrases import Difference, difference
from handoff_tui.records import Decision, Edit

_EDITS_LOOKED_AT = 30
_EDITS_EXPLAINED = 3
_LEAST_PHRASES = 2


def undone_by(
    store: Store, session: str, path: str, change: Difference
) -> list[tuple[Decision, list[Edit]]]:
    """Each with the other sessions' edits that wrote them. Inserting takes nothing out."""
    if not change.words or not store.last_number("decision"):
        return []
    if not (edits := reads.decided_edits(store, path, session, _EDITS_LOOKED_AT)):
        return []
    undone = [edit for edit in edits if _takes_out(change, _difference(edit.patch))]
    found: dict[str, tuple[Decision, list[Edit]]] = {}
    for edit in undone[:_EDITS_EXPLAINED]:
        for decision in reads.decisions_behind(store, edit):
            if not decision.closed and _is_about(decision, edit, change):
                written = [e for e in edits if e.request in (edit.request, decision.request)]
                found.setdefault(decision.id, (decision, written))
    return list(found.values())[:2]


def _takes_out(change: Difference, earlier: Difference) -> bool:
    enough = min(_LEAST_PHRASES, len(earlier.added))
    return len(change.removed & earlier.added) >= max(enough, 1)


def _is_about(decision: Decision, edit: Edit, change: Difference) -> bool:
    """One recorded for the edit's request is. Any other must also speak of what is taken out."""
    if decision.files and edit.path not in decision.files:
        return False
    if decision.request == edit.request and not decision.drawn:
        return True
    going = {term for term in terms(" ".join(change.words)) if len(term) > 1}
    shared = len(going.intersection(terms(f"{decision.text} {decision.reason}")))
    return shared >= (1 if decision.request == edit.request else 2)


_difference = lru_cache(maxsize=200)(difference)
