"""The one thread on which records are written and the team changes, so that neither needs locks."""

import threading
from collections.abc import Callable
from concurrent.futures import Executor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Lane:
    """Hooks wait behind whatever runs here, so each piece of work must be small."""

    def __init__(self, executor: Executor) -> None:
        """Make it on the executor's own thread."""
        self._executor, self._thread = executor, threading.current_thread()

    def __call__(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if threading.current_thread() is self._thread:
            return function(*args, **kwargs)
        return self._executor.submit(function, *args, **kwargs).result()
