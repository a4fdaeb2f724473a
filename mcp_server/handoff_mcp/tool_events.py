"""Tool events reach the hub through this server, so that no process starts for an edit.

The client calls a tool that is not listed to the model, with the payload's fields as strings.
"""

import contextlib
import json
from typing import Any

from handoff_hooks.relay import Event
from handoff_tui.clients import surroundings


def relay(arguments: dict[str, Any]) -> str:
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
    variables = surroundings.of_server()
    output: list[bytes] = []
    with contextlib.suppress(Exception):  # an error here would show in the person's session
        Event(json.dumps(payload).encode(), variables).relay(output.append)
    return output[0].decode() if output else ""
