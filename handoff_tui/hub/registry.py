"""How a module under `hub/methods/` offers a method to callers, or a job to the background."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Call:
    caller: dict[str, Any]
    progress: Callable[[Any], None]
    """Sends any JSON value to the caller's `on_progress`."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set when the caller hangs up."""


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


def method(*, on_lane: bool = False, writes: bool = False) -> Callable[[F], F]:
    """Offer `function(hub, call, **parameters)` under its own name. It returns JSON or dataclasses.

    Only quick work belongs on the lane, where hooks wait behind it. Off the lane a method may
    read the graph, and uses `hub.on_lane` for each small write or look at the team.
    """

    def register(function: F) -> F:
        METHODS[function.__name__] = Method(function, on_lane, writes)
        return function

    return register


def job(*, seconds: float, on_lane: bool = False) -> Callable[[F], F]:
    """Run `function(hub)` when the hub is ready, and again that long after each run ends."""

    def register(function: F) -> F:
        JOBS.append(Job(function, seconds, on_lane))
        return function

    return register
