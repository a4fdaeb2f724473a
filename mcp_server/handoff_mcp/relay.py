"""What a client starts: a small process that passes each message on.

Tool events go straight to the hub. All else goes to the `mcp` SDK, in a worker that lives only
while there is something to answer.
"""

import contextlib
import json
import os
import signal
import sys
import threading

from handoff_hooks import first_request
from handoff_mcp import tool_events
from handoff_mcp.forwarding import Forwarder, Message, parameters, result_of
from handoff_tui.clients import surroundings

_writing = threading.Lock()


def main() -> None:
    """A shell that stands between gives the client's pid, and how often it has restarted this."""
    numbers = [int(word) for word in sys.argv[1:] if word.isdecimal()]
    client, restarts = numbers if len(numbers) == 2 else (os.getppid(), 0)
    surroundings.become_server(client)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not restarts and not os.environ.get(surroundings.CLIENT):  # other clients wait by themselves
        first_request.hold(client)
    forwarder = Forwarder(_write, on_settled=lambda: first_request.release(client))
    for line in sys.stdin.buffer:
        message = _parse(line)
        is_call = message.get("method") == "tools/call" and "id" in message
        if is_call:
            first_request.release(client)
        if is_call and parameters(message).get("name") == surroundings.EVENT_TOOL:
            threading.Thread(target=_pass_event, args=(message,)).start()
        else:
            forwarder.send(message, line)
    first_request.release(client)
    forwarder.finish()


def _parse(line: bytes) -> Message:
    """Empty if it is no message, which is for the SDK to say."""
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(line.decode(errors="replace")), dict):
            return message
    return {}


def _pass_event(request: Message) -> None:
    arguments = parameters(request).get("arguments", {})
    tool_events.answer(arguments, lambda output: _write(result_of(request, output)))


def _write(line: bytes) -> None:
    with _writing:
        try:
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()
        except OSError:  # the client has gone
            os._exit(0)
