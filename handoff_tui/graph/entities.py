"""Finding, making, merging and splitting entities. Only the hub's lane may change them.

An entity has parallel lists of its names' keys and stems. Every edge keeps the key of the name
that its record used, so a name can be split off again with exactly its own records and facts.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from handoff_tui.events import derive_id
from handoff_tui.graph import deleting
from handoff_tui.graph.entity_keys import entity_key, entity_stem
from handoff_tui.graph.store import Store

RULE_TYPES = ("identifier", "topic")
"""Types given without a model, the weakest first. Any other replaces them."""
_COLUMNS = "e.id, e.type, [e.name] + e.aliases, coalesce(e.apart, false)"
_EDGES = (
    ("(x)-[old:MENTIONS]->({})", "(x)-[new:MENTIONS]->({})", "key"),
    ("(x)-[old:ABOUT]->({})", "(x)-[new:ABOUT]->({})", "key"),
    ("(x)-[old:FACT]->({})", "(x)-[new:FACT]->({})", "object_key"),
    ("({})-[old:FACT]->(x)", "({})-[new:FACT]->(x)", "subject_key"),
)
DROP_UNUSED_NAMES = (
    "MATCH (e:Entity) WHERE size(e.aliases) > 0 "
    "OPTIONAL MATCH (e)<-[m:MENTIONS|ABOUT]-() WITH e, collect(DISTINCT m.key) AS used "
    "WITH e, [e.name] + e.aliases AS names, e.keys AS keys, e.stems AS stems, "
    "[i IN range(0, size(e.keys) - 1) WHERE e.keys[i] IN used] AS kept "
    "WHERE 0 < size(kept) AND size(kept) < size(keys) "
    "SET e.name = names[kept[0]], e.aliases = [a IN tail(kept) | names[a]], "
    "e.keys = [k IN kept | keys[k]], e.stems = [s IN kept | stems[s]]"
)
"""After records were deleted: a name goes with the last record that used it."""


@dataclass
class Entity:
    id: str
    type: str
    names: list[str]
    apart: bool = False
    """The person split it from another, so the model may not merge it."""

    @property
    def keys(self) -> list[str]:
        return [entity_key(name) for name in self.names]

    @property
    def stems(self) -> list[str]:
        return [entity_stem(name) for name in self.names]


def find(store: Store, names: Iterable[str]) -> dict[str, Entity]:
    """The entity of each name that has one: by its key, else by its stem."""
    wanted = {name: (entity_key(name), entity_stem(name)) for name in names if name.strip()}
    rows = store.db.read(
        f"UNWIND $keys AS key MATCH (e:Entity) WHERE key IN e.keys RETURN {_COLUMNS} UNION "
        f"UNWIND $stems AS stem MATCH (e:Entity) WHERE stem IN e.stems RETURN {_COLUMNS}",
        keys=list({key for key, _ in wanted.values()}),
        stems=list({stem for _, stem in wanted.values()}),
    )
    found = [Entity(*row) for row in sorted(rows)]
    by_key = {key: entity for entity in found for key in entity.keys}
    by_stem = {stem: entity for entity in found for stem in entity.stems}
    return {
        name: entity
        for name, (key, stem) in wanted.items()
        if (entity := by_key.get(key) or by_stem.get(stem))
    }


def ensure(store: Store, typed: Mapping[str, str]) -> dict[str, Entity]:
    """The entity of each name, which is made, or gains the name or the type, as need be."""
    if not typed:
        return {}
    found = find(store, typed)
    made: dict[str, Entity] = {}
    changed: list[Entity] = []
    for name, kind in typed.items():
        key, stem = entity_key(name), entity_stem(name)
        if name not in found:
            fresh = made.get(key) or made.get(stem) or Entity("", kind, [])
            found[name] = made[key] = made[stem] = fresh
        entity = found[name]
        is_new, is_better = key not in entity.keys, _rank(kind) > _rank(entity.type)
        entity.names += [name] if is_new else []
        entity.type = kind if is_better else entity.type
        changed += [entity] if is_new or is_better else []
    _give_ids(store, [entity for entity in changed if not entity.id])
    _save(store, changed)
    return found


def merge(store: Store, kept: Entity, other: Entity) -> None:
    """It can be run again if it is cut short."""
    kept.names += [name for name in other.names if entity_key(name) not in kept.keys]
    kept.type = max(kept.type, other.type, key=_rank)
    _save(store, [kept])
    _move_edges(store, other, kept, other.keys)
    store.db.write(f"MATCH (e:Entity {{id: $id}}) {deleting.nodes(e='Entity')}", id=other.id)
    store.set_meta(knowledge_links=True)


def split(store: Store, entity: Entity, name: str) -> Entity:
    """Give one of the entity's names an entity of its own. Its variants go with it if they can."""
    stem = entity_stem(name)
    leaving = [each for each in entity.names if entity_stem(each) == stem]
    if len(leaving) == len(entity.names):
        leaving = [each for each in entity.names if entity_key(each) == entity_key(name)]
    fresh = Entity("", entity.type, leaving, apart=True)
    _give_ids(store, [fresh])
    _save(store, [fresh])
    _move_edges(store, entity, fresh, fresh.keys)
    entity.names = [each for each in entity.names if each not in leaving]
    _save(store, [entity])
    return fresh


def spoken_stems(store: Store) -> set[str]:
    """The stems of the entities whose names may turn up as ordinary words."""
    rows = store.db.read("MATCH (e:Entity {spoken: true}) RETURN e.stems")
    return {stem for (stems,) in rows for stem in stems}


def _rank(kind: str) -> int:
    return RULE_TYPES.index(kind) if kind in RULE_TYPES else len(RULE_TYPES)


def _give_ids(store: Store, entities: Sequence[Entity]) -> None:
    """From the first name, unless an entity that has since lost that name holds the id."""
    for entity in entities:
        entity.id = derive_id("entity", entity.keys[0])
    query = "UNWIND $ids AS id MATCH (e:Entity {id: id}) RETURN id"
    while entities:
        taken = {row[0] for row in store.db.read(query, ids=[entity.id for entity in entities])}
        entities = list({id(each): each for each in entities if each.id in taken}.values())
        for entity in entities:
            entity.id = derive_id(entity.id)


def _save(store: Store, entities: Sequence[Entity]) -> None:
    rows: dict[str, dict[str, Any]] = {
        entity.id: {
            "id": entity.id,
            "name": entity.names[0],
            "type": entity.type,
            "aliases": entity.names[1:],
            "keys": entity.keys,
            "stems": entity.stems,
            "apart": entity.apart or None,
            "spoken": entity.type not in ("file", "identifier") or None,
        }
        for entity in entities
    }
    if rows:
        query = "UNWIND $rows AS row MERGE (e:Entity {id: row.id}) SET e += row"
        store.db.write(query, rows=list(rows.values()))


def _move_edges(store: Store, source: Entity, target: Entity, keys: Sequence[str]) -> None:
    for old, new, key in _EDGES:
        store.db.write(
            "MATCH (source:Entity {id: $source}), (target:Entity {id: $target}) "
            f"WITH source, target MATCH {old.format('source')} WHERE old.{key} IN $keys "
            f"CREATE {new.format('target')} SET new = properties(old) DELETE old",
            source=source.id,
            target=target.id,
            keys=list(keys),
        )
