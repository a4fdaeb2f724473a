"""What a query returns, as JSON."""

import math
from typing import Any

from falkordb import Edge, Node, Path

from handoff_tui.graph.description import SEARCH_PROPERTIES


def plain(value: Any) -> Any:
    """A node is its properties and `label`, an edge its properties and `type`, a path a list."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, Node):
        label = next((name for name in value.labels or () if name != "Record"), None)
        return {"label": label} | _without(value.properties, SEARCH_PROPERTIES)
    if isinstance(value, Edge):
        return {"type": value.relation} | _without(value.properties)
    if isinstance(value, Path):
        steps = zip(value.edges(), value.nodes()[1:], strict=True)
        return plain([*value.nodes()[:1], *(part for step in steps for part in step)])
    if isinstance(value, dict):
        is_stored = "seq" in value or "session" in value
        return _without(value, SEARCH_PROPERTIES if is_stored else frozenset())
    if value is None or isinstance(value, str | int):
        return value
    return value if isinstance(value, float) and math.isfinite(value) else str(value)


def _without(properties: dict[str, Any], names: frozenset[str] = frozenset()) -> dict[str, Any]:
    return {name: plain(value) for name, value in properties.items() if name not in names}
