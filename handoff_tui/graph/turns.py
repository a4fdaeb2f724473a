"""The reads behind the list of sessions, their replays and a review."""

from collections.abc import Iterator, Sequence
from typing import Any

from handoff_tui.graph.store import Store, columns
from handoff_tui.protocol import topics
from handoff_tui.records import Decision, Edit, Request

_AT_ONCE = 50  # a long read would hold up the next write, and with it a hook
_REQUESTS = "UNWIND $ids AS id MATCH (:Session {id: id})-[:RECEIVED]->(n)"


def session_ids(store: Store, start: str = "", roles: Sequence[str] = ()) -> list[str]:
    """Live ones first, then by their last activity."""
    rows = store.db.read(
        "MATCH (s:Session) WHERE s.id STARTS WITH $start AND ($roles = [] OR s.role IN $roles) "
        "RETURN s.id ORDER BY s.state = 'ended', s.last_at DESC, s.id",
        start=start,
        roles=[role.id for role in store.roles.values() if role.name in roles],
    )
    return [row[0] for row in rows]


def sessions_of(store: Store, role: str) -> list[str]:
    rows = store.db.read("MATCH (:Role {id: $role})-[:RAN]->(s) RETURN s.id", role=role)
    return [row[0] for row in rows]


def last_attended(store: Store, role: str) -> str:
    """A role's latest session in which a person could type."""
    rows = store.db.read(
        "MATCH (:Role {id: $role})-[:RAN]->(s) WHERE NOT s.imported AND NOT s.headless "
        "RETURN s.id ORDER BY s.state = 'ended', s.last_at DESC, s.started_at DESC LIMIT 1",
        role=role,
    )
    return str(rows[0][0]) if rows else ""


def openings(store: Store, sessions: Sequence[str]) -> Iterator[list[Any]]:
    """A session's id, its number of requests, and how the first few by a person begin."""
    return _in_steps(
        store,
        f"{_REQUESTS} WITH id, n ORDER BY n.at, n.seq RETURN id, count(n), "
        "collect(CASE WHEN NOT n.origin IN ['person', 'command'] THEN null "
        "WHEN size(n.text) <= 4000 THEN n.text "  # the request may follow a long paste
        "ELSE left(n.text, 2000) + '\n' + right(n.text, 2000) END)[..4]",
        sessions,
    )


def saying(store: Store, sessions: Sequence[str], words: Sequence[str]) -> Iterator[list[Any]]:
    """A session's id, and those of the words that its prompts or answers have."""
    return _in_steps(
        store,
        f"{_REQUESTS} WITH id, toLower(n.text + ' ' + coalesce(n.outcome, '')) AS said "
        "UNWIND $words AS word WITH id, word, said WHERE said CONTAINS word "
        "RETURN id, collect(DISTINCT word)",
        sessions,
        words=list(words),
    )


def requests(store: Store, session: str, limit: int, *, latest: bool) -> list[Request]:
    """Oldest first."""
    order = "n.at DESC, n.seq DESC" if latest else "n.at, n.seq"
    found = store.read(
        Request, _REQUESTS, f"ORDER BY {order} LIMIT $limit", ids=[session], limit=limit
    )
    return found[::-1] if latest else found


def paths(store: Store, requests: Sequence[str]) -> Iterator[list[Any]]:
    """A request's id, and the files that it changed."""
    return _in_steps(
        store,
        "UNWIND $ids AS id MATCH (:Request {id: id})-[:CAUSED]->(e) WITH id, e ORDER BY e.seq "
        "RETURN id, collect(DISTINCT e.path)",
        requests,
    )


def decisions(store: Store, requests: Sequence[str]) -> list[Decision]:
    match = "UNWIND $ids AS id MATCH (:Request {id: id})-[:LED_TO]->(n:Decision)"
    return store.read(Decision, match, "ORDER BY n.seq", ids=list(requests))


def edits(store: Store, paths: Sequence[str], role: str, branch: str) -> list[Edit]:
    """Each file's latest edits by the role or on the branch, newest first, with their patches."""
    rows = _in_steps(
        store,
        "UNWIND $ids AS path MATCH (:File {path: path})<-[:TOUCHED]-(n) WITH path, n "
        "WHERE n.author = $role OR n.branch = $branch WITH path, n ORDER BY n.at DESC, n.seq DESC "
        f"WITH path, collect(n)[..100] AS latest UNWIND latest AS n "
        f"RETURN {columns('edit')}, n.patch",
        paths,
        role=role,
        branch=branch,
    )
    return [store.typed(Edit, values, patch=patch) for values, patch in rows]


def editors(store: Store, paths: Sequence[str], worktree: str, since: int) -> dict[str, list[str]]:
    """The roles that edited each file in a checkout since a time, or else the last that did."""
    rows = _in_steps(
        store,
        "UNWIND $ids AS path MATCH (:File {path: path})<-[:TOUCHED]-(n) WITH path, n "
        "WHERE n.worktree = $worktree AND n.imported IS NULL WITH path, n ORDER BY n.seq DESC "
        "RETURN path, collect(DISTINCT CASE WHEN n.at >= $since THEN n.author END), "
        "collect(n.author)[..1]",
        paths,
        worktree=worktree,
        since=since,
    )
    return {path: recent or last for path, recent, last in rows}


def set_summary(store: Store, session: str, summary: str) -> None:
    """Only once: `forget` leaves it empty, and the next import must not bring it back."""
    query = "MATCH (s:Session {id: $id}) WHERE s.summary IS NULL SET s.summary = $text RETURN s.id"
    if store.db.write(query, id=session, text=summary):
        store.touch(topics.ROLES)


def give_need(store: Store, need: str, nobody: str, role: str, *, queued: bool) -> bool:
    """False if it has an owner already."""
    rows = store.db.write(
        "MATCH (n:Need {id: $id})-[old:FOR]->() WHERE n.recipient = $nobody AND n.status = 'open' "
        "MATCH (r:Role {id: $role}) SET n.recipient = $role, n.queued = $queued "
        "CREATE (n)-[:FOR]->(r) DELETE old RETURN n.id",
        id=need,
        nobody=nobody,
        role=role,
        queued=queued or None,
    )
    store.touch("need", topics.CLOSINGS)
    return bool(rows)


def _in_steps(store: Store, query: str, ids: Sequence[str], **more: object) -> Iterator[list[Any]]:
    for start in range(0, len(ids), _AT_ONCE):
        yield from store.db.read(query, ids=list(ids[start : start + _AT_ONCE]), **more)
