"""Writing records. Every query here can be repeated without effect."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from handoff_tui.events import derive_id
from handoff_tui.graph import entities, facts
from handoff_tui.graph.entity_keys import entity_key
from handoff_tui.graph.store import Store
from handoff_tui.protocol import topics
from handoff_tui.records import DEFAULTS, KINDS, AnyKind, Decision, Kind, Record, Request, only
from handoff_tui.refs import Ref

_NOT_STORED = ("role", "to", "elsewhere", "in_clone")
_ALWAYS = {"request": ("outcome",), "edit": ("inferred", "patch"), "decision": ("reason",)}


def _link(label: str, key: str, pattern: str) -> str:
    """A clause that joins `n` to the node `x` whose id is in the row, if there is one."""
    return (
        f"WITH n, row OPTIONAL MATCH (x:{label} {{id: row.{key}}}) "
        f"FOREACH (_ IN CASE WHEN x IS NULL THEN [] ELSE [1] END | CREATE {pattern}) "
    )


_AUTHORED = _link("Role", "author", "(x)-[:AUTHORED]->(n)")
_LINKS: dict[Kind, str] = {
    "request": _link("Session", "session", "(x)-[:RECEIVED]->(n)"),
    "edit": "MERGE (f:File {path: row.path}) CREATE (n)-[:TOUCHED]->(f) "
    + _link("Request", "request", "(x)-[:CAUSED]->(n)"),
    "decision": _AUTHORED
    + _link("Request", "request", "(x)-[:LED_TO]->(n)")
    + _link("Role", "recipient", "(n)-[:FOR]->(x)")
    + _link("Decision", "replaces", "(n)-[:SUPERSEDES]->(x) SET x += item.closing")
    + "FOREACH (path IN item.files | MERGE (f:File {path: path}) CREATE (n)-[:AFFECTS]->(f)) "
    + "FOREACH (topic IN item.topics | MERGE (t:Entity {id: topic.id}) "
    + "CREATE (n)-[:ABOUT {key: topic.key}]->(t)) ",
    "need": _AUTHORED
    + _link("Request", "request", "(x)-[:RAISED]->(n)")
    + _link("Role", "recipient", "(n)-[:FOR]->(x)"),
    "message": _AUTHORED
    + _link("Role", "recipient", "(n)-[:TO {state: row.status}]->(x)")
    + _link("Record", "reply_to", "(n)-[:REPLIES_TO]->(x)")
    + "WITH n, row UNWIND coalesce(row.cites, []) AS cited MATCH (x:Record {id: cited}) "
    + "CREATE (n)-[:CITES]->(x) ",
}
_CREATE = {
    kind: "MATCH (m:Meta) SET m += $counters WITH m UNWIND $items AS item "
    "OPTIONAL MATCH (old:Record {id: item.row.id}) WITH item, item.row AS row, old "
    f"WHERE old IS NULL CREATE (n:{KINDS[kind].label}:Record) SET n = row "
    + links.replace("WITH n, row", "WITH n, row, item")
    for kind, links in _LINKS.items()
}


def add(store: Store, drafts: Sequence[AnyKind]) -> list[AnyKind]:
    """Store the records that are neither there nor forgotten, and return those with their refs.

    Their text must be redacted, and their roles and sessions stored.
    """
    if not drafts:
        return []
    known = known_ids(store, [draft.id for draft in drafts])
    if any(draft.id not in known for draft in drafts):
        store.db.require_room()  # a write that fails later uses up its numbers
    counters, added = {"seq": store.seq}, []
    for draft in drafts:
        if draft.id not in known:
            known.add(draft.id)
            counter = f"last_{draft.kind}"
            counters[counter] = counters.get(counter, store.last_number(draft.kind)) + 1
            counters["seq"] += 1
            ref = serial = str(Ref(draft.kind, counters[counter]))
            if draft.person or (store.person and store.letter):
                ref = draft.ref if draft.person else serial + store.letter
                draft = replace(draft, serial=serial)
            names = store.name_of(draft.author), store.name_of(draft.recipient)
            added.append(replace(draft, ref=ref, seq=counters["seq"], role=names[0], to=names[1]))
    store.editors.note(added)
    decisions = only(Decision, added)
    about = entities.ensure(store, {r.topic: "topic" for r in decisions if r.topic.strip()})
    try:
        for kind, query in _CREATE.items():
            if items := [_item(record, about) for record in added if record.kind == kind]:
                store.db.write(query, items=items, counters=counters)
    finally:
        store.meta |= counters  # a write that seemed to fail may have used its numbers
    replaced = [record.replaces for record in decisions if record.replaces]
    facts.close_with_sources(store, replaced)
    store.touch(*{record.kind for record in added}, *([topics.CLOSINGS] if replaced else []))
    return added


def known_ids(store: Store, ids: Sequence[str]) -> set[str]:
    query = (
        "UNWIND $ids AS id MATCH (n:Record {id: id}) RETURN id "
        "UNION UNWIND $ids AS id MATCH (n:Forgotten {id: id}) RETURN id"
    )
    return {row[0] for row in store.db.read(query, ids=list(ids))} if ids else set()


def _item(record: Record, about: dict[str, entities.Entity]) -> dict[str, Any]:
    always = _ALWAYS.get(record.kind, ())
    row = {
        "kind" if name == "subkind" else name: value
        for name, default in DEFAULTS[record.kind].items()
        if name not in _NOT_STORED
        if (value := getattr(record, name)) != default or name in always
    }
    if record.kind != "decision":
        return {"row": row}
    topic = about.get(record.topic)
    ending = closing(record.at, record.role, record.session, "replaced", record.reason)
    about_it = [{"id": topic.id, "key": entity_key(record.topic)}] if topic else []
    return {"row": row, "files": record.files, "topics": about_it, "closing": ending}


def closing(at: int, role: str, session: str, how: str, why: str) -> dict[str, Any]:
    return {
        "valid_to": at,
        "closed_by": role,
        "closed_in": session,
        "closed_how": how,
        "closed_why": why,
    }


def retract(
    store: Store,
    decision: str,
    *,
    at: int,
    role: str,
    session: str,
    why: str,
    kind: Kind = "decision",
) -> None:
    store.db.write(
        f"MATCH (d:{KINDS[kind].label} {{id: $id}}) WHERE d.valid_to IS NULL SET d += $closing",
        id=decision,
        closing=closing(at, role, session, "retracted", why),
    )
    facts.close_with_sources(store, [decision])
    store.touch(topics.CLOSINGS)


def close_need(
    store: Store, need: str, *, status: str, how: str, at: int, role: str, request: str
) -> None:
    store.db.write(
        "MATCH (n:Need {id: $id}) WHERE n.status = 'open' SET n.status = $status, "
        "n.resolution = $how, n.closed_at = $at, n.closed_by = $role, "
        "n.queued = null, n.stale = true "
        "WITH n MATCH (r:Request {id: $request}) CREATE (n)-[:RESOLVED_BY]->(r)",
        id=need,
        status=status,
        how=how,
        at=at,
        role=role,
        request=request,
    )
    store.touch(topics.CLOSINGS)


def set_outcome(store: Store, session: str, turn: str, outcome: str) -> None:
    """All the prompts of a turn share its closing words."""
    store.db.write(
        "MATCH (r:Request {turn: $turn}) WHERE r.session = $session "
        "SET r.outcome = $outcome, r.stale = true, r.unread = true, r.uncut = true",
        turn=turn,
        session=session,
        outcome=outcome,
    )
    store.touch(topics.OUTCOMES)


def add_reads(store: Store, reads: Sequence[tuple[str, str]]) -> None:
    """Each read is a request's id and a path."""
    store.db.write(
        "UNWIND $reads AS read MATCH (r:Request {id: read[0]}) "
        "MERGE (f:File {path: read[1]}) MERGE (r)-[:READ]->(f)",
        reads=list(reads),
    )


