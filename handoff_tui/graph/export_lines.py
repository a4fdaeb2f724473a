"""The graph as plain lines: read in pages for an export, and written back from one."""

from collections.abc import Sequence
from typing import Any

from handoff_tui.graph import deleting, description
from handoff_tui.graph.store import Store
from handoff_tui.records import KINDS, LOGGED

Line = dict[str, Any]

RECORD_LABELS = tuple(KINDS[kind].label for kind in LOGGED)
KEYS = dict.fromkeys((*RECORD_LABELS, "Role", "Session", "Entity", "Briefing", "Forgotten"), "id")
KEYS |= {"File": "path", "Commit": "sha", "Passage": "id"}
"""Each exported label, and the property that identifies its nodes."""

# A notice's facts name roles by ids that hold only in this graph. It travels as its text.
_LEFT_OUT = description.SEARCH_PROPERTIES | {"length", "unread", "facts"}
_PAGE = 500
# What tells apart several edges of one type between the same two nodes.
_EDGE_KEYS = {
    "LEARNED": ("at", "via"),
    "FACT": ("relation", "source", "valid_from"),
    "MENTIONS": ("key",),
}
_KEY = "coalesce({0}.id, {0}.path, {0}.sha)".format
_PROPERTIES = "[k IN keys(n) WHERE NOT k IN $left_out | [k, n[k]]]"


def page(store: Store, part: str, start: int) -> tuple[list[Line], int | None]:
    """Some `nodes`, `records` or `edges`, and where the next page starts if there is one."""
    bounds = {"start": start, "end": start + _PAGE, "labels": list(KEYS)}
    span = "MATCH (n) WHERE id(n) >= $start AND id(n) < $end WITH n WHERE labels(n)[0] IN $labels"
    if part == "edges":
        rows = store.db.read(
            f"{span} MATCH (n)-[e]->(m) RETURN type(e), labels(n)[0], {_KEY('n')}, "
            f"labels(m)[0], {_KEY('m')}, properties(e)",
            **bounds,
        )
        lines = [{"edge": r[0], "from": r[1:3], "to": r[3:5], "properties": r[5]} for r in rows]
    else:
        by_seq = "MATCH (n:Record) WHERE n.seq >= $start AND n.seq < $end"
        rows = store.db.read(
            f"{by_seq if part == 'records' else span + ' AND NOT n:Record'} "
            f"RETURN labels(n)[0], {_PROPERTIES} ORDER BY n.seq",
            left_out=list(_LEFT_OUT),
            **bounds,
        )
        lines = [{"node": label, "properties": dict(pairs)} for label, pairs in rows]
    more = start + _PAGE <= store.seq if part == "records" else _has_node_from(store, start + _PAGE)
    return lines, start + _PAGE if more else None


def present(store: Store, label: str, keys: Sequence[str]) -> set[str]:
    query = f"UNWIND $keys AS key MATCH (n:{label} {{{KEYS[label]}: key}}) RETURN key"
    return {row[0] for row in store.db.read(query, keys=list(keys))}


def add_nodes(store: Store, label: str, rows: Sequence[Line], counters: dict[str, int]) -> None:
    labels, key = f"{label}:Record" if label in RECORD_LABELS else label, KEYS[label]
    store.db.write(
        "MATCH (m:Meta) SET m += $counters WITH m UNWIND $rows AS row "
        f"OPTIONAL MATCH (old:{label} {{{key}: row.{key}}}) WITH row, old WHERE old IS NULL "
        f"CREATE (n:{labels}) SET n = row",
        rows=[{k: v for k, v in row.items() if k not in _LEFT_OUT or k == "words"} for row in rows],
        counters=counters,
    )


def add_edges(store: Store, kind: str, source: str, target: str, lines: Sequence[Line]) -> None:
    """An edge whose end is not in the graph is left out."""
    identity = ", ".join(f"{k}: coalesce(row[2].{k}, '')" for k in _EDGE_KEYS.get(kind, ()))
    store.db.write(
        f"UNWIND $rows AS row MATCH (a:{source} {{{KEYS[source]}: row[0]}}) WITH row, a "
        f"MATCH (b:{target} {{{KEYS[target]}: row[1]}}) "
        f"MERGE (a)-[e:{kind} {{{identity}}}]->(b) ON CREATE SET e = row[2]",
        rows=[[line["from"][1], line["to"][1], line["properties"]] for line in lines],
    )


def unmark_forgotten(store: Store, ids: Sequence[str]) -> None:
    match = "UNWIND $ids AS id MATCH (f:Forgotten {id: id})"
    store.db.write(f"{match} {deleting.nodes(f='Forgotten')}", ids=list(ids))


def _has_node_from(store: Store, start: int) -> bool:
    return bool(store.db.read("MATCH (n) WHERE id(n) >= $start RETURN 1 LIMIT 1", start=start))
