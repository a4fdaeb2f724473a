"""Reading the knowledge graph, and keeping the place of the work that builds it."""

from collections.abc import Sequence
from dataclasses import dataclass

from handoff_tui.graph.store import Store
from handoff_tui.protocol.knowing_calls import Entity
from handoff_tui.records import Record, Request

_RECENT = 5_000
_WINDOW = 10_000
_FAN_OUT = 2_000
_SOURCE = "labels(n)[0] IN ['Request', 'Decision', 'Need'] AND n.text <> ''"


@dataclass(frozen=True)
class Fact:
    subject: str
    relation: str
    object: str
    valid_from: int
    valid_to: int | None
    closed_how: str | None
    source: str
    """The id of the record that says so; `ref` is its ref."""
    ref: str
    subject_id: str
    object_id: str


def unread(store: Store, after: int, through: int) -> list[Record]:
    match = f"MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $through WITH n WHERE {_SOURCE}"
    return store.records(match, "ORDER BY n.seq", after=after, through=through)


def changed(store: Store, limit: int) -> list[Request]:
    """Requests that got their text or their outcome later."""
    return store.read(Request, "MATCH (n:Request {unread: true}) WITH n LIMIT $limit", limit=limit)


def mark_read(store: Store, records: Sequence[Request]) -> None:
    store.db.write(
        "UNWIND $rows AS row MATCH (n:Request {id: row[0]}) WITH n, row "
        "WHERE n.text + coalesce(n.outcome, '') = row[1] SET n.unread = null",
        rows=[[record.id, record.text + record.outcome] for record in records],
    )


def unextracted(store: Store, limit: int, settled_before: int) -> list[Record]:
    """What the model has not seen: decisions first, then finished requests, the newest first."""
    found: list[Record] = []
    worthwhile = {
        "Decision": "true",
        "Request": "n.text <> '' AND n.origin <> 'system' AND (n.outcome <> '' OR n.at < $settled)",
    }
    for label, test in worthwhile.items():
        for through in range(store.seq, 0, -_WINDOW):
            if len(found) < limit:
                found += store.records(
                    f"MATCH (n:{label}) WHERE n.seq > $through - {_WINDOW} AND n.seq <= $through "
                    f"WITH n WHERE n.extracted IS NULL AND {test}",
                    "ORDER BY n.seq DESC LIMIT $limit",
                    through=through,
                    settled=settled_before,
                    limit=limit - len(found),
                )
    return sorted(found, key=lambda record: (record.at, record.seq))


def mark_extracted(store: Store, ids: Sequence[str]) -> None:
    query = "UNWIND $ids AS id MATCH (n:Record {id: id}) SET n.extracted = true"
    store.db.write(query, ids=list(ids))


def types(store: Store) -> dict[str, int]:
    query = "MATCH (e:Entity) RETURN e.type, count(e) AS n ORDER BY n DESC, e.type"
    return {row[0]: row[1] for row in store.db.read(query)}


def most_named(store: Store, kind: str, limit: int) -> list[Entity]:
    """The entities that recent records name most."""
    rows = store.db.read(
        "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $through WITH n "
        "MATCH (n)-[:MENTIONS|ABOUT]->(e) WHERE $kind IN ['', e.type] "
        "WITH e, count(DISTINCT n) AS records ORDER BY records DESC, e.name LIMIT $limit "
        "RETURN e {.id, .name, .type, .aliases, records: records}",
        after=store.seq - _RECENT,
        through=store.seq,
        kind=kind,
        limit=limit,
    )
    return [Entity(**row[0]) for row in rows]  # type: ignore[typeddict-item]


def count_records(store: Store, entity: str) -> int:
    match = "MATCH (:Entity {id: $id})<-[:MENTIONS|ABOUT]-(n) RETURN count(DISTINCT n)"
    return int(store.db.read(match, id=entity)[0][0])


def names_like(store: Store, text: str) -> list[str]:
    rows = store.db.read(
        "MATCH (e:Entity) WHERE toLower(e.name) CONTAINS toLower($text) RETURN e.name LIMIT 10",
        text=text,
    )
    return sorted(row[0] for row in rows)


def records_naming(
    store: Store, entities: Sequence[str], limit: int, *, keys: Sequence[str] | None = None
) -> list[Record]:
    """Standing decisions first, then the newest. With `keys`, only those that used such a name."""
    if not entities or keys == []:
        return []
    return store.records(
        "UNWIND $ids AS id MATCH (e:Entity {id: id}) WITH e MATCH (e)<-[m:MENTIONS|ABOUT]-(n) "
        f"WHERE $keys IS NULL OR m.key IN $keys WITH n LIMIT {_FAN_OUT}",
        "ORDER BY n:Decision AND n.valid_to IS NULL DESC, n.seq DESC LIMIT $limit",
        ids=list(entities),
        keys=keys,
        limit=limit,
    )


def facts_about(
    store: Store, entities: Sequence[str], limit: int, *, closed_too: bool = False
) -> list[Fact]:
    """The newest first."""
    rows = store.db.read(
        "UNWIND $ids AS id MATCH (e:Entity {id: id}) WITH e MATCH (e)-[f:FACT]-() "
        "WHERE $closed_too OR f.valid_to IS NULL "
        "WITH DISTINCT f ORDER BY f.valid_from DESC LIMIT $limit "
        "MATCH (n:Record {id: f.source}) WITH f, n, startNode(f) AS a, endNode(f) AS b "
        "RETURN a.name, f.relation, b.name, f.valid_from, f.valid_to, f.closed_how, n.id, n.ref, "
        "a.id, b.id ORDER BY f.valid_from DESC, a.name, b.name",
        ids=list(entities),
        closed_too=closed_too,
        limit=limit,
    )
    return [Fact(*row) for row in rows]
