"""The entities named most with their standing facts, or one with its history and records."""

from dataclasses import asdict
from typing import cast

from handoff_tui.errors import HandoffError
from handoff_tui.graph import knowledge_reads
from handoff_tui.graph.store import Store
from handoff_tui.protocol.calls import pack_all
from handoff_tui.protocol.knowing_calls import Entity, Fact, Known
from handoff_tui.protocol.reading_calls import Budget
from handoff_tui.recall import linking
from handoff_tui.recall.naming import is_noise

_MOST = 1_000


def known(store: Store, name: str, kind: str, limit: int, budget: Budget) -> Known:
    limit, kind = max(min(limit, _MOST), 1), kind.strip().lower()
    if is_one := bool(name.strip()):
        types, entities = {}, [_described(store, name)]
    else:
        types = knowledge_reads.types(store)
        if kind and kind not in types:
            raise HandoffError(f"No entity has that type. Use one of: {', '.join(types)}.")
        entities = _worth_listing(knowledge_reads.most_named(store, kind, 2 * limit))[:limit]
    ids = [entity["id"] for entity in entities]
    facts = knowledge_reads.facts_about(store, ids, limit, closed_too=is_one)
    return {
        "types": types,
        "entities": entities,
        "facts": [cast(Fact, asdict(fact)) for fact in facts],
        "records": pack_all(knowledge_reads.records_naming(store, ids if is_one else [], limit)),
        "budget": budget,
    }


def _worth_listing(entities: list[Entity]) -> list[Entity]:
    """A file's bare name is left out beside its path. A topic was chosen, so it is never noise."""
    ends = {entity["name"].rpartition("/")[2] for entity in entities if "/" in entity["name"]}
    return [
        entity
        for entity in entities
        if not (entity["type"] == "file" and entity["name"] in ends)
        and not (entity["type"] in ("identifier", "file") and is_noise(entity["name"]))
    ]


def _described(store: Store, name: str) -> Entity:
    entity = linking.require(store, name)
    return {
        "id": entity.id,
        "name": entity.names[0],
        "type": entity.type,
        "aliases": entity.names[1:],
        "records": knowledge_reads.count_records(store, entity.id),
    }
