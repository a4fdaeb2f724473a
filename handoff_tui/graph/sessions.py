"""Storing roles and sessions."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from handoff_tui.graph import deleting
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Role, Store
from handoff_tui.protocol import topics


def save_role(store: Store, role: Role) -> None:
    query = "MERGE (r:Role {id: $role.id}) ON CREATE SET r.made_at = timestamp() SET r += $role"
    store.db.write(query, role=asdict(role))
    renamed = store.name_of(role.id) not in ("", role.name)
    store.roles = store.roles | {role.id: role}  # a new dict: other threads iterate the old one
    store.touch(topics.EVERYTHING if renamed else topics.ROLES)


def merge_role(store: Store, unseen: Role, into: Role) -> None:
    """Pass on what waited for a name that a role has now taken."""
    ids = {"old": unseen.id, "new": into.id}
    for kind in ("TO", "FOR"):
        store.db.write(
            f"MATCH (n)-[e:{kind}]->(:Role {{id: $old}}), (r:Role {{id: $new}}) "
            f"CREATE (n)-[moved:{kind}]->(r) SET moved = properties(e), n.recipient = $new "
            "DELETE e",
            **ids,
        )
    store.db.write(f"MATCH (r:Role {{id: $old}}) {deleting.nodes(r='Role')}", **ids)
    store.roles = {key: role for key, role in store.roles.items() if key != unseen.id}


def create(store: Store, session: Session, continues: str = "") -> None:
    """Store a session, or move a stored one to its present role."""
    store.db.write(
        "MATCH (r:Role {id: $values.role}) MERGE (s:Session {id: $values.id}) SET s += $values "
        "MERGE (r)-[:RAN]->(s) WITH r, s OPTIONAL MATCH (other:Role)-[ran:RAN]->(s) "
        "WHERE other <> r DELETE ran WITH DISTINCT s "
        "MATCH (before:Session {id: $continues}) MERGE (s)-[:CONTINUES]->(before)",
        values=session.values(),
        continues=continues,
    )
    store.touch(topics.ROLES)


def update(store: Store, session: str, changes: dict[str, Any]) -> None:
    store.db.write("MATCH (s:Session {id: $id}) SET s += $changes", id=session, changes=changes)
    if "ended_at" in changes:
        store.touch(topics.ROLES)


def find(store: Store, session: str) -> Session | None:
    return next(iter(_sessions(store, "MATCH (s:Session {id: $id})", id=session)), None)


def by_ids(store: Store, ids: Sequence[str]) -> list[Session]:
    return _sessions(store, "UNWIND $ids AS id MATCH (s:Session {id: id})", ids=list(ids))


def live(store: Store) -> list[Session]:
    states = ["working", "idle", "waiting", "paused"]
    return _sessions(store, "UNWIND $all AS state MATCH (s:Session {state: state})", all=states)


def latest_of(store: Store, role: str) -> Session | None:
    match = "MATCH (:Role {id: $role})-[:RAN]->(s) WITH s ORDER BY s.last_at DESC LIMIT 1"
    return next(iter(_sessions(store, match, role=role)), None)


def last_of_named_roles(store: Store) -> list[Session]:
    """The latest session of each role that somebody named and hooks have seen, newest first."""
    match = (
        "MATCH (r:Role)-[:RAN]->(s) WHERE r.named AND NOT s.imported "
        "WITH r, s ORDER BY s.last_at DESC WITH r, collect(s)[0] AS s "
        "WITH s ORDER BY s.last_at DESC LIMIT 100"
    )
    return _sessions(store, match)


def latest_with_work(store: Store, role: str) -> Session | None:
    match = (
        "MATCH (:Role {id: $role})-[:RAN]->(s) WHERE s.intent <> '' AND NOT s.imported "
        "WITH s ORDER BY s.last_at DESC LIMIT 1"
    )
    return next(iter(_sessions(store, match, role=role)), None)


def latest_successor(store: Store, session: str) -> Session | None:
    """What a session has become through `/clear`."""
    match = (
        "MATCH (first:Session {id: $id})<-[:CONTINUES*]-(s) WHERE s.role = first.role "
        "WITH s ORDER BY s.started_at DESC LIMIT 1"
    )
    return next(iter(_sessions(store, match, id=session)), None)


def just_cleared(store: Store, since: int) -> list[Session]:
    match = (
        "MATCH (s:Session {state: 'ended'}) WHERE s.detail = 'clear' AND s.ended_at >= $since "
        "AND NOT (s)<-[:CONTINUES]-() WITH s ORDER BY s.ended_at DESC"
    )
    return _sessions(store, match, since=since)


def files_seen(store: Store, session: str) -> set[str]:
    requests = "MATCH (:Session {id: $id})-[:RECEIVED]->(r)"
    rows = store.db.read(
        f"{requests}-[:READ]->(f) RETURN f.path AS path "
        f"UNION {requests}-[:CAUSED]->(e) RETURN e.path AS path",
        id=session,
    )
    return {row[0] for row in rows}


def _sessions(store: Store, match: str, /, **parameters: object) -> list[Session]:
    rows = store.db.read(f"{match} RETURN properties(s)", **parameters)
    return [Session.of(row[0]) for row in rows]
