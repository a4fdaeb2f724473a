"""What each session has been told, and what is still news to it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from handoff_tui.graph import reads
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store
from handoff_tui.protocol import topics
from handoff_tui.records import Decision, Mail, Message, Need, Statement

NEWS_WINDOW = 10_000
"""Records looked at for one briefing; older news is left to search."""


class Changed(NamedTuple):
    path: str
    latest: int
    """The `seq` of the last of these edits."""
    edits: int


def save(
    store: Store, session: Session, briefing: dict[str, Any], lessons: Sequence[dict[str, Any]]
) -> None:
    """Keep a briefing, link what it told, and mark its mail delivered, all or nothing."""
    store.db.write(
        "MATCH (s:Session {id: $session}) OPTIONAL MATCH (old:Briefing {id: $briefing.id}) "
        "WITH s, old WHERE old IS NULL SET s.cursor = $cursor, s.unconfirmed = $unconfirmed "
        "CREATE (s)-[:TOLD]->(b:Briefing) SET b = $briefing "
        "WITH s, b UNWIND $lessons AS lesson OPTIONAL MATCH (r:Record {id: lesson.id}) "
        "OPTIONAL MATCH (p:Passage {id: lesson.id}) WITH s, b, lesson, coalesce(r, p) AS n "
        "WHERE n IS NOT NULL "
        "CREATE (s)-[:LEARNED {at: b.at, via: lesson.via, epoch: b.epoch, briefing: b.id}]->(n) "
        # Not a WHERE on `lesson`: FalkorDB would move that filter ahead of the CREATE.
        f"WITH DISTINCT b UNWIND b.mail AS id MATCH (n:Record {{id: id}}) {_set_queued(False)}",
        session=session.id,
        cursor=session.context.cursor,
        unconfirmed=session.context.unconfirmed,
        briefing=briefing,
        lessons=list(lessons),
    )
    store.touch(topics.BRIEFINGS, *([topics.MAIL] if briefing["mail"] else []))


def withdraw(store: Store, session: Session, briefings: Sequence[str] = ()) -> int:
    """Undo briefings, or else the unconfirmed ones, and queue their mail. Returns the cursor."""
    store.db.write(
        "UNWIND $ids AS id MATCH (s:Session {id: $session}), (b:Briefing {id: id}) "
        "SET b.withdrawn = true WITH s, min(b.cursor) AS cursor, collect(b.mail) AS mail "
        "SET s.cursor = cursor, s.unconfirmed = [] "
        "WITH s, mail OPTIONAL MATCH (s)-[l:LEARNED]->() WHERE l.briefing IN $ids DELETE l "
        "WITH DISTINCT mail UNWIND mail AS ids UNWIND ids AS id MATCH (n:Record {id: id}) "
        f"WHERE n.closed_at IS NULL {_set_queued(True)}",
        session=session.id,
        ids=list(briefings) or session.context.unconfirmed,
    )
    store.touch(topics.EVERYTHING)
    return int(store.db.read("MATCH (s:Session {id: $id}) RETURN s.cursor", id=session.id)[0][0])


def mark_delivered(store: Store, ids: Sequence[str]) -> None:
    """For the person's mail, which no session learns."""
    store.db.write(
        f"UNWIND $ids AS id MATCH (n:Record {{id: id}}) {_set_queued(False)}", ids=list(ids)
    )
    store.touch(topics.MAIL)


def _set_queued(queued: bool) -> str:
    state, flag = ("queued", "true") if queued else ("delivered", "null")
    return (
        f"SET n.queued = {flag} WITH n MATCH (n)-[to:TO]->() "
        f"SET to.state = '{state}', n.status = '{state}'"
    )


def queued_mail(store: Store) -> list[Mail]:
    messages = store.read(Message, "MATCH (n:Message {status: 'queued'})")
    needs = store.read(Need, "MATCH (n:Need {status: 'open'}) WITH n WHERE n.queued")
    mail: list[Mail] = [*messages, *needs]
    return sorted(mail, key=lambda record: record.seq)


def told(store: Store, session: Session) -> set[str]:
    """The ids of the records, and the shas of the commits, in the session's present context."""
    rows = store.db.read(
        "MATCH (:Session {id: $id})-[l:LEARNED]->(n) "
        "WHERE l.epoch = $epoch AND NOT l.via IN ['correction', 'lookup'] RETURN n.id AS id "
        "UNION ALL MATCH (:Session {id: $id})-[:TOLD]->(b) WHERE b.epoch = $epoch "
        "AND b.withdrawn IS NULL UNWIND b.commits AS id RETURN id",
        id=session.id,
        epoch=session.context.epoch,
    )
    return {row[0] for row in rows}


