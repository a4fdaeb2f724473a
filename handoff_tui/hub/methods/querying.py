"""Methods that run a model's or a person's Cypher, through the guard."""

from handoff_tui.ask import guard
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, method


@method()
def cypher(hub: Hub, call: Call, *, query: str) -> guard.Result:
    return guard.run(hub.db, hub.settings, query)


@method()
def plan(hub: Hub, call: Call, *, query: str) -> list[str]:
    """The steps that the database would take, indented."""
    return guard.plan(hub.db, hub.settings, query)
