"""The reads behind the screen's log and hand-offs. Each is bounded, however large the graph."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from handoff_tui.events import FAR_FUTURE, now
from handoff_tui.graph.store import Store
from handoff_tui.records import Message, Record

_BRIEFING = "b.id, b.at, s.role, b.via, b.size, b.text, coalesce(b.withdrawn, false)"
_FILTERS = {
    "roles": "(n.author IN $roles OR n.recipient IN $roles)",
    "letters": "left(n.ref, 1) IN $letters",
    "words": "all(word IN $words WHERE "
    "toLower(n.ref + ' ' + n.text + ' ' + coalesce(n.reason, '')) CONTAINS word)",
}


class Only(NamedTuple):
    roles: Sequence[str] = ()
    letters: Sequence[str] = ()
    words: Sequence[str] = ()


class Lesson(NamedTuple):
    briefing: str
    at: int
    learner: str
    """This and `author` are ids of roles."""
    via: str
    ref: str
    author: str
    text: str


def records_from(
    store: Store, at: int, seq: int, *, older: bool, limit: int, only: Only
) -> list[Record]:
    """The records on one side of a place in the log, nearest first."""
    sign, order = ("<", " DESC") if older else (">", "")
    given = {name: list(values) for name, values in only._asdict().items() if values}
    tests = [f"(n.at <> $at OR n.seq {sign} $seq)", *(_FILTERS[name] for name in given)]
    found: list[Record] = []
    for start, end in _spans(at, older):
        found += store.records(
            "MATCH (n:Record) WHERE n.at >= $start AND n.at <= $end "
            f"WITH n WHERE {' AND '.join(tests)}",
            f"ORDER BY n.at{order}, n.seq{order} LIMIT $limit",
            start=start,
            end=end,
            at=at,
            seq=seq,
            limit=limit - len(found),
            **given,
        )
        if len(found) >= limit:
            break
    return found


def briefings(store: Store, limit: int, *, since: int = 0, until: int = FAR_FUTURE) -> list[Any]:
    """Rows of id, time, role's id, how, size, text and whether withdrawn; newest first."""
    found: list[Any] = []
    for start, end in _spans(until, older=True):
        found += store.db.read(
            "MATCH (b:Briefing) WHERE b.at >= $start AND b.at <= $end "
            "WITH b ORDER BY b.at DESC LIMIT $limit MATCH (s)-[:TOLD]->(b) "
            f"RETURN {_BRIEFING} ORDER BY b.at DESC",
            start=max(start, since),
            end=end,
            limit=limit - len(found),
        )
        if len(found) >= limit or start <= since:
            break
    return found


def written_after(store: Store, seq: int, limit: int) -> list[Record]:
    match = "MATCH (n:Record) WHERE n.seq > $seq AND n.seq <= $seq + $limit"
    return store.records(match, seq=seq, limit=limit)


def briefings_since(store: Store, at: int, limit: int) -> list[Any]:
    return store.db.read(
        "MATCH (b:Briefing) WHERE b.at >= $at WITH b ORDER BY b.at DESC LIMIT $limit "
        f"MATCH (s)-[:TOLD]->(b) RETURN {_BRIEFING}",
        at=at,
        limit=limit,
    )


def briefing(store: Store, briefing_id: str) -> list[Any]:
    query = f"MATCH (b:Briefing {{id: $id}})<-[:TOLD]-(s) RETURN {_BRIEFING}"
    return store.db.read(query, id=briefing_id)


def lessons(store: Store, briefing_ids: Sequence[str]) -> list[Lesson]:
    """What those briefings passed on from other roles, newest first. Requests are only context."""
    rows = store.db.read(
        "UNWIND $ids AS id MATCH (:Briefing {id: id})<-[:TOLD]-(s) WITH s, collect(id) AS told "
        "MATCH (s)-[l:LEARNED]->(n) WHERE l.briefing IN told AND n.author <> s.role "
        "AND NOT n:Request AND NOT n:Passage "
        "RETURN l.briefing, l.at, s.role, l.via, n.ref, n.author, left(n.text, 200) "
        "ORDER BY l.at DESC, n.seq",
        ids=list(briefing_ids),
    )
    return [Lesson(*row) for row in rows]


def learners(store: Store, record: str) -> list[Any]:
    """Rows of a role's id, when it first learned the record, and how."""
    return store.db.read(
        "MATCH (:Record {id: $id})<-[l:LEARNED]-(s) WITH s, l ORDER BY l.at "
        "WITH s.role AS role, l.via = 'correction' AS corrected, collect(l)[0] AS l "
        "RETURN role, l.at, l.via ORDER BY l.at LIMIT 40",
        id=record,
    )


def sent_to(store: Store, role: str, limit: int) -> list[Message]:
    match = "MATCH (:Role {id: $role})<-[:TO]-(n)"
    return store.read(Message, match, "ORDER BY n.seq DESC LIMIT $limit", role=role, limit=limit)


def _spans(at: int, older: bool) -> Iterator[tuple[int, int]]:
    """Ever wider stretches of time, away from a moment: an index filters but does not order."""
    width = 15_000
    if older and at > (present := now()):
        yield present + 1, at
        at = present
    while 0 <= at <= FAR_FUTURE:
        yield (max(at - width, 0), at) if older else (at, at + width)
        at += -(width + 1) if older else width + 1
        width *= 8
