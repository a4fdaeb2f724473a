"""The `insights` method."""

import threading
import time
from collections.abc import Sequence
from typing import Any

from handoff_tui.coordination import roles
from handoff_tui.errors import HandoffError
from handoff_tui.graph import entities, search_reads, ties
from handoff_tui.hub.core import Hub
from handoff_tui.hub.methods.knowing import freshen
from handoff_tui.hub.registry import Call, method
from handoff_tui.memory import insights as shapes
from handoff_tui.memory.insights_connection import connection
from handoff_tui.memory.insights_waiting import waited_on
from handoff_tui.text import one_line

_NOTHING = "Nothing stands out yet. Insights come from shared files, needs and decisions."
_SLOW_SECONDS = 1.0
_REST = 10  # times as long as it took, so that an open screen cannot keep the hub busy


class _Last:
    def __init__(self, hub: Hub) -> None:
        self.lock = threading.Lock()
        self.found: list[shapes.Insight] = []
        self.until = 0.0
        self.team: object = None


@method()
def insights(hub: Hub, call: Call, *, between: Sequence[str] = ()) -> dict[str, Any]:
    """`insights` each have a `kind`, `text`, `evidence`, `roles`, `refs` and `things`."""
    store = hub.store
    freshen(hub)
    if between:
        if len(between) != 2:
            raise HandoffError("Name two things, or none.")
        ends = (_nodes(hub, call, name) for name in between)
        return {"insights": [connection(store, list(between), *ends)], "note": ""}
    last = hub.part(_Last)
    with last.lock:
        needs = list(ties.closed_needs(store))
        # A new team means that the graph was changed wholesale, as by `forget`.
        if (started := time.monotonic()) > last.until or last.team is not hub.team:
            last.team, edits = hub.team, list(ties.edits(store))
            last.found = [
                *shapes.entangled(store, edits),
                *shapes.leaned_on(store, edits, needs),
                *shapes.themes(store, edits),
            ]
            took = time.monotonic() - started
            is_large = store.seq > ties.RECENT // 10
            last.until = started + _REST * took if is_large and took > _SLOW_SECONDS else 0.0
        found = [*waited_on(store, needs), *last.found]
    part = f"From the latest {ties.RECENT:,} records." if store.seq > ties.RECENT else ""
    return {"insights": found, "note": part if found else _NOTHING}


def _nodes(hub: Hub, call: Call, typed: str) -> set[int]:
    """A role, else a ref, else a file and the entity of that name."""
    store, name = hub.store, typed.replace("\0", "").strip()[:1_000]
    if role := roles.find(store, name):
        return ties.node_ids(store, "Role", [role.id])
    if name and (record := ties.node_ids(store, "Record", [name.lower()])):
        return record
    path = hub.project.relative(name, call.caller.get("folder", "")) if name else ""
    paths = search_reads.paths_like(store, path)[:200] if path else []
    named = entities.find(store, [name, *paths]).values()
    nodes = ties.node_ids(store, "File", paths)
    if nodes := nodes | ties.node_ids(store, "Entity", [entity.id for entity in named]):
        return nodes
    raise HandoffError(
        f"There is no role, ref, file or entity {one_line(name, 80)!r}. "
        "`handoff status`, `log` and `knowledge` list them."
    )