def unseen_request_id(session: str, turn: str) -> str:
    """The id of the blank request that holds a turn's edits while its prompt is unknown."""
    return derive_id("unseen request", session, turn)


def fill_unseen_requests(store: Store, drafts: Sequence[Request]) -> list[str]:
    """Let each prompt take the place of its turn's blank request; returns the ids that did."""
    first = {unseen_request_id(d.session, d.turn): d for d in reversed(drafts)}
    rows = store.db.write(
        "UNWIND $rows AS row MATCH (r:Request {id: row.blank}) "
        "OPTIONAL MATCH (old:Record {id: row.id}) OPTIONAL MATCH (gone:Forgotten {id: row.id}) "
        "WITH r, row, old, gone WHERE old IS NULL AND gone IS NULL "
        "SET r.id = row.id, r.text = row.text, r.origin = row.origin, r.at = row.at, "
        "r.stale = true, r.unread = true, r.uncut = true "
        "WITH r OPTIONAL MATCH (r)-[:CAUSED|LED_TO|RAISED|SAID]->(x) SET x.request = r.id "
        "RETURN DISTINCT r.id",
        rows=[
            {"blank": blank, "id": d.id, "text": d.text, "origin": d.origin, "at": d.at}
            for blank, d in first.items()
        ],
    )
    if rows:
        store.touch(topics.EVERYTHING)
    return [row[0] for row in rows]
