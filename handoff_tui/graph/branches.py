"""Records by the branch that they were made on, and what has become of that branch."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from handoff_tui.events import FAR_FUTURE
from handoff_tui.graph.store import Store
from handoff_tui.protocol import topics
from handoff_tui.records import Branched, Decision, Need

DROPPED = "dropped"
"""The `via` of a record that a session was told had been dropped."""

_WINDOW = 2_000  # a long read would hold up the next write, and with it a hook
_IN_PROJECT = "left(e.path, 1) <> '/'"


class Piece(NamedTuple):
    """What one request did on one branch. It is merged or dropped as a whole."""

    branch: str
    request: str
    """Or, for a record with no request, its own id."""
    at: int
    head: str
    imported: bool
    """From a transcript, which was on this machine."""
    dropped_at: int | None


class Kept(NamedTuple):
    tip: str = ""
    landed: str = ""
    """A commit elsewhere that was seen to hold the branch's changes."""
    was_ahead: bool = False
    """It was seen with commits that the base lacked."""


def pieces_on(store: Store, branch: str) -> list[Piece]:
    rows = store.db.read(
        "MATCH (n:Record {branch: $branch}) WITH n WHERE n.person IS NULL "
        "WITH n ORDER BY n.at DESC "
        "WITH coalesce(n.request, n.id) AS request, collect(n)[0] AS last, "
        "max(n.dropped_at) AS dropped "
        "RETURN request, last.at, coalesce(last.head, ''), coalesce(last.imported, false), dropped",
        branch=branch,
    )
    return [Piece(branch, *row) for row in rows]


def named_after(store: Store, after: int, through: int) -> set[str]:
    """The branches of the records with a `seq` in that span."""
    query = (
        "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $until WITH n "
        "WHERE n.branch IS NOT NULL RETURN DISTINCT n.branch"
    )
    windows = ((start, min(start + _WINDOW, through)) for start in range(after, through, _WINDOW))
    return {row[0] for a, b in windows for row in store.db.read(query, after=a, until=b)}


def commits_of(store: Store, piece: Piece) -> set[str] | None:
    """The commits that hold the piece's edits; None if its branch has no edits to go by.

    A decision made with no edit goes with the nearest edit. Edits that never reached a commit go
    with the next that did.
    """
    given = {"branch": piece.branch, "at": piece.at, "until": piece.dropped_at or FAR_FUTURE}
    own = "MATCH (:Request {id: $request})-[:CAUSED]->(e) WITH e WHERE e.branch = $branch"
    on_branch = (
        "MATCH (e:Record {branch: $branch}) WITH e "
        f"WHERE e:Edit AND {_IN_PROJECT} AND e.at < $until"
    )
    ties = "OPTIONAL MATCH (e)<-[:CONTAINS]-(c) RETURN count(e), collect(DISTINCT c.sha)"
    edits, shas = store.db.read(f"{own} AND {_IN_PROJECT} {ties}", request=piece.request, **given)[
        0
    ]
    if not edits:
        nearest = f"{on_branch} WITH e ORDER BY abs(e.at - $at) LIMIT 1"
        edits, shas = store.db.read(f"{nearest} {ties}", **given)[0]
    if edits and not shas:
        following = f"{on_branch} AND e.at >= $at AND indegree(e, 'CONTAINS') > 0"
        _, shas = store.db.read(f"{following} WITH e ORDER BY e.at LIMIT 1 {ties}", **given)[0]
    return set(shas) if edits else None


def patches_of(store: Store, piece: Piece) -> list[tuple[str, str]]:
    """The path and patch of the piece's edits, or if it has none of its branch's."""
    tail = f"AND {_IN_PROJECT} RETURN e.path, e.patch ORDER BY e.at DESC LIMIT 200"
    rows = store.db.read(
        f"MATCH (:Request {{id: $request}})-[:CAUSED]->(e) WITH e WHERE e.branch = $branch {tail}",
        request=piece.request,
        branch=piece.branch,
    ) or store.db.read(
        f"MATCH (e:Record {{branch: $branch}}) WITH e WHERE e:Edit AND e.at < $until {tail}",
        branch=piece.branch,
        until=piece.dropped_at or FAR_FUTURE,
    )
    return [(path, patch or "") for path, patch in rows]


