"""Calling the hub, from the command line, the MCP server and the screen."""

import contextlib
import json
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol import wire
from handoff_tui.protocol.calls import Call

R = TypeVar("R")

_SILENCE_SECONDS = 10  # a working hub sends `busy` every two
_START_SECONDS = 20
_ATTEMPTS = 4
SANDBOXED = (
    "This command may not reach the hub; a sandbox forbids it. In a session, use handoff's tools "
    "instead. Otherwise run it in a terminal of your own."
)


class HubClient:
    """Safe to share between threads: each call has a connection of its own."""

    def __init__(self, project: Project, caller: dict[str, Any] | None = None) -> None:
        self.project = project
        self.caller = caller or {}
        """Clues to who is calling; see `recording/callers.py`. With none, it is the person."""
        self._open: set[wire.Connection] = set()
        self._cancelled = False

    def run(self, request: Call[R], on_progress: Callable[[Any], None] | None = None) -> R:
        """`call`, with the request and the reply checked by mypy."""
        reply: R = self.call(request.method, on_progress=on_progress, **request.parameters)
        return reply

    def call(
        self, method: str, /, *, on_progress: Callable[[Any], None] | None = None, **parameters: Any
    ) -> Any:
        """Start the hub if need be, and repeat the call if the hub dies under it."""
        caller = wire.caller(str(self.project.worktree))
        request = {"method": method, "parameters": parameters, "caller": caller | self.caller}
        for attempt in range(_ATTEMPTS):
            with contextlib.suppress(ConnectionError), self._connection("call", request) as hub:
                word, value = _next(hub)
                while word in ("busy", "progress"):
                    if word == "progress" and on_progress:
                        on_progress(value)
                    word, value = _next(hub)
                if word == "error":
                    raise HandoffError(value)
                if word == "result":
                    return value
            time.sleep(0.1 * attempt)
        raise HandoffError(f"The hub keeps hanging up. {self._remedy()}")

    def changes(self) -> Iterator[frozenset[str]]:
        """Each change's topics, from now until the hub goes (HandoffError) or `cancel`."""
        with contextlib.suppress(ConnectionError), self._connection("watch", {}) as hub:
            while True:
                word, value = _next(hub)
                if word == "error":
                    raise HandoffError(value)
                if word == "changed":
                    yield frozenset(value or ())
        if not self._cancelled:
            raise HandoffError("The hub has stopped.")

    def cancel(self) -> None:
        """From another thread: end this client's calls and watches, for good."""
        self._cancelled = True
        for connection in list(self._open):
            with contextlib.suppress(OSError):
                connection.interrupt()

    @contextlib.contextmanager
    def _connection(self, kind: str, request: dict[str, Any]) -> Iterator[wire.Connection]:
        if self._cancelled:
            raise HandoffError("Cancelled.")
        project, hub = self.project, None
        try:
            hub = wire.connect_or_start(str(project.sockets), str(project.worktree), _START_SECONDS)
            self._open.add(hub)
            hub.socket.settimeout(_SILENCE_SECONDS)
            hub.open(kind, json.dumps(request).encode())
            yield hub
        except PermissionError as error:
            raise HandoffError(SANDBOXED) from error
        except TimeoutError as error:
            if wire.is_silent(str(project.data)):
                wire.start_hub(str(project.worktree))
            raise HandoffError(f"The hub is not answering. {self._remedy()}") from error
        finally:
            if hub:
                self._open.discard(hub)
                hub.close()

    def _remedy(self) -> str:
        return f"Run `handoff stop` and try again. Its log is {self.project.data / 'hub.log'}."


def _next(hub: wire.Connection) -> tuple[str, Any]:
    word, body = hub.receive()
    return word, json.loads(body) if body else None
