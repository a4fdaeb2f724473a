"""How far each session has been read for notes, and what becomes of a note."""

from collections.abc import Sequence
from typing import NamedTuple

from handoff_tui.graph import facts, writes
from handoff_tui.graph.store import Store
from handoff_tui.protocol import topics
from handoff_tui.records import KINDS, Decision, Record, Request, Statement

CONTRADICTS = "it contradicts "

_ANSWERED = "MATCH (s)-[:RECEIVED]->(r) WHERE r.at > coalesce(s.noted_at, 0) AND r.outcome <> ''"


class Unread(NamedTuple):
    """A session with answered requests past the place where the last reading stopped."""

    session: str
    client: str
    since: int
    failures: int
    tried_at: int


def unread(store: Store, idle_before: int) -> list[Unread]:
    """Of this machine's, those that have ended or been idle since then. The newest first."""
    rows = store.db.read(
        "MATCH (s:Session) WHERE s.person IS NULL AND s.unnoted IS NULL AND s.unquoted IS NULL "
        "AND (s.state = 'ended' OR (s.state <> 'working' AND s.last_at <= $before)) "
        f"WITH s {_ANSWERED} WITH s, max(r.at) AS last ORDER BY last DESC, s.id "
        "RETURN s.id, s.client, coalesce(s.noted_at, 0), coalesce(s.note_failures, 0), "
        "coalesce(s.note_tried_at, 0)",
        before=idle_before,
    )
    return [Unread(*row) for row in rows]


def requests_after(store: Store, session: str, since: int, limit: int) -> list[Request]:
    match = "MATCH (:Session {id: $id})-[:RECEIVED]->(n) WITH n WHERE n.at > $since"
    return store.read(
        Request, match, "ORDER BY n.at, n.seq LIMIT $n", id=session, since=since, n=limit
    )


def commit_messages(store: Store, requests: Sequence[str]) -> dict[str, str]:
    """By request, what is kept of the messages that it committed."""
    rows = store.db.read(
        "UNWIND $ids AS id MATCH (:Request {id: id})-[:SAID]->(p) WITH id, p "
        "WHERE p.source = 'commit' AND p.valid_to IS NULL "
        "WITH id, p ORDER BY p.at, p.position RETURN id, collect(p.text)",
        ids=list(requests),
    )
    return {request: " ".join(texts) for request, texts in rows}


def of_session(store: Store, session: str) -> list[Decision]:
    """Its standing decisions and notes."""
    match = "MATCH (n:Decision {session: $id}) WITH n WHERE n.valid_to IS NULL"
    return store.read(Decision, match, "ORDER BY n.at, n.seq", id=session)


def mark_read(store: Store, session: str, through: int, *, is_noted: bool) -> bool:
    """Returns whether all so far was noted. If some was skipped, its passages are still told."""
    rows = store.db.write(
        "MATCH (s:Session {id: $id}) SET s.noted_at = $through, s.note_failures = null, "
        "s.noted = coalesce(s.noted, true) AND $noted RETURN s.noted",
        id=session,
        through=through,
        noted=is_noted,
    )
    return bool(rows and rows[0][0])


def mark_failed(store: Store, session: str, failures: int, at: int) -> None:
    query = "MATCH (s:Session {id: $id}) SET s.note_failures = $failures, s.note_tried_at = $at"
    store.db.write(query, id=session, failures=failures, at=at)


def sessions_read(store: Store) -> frozenset[str]:
    return frozenset(store.db.read("MATCH (s:Session) WHERE s.noted RETURN collect(s.id)")[0][0])


def standing(store: Store, limit: int) -> list[Decision]:
    """The notes, the last written first."""
    match = "MATCH (n:Decision) WHERE n.valid_to IS NULL AND n.drawn"
    return store.read(Decision, match, "ORDER BY n.seq DESC LIMIT $n", n=limit)


