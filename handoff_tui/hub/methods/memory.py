"""The six memory views."""

from handoff_tui.coordination import roles
from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, method
from handoff_tui.memory.views import VIEWS, Item, Scope
from handoff_tui.text import one_line


@method()
def memory(
    hub: Hub, call: Call, *, view: str = "", role: str = "", at: int = 0, limit: int = 50
) -> dict[str, list[Item]]:
    """One view by its name, or all six. `at` is a past time in epoch milliseconds."""
    if view and view not in VIEWS:
        raise HandoffError(
            f"There is no memory {one_line(view, 30)!r}. Pick from {', '.join(VIEWS)}."
        )
    scope = Scope(at or now(), roles.require(hub.store, role).id if role else "", limit, not at)
    return {name: show(hub.store, scope) for name, show in VIEWS.items() if view in ("", name)}
