"""Walking the graph from the screen, one node at a time."""

from collections import Counter
from typing import Any

from handoff_tui.events import now
from handoff_tui.graph import neighbours, reads
from handoff_tui.graph.store import Store
from handoff_tui.prose.headlines import headline
from handoff_tui.protocol.calls import Packed, pack
from handoff_tui.protocol.shapes import Node
from handoff_tui.protocol.showing_calls import Edges, Neighbourhood
from handoff_tui.records import Decision, Record, Request
from handoff_tui.text import one_line

_LOOKED_AT = 100
_A_SENTENCE = 30


def around(store: Store, label: str, key: str, limit: int) -> Neighbourhood | None:
    if not key:
        if not (opening := _worth_reading(store)):
            return None
        key = opening.ref
    label = label if label in neighbours.KEYS else "Record"
    if not (centre := neighbours.node(store, label, key)):
        return None

    def side(outward: bool) -> list[Edges]:
        found = neighbours.around(store, label, key, outward=outward, limit=limit)
        return [
            {"edge": edge, "total": total, "nodes": _nodes(store, rows)}
            for edge, total, rows in found
        ]

    return {"centre": _nodes(store, [centre])[0], "into": side(False), "out": side(True)}


def _worth_reading(store: Store) -> Record | None:
    """The last decision that stands, or else of the last requests that edited, the most telling."""
    decisions = reads.latest(store, Decision, _LOOKED_AT)
    latest = reads.log(store, _LOOKED_AT, before=now() + 1)
    edited = Counter(each.request for each in latest if each.kind == "edit")
    requests = reads.by_ids(store, edited) or reads.latest(store, Request, _LOOKED_AT)
    requests.sort(key=lambda r: (len(headline(r)) < _A_SENTENCE, -edited[r.id], -r.at))
    return next(iter([*(d for d in decisions if not d.closed), *requests, *decisions]), None)


def _nodes(store: Store, rows: list[Any]) -> list[Packed[Node]]:
    found = reads.by_refs(store, [row[1] for row in rows if row[0] in ("Request", "Decision")])
    texts = {each.ref: f"{each.noun}: " * each.is_note + headline(each) for each in found}
    nodes = []
    for label, key, name, role_id, closed in rows:
        role = store.name_of(role_id)
        names = {"Session": f"session of {role}", "Briefing": f"briefing ({name})"}
        name = names.get(label) or one_line(texts.get(key, name), 200)
        nodes.append(pack(Node(label, key, name, role, closed)))
    return nodes
