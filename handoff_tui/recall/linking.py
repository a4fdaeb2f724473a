"""Linking records to entities, and reaching records through entities and standing facts."""

from collections.abc import Mapping

from handoff_tui.errors import HandoffError
from handoff_tui.graph import entities, facts, knowledge_reads, reads
from handoff_tui.graph.entities import Entity
from handoff_tui.graph.entity_keys import entity_key, entity_stem
from handoff_tui.graph.store import Store
from handoff_tui.recall.naming import phrases
from handoff_tui.records import Record
from handoff_tui.text import one_line

_WORDS_LOOKED_UP = 40
_REACH = 8


def link(store: Store, named: Mapping[str, Mapping[str, str]]) -> dict[str, Entity]:
    """On the lane. Takes the names, with their types, by record id; returns their entities."""
    # A record may have been forgotten since it was read.
    present = {r.id for r in reads.by_ids(store, [key for key, names in named.items() if names])}
    pairs = [(key, name) for key in named if key in present for name in named[key]]
    found = entities.ensure(store, {name: named[key][name] for key, name in pairs})
    mentions = {(key, found[name].id, entity_key(name)) for key, name in pairs}
    facts.mention(store, sorted(mentions))
    return found


def require(store: Store, name: str) -> Entity:
    name = name[:200].strip().removeprefix("./")
    if entity := entities.find(store, [name]).get(name):
        return entity
    like = one_line(", ".join(knowledge_reads.names_like(store, name)), 400) if name else ""
    hint = f"Did you mean: {like}?" if like else "`handoff knowledge` lists them."
    raise HandoffError(f"There is no entity {one_line(name, 80)!r}. {hint}")


def merge(store: Store, kept: Entity, other: Entity) -> None:
    entities.merge(store, kept, other)
    _settle_around(store, kept)


def split(store: Store, name: str) -> tuple[Entity, Entity]:
    """The entity as it remains, and the one that the name now has."""
    entity = require(store, name)
    if len(entity.names) < 2 or entity_key(name) not in entity.keys:
        names = one_line(", ".join(entity.names), 400)
        raise HandoffError(f"There is nothing to split off. That entity's names are: {names}.")
    fresh = entities.split(store, entity, name)
    _settle_around(store, entity, fresh)
    return entity, fresh


def reached_from(store: Store, text: str) -> list[Record]:
    """What the text's own words cannot find: records under another name, or one fact away."""
    if not store.meta.get("knowledge_links"):  # no fact and no merge yet, so no cost
        return []
    named = entities.find(store, {" ".join(words) for _, words in phrases(text, _WORDS_LOOKED_UP)})
    if not (found := {entity.id: entity for entity in named.values()}):
        return []
    asked = {entity_stem(name) for name in named}
    other_names = [
        entity_key(name)
        for entity in found.values()
        for name in entity.names
        if entity_stem(name) not in asked
    ]
    standing = knowledge_reads.facts_about(store, list(found), _REACH)
    beyond = {end for fact in standing for end in (fact.subject_id, fact.object_id)} - set(found)
    records = (
        *knowledge_reads.records_naming(store, list(found), _REACH, keys=other_names),
        *reads.by_ids(store, [fact.source for fact in standing]),
        *knowledge_reads.records_naming(store, list(beyond), _REACH),
    )
    return list({record.id: record for record in records}.values())


def _settle_around(store: Store, *changed: Entity) -> None:
    around = knowledge_reads.facts_about(store, [e.id for e in changed], 2_000, closed_too=True)
    facts.settle(store, {fact.subject_id for fact in around})
