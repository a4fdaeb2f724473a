"""The screen's way to the hub. Calls run in threads, and their answers come back on the app's."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from handoff_tui.errors import HandoffError
from handoff_tui.protocol import topics
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.client import HubClient
from handoff_tui.text import printable
from handoff_tui.ui.keyboard import Typing

R = TypeVar("R")
Done = Callable[[Any], object]
Failed = Callable[[str], object]

_REFRESH_SECONDS = 0.25  # between two refreshes while sessions are busy
_RETRY_SECONDS = (1, 1, 2, 5, 10)


class _Fetch(NamedTuple):
    job: Callable[[], Any]
    done: Done
    failed: Failed
    unasked: bool


class Link:
    def __init__(self, client: HubClient, later: Callable[..., object], complain: Failed) -> None:
        """`later` runs a function on the app's thread, and may be called from any other."""
        self.client, self.later, self._complain = client, later, complain
        self.running = self.lasting = 0
        self.typing = Typing()
        self._refreshing = False
        self._next: dict[object, _Fetch | None] = {}
        self._closed = threading.Event()
        self._touches: Counter[str] = Counter()

    def work(self, job: Callable[[], Any], done: Done, failed: Failed | None = None) -> None:
        self._start(job, done, failed or self._complain, self._refreshing)

    def last(self, job: Callable[[HubClient], Any], done: Done) -> None:
        """For work that must not stop half-way. The process outlasts it, and so does its client."""
        client = HubClient(self.client.project)
        self._start(partial(job, client), done, self._complain, False, lasts=True)

    def _start(
        self,
        job: Callable[[], Any],
        done: Done,
        failed: Failed,
        unasked: bool,
        *,
        lasts: bool = False,
    ) -> None:
        def finish(handler: Callable[[Any], object], value: object) -> None:
            self.running, self.lasting = self.running - (not lasts), self.lasting - lasts
            if not self._closed.is_set():
                self._handle(partial(handler, value), unasked)

        def run() -> None:
            try:
                value = harmless(job())
                if unasked:
                    self.typing.await_gap()
                self.later(finish, done, value)
            except (HandoffError, OSError) as error:
                self.later(finish, failed, printable(str(error)))
            except Exception as error:  # else its pane would say "Loading" for ever
                self.later(finish, failed, f"A fault in handoff: {error!r}")

        self.running, self.lasting = self.running + (not lasts), self.lasting + lasts
        # Not Textual's workers: quitting would wait for a call to a frozen hub.
        threading.Thread(target=run, daemon=not lasts).start()

    def run(
        self, request: Call[R], done: Callable[[R], object], failed: Failed | None = None
    ) -> None:
        self.work(partial(self.client.run, request), done, failed)

    def get(
        self,
        slot: object,
        request: Call[R],
        done: Callable[[R], object],
        failed: Failed | None = None,
    ) -> None:
        """Like `run`, but one at a time for a slot: of those that wait, only the last is made."""
        busy, waiting = slot in self._next, self._next.get(slot)
        unasked = self._refreshing and (not waiting or waiting.unasked)
        job = partial(self.client.run, request)
        self._next[slot] = _Fetch(job, done, failed or self._complain, unasked)
        if not busy:
            self._advance(slot)
        elif not self._refreshing:
            self.typing.pause()  # the call ahead may be a refresh that waits for one

    def touched(self, *watched: str) -> int:
        """A number that rises whenever a change touches one of the topics."""
        return sum(self._touches[topic] for topic in (topics.EVERYTHING, *watched))

    def _advance(self, slot: object) -> None:
        if not (waiting := self._next.pop(slot)):
            return
        self._next[slot] = None

        def then(handler: Done, value: object) -> None:
            handler(value)
            self._advance(slot)

        done, failed = partial(then, waiting.done), partial(then, waiting.failed)
        self._start(waiting.job, done, failed, waiting.unasked)

    def watch(self, changed: Callable[[], object], lost: Failed) -> None:
        def run() -> None:
            failures = 0
            while not self._closed.is_set():
                try:
                    for touched in self.client.changes():
                        self._touches.update(touched)
                        failures = 0
                        self.typing.await_pause()
                        self.later(self._handle, changed, True)
                        time.sleep(_REFRESH_SECONDS)
                except (HandoffError, OSError) as error:
                    self.later(lost, printable(str(error)))
                self._closed.wait(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS) - 1)])
                failures += 1

        threading.Thread(target=run, daemon=True).start()

    def _handle(self, handler: Callable[[], object], unasked: bool) -> None:
        """Calls that follow from a change in the hub, not from a key, give way to typing."""
        self._refreshing = unasked
        try:
            handler()
        finally:
            self._refreshing = False

    def close(self) -> None:
        self._closed.set()
        self.client.cancel()


def harmless(value: Any) -> Any:
    """All that the screen shows passes here, so that no stored text can steer the terminal."""
    if isinstance(value, str):
        return value if value.isprintable() else printable(value)
    if isinstance(value, list):
        return [harmless(item) for item in value]
    if isinstance(value, dict):
        return {harmless(key): harmless(item) for key, item in value.items()}
    return value
