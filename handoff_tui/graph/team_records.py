"""What the exchange with a team reads and writes in this machine's own graph.

A `round` begins at each joining, and whenever the server has lost history. What the server is
known to have is marked with the round, so a new one makes it all due again. A record's `owes`
names the change that is due once its state allows.
"""

from collections.abc import Sequence
from typing import Any, Literal

from handoff_tui.graph.store import Store, columns
from handoff_tui.protocol import topics
from handoff_tui.records import Decision, Mail, Passage, Record

Owed = Literal["claim", "taking", "receipt", "outcome", "confirmation"]

_EACH = "UNWIND $rows AS row MATCH (n:Record {id: row[0]})"
# A note from a client's own memory was never meant for others, so it waits to be confirmed.
_MAY_LEAVE = "(n.drawn IS NULL OR ($all AND n.origin IS NULL) OR n.person IS NOT NULL)"
_SHARED = (
    "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $through WITH n "
    "WHERE (n.person IS NULL OR (n.seq <= $refill AND n.team = $team)) AND n.undone IS NULL "
    "AND CASE labels(n)[0] WHEN 'Request' THEN n.text <> '' AND ($all OR n.person IS NOT NULL) "
    f"WHEN 'Decision' THEN {_MAY_LEAVE} "
    "WHEN 'Message' THEN n.person IS NOT NULL OR n.recipient IN $teammates ELSE true END"
)
_DUE = "WITH n WHERE n.seq <= $sent AND coalesce(n.team, $team) = $team AND"
_READY: dict[Owed, str] = {
    "claim": "n.recipient <> $anyone",
    "taking": "n.queued",
    "receipt": "n.queued IS NULL",
    "outcome": "n.outcome <> ''",
    "confirmation": "n.person IS NULL",
}


def shared_between(store: Store, **span: object) -> list[tuple[Record, str]]:
    """Those to send, each with its session's client. A patch comes only if it is to be shared."""
    rows = store.db.read(
        f"{_SHARED} WITH n ORDER BY n.seq OPTIONAL MATCH (n)<-[:RECEIVED]-(s) "
        f"RETURN {columns()}, CASE WHEN $all OR n.person IS NOT NULL THEN n.patch END, s.client",
        **span,
    )
    return [(store.record(r[0], r[1]), r[2] or "") for r in rows]


def passages_between(
    store: Store, after: int, through: int, team: str, *, own: bool
) -> list[Passage]:
    """Only those that no other hub could cut from the records for itself."""
    return store.read(
        Passage,
        "MATCH (n:Passage) WHERE n.number > $after AND n.number <= $through WITH n "
        "WHERE n.source IN ['plan', 'remark', 'commit'] MATCH (r)-[:SAID]->(n) "
        "WHERE CASE WHEN r.person IS NULL THEN $own ELSE r.team = $team END",
        "ORDER BY n.number",
        after=after,
        through=through,
        own=own,
        team=team,
    )


def count_shared(store: Store, **span: object) -> int:
    return int(store.db.read(f"{_SHARED} RETURN count(n)", **span)[0][0])


def letter_refs(store: Store, after: int, through: int, letter: str) -> None:
    """Records from before joining get this machine's letter. `serial` keeps what they were."""
    if store.db.write(
        "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $through WITH n "
        "WHERE n.serial IS NULL SET n.serial = n.ref, n.ref = n.ref + $letter RETURN count(n)",
        after=after,
        through=through,
        letter=letter,
    )[0][0]:
        store.touch(topics.EVERYTHING)


def adopt_refs(store: Store, pairs: Sequence[tuple[str, str]]) -> None:
    """Two machines can import one transcript. The ref that the server has is the record's."""
    query = (
        f"{_EACH} WITH n, row[1] AS ref WHERE n.ref <> ref AND left(n.ref, 1) = left(ref, 1) "
        "SET n.serial = coalesce(n.serial, n.ref), n.ref = ref RETURN count(n)"
    )
    if pairs and store.db.write(query, rows=pairs)[0][0]:
        store.touch(topics.EVERYTHING)


def own_serials(store: Store, ids: Sequence[str]) -> list[str]:
    """What these were called here before they had a letter."""
    match = "UNWIND $ids AS id MATCH (n:Record {id: id}) WITH n WHERE n.person IS NULL"
    return [ref for (ref,) in store.db.read(f"{match} RETURN n.serial", ids=list(ids)) if ref]


def unsent_closings(store: Store, **due: object) -> list[Record]:
    closed = "coalesce(n.valid_to, n.closed_at) IS NOT NULL AND coalesce(n.round, 0) <> $round"
    closed += f" AND {_MAY_LEAVE}"
    silenced = store.records(
        "MATCH (n:Passage) WHERE n.valid_to > 0 WITH n "
        "WHERE coalesce(n.round, 0) <> $round AND ($all OR n.person IS NOT NULL)",
        "LIMIT 500",
        **due,
    )
    return silenced + [
        record
        for label in ("Decision", "Need")
        for record in store.records(f"MATCH (n:{label}) {_DUE} {closed}", "LIMIT 500", **due)
    ]


def unsent_drops(store: Store, **due: object) -> list[list[Any]]:
    """The id of each own decision whose branch has gone or come back, when, and when before."""
    return store.db.read(
        f"MATCH (n:Decision) {_DUE} n.person IS NULL "
        "AND coalesce(n.dropped_at, 0) <> coalesce(n.drop_sent, 0) "
        "RETURN n.id, n.dropped_at, n.drop_sent LIMIT 500",
        **due,
    )


