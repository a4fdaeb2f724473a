"""Writing what records say about entities. A fact is closed, never overwritten."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from handoff_tui.graph.store import Store

_CONTRADICTED = "contradicted"


class _Dated(NamedTuple):
    id: str
    relation: str
    object: str
    valid_from: int
    exclusive: bool
    valid_to: int | None
    closed_how: str | None


def mention(store: Store, mentions: Sequence[tuple[str, str, str]]) -> None:
    """Each is a record's id, an entity's id, and the key of the name that the record used."""
    if mentions:
        store.db.write(
            "UNWIND $rows AS row MATCH (n:Record {id: row[0]}) WITH n, row "
            "MATCH (e:Entity {id: row[1]}) MERGE (n)-[:MENTIONS {key: row[2]}]->(e)",
            rows=list(mentions),
        )


def add(store: Store, facts: Sequence[tuple[str, str, dict[str, Any]]]) -> None:
    """Each is the ids of its subject and object, and its properties."""
    if facts:
        store.db.write(
            "UNWIND $rows AS row MATCH (a:Entity {id: row[0]}) WITH a, row "
            "MATCH (b:Entity {id: row[1]}) "
            "MERGE (a)-[f:FACT {id: row[2].id}]->(b) ON CREATE SET f += row[2]",
            rows=list(facts),
        )
        settle(store, {subject for subject, _, _ in facts})
        store.set_meta(knowledge_links=True)


def settle(store: Store, subjects: Iterable[str]) -> None:
    """An exclusive fact closes the earlier ones with its subject and relation and another object.

    Worked out afresh, so it holds whatever the order of arrival, and after a merge or a split.
    """
    for subject in subjects:
        rows = store.db.read(
            "MATCH (:Entity {id: $id})-[f:FACT]->(b) RETURN f.id, f.relation, b.id, f.valid_from, "
            "f.exclusive, f.valid_to, f.closed_how ORDER BY f.valid_from",
            id=subject,
        )
        facts, changes = [_Dated(*row) for row in rows], []
        for fact in facts:
            end = next((other.valid_from for other in facts if _contradicts(other, fact)), None)
            if fact.closed_how in (None, _CONTRADICTED) and end != fact.valid_to:
                changes.append([fact.id, end, end and _CONTRADICTED])
        if changes:
            store.db.write(
                "MATCH (:Entity {id: $id})-[f:FACT]->() UNWIND $changes AS change "
                "WITH f, change WHERE f.id = change[0] "
                "SET f.valid_to = change[1], f.closed_how = change[2]",
                id=subject,
                changes=changes,
            )


def _contradicts(new: _Dated, old: _Dated) -> bool:
    same_question = new.relation == old.relation and new.exclusive
    return same_question and new.object != old.object and new.valid_from > old.valid_from


def end(store: Store, subject: str, relation: str, target: str, at: int) -> None:
    """A record says that it is no longer so, whichever earlier records said that it was."""
    store.db.write(
        "MATCH (:Entity {id: $subject})-[f:FACT {relation: $relation}]->(:Entity {id: $target}) "
        "WHERE f.valid_to IS NULL AND f.valid_from < $at "
        "SET f.valid_to = $at, f.closed_how = 'ended'",
        subject=subject,
        relation=relation,
        target=target,
        at=at,
    )


def close_with_sources(store: Store, decisions: Sequence[str]) -> None:
    """What a decision said stops being true when it is replaced or retracted."""
    if decisions and store.meta.get("knowledge_links"):
        store.db.write(
            "UNWIND $ids AS id MATCH (d:Decision {id: id}) WITH d WHERE d.valid_to IS NOT NULL "
            "MATCH (d)-[:MENTIONS]->()-[f:FACT]->() WHERE f.source = d.id "
            "SET f.valid_to = coalesce(f.valid_to, d.valid_to), f.closed_how = d.closed_how",
            ids=list(decisions),
        )
