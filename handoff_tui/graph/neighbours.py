"""One node and the nodes around it, for walking the graph."""

from typing import Any

from handoff_tui.graph.store import Store

KEYS = {
    "Role": "name",
    "Session": "id",
    "File": "path",
    "Entity": "id",
    "Briefing": "id",
    "Record": "ref",
}
"""The indexed property that finds a node of each label."""

_NODE = (
    "[labels(n)[0], coalesce(n.ref, CASE WHEN n:Role THEN n.name END, n.id, n.path), "
    "left(coalesce(n.name, CASE WHEN n:Briefing THEN n.via END, n.text, n.path, n.id), 200), "
    "coalesce(n.author, n.role, ''), n.valid_to IS NOT NULL]"
)


def node(store: Store, label: str, key: str) -> list[Any] | None:
    """Its label, key, name, role's id, and whether it is closed."""
    rows = store.db.read(f"MATCH (n:{label} {{{KEYS[label]}: $key}}) RETURN {_NODE}", key=key)
    return rows[0][0] if rows else None


def around(store: Store, label: str, key: str, *, outward: bool, limit: int) -> list[Any]:
    """For each kind of edge: its name, how many nodes it reaches, and the newest of those."""
    arrow = "-[e]->" if outward else "<-[e]-"
    return store.db.read(
        f"MATCH (:{label} {{{KEYS[label]}: $key}}){arrow}(n) "
        "WITH DISTINCT n, coalesce(e.relation, type(e)) "
        "+ CASE WHEN e.valid_to IS NULL THEN '' ELSE ' (once)' END AS edge "
        "ORDER BY coalesce(n.at, n.started_at, 0) DESC, coalesce(n.name, n.path, n.id) "
        "WITH edge, count(n) AS total, collect(n)[..$limit] AS nearest "
        f"RETURN edge, total, [n IN nearest | {_NODE}] ORDER BY edge LIMIT 40",
        key=key,
        limit=limit,
    )
