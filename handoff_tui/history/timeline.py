"""What was decided on a topic, and what replaced it."""

from handoff_tui import refs
from handoff_tui.graph import past, reads
from handoff_tui.graph.search_reads import Filter
from handoff_tui.graph.store import Store
from handoff_tui.prose.terms import terms
from handoff_tui.recall.embeddings import Embedder
from handoff_tui.recall.record_search import search
from handoff_tui.records import Decision, only

_MOST_TERMS = 12
_LEAST_SCORE = 0.65
_SHARE_OF_BEST = 0.8


def decisions_on(
    store: Store, embedder: Embedder | None, topic: str, at: int = 0
) -> list[Decision]:
    """Oldest first, with their whole chains of replacement; with `at`, those that stood then."""
    if refs.kind_of(topic.strip()) == "decision":
        found = [reads.require(store, Decision, topic)]
    else:
        found = past.decisions_about(store, topic, terms(topic)[:_MOST_TERMS])
    if not found:  # worded differently, or misspelt
        hits = search(store, embedder, topic, 8, Filter(kinds=("decision",)))
        least = max([_LEAST_SCORE, *(_SHARE_OF_BEST * hit.score for hit in hits[:1])])
        found = only(Decision, (hit.record for hit in hits if hit.score >= least))
    whole = {d.id: d for d in (*found, *past.chains_of(store, found))}.values()
    stood = (d for d in whole if not at or d.at <= at < (d.valid_to or at + 1))
    return sorted(stood, key=lambda d: (d.at, d.seq))
