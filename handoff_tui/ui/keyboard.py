"""Keys: in order, and ahead of redraws."""

import asyncio
import contextlib
import math
import threading
import time
from collections.abc import Awaitable, Callable

from textual import events
from textual.app import App

_ROUNDS = 3  # a key runs an action, which posts a message, whose handler opens a screen
_PATIENCE_SECONDS = 1  # a widget that is closing never answers
_PAUSE_SECONDS = 0.5
_WRITING_PAUSE_SECONDS = 1
_WRITING_SECONDS = 5  # the longest that news waits for somebody who is writing
_ECHO_SECONDS = 0.015


class Keyboard:
    """Keys that arrive in a burst, as they do over a slow link, act as if typed one by one.

    Textual sends each key to whatever has the focus when it arrives. The text after `:` would
    reach the page before the `:` had moved the focus, and its letters would act as shortcuts.
    """

    def __init__(self, app: App[None]) -> None:
        self._app = app
        self.waiting: asyncio.Queue[events.Key | events.Paste] = asyncio.Queue()

    async def run(self, deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        while True:
            event, focused = await self.waiting.get(), self._app.focused
            await deliver(event)
            is_text = (
                isinstance(event, events.Key)
                and focused is not None
                and (focused.check_consume_key(event.key, event.character))
            )
            for _ in range(0 if is_text else _ROUNDS):
                await self._handled()
            self.waiting.task_done()

    async def _handled(self) -> None:
        """Wait for the messages that are on their way from the focus up to the app."""
        if not self._app.screen_stack:
            return
        for node in (self._app.focused or self._app.screen).ancestors_with_self:
            reached = asyncio.Event()
            if node.call_later(reached.set):
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_PATIENCE_SECONDS):
                        await reached.wait()


class Typing:
    """A key that lands during a redraw waits for it, so redraws go where no key is likely."""

    def __init__(self) -> None:
        self._until = 0.0
        self._pressed = threading.Condition()
        self._turn = threading.Lock()
        self._last = -math.inf
        self._is_writing = False

    def quiet_for(self) -> float:
        return time.monotonic() - self._last

    def note(self, event: events.Key | events.Paste, *, is_writing: bool) -> None:
        self._last, self._is_writing = time.monotonic(), is_writing
        pause = _WRITING_PAUSE_SECONDS if is_writing else _PAUSE_SECONDS
        done = isinstance(event, events.Key) and event.key in ("enter", "escape")
        self._hold_until(0 if done else self._last + pause)

    def pause(self) -> None:
        self._hold_until(0)

    def _hold_until(self, moment: float) -> None:
        with self._pressed:
            self._until = moment
            self._pressed.notify_all()

    def await_pause(self) -> None:
        """Off the app's thread, before news is even fetched: that would slow the keys too."""
        if self._is_writing:
            self._wait(_WRITING_SECONDS)

    def await_gap(self) -> None:
        """Off the app's thread. Returns in a pause; failing one, just after a key has shown."""
        with self._turn:
            self._wait(0 if self._is_writing else _PAUSE_SECONDS)

    def _wait(self, patience: float) -> None:
        due = time.monotonic() + patience
        with self._pressed:
            while (left := self._until - time.monotonic()) > 0:
                if self._pressed.wait(left) and time.monotonic() > due:
                    break
        if left > 0:
            time.sleep(_ECHO_SECONDS)
