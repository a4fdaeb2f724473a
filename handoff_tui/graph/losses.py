"""Taking back what a model no longer has: briefings, and prompts that it never got."""

from collections.abc import Sequence

from handoff_tui.graph import deleting
from handoff_tui.graph.store import Store
from handoff_tui.protocol import topics
from handoff_tui.records import Edit


def briefings_between(store: Store, session: str, since: int, until: int) -> list[list[str]]:
    """The id and occasion of each, oldest first."""
    return store.db.read(
        "MATCH (:Session {id: $session})-[:TOLD]->(b) WHERE b.at >= $since AND b.at < $until "
        "AND b.withdrawn IS NULL AND b.via <> 'start' RETURN b.id, b.via ORDER BY b.at",
        session=session,
        since=since,
        until=until,
    )


def drop_lookups(store: Store, session: str, since: int, until: int) -> None:
    store.db.write(
        "MATCH (:Session {id: $session})-[l:LEARNED]->() "
        "WHERE l.briefing IS NULL AND l.at >= $since AND l.at < $until DELETE l",
        session=session,
        since=since,
        until=until,
    )


def edits_for(store: Store, requests: Sequence[str]) -> list[Edit]:
    match = "UNWIND $ids AS id MATCH (:Request {id: id})-[:CAUSED]->(n)"
    return store.read(Edit, match, "ORDER BY n.seq DESC LIMIT 200", ids=list(requests))


def mark_undone(store: Store, edits: Sequence[str]) -> None:
    store.db.write("UNWIND $ids AS id MATCH (n:Edit {id: id}) SET n.undone = true", ids=list(edits))
    store.touch(topics.EVERYTHING)


def drop_request(store: Store, request: str) -> None:
    store.db.write(
        "MATCH (r:Request {id: $id}) WHERE outdegree(r, 'CAUSED', 'LED_TO', 'RAISED') = 0 "
        f"OPTIONAL MATCH (r)-[:SAID]->(p) {deleting.nodes(r='Request:Record', p='Passage')}",
        id=request,
    )
    store.touch(topics.EVERYTHING)
