"""The reads behind a role's task: what it was asked since a time, and what came of that."""

from handoff_tui.graph.store import Store
from handoff_tui.records import Decision, Request

_REQUESTS = (
    "MATCH (:Role {id: $role})-[:RAN]->(s) WHERE s.last_at >= $since - 60000 AND NOT s.imported "
    "WITH s ORDER BY s.last_at DESC LIMIT 200 MATCH (s)-[:RECEIVED]->(r) WHERE r.at >= $since"
)
_IN_ORDER = "ORDER BY n.at, n.seq"


def openings(store: Store, role: str, since: int) -> list[Request]:
    """The first few requests of each of its sessions, oldest first."""
    match = (
        f"{_REQUESTS} WITH s, r ORDER BY r.at, r.seq WITH s, collect(r)[..3] AS few UNWIND few AS n"
    )
    return store.read(Request, match, _IN_ORDER, role=role, since=since)


def requests(store: Store, role: str, since: int, limit: int) -> list[Request]:
    """The latest, oldest first."""
    tail = "ORDER BY n.at DESC, n.seq DESC LIMIT $limit"
    return store.read(
        Request, f"{_REQUESTS} WITH r AS n", tail, role=role, since=since, limit=limit
    )[::-1]


def decisions(store: Store, role: str, since: int) -> list[Decision]:
    match = f"{_REQUESTS} MATCH (r)-[:LED_TO]->(n:Decision)"
    return store.read(Decision, match, _IN_ORDER, role=role, since=since)


def edited_paths(store: Store, role: str, since: int) -> list[str]:
    query = f"{_REQUESTS} MATCH (r)-[:CAUSED]->(e) RETURN DISTINCT e.path ORDER BY e.path"
    return [row[0] for row in store.db.read(query, role=role, since=since) if row[0]]
