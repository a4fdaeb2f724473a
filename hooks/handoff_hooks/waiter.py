"""The waiter: it sleeps on the hub's socket, and rings when mail should wake its session."""

import os
import time

from handoff_hooks.relay import Event
from handoff_tui import locate
from handoff_tui.clients import surroundings
from handoff_tui.protocol import wire

_RETRY_SECONDS = 0.2
_CHECK_SECONDS = 2
_RETURNS = 30


def wait(event: Event) -> bytes:
    """The text to wake the session with, or nothing when the waiter should just leave.

    It never starts a hub, so `handoff stop` stops; whoever sends mail starts one.
    """
    # A waiter would hold up a headless run until its timeout.
    if surroundings.is_headless(event.variables) or not event.locate():
        return b""
    parent, claim = os.getppid(), _claim(event)

    def wanted() -> bool:
        return os.getppid() == parent and locate.read(claim) == str(os.getpid())

    returns = _RETURNS
    while wanted() and returns:
        try:
            hub = wire.Connection(os.path.join(event.sockets, wire.SOCKET), _CHECK_SECONDS)
        except OSError:
            time.sleep(_RETRY_SECONDS)
            continue
        try:
            hub.open("wait", event.body())
            while wanted():
                word, text = _receive(hub)
                if word in ("ring", "leave"):
                    return text
                if word == "displaced":  # perhaps by an older waiter, which is about to leave
                    returns -= 1
                    break
        except (OSError, ValueError):
            time.sleep(_RETRY_SECONDS)
        finally:
            hub.close()
    return b""


def _claim(event: Event) -> str:
    """Put this pid in the client's file. Older waiters see that and leave, even with no hub."""
    folder = locate.private_folder(os.path.join(locate.private_folder(event.data), wire.WAITERS))
    client = surroundings.client_pid(event.variables) or event.field("session_id")
    path = os.path.join(folder, "".join(filter(str.isalnum, client))[:100] or "unknown")
    with open(path, "w") as file:
        file.write(str(os.getpid()))
    return path


def _receive(hub: wire.Connection) -> tuple[str, bytes]:
    try:
        return hub.receive()
    except TimeoutError:
        return "", b""
