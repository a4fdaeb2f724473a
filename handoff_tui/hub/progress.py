"""Telling a caller how far a long method has got, and stopping it when the caller has gone."""

import time

from handoff_tui.errors import HandoffError
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call

_SECONDS = 0.2


class Progress:
    def __init__(self, hub: Hub, call: Call, work: str = "The import") -> None:
        self._hub, self._call, self._work, self._told = hub, call, work, 0.0

    def tell(self, step: str, done: int, total: int) -> None:
        if self._call.cancelled.is_set() or self._hub.stopping.is_set():
            raise HandoffError(f"{self._work} was stopped. Run it again to go on from there.")
        if time.monotonic() - self._told > _SECONDS:
            self._told = time.monotonic()
            self._call.progress({"step": step, "done": done, "total": total})
            self._hub.changed()
