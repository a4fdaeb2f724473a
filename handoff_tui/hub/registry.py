"""How `hub/methods/` offers methods to callers, and `hub/jobs/` jobs to the background."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from handoff_tui.hub.core import Hub
from handoff_tui.protocol.calls import Declared

F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R = TypeVar("R")


@dataclass
class Call:
    caller: dict[str, Any]
    progress: Callable[[Any], None]
    """Sends any JSON value to the caller's `on_progress`."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set when the caller hangs up."""
    shown: dict[str, bool] = field(default_factory=dict)
    """The ids of the decisions and passages in the reply, each with whether it is whole."""

    def shows(self, records: Iterable[Mapping[str, Any] | None], *, whole: bool = True) -> None:
        """A session that has seen them is owed their corrections."""
        for record in filter(None, records):
            if record["kind"] in ("decision", "passage") and not record["valid_to"]:
                self.shown[record["id"]] = whole or self.shown.get(record["id"], False)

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


class Job(NamedTuple):
    function: Callable[..., Any]
    seconds: float
    on_lane: bool


METHODS: dict[str, Method] = {}
JOBS: list[Job] = []


def serves(
    declared: Declared[P, R], *, on_lane: bool = False, writes: bool = False
) -> Callable[[Callable[Concatenate[Hub, Call, P], R]], Callable[Concatenate[Hub, Call, P], R]]:
    """`method`, for a function that mypy holds to its declaration in `protocol/`."""
    return method(on_lane=on_lane, writes=writes, name=declared.name)


def method(*, on_lane: bool = False, writes: bool = False, name: str = "") -> Callable[[F], F]:
    """Offer `function(hub, call, **parameters)` under its own name. It returns JSON or dataclasses.

    Only quick work belongs on the lane, where hooks wait behind it. Off the lane a method may
    read the graph, and uses `hub.on_lane` for each small write or look at the team.
    """

    def register(function: F) -> F:
        METHODS[name or function.__name__] = Method(function, on_lane, writes)
        return function

    return register


def job(*, seconds: float, on_lane: bool = False) -> Callable[[F], F]:
    """Run `function(hub)` when the hub is ready, and again that long after each run ends."""

    def register(function: F) -> F:
        JOBS.append(Job(function, seconds, on_lane))
        return function

    return register
