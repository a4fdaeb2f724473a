"""What is kept of each role's task. It holds no text: the task's words are its first request."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from handoff_tui.events import now
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store
from handoff_tui.processes import is_alive
from handoff_tui.protocol import topics
from handoff_tui.protocol.task_calls import Run

_KEY = "task_"
_SILENT_START = 20_000


@dataclass(frozen=True)
class Assignment:
    since: int = 0
    """The role's requests before this time belong to earlier work."""
    titled: bool = False
    """`new` began it, so its first request stays its title until it is finished."""
    folder: str = ""
    """The worktree that was made for it. Its session may wander off."""
    client: str = ""
    pane: str = ""
    tmux_socket: str = ""
    started_at: int = 0
    """When its client was started in that pane."""
    pid: int = 0
    """The process that is setting it up, and then its pane's."""
    setup: Run | None = None
    check: Run | None = None
    landed_at: int = 0
    landed_in: str = ""
    finished_at: int = 0
    dismissed: list[str] = field(default_factory=list)
    """The causes of flags that the person has taken down."""


def of(store: Store, role: str) -> Assignment:
    stored = json.loads(store.meta.get(_KEY + role) or "{}")
    return Assignment(**{k: v for k, v in stored.items() if k in Assignment.__dataclass_fields__})


def every(store: Store) -> dict[str, Assignment]:
    return {role: of(store, role) for role in store.roles if store.meta.get(_KEY + role)}


def unfinished(store: Store) -> list[str]:
    return [role for role, task in every(store).items() if task.titled and not task.finished_at]


def save(store: Store, role: str, assignment: Assignment | None) -> None:
    """On the lane."""
    values = assignment and {name: value for name, value in asdict(assignment).items() if value}
    store.set_meta(**{_KEY + role: json.dumps(values) if values else None})
    store.touch(topics.TASKS)


def change(store: Store, role: str, **changes: Any) -> None:
    save(store, role, replace(of(store, role), **changes))


def unstarted(store: Store, role: str, last: Session | None) -> Session | None:
    """What stands for a new task's session, until its client has run a hook."""
    task = of(store, role)
    if not task.titled or task.finished_at or (last and last.last_at >= task.since):
        return None
    session = Session("", role, task.since, task.client, "working", task.since, "Setting up")
    session.worktree, session.last_at = task.folder, task.since
    session.process.pane, session.process.tmux_socket = task.pane, task.tmux_socket
    if not is_alive(task.pid):
        session.state, session.detail = "ended", "It never started"
    elif task.started_at and now() - task.started_at > _SILENT_START:
        session.state, session.detail = "waiting", "Its client is not ready. Look at its pane"
    elif task.started_at:
        session.detail = "Starting"
    session.work.doing = session.detail
    return session
