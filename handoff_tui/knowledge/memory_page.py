"""What the Memory page lists: the six memories, and what briefings have told."""

from dataclasses import replace

from handoff_tui.graph import log_reads, notes, reads, told_reads
from handoff_tui.graph.store import Store
from handoff_tui.knowledge import memories
from handoff_tui.knowledge.memories import Item, Scope
from handoff_tui.protocol.showing_calls import MemoryPage

_LISTED = 100
_PASSAGES = 30
_SEARCHED = 5_000
_BRIEFINGS = 300


def page(store: Store, view: str, at: int, *, is_now: bool, only: str) -> MemoryPage:
    words = [word.lstrip("@") for word in only[:200].lower().split()]
    scope = Scope(at, "", _SEARCHED if words else _LISTED + 1, is_now)
    if view == "told":
        parts = [_told(store, at)]
    elif view == "semantic":
        parts = [memories.procedural(store, scope), memories.semantic(store, scope)]
    else:  # the log is too long to search whole
        scope = replace(scope, limit=_LISTED) if view == "episodic" else scope
        parts = [memories.view_named(view)(store, scope)]
    parts = [[item for item in part if _has(item, words)] for part in parts]
    items = [item for part in parts for item in part[:_LISTED]]
    if view == "semantic" and store.last_number("passage"):
        passages = told_reads.latest_passages(store, at, words, _PASSAGES)
        items += [Item(each.text, each.role, each.at, each) for each in passages]
    return {
        "items": [item.packed for item in items],
        "more": any(part[_LISTED:] for part in parts),
        "told": notes.times_told(store, [item.record for item in items if item.record]),
        "seen": store.meta.get("notes_seen", 0),
        "passages": store.last_number("passage"),
    }


def _told(store: Store, at: int) -> list[Item]:
    briefings = [row[0] for row in log_reads.briefings(store, _BRIEFINGS, until=at)]
    told = told_reads.told_in(store, briefings)
    found = {record.id: record for record in reads.by_ids(store, dict(told))}
    return [Item(r.text, r.role, when, r) for key, when in told if (r := found.get(key))]


def _has(item: Item, words: list[str]) -> bool:
    more = (item.record.ref, item.record.text, item.record.detail) if item.record else ()
    whole = " ".join((item.text, item.role, *more)).lower()
    return all(word in whole for word in words)
