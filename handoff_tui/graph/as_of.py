"""The graph as it stood at a given time, for the memory views."""

from typing import Any

from handoff_tui.graph.store import Store
from handoff_tui.records import Decision, Need

_BY_OR_FOR = "($role = '' OR n.author = $role OR n.recipient = $role)"
_NEWEST = "ORDER BY n.at DESC LIMIT $limit"


def standing(store: Store, subkind: str, at: int, role: str, limit: int) -> list[Decision]:
    binds = "n.kind = 'convention' AND n.recipient IS NULL"
    return store.read(
        Decision,
        "MATCH (n:Decision {kind: $kind}) WITH n WHERE n.at <= $at "
        f"AND (n.valid_to IS NULL OR n.valid_to > $at) AND ({_BY_OR_FOR} OR {binds})",
        _NEWEST,
        kind=subkind,
        at=at,
        role=role,
        limit=limit,
    )


def closed_decisions(
    store: Store, at: int, role: str, limit: int
) -> list[tuple[Decision, Decision | None]]:
    """Each decision closed by then, the latest first, with the one that replaced it."""
    closed = store.read(
        Decision,
        f"MATCH (n:Decision) WHERE n.valid_to <= $at AND {_BY_OR_FOR}",
        "ORDER BY n.valid_to DESC LIMIT $limit",
        at=at,
        role=role,
        limit=limit,
    )
    match = "UNWIND $ids AS id MATCH (:Decision {id: id})<-[:SUPERSEDES]-(n)"
    successors = {
        new.replaces: new for new in store.read(Decision, match, ids=[d.id for d in closed])
    }
    return [(old, successors.get(old.id)) for old in closed]


def needs_open(store: Store, at: int, role: str, limit: int) -> list[Need]:
    return store.read(
        Need,
        "MATCH (n:Need) WHERE n.at <= $at AND (n.closed_at IS NULL OR n.closed_at > $at) "
        f"AND {_BY_OR_FOR}",
        _NEWEST,
        at=at,
        role=role,
        limit=limit,
    )


def facts(store: Store, at: int, limit: int) -> list[list[Any]]:
    """Subject, relation, object, since when, and the source's id."""
    return store.db.read(
        "MATCH (a:Entity)-[f:FACT]->(b:Entity) WHERE f.valid_from <= $at "
        "AND (f.valid_to IS NULL OR f.valid_to > $at) "
        "RETURN a.name, f.relation, b.name, f.valid_from, f.source "
        "ORDER BY f.valid_from DESC LIMIT $limit",
        at=at,
        limit=limit,
    )


def ties(store: Store, at: int) -> list[list[Any]]:
    """How, from which role's id, to which, how often, and when last."""
    told = store.db.read(
        "MATCH (n:Message) WHERE n.at <= $at AND n.recipient IS NOT NULL "
        "RETURN 'told', n.author, n.recipient, count(n), max(n.at)",
        at=at,
    )
    learned = store.db.read(
        "MATCH (n:Decision)<-[l:LEARNED]-(s:Session) WHERE l.at <= $at AND s.role <> n.author "
        "RETURN 'learned', n.author, s.role, count(DISTINCT n), max(l.at)",
        at=at,
    )
    return sorted(told + learned, key=lambda tie: -tie[4])


def sessions_running(store: Store, at: int, role: str) -> list[tuple[str, str]]:
    """The role's id and the last request of each session that was live then."""
    rows = store.db.read(
        "MATCH (s:Session) WHERE s.started_at <= $at AND (s.ended_at IS NULL OR s.ended_at > $at) "
        "AND $role IN ['', s.role] OPTIONAL MATCH (s)-[:RECEIVED]->(r) "
        "WHERE r.at <= $at AND r.request IS NULL "
        "WITH s, r ORDER BY r.at DESC WITH s, collect(r.id)[0] AS request "
        "RETURN s.role, request ORDER BY s.started_at",
        at=at,
        role=role,
    )
    return [(row[0], row[1] or "") for row in rows]
