"""Tool events reach the hub through this server, so that no process starts for an edit.

The client calls a tool that is not listed to the model, with the payload's fields as strings.
"""

import contextlib
import json
from collections.abc import Callable
from typing import Any

from handoff_hooks.relay import Event
from handoff_tui.clients import surroundings
from handoff_tui.protocol import wire


def answer(arguments: dict[str, Any], reply: Callable[[str], None]) -> None:
    """Reply once, before the hub is told that the reply was passed on."""
    unsent = [reply]

    def pass_on(output: bytes) -> None:
        if not unsent:
            raise BrokenPipeError  # so that it does not count as told
        unsent.pop()(output.decode())

    with contextlib.suppress(Exception):  # an error here would show in the person's session
        Event(_payload(arguments), surroundings.of_server()).relay(pass_on)
    if unsent:
        reply("")


def note_skipped() -> None:
    with contextlib.suppress(Exception):
        if (event := Event(b"{}", surroundings.of_server())).locate():
            event.note(wire.SKIPPED)


def _payload(arguments: dict[str, Any]) -> bytes:
    payload: dict[str, Any] = {}
    for path, value in arguments.items():
        if value != "":
            outer, _, inner = path.removesuffix(":json").partition(".")
            with contextlib.suppress(ValueError, TypeError):
                value = json.loads(value) if path.endswith(":json") else value
            if inner:
                payload.setdefault(outer, {})[inner] = value
            else:
                payload[outer] = value
    return json.dumps(payload).encode()
