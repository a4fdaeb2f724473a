"""Walking the graph from the screen, one node at a time."""

from typing import Any

from handoff_tui.graph import neighbours, reads
from handoff_tui.graph.store import Store
from handoff_tui.protocol.calls import Packed, pack
from handoff_tui.protocol.shapes import Node
from handoff_tui.protocol.showing_calls import Edges, Neighbourhood
from handoff_tui.text import one_line


def around(store: Store, label: str, key: str, limit: int) -> Neighbourhood | None:
    if not key:
        latest = reads.latest(store, "decision", 1) or reads.latest(store, "request", 1)
        if not latest:
            return None
        key = latest[0].ref
    label = label if label in neighbours.KEYS else "Record"
    if not (centre := neighbours.node(store, label, key)):
        return None

    def side(outward: bool) -> list[Edges]:
        found = neighbours.around(store, label, key, outward=outward, limit=limit)
        return [
            {"edge": edge, "total": total, "nodes": [_node(store, row) for row in rows]}
            for edge, total, rows in found
        ]

    return {"centre": _node(store, centre), "into": side(False), "out": side(True)}


def _node(store: Store, row: list[Any]) -> Packed[Node]:
    label, key, name, role_id, closed = row
    role = store.name_of(role_id)
    names = {"Session": f"session of {role}", "Briefing": f"briefing ({name})"}
    return pack(Node(label, key, names.get(label) or one_line(name, 200), role, closed))
