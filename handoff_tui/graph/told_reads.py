"""What feeds briefings, and how often each has been told, for the Memory page."""

from collections.abc import Sequence

from handoff_tui.graph.store import Store
from handoff_tui.records import Passage

_HAS_WORDS = "all(word IN $words WHERE toLower(n.ref + ' ' + n.text) CONTAINS word)"


def latest_passages(store: Store, at: int, words: Sequence[str], limit: int) -> list[Passage]:
    return store.read(
        Passage,
        "MATCH (n:Passage) WHERE n.at <= $at AND (n.valid_to IS NULL OR n.valid_to > $at) "
        f"AND n.outdated IS NULL AND {_HAS_WORDS}",
        "ORDER BY n.at DESC, n.number LIMIT $limit",
        at=at,
        words=list(words),
        limit=limit,
    )


def told_in(store: Store, briefings: Sequence[str]) -> list[tuple[str, int]]:
    """The ids of their decisions and passages, each with when it was last told, newest first."""
    rows = store.db.read(
        "UNWIND $ids AS id MATCH (:Briefing {id: id})<-[:TOLD]-(s) WITH s, collect(id) AS told "
        "MATCH (s)-[l:LEARNED]->(n) WHERE l.briefing IN told AND (n:Decision OR n:Passage) "
        "RETURN n.id, max(l.at) AS at, n.ref AS ref ORDER BY at DESC, ref",
        ids=list(briefings),
    )
    return [(row[0], row[1]) for row in rows]
