"""`handoff-hook`: one payload on stdin, the reply on stdout. `handoff-hook wait` is the waiter.

Whatever is wrong, it exits 0 and says nothing: exit 2 would block the person's prompt.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would import enum
import os
import sys

from handoff_hooks import first_request
from handoff_hooks.relay import DEADLINE_SECONDS, Event
from handoff_tui.clients import surroundings
from handoff_tui.protocol import wire

WAKE = 2
_INPUT_SECONDS = 2
_BEFORE_A_REQUEST = ("SessionStart", "UserPromptSubmit")


def main() -> None:
    code = 0
    try:
        code = _run(sys.argv[1:] == ["wait"])
    finally:
        os._exit(code)


def _run(waiting: bool) -> int:
    _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))
    _signal.setitimer(_signal.ITIMER_REAL, _INPUT_SECONDS)
    payload = sys.stdin.buffer.read(wire.PAYLOAD_LIMIT + 1)
    while len(payload) > wire.PAYLOAD_LIMIT and sys.stdin.buffer.read(1 << 20):
        pass  # the client would report a broken pipe
    os.environ[surroundings.IN_SESSION] = "1"
    os.environ[surroundings.PARENT] = str(os.getppid())
    event = Event(payload, os.environ)
    if waiting:
        from handoff_hooks.waiter import wait

        _signal.setitimer(_signal.ITIMER_REAL, 0)
        if text := wait(event):
            os.write(2, text)
            return WAKE
        return 0
    _signal.setitimer(_signal.ITIMER_REAL, event.deadline + DEADLINE_SECONDS)  # a last resort
    was_taken = event.relay(_print)
    if event.name in _BEFORE_A_REQUEST:
        _signal.setitimer(_signal.ITIMER_REAL, first_request.PATIENCE_SECONDS)
        first_request.wait(os.getppid())
    if was_taken and event.name in ("UserPromptSubmit", "SessionEnd"):
        _choose_route(event, os.getppid())
    return 0


def _choose_route(event: Event, client: int) -> None:
    if surroundings.client_pid(os.environ) != str(client):
        return
    from handoff_hooks import prompt_route

    if event.name == "SessionEnd":
        prompt_route.close(client)
    else:
        prompt_route.accept(client, event.field("prompt_id"))


def _print(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()
