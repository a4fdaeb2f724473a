"""Queries for the past: importing it, and reading back a file's or a topic's."""

from collections.abc import Sequence
from typing import NamedTuple

from handoff_tui.graph import deleting, entities, reads, search_reads
from handoff_tui.graph.store import Store, columns
from handoff_tui.protocol import topics
from handoff_tui.records import KINDS, Decision, Need, Request
from handoff_tui.refs import Ref, kind_of

_MOST_DECISIONS = 200


class Closing(NamedTuple):
    """A transcript's word that a decision or need was closed."""

    id: str
    ref: str
    """Its subject's, in the graph of that day."""
    at: int
    how: str
    why: str
    session: str
    by: str
    """The id of the decision that replaced it, or of the request that met the need."""


def once_called(store: Store, closing: Closing, *, ours: bool) -> Decision | Need | None:
    """The closing's subject. `ours` says that its session ran on this graph, with these refs."""
    kind = kind_of(closing.ref) or "decision"
    found = store.records(
        f"MATCH (n:{KINDS[kind].label}) WHERE n.at <= $at AND n.id <> $by AND (n.first_ref = $ref "
        "OR ($ours AND n.ref = $ref AND n.imported IS NULL))",
        "ORDER BY n.at DESC LIMIT 1",
        at=closing.at,
        by=closing.by,
        ref=closing.ref,
        ours=ours,
    )
    return next((each for each in found if isinstance(each, Decision | Need)), None)


def keep_closing(store: Store, closing: Closing) -> None:
    store.db.write("MERGE (c:Closing {id: $row.id}) SET c += $row", row=closing._asdict())


def take_closings(store: Store, record: Decision | Need) -> list[Closing]:
    """Those that waited for this record. Retention leaves one under a closed record's own id."""
    match = "MATCH (c:Closing) WHERE c.id = $id OR (c.ref = $ref AND c.at >= $at)"
    given = {"id": record.id, "ref": record.first_ref, "at": record.at}
    taken = f"WITH c, properties(c) AS row {deleting.nodes(c='Closing')} RETURN row"
    rows = store.db.write(f"{match} {taken}", **given)
    return sorted((Closing(**row) for (row,) in rows), key=lambda closing: closing.at)[:1]


def supersede(store: Store, old: str, new: str) -> None:
    store.db.write(
        "MATCH (old:Decision {id: $old}) SET old.closed_how = 'replaced' WITH old "
        "MATCH (new:Decision {id: $new}) SET new.replaces = $old MERGE (new)-[:SUPERSEDES]->(old)",
        old=old,
        new=new,
    )


def said_already(store: Store, draft: Decision | Need) -> bool:
    """The hub recorded this call under another id, because the client did not give its own."""
    same = reads.by_refs(store, [draft.first_ref])
    return any(
        isinstance(r, Decision | Need) and r.text == draft.text and not r.first_ref for r in same
    )


def fill_outcomes(store: Store, outcomes: Sequence[tuple[str, str, str]]) -> None:
    """Each is a session, a turn and its closing words. What a hook recorded is left as it is."""
    store.db.write(
        "UNWIND $rows AS row MATCH (r:Request {turn: row[1]}) WITH r, row "
        "WHERE r.session = row[0] AND r.outcome = '' "
        "SET r.outcome = row[2], r.stale = true, r.uncut = true",
        rows=list(outcomes),
    )
    store.touch(topics.OUTCOMES)


def turns_without_outcome(store: Store, turns: Sequence[str]) -> set[str]:
    match = "UNWIND $turns AS turn MATCH (r:Request {turn: turn}) WITH r WHERE r.outcome = ''"
    return {row[0] for row in store.db.read(f"{match} RETURN r.turn", turns=list(turns))}


def move_to_turn(store: Store, requests: Sequence[str], turn: str) -> None:
    """The closing words of the turn that they leave were not about them."""
    store.db.write(
        "UNWIND $ids AS id MATCH (r:Request {id: id}) "
        "SET r.turn = $turn, r.outcome = '', r.stale = true",
        ids=list(requests),
        turn=turn,
    )


def request_before(store: Store, session: str, at: int) -> str:
    """The id of the last thing that the session had been asked by then."""
    rows = store.db.read(
        "MATCH (:Session {id: $session})-[:RECEIVED]->(r) WHERE r.at <= $at "
        "AND r.origin <> 'system' RETURN r.id ORDER BY r.at DESC, r.seq DESC LIMIT 1",
        session=session,
        at=at,
    )
    return str(rows[0][0]) if rows else ""


def extend_session(store: Store, session: str, at: int) -> None:
    store.db.write(
        "MATCH (s:Session {id: $id}) WHERE s.imported AND s.last_at < $at "
        "SET s.last_at = $at, s.ended_at = $at, s.state_at = $at",
        id=session,
        at=at,
    )


def count_edits(store: Store, path: str) -> int:
    match = "MATCH (:File {path: $path})<-[:TOUCHED]-(n) RETURN count(n)"
    return int(store.db.read(match, path=path)[0][0])


def decisions_about(store: Store, topic: str, terms: Sequence[str]) -> list[Decision]:
    """Those filed under the topic, and those that have all its terms."""
    tail = f"ORDER BY n.at DESC LIMIT {_MOST_DECISIONS}"
    filed = "MATCH (:Entity {id: $id})<-[:ABOUT]-(n:Decision)"
    entity = entities.find(store, [topic]).get(topic)
    found = store.read(Decision, filed, tail, id=entity.id) if entity else []
    if terms:
        worded = search_reads.matching(store)
        found += store.read(Decision, f"{worded} WHERE n:Decision", tail, query=" ".join(terms))
    return found


def chains_of(store: Store, decisions: Sequence[Decision]) -> list[Decision]:
    """All that these decisions replaced or were replaced by."""
    start, ids = "UNWIND $ids AS id MATCH (d:Decision {id: id}) WITH d", [d.id for d in decisions]
    earlier = store.read(Decision, f"{start} MATCH (d)-[:SUPERSEDES*]->(n)", ids=ids)
    return earlier + store.read(Decision, f"{start} MATCH (d)<-[:SUPERSEDES*]-(n)", ids=ids)


def decisions_numbered(
    store: Store, numbers: range
) -> list[tuple[int, Decision, list[float] | None]]:
    """The standing ones among them, each with its number, and its vector if it has one yet."""
    by_ref = {str(Ref("decision", number)): number for number in numbers}
    rows = store.db.read(
        f"{reads.NUMBERED} AND n.valid_to IS NULL "
        f"RETURN coalesce(n.serial, n.ref), {columns('decision')}, n.vector",
        refs=list(by_ref),
    )
    return [
        (by_ref[ref], store.typed(Decision, values), v) for ref, values, v in rows if ref in by_ref
    ]


def requests_at(store: Store, times: Sequence[int]) -> list[Request]:
    match = "UNWIND $times AS at MATCH (n:Record {at: at}) WITH n WHERE n:Request"
    return store.read(Request, match, times=list(times)) if times else []
