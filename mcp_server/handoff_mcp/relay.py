"""What a client starts: a small process that passes each message on.

Tool events and prompts go straight to the hub. All else goes to the `mcp` SDK, in a worker that
lives only while there is something to answer.
"""

import os
import signal
import sys
import threading

from handoff_hooks import first_request, prompt_route
from handoff_mcp import messages, tool_events
from handoff_mcp.forwarding import Forwarder, Message, parameters, result_of
from handoff_tui.clients import surroundings

_PARENT = os.getppid()  # once that has died, the answer is a process that never does
_writing = threading.Lock()
_awaited: set[str] = set()
"""The ids of the events that the client is still waiting on."""


def main() -> None:
    """A shell that stands between gives the client's pid, and how often it has restarted this."""
    numbers = [int(word) for word in sys.argv[1:] if word.isdecimal()]
    client, restarts = numbers if len(numbers) == 2 else (os.getppid(), 0)
    surroundings.become_server(client)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not restarts and not os.environ.get(surroundings.CLIENT):  # other clients wait by themselves
        first_request.hold(client)
    forwarder = Forwarder(_write, on_settled=lambda: first_request.release(client))
    for message in messages.read(sys.stdin.buffer, _write):
        if messages.is_call(message):
            first_request.release(client)
        if messages.is_event(message):
            _awaited.add(repr(message["id"]))
            threading.Thread(target=_pass_event, args=(message, client)).start()
        else:
            if message.get("method") == "notifications/cancelled":
                _awaited.discard(repr(parameters(message).get("requestId")))
            forwarder.send(message)
    first_request.release(client)
    forwarder.finish()


def _pass_event(request: Message, client: int) -> None:
    def reply(output: str) -> None:
        if output and repr(request["id"]) not in _awaited:
            raise BrokenPipeError  # so that it does not count as told
        _awaited.discard(repr(request["id"]))
        _write(result_of(request, output))

    arguments = parameters(request).get("arguments", {})
    has_twin = isinstance(arguments, dict) and surroundings.BESIDE_COMMAND in arguments
    if has_twin and not prompt_route.is_served(client):
        prompt_route.offer(client, _PARENT, str(arguments.get("prompt_id", "")))
        reply("")
    else:
        tool_events.answer(arguments, reply)


def _write(line: bytes) -> None:
    with _writing:
        try:
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()
        except OSError:  # the client has gone
            os._exit(0)
