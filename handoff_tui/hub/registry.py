"""How a module under `hub/methods/` offers a method to callers, or a job to the background."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Concatenate, Literal, NamedTuple, ParamSpec, TypeVar

from handoff_tui.hub.core import Hub
from handoff_tui.protocol.calls import Declared

F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R = TypeVar("R")

Shows = Literal["", "records", "rows"]
"""What a method shows its caller, who is owed corrections for it. Rows may lack refs."""


@dataclass
class Call:
    caller: dict[str, Any]
    progress: Callable[[Any], None]
    """Sends any JSON value to the caller's `on_progress`."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set when the caller hangs up."""

    @property
    def folder(self) -> str:
        """The root of the caller's worktree."""
        return str(self.caller.get("folder", ""))

    @property
    def variables(self) -> dict[str, str]:
        """The caller's own `HANDOFF_*`."""
        return dict(self.caller.get("variables", {}))


class Method(NamedTuple):
    function: Callable[..., Any]
    on_lane: bool
    writes: bool
    shows: Shows = ""


class Job(NamedTuple):
    function: Callable[..., Any]
    seconds: float
    on_lane: bool


METHODS: dict[str, Method] = {}
JOBS: list[Job] = []


def serves(
    declared: Declared[P, R], *, on_lane: bool = False, writes: bool = False, shows: Shows = ""
) -> Callable[[Callable[Concatenate[Hub, Call, P], R]], Callable[Concatenate[Hub, Call, P], R]]:
    """`method`, for a function that mypy holds to its declaration in `protocol/`."""
    return method(on_lane=on_lane, writes=writes, shows=shows, name=declared.name)


def method(
    *, on_lane: bool = False, writes: bool = False, shows: Shows = "", name: str = ""
) -> Callable[[F], F]:
    """Offer `function(hub, call, **parameters)` under its own name. It returns JSON or dataclasses.

    Only quick work belongs on the lane, where hooks wait behind it. Off the lane a method may
    read the graph, and uses `hub.on_lane` for each small write or look at the team.
    """

    def register(function: F) -> F:
        METHODS[name or function.__name__] = Method(function, on_lane, writes, shows)
        return function

    return register


def job(*, seconds: float, on_lane: bool = False) -> Callable[[F], F]:
    """Run `function(hub)` when the hub is ready, and again that long after each run ends."""

    def register(function: F) -> F:
        JOBS.append(Job(function, seconds, on_lane))
        return function

    return register