def note_lookup(store: Store, session: Session, ids: Sequence[str], at: int, via: str) -> None:
    """A `lookup` was cut short, so briefings still tell it. What was `shown` was whole."""
    store.db.write(
        "MATCH (s:Session {id: $session}) UNWIND $ids AS id "
        "OPTIONAL MATCH (r:Record {id: id}) OPTIONAL MATCH (p:Passage {id: id}) "
        "WITH s, coalesce(r, p) AS n WHERE n IS NOT NULL "
        "MERGE (s)-[l:LEARNED {via: $via, epoch: s.epoch}]->(n) ON CREATE SET l.at = $at",
        via=via,
        session=session.id,
        ids=list(ids),
        at=at,
    )


def decisions_worded(store: Store, texts: Sequence[str]) -> list[Decision]:
    match = (
        "MATCH (n:Decision) WHERE n.valid_to IS NULL AND (n.text IN $texts OR n.reason IN $texts)"
    )
    return store.read(Decision, match, texts=[text for text in texts if text])


def by_subagents(store: Store, session: str) -> list[Decision]:
    """The standing decisions that the session's subagents recorded."""
    match = "MATCH (n:Decision {session: $id}) WHERE n.agent IS NOT NULL AND n.valid_to IS NULL"
    return store.read(Decision, match, "ORDER BY n.seq DESC LIMIT 20", id=session)


def inherit(store: Store, fork: Session, parent: str) -> None:
    """A fork starts with its parent's context, so it is owed the same corrections."""
    store.db.write(
        "MATCH (p:Session {id: $parent})-[l:LEARNED]->(n), (s:Session {id: $fork}) "
        "WHERE n:Decision OR n:Passage "
        "MERGE (s)-[mine:LEARNED {via: l.via}]->(n) "
        "SET mine.at = l.at, mine.epoch = CASE l.epoch WHEN p.epoch THEN s.epoch ELSE -1 END",
        parent=parent,
        fork=fork.id,
    )


def uncorrected(store: Store, session: str) -> list[Statement]:
    """Closed decisions that the session was told or made itself, and still believes.

    Compaction does not count as forgetting here: its summary may keep the old decision.
    """
    closed = "n.valid_to IS NOT NULL AND coalesce(n.closed_in, '') <> $id"
    rows = store.db.read(
        f"MATCH (:Session {{id: $id}})-[l:LEARNED]->(n) WHERE {closed} "
        "RETURN n.id AS id, l.via AS via UNION ALL "
        f"MATCH (n:Decision {{session: $id}}) WHERE {closed} AND n.agent IS NULL "
        "AND n.drawn IS NULL "
        "RETURN n.id AS id, '' AS via",
        id=session,
    )
    corrected = {decision for decision, via in rows if via == "correction"}
    believed = reads.by_ids(store, {decision for decision, _ in rows} - corrected)
    return sorted((r for r in believed if isinstance(r, Statement)), key=lambda r: r.seq)


def new_decisions(store: Store, role: str, after: int) -> list[Decision]:
    """Other roles' standing decisions since a cursor, newest first."""
    return store.read(
        Decision,
        f"{_news('Decision')} AND n.valid_to IS NULL AND n.kind = 'decision' AND n.drawn IS NULL",
        "ORDER BY n.seq DESC LIMIT 100",
        **_window(store, role, after),
    )


def changed_files(store: Store, role: str, after: int) -> list[Changed]:
    """The files that other roles changed since a cursor, the latest first."""
    rows = store.db.read(
        f"{_news('Edit')} RETURN n.path, max(n.seq) AS latest, count(n) ORDER BY latest DESC",
        **_window(store, role, after),
    )
    return [Changed(*row) for row in rows]


def count_edits(store: Store, role: str, after: int) -> int:
    query = f"{_news('Edit')} RETURN count(n)"
    return int(store.db.read(query, **_window(store, role, after))[0][0])


def _news(label: str) -> str:
    return (
        f"MATCH (n:{label}) WHERE n.seq > $after AND n.seq <= $until "
        "WITH n WHERE n.author <> $role AND coalesce(n.imported, n.only_comments, n.undone) IS NULL"
    )


def _window(store: Store, role: str, after: int) -> dict[str, object]:
    return {"role": role, "after": max(after, store.seq - NEWS_WINDOW), "until": store.seq}


def reword(store: Store, notice: Message) -> None:
    store.db.write(
        "MATCH (n:Message {id: $id}) "
        "SET n.text = $text, n.facts = $facts, n.cites = $cites, n.stale = true "
        "WITH n OPTIONAL MATCH (n)-[old:CITES]->() DELETE old WITH DISTINCT n "
        "UNWIND $cites AS id MATCH (x:Record {id: id}) CREATE (n)-[:CITES]->(x)",
        id=notice.id,
        text=notice.text,
        facts=list(notice.facts),
        cites=list(notice.cites),
    )
    store.touch(topics.MAIL)
