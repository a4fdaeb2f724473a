"""Walking the graph from the screen, and showing the Cypher behind a page."""

import json
import re
from typing import Any

from handoff_tui.database.connection import TRACE
from handoff_tui.errors import HandoffError
from handoff_tui.graph import neighbours, reads
from handoff_tui.graph.store import Store, columns
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import METHODS, Call, method
from handoff_tui.hub.shapes import Node
from handoff_tui.text import one_line

_PAGES = ("overview", "log_page", "handoffs", "memory", "neighbourhood", "knowledge", "insights")
_WIDENED = ("start", "end")


@method()
def neighbourhood(
    hub: Hub, call: Call, *, label: str = "", key: str = "", limit: int = 5
) -> dict[str, Any] | None:
    """A node with the edges into and out of it. With none named, the latest decision or record."""
    store = hub.store
    if not key:
        latest = reads.latest(store, "decision", 1) or reads.latest(store, "request", 1)
        if not latest:
            return None
        key = latest[0].ref
    label = label if label in neighbours.KEYS else "Record"
    if not (centre := neighbours.node(store, label, key)):
        return None
    sides = {
        side: [
            {"edge": edge, "total": total, "nodes": [_node(store, row) for row in rows]}
            for edge, total, rows in neighbours.around(store, label, key, outward=out, limit=limit)
        ]
        for side, out in (("into", False), ("out", True))
    }
    return {"centre": _node(store, centre), **sides}


@method()
def queries_behind(hub: Hub, call: Call, *, name: str, parameters: dict[str, Any]) -> list[str]:
    """Run a page's method, and return the queries that it made, ready to run again."""
    if name not in _PAGES:
        raise HandoffError(f"{one_line(name, 40)!r} fills no page. Use one of {', '.join(_PAGES)}.")
    trace: list[tuple[str, dict[str, Any]]] = []
    token = TRACE.set(trace)
    try:
        METHODS[name].function(hub, call, **parameters)
    finally:
        TRACE.reset(token)
    # A read that looked ever further back in time is shown once, over the whole stretch.
    merged: dict[str, dict[str, Any]] = {}
    for cypher, given in trace:
        if all(bound in given for bound in _WIDENED):
            first = merged.setdefault(cypher, dict(given))
            first["start"] = min(first["start"], given["start"])
            first["end"] = max(first["end"], given["end"])
        elif [] not in given.values():
            merged[_filled(cypher, given)] = {}
    return [_filled(cypher, given) for cypher, given in merged.items()]


def _filled(cypher: str, parameters: dict[str, Any]) -> str:
    def literal(found: re.Match[str]) -> str:
        known = found[1] in parameters
        return json.dumps(parameters[found[1]], ensure_ascii=False) if known else found[0]

    return re.sub(r"\$(\w+)", literal, cypher.replace(columns(), "n.ref, n.text"))


def _node(store: Store, row: list[Any]) -> Node:
    label, key, name, role_id, closed = row
    role = store.name_of(role_id)
    names = {"Session": f"session of {role}", "Briefing": f"briefing ({name})"}
    return Node(label, key, names.get(label) or one_line(name, 200), role, closed)
