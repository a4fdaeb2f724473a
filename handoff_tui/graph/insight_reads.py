"""The reads behind insights. Each is short, whatever the size of the graph."""

from collections.abc import Iterator, Sequence
from typing import Any

from handoff_tui.graph.store import COORDINATOR_ID, Store

RECENT = 10_000
"""How many of the latest records insights look at."""
FAN_OUT = 2_000
_AT_ONCE = 500
_NAME = "coalesce(n.ref, n.name, n.path, 'a session')"
_KEYS = {"Role": "id", "Record": "ref", "File": "path", "Entity": "id"}


def edits(store: Store) -> Iterator[list[Any]]:
    """The seq, author, path and request of each, in order."""
    return _recent(store, "Edit", "RETURN n.seq, n.author, n.path, n.request ORDER BY n.seq")


def past_roles(store: Store) -> set[str]:
    """Those known only from imported sessions."""
    query = "MATCH (s:Session) WITH s.role AS role, collect(s.imported) AS imported "
    return {row[0] for row in store.db.read(f"{query}WHERE NOT false IN imported RETURN role")}


def reads(store: Store) -> Iterator[list[Any]]:
    """The seq, author, path and id of a request, for each file that it read."""
    return _recent(store, "Request", "MATCH (n)-[:READ]->(f) RETURN n.seq, n.author, f.path, n.id")


def standing_decisions(store: Store) -> Iterator[list[Any]]:
    """The id, author, request and files of each, and the roles that were told it."""
    return _recent(
        store,
        "Decision",
        "WHERE n.valid_to IS NULL OPTIONAL MATCH (n)<-[:LEARNED]-(s) "
        "RETURN n.id, n.author, n.request, n.files, collect(DISTINCT s.role)",
    )


def closed_needs(store: Store) -> Iterator[list[Any]]:
    """The ref, author, recipient and time open of each, and the request and role that met it."""
    return _recent(
        store,
        "Need",
        "WHERE n.status = 'resolved' OPTIONAL MATCH (n)-[:RESOLVED_BY]->(r) "
        "RETURN n.ref, n.author, n.recipient, n.closed_at - n.at, r.id, r.author",
    )


def things_named(store: Store) -> Iterator[list[Any]]:
    """The request behind a record, an entity that the record names, and its author."""
    for label, request in (("Request", "n.id"), ("Decision", "coalesce(n.request, n.id)")):
        tail = f"MATCH (n)-[:MENTIONS|ABOUT]->(e) RETURN DISTINCT {request}, e.name, n.author"
        yield from _recent(store, label, tail)


def _recent(store: Store, label: str, tail: str) -> Iterator[list[Any]]:
    query = f"MATCH (n:{label}) WHERE n.seq > $after AND n.seq <= $after + {_AT_ONCE} WITH n {tail}"
    for after in range(max(store.seq - RECENT, 0), store.seq, _AT_ONCE):
        yield from store.db.read(query, after=after)


def node_ids(store: Store, label: str, keys: Sequence[str]) -> set[int]:
    query = f"UNWIND $keys AS key MATCH (n:{label} {{{_KEYS[label]}: key}}) RETURN id(n)"
    return {row[0] for row in store.db.read(query, keys=list(keys))}


def neighbours(store: Store, nodes: Sequence[int]) -> list[list[Any]]:
    """Pairs of a given node and one next to it, leaving out bookkeeping and closed facts."""
    return store.db.read(
        "UNWIND $nodes AS node MATCH (a) WHERE id(a) = node WITH a MATCH (a)-[e]-(b) "
        "WHERE e.valid_to IS NULL AND NOT b:Briefing AND coalesce(b.author, '') <> $coordinator "
        f"RETURN id(a), id(b) LIMIT {FAN_OUT}",
        nodes=list(nodes),
        coordinator=COORDINATOR_ID,
    )


def step(store: Store, one: int, other: int) -> list[Any]:
    """An edge between two nodes: its name, and the name, ref and role of its start and end."""
    card = f"[n IN [startNode(e), endNode(e)] | [{_NAME}, n.ref, n.role]]"
    rows = store.db.read(
        "MATCH (a) WHERE id(a) = $one MATCH (b) WHERE id(b) = $other WITH a, b MATCH (a)-[e]-(b) "
        f"WHERE e.valid_to IS NULL RETURN coalesce(e.relation, type(e)), {card} LIMIT 1",
        one=one,
        other=other,
    )
    return rows[0] if rows else []