def unlanded(store: Store, base: str, **due: object) -> list[Decision]:
    """Own standing decisions on other branches, which the team has not been told are merged."""
    return store.read(
        Decision,
        f"MATCH (n:Decision) {_DUE} coalesce(n.person, n.valid_to, n.dropped_at) IS NULL "
        "AND n.branch <> $base AND coalesce(n.landed_round, 0) <> $round",
        "ORDER BY n.seq DESC LIMIT 200",
        base=base,
        **due,
    )


def land(store: Store, decision: Decision, base: str, number: int) -> None:
    """A teammate's decision, with its request's edits, is the base branch's from now on."""
    store.db.write(
        "MATCH (n:Record {branch: $branch}) WITH n WHERE coalesce(n.request, n.id) = $request "
        "SET n.landed_round = $round, "
        "n.branch = CASE WHEN n.person IS NULL THEN $branch ELSE $base END",
        branch=decision.branch,
        request=decision.request or decision.id,
        base=base,
        round=number,
    )


def owing(store: Store, owed: Owed, anyone: str) -> list[Record]:
    match = f"MATCH (n:Record {{owes: $owed}}) WITH n WHERE {_READY[owed]}"
    return store.records(match, "LIMIT 500", owed=owed, anyone=anyone)


def set_owed(store: Store, rows: Sequence[tuple[str, Owed | None]]) -> None:
    if rows:
        store.db.write(f"{_EACH} SET n.owes = row[1]", rows=rows)


def unsent_forgotten(store: Store, number: int) -> list[list[str]]:
    """Each id, and the person who forgot it if that is known."""
    query = "MATCH (f:Forgotten) WHERE f.round IS NOT NULL AND f.round <> $round"
    return store.db.read(f"{query} RETURN f.id, coalesce(f.by, '') LIMIT 500", round=number)


def forgotten(store: Store) -> set[str]:
    """The ids that are forgotten for the whole team."""
    query = "MATCH (f:Forgotten) WHERE f.round IS NOT NULL RETURN f.id"
    return {row[0] for row in store.db.read(query)}


def own(store: Store, ids: Sequence[str]) -> list[str]:
    query = "UNWIND $ids AS id MATCH (n:Record {id: id}) WITH n WHERE n.person IS NULL RETURN n.id"
    return [row[0] for row in store.db.read(query, ids=list(ids))]


def mark_forgotten(store: Store, ids: Sequence[str], number: int = 0, by: str = "") -> None:
    """For the whole team. Round 0 is before any, so the server is yet to hear of it."""
    query = "UNWIND $ids AS id MERGE (f:Forgotten {id: id}) SET f.round = $round, f.by = $by"
    store.db.write(query, ids=list(ids), round=number, by=by)


def update(
    store: Store,
    rows: Sequence[tuple[str, dict[str, object]]],
    *touched: str,
    label: str = "Record",
) -> None:
    if rows:
        store.db.write(f"{_EACH.replace('Record', label)} SET n += row[1]", rows=rows)
        store.touch(*touched)


def link_replaced(store: Store, pairs: Sequence[tuple[str, str]]) -> None:
    """Each is a decision and the one that it replaces. Closing that is a change of its own."""
    if pairs:
        store.db.write(
            f"{_EACH} WITH n, row[1] AS id MATCH (old:Decision {{id: id}}) WITH n, old, id "
            "WHERE old.valid_to IS NULL "
            "OR (old.closed_how = 'replaced' AND indegree(old, 'SUPERSEDES') = 0) "
            "SET n.replaces = id, "
            "old.closed_why = CASE old.closed_how WHEN 'replaced' "
            "THEN coalesce(old.closed_why, n.reason) ELSE old.closed_why END "
            "MERGE (n)-[:SUPERSEDES]->(old)",
            rows=pairs,
        )


def first_successor(store: Store, decision: str) -> str:
    """Its id. This machine's own, if another's has arrived and the server is yet to choose."""
    rows = store.db.read(
        "MATCH (:Decision {id: $id})<-[:SUPERSEDES]-(n) "
        "RETURN n.id ORDER BY n.person IS NOT NULL, n.seq LIMIT 1",
        id=decision,
    )
    return str(rows[0][0]) if rows else ""


def unlink_rivals(store: Store, decision: str, successor: str) -> bool:
    """Those that came second still stand, but replace nothing. Returns whether there were any."""
    rows = store.db.write(
        "MATCH (:Decision {id: $id})<-[edge:SUPERSEDES]-(n) WHERE n.id <> $successor "
        "SET n.replaces = NULL DELETE edge RETURN count(n)",
        id=decision,
        successor=successor,
    )
    return bool(rows[0][0])


def readdress(store: Store, mail: Mail, role: str, owed: Owed | None) -> None:
    edge = "FOR" if mail.kind == "need" else "TO"
    store.db.write(
        f"MATCH (n:Record {{id: $id}})-[old:{edge}]->(), (r:Role {{id: $role}}) "
        f"CREATE (n)-[new:{edge}]->(r) SET new = properties(old), n.recipient = $role, "
        "n.owes = $owed DELETE old",
        id=mail.id,
        role=role,
        owed=owed,
    )
    store.touch(mail.kind, topics.MAIL, topics.CLOSINGS)


def note_confirmed(store: Store, ids: Sequence[str]) -> None:
    """The server has these as recorded decisions, whatever they were when they were first sent."""
    if ids:
        store.db.write(
            "UNWIND $ids AS id MATCH (n:Decision {id: id}) WITH n "
            "WHERE n.drawn OR n.owes = 'confirmation' SET n.drawn = null, n.owes = null",
            ids=list(ids),
        )