def uncompared(store: Store, limit: int) -> list[Decision]:
    match = "MATCH (n:Decision) WHERE n.drawn AND n.compared IS NULL AND n.turn IS NOT NULL"
    return store.read(Decision, match, "ORDER BY n.at, n.seq LIMIT $n", n=limit)


def mark_compared(store: Store, notes: Sequence[Decision]) -> None:
    query = "UNWIND $ids AS id MATCH (n:Decision {id: id}) SET n.compared = true"
    store.db.write(query, ids=[note.id for note in notes])


def names_in_use(store: Store) -> list[str]:
    query = "MATCH (n:Decision) WHERE n.valid_to IS NULL UNWIND n.names AS name"
    return list(store.db.read(f"{query} RETURN collect(DISTINCT name)")[0][0])


def replace_with(store: Store, old: Decision, new: Decision) -> None:
    """Both are stored already, as a newer session is read before an older one."""
    store.db.write(
        "MATCH (old:Decision {id: $old}), (new:Decision {id: $new}) "
        "WHERE old.valid_to IS NULL AND new.valid_to IS NULL "
        "CREATE (new)-[:SUPERSEDES]->(old) "
        "SET old += $closing, new.replaces = coalesce(new.replaces, old.id)",
        old=old.id,
        new=new.id,
        closing=writes.closing(new.at, new.role, "", "replaced", new.reason),
    )
    facts.close_with_sources(store, [old.id])
    store.touch(topics.CLOSINGS)


def set_muted(store: Store, record: Statement, why: str) -> None:
    """With no reason it is told again."""
    query = f"MATCH (n:{KINDS[record.kind].label} {{id: $id}}) SET n.muted = $why"
    store.db.write(query, id=record.id, why=why or None)
    store.touch("decision", topics.NOTES)


def end_disputes(store: Store) -> None:
    """A note that was muted for contradicting a decision is judged anew once that has gone."""
    rows = store.db.read(
        "MATCH (n:Decision) WHERE n.muted STARTS WITH $why AND n.valid_to IS NULL "
        "OPTIONAL MATCH (old:Record {ref: substring(n.muted, size($why))}) "
        "WITH n, old WHERE old IS NULL OR old.valid_to IS NOT NULL RETURN collect(n.id)",
        why=CONTRADICTS,
    )
    if ids := rows[0][0]:
        query = (
            "UNWIND $ids AS id MATCH (n:Decision {id: id}) SET n.muted = null, n.compared = null"
        )
        store.db.write(query, ids=ids)
        store.touch("decision", topics.NOTES)


def confirm(store: Store, note: Decision) -> None:
    """In a team it is now due to be sent."""
    store.db.write(
        "MATCH (n:Decision {id: $id}) SET n.drawn = null, n.muted = null, n.owes = 'confirmation'",
        id=note.id,
    )
    store.touch("decision", topics.NOTES)


def times_told(store: Store, records: Sequence[Record]) -> dict[str, int]:
    rows = store.db.read(
        " UNION ".join(
            f"UNWIND $ids AS id MATCH (:{label} {{id: id}})<-[l:LEARNED]-() "
            "WHERE l.briefing IS NOT NULL AND l.via <> 'correction' RETURN id, count(l)"
            for label in ("Decision", "Passage")
        ),
        ids=[record.id for record in records],
    )
    return dict(map(tuple, rows))


def characters_told(store: Store, since: int) -> int:
    query = "MATCH (b:Briefing) WHERE b.at >= $since RETURN sum(b.size)"
    return int(store.db.read(query, since=since)[0][0] or 0)


def count(store: Store) -> int:
    return int(store.db.read("MATCH (n:Decision) WHERE n.drawn RETURN count(n)")[0][0])


def client_of(store: Store, note: Decision) -> str:
    rows = store.db.read("MATCH (s:Session {id: $id}) RETURN s.client", id=note.session)
    return str(rows[0][0]) if rows else ""