def mark_dropped(store: Store, piece: Piece, at: int | None) -> None:
    """With no time, the piece stands again."""
    store.db.write(
        "MATCH (n:Record {branch: $branch}) WITH n WHERE coalesce(n.request, n.id) = $request "
        "AND n.person IS NULL SET n.dropped_at = $at",
        branch=piece.branch,
        request=piece.request,
        at=at,
    )
    store.touch(topics.CLOSINGS)


def dropped(store: Store) -> set[str]:
    query = "MATCH (n:Record) WHERE n.dropped_at > 0 RETURN DISTINCT n.branch"
    return {row[0] for row in store.db.read(query)}


def has_edits(store: Store, branch: str) -> bool:
    query = f"MATCH (e:Record {{branch: $branch}}) WHERE e:Edit AND {_IN_PROJECT} RETURN 1 LIMIT 1"
    return bool(store.db.read(query, branch=branch))


def has_imported_work_in_git(store: Store) -> bool:
    return bool(store.db.read("MATCH (:Commit)-[:CONTAINS]->(e) WHERE e.imported RETURN 1 LIMIT 1"))


def worktrees(store: Store) -> list[str]:
    """Wherever hooks have seen a session work."""
    query = "MATCH (s:Session) WHERE s.worktree <> '' AND NOT s.imported RETURN DISTINCT s.worktree"
    return [row[0] for row in store.db.read(query)]


def kept(store: Store) -> dict[str, Kept]:
    """git forgets a deleted branch's tip, so the last one seen is kept here."""
    rows = store.db.read("MATCH (b:Branch) RETURN b.name, b.tip, b.landed, b.was_ahead")
    return {name: Kept(tip, landed, bool(ahead)) for name, tip, landed, ahead in rows}


def keep(store: Store, branches: Mapping[str, Kept]) -> None:
    store.db.write(
        "UNWIND $rows AS row MERGE (b:Branch {name: row[0]}) "
        "SET b.tip = row[1], b.landed = row[2], b.was_ahead = row[3]",
        rows=[[name, *each] for name, each in branches.items()],
    )


def made_on(store: Store, branch: str) -> list[Branched]:
    """Oldest first."""
    match = "MATCH (n:Record {branch: $branch})"
    found = store.records(match, "ORDER BY n.at DESC LIMIT 5000", branch=branch)
    return [record for record in reversed(found) if isinstance(record, Branched)]


def led_to(store: Store, requests: Iterable[str]) -> list[Decision | Need]:
    """The decisions and needs of the requests."""
    match = "UNWIND $ids AS id MATCH (:Request {id: id})-[:LED_TO|RAISED]->(n)"
    found = store.records(match, "ORDER BY n.at, n.seq", ids=list(requests))
    return [record for record in found if isinstance(record, Decision | Need)]


def requests_with_edits(store: Store, requests: Iterable[str], branch: str = "") -> set[str]:
    query = (
        "UNWIND $ids AS id MATCH (:Request {id: id})-[:CAUSED]->(e) WITH id, e "
        f"WHERE $branch IN ['', e.branch] AND {_IN_PROJECT} RETURN DISTINCT id"
    )
    return {key for (key,) in store.db.read(query, ids=list(requests), branch=branch)}


def believed_otherwise(store: Store, session: str) -> list[str]:
    """The ids of what was dropped, or has turned up again, since the session last heard of it."""
    told = store.db.read(
        "MATCH (:Session {id: $id})-[l:LEARNED]->(n) WITH n, l "
        "WHERE (n.dropped_at IS NOT NULL OR l.via = 'dropped') AND NOT n:Need "
        "AND n.valid_to IS NULL WITH DISTINCT n "
        "MATCH (n)<-[l:LEARNED]-(s) WHERE s.id = $id WITH n, l ORDER BY l.at DESC "
        "WITH n, collect(l)[0] AS last RETURN n.id, n.dropped_at, last.via, last.at",
        id=session,
    )
    own = store.db.read(
        "MATCH (n:Decision {session: $id}) WITH n "
        "WHERE n.dropped_at IS NOT NULL AND n.valid_to IS NULL RETURN n.id",
        id=session,
    )
    wrong = dict.fromkeys((row[0] for row in own), True) | {
        key: via != DROPPED and at < dropped_at if dropped_at else via == DROPPED
        for key, dropped_at, via, at in told
    }
    return [key for key, is_wrong in wrong.items() if is_wrong]
