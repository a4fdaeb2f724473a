"""`python -m handoff_mcp.shared SOCKET`: import the SDK once, and fork a worker for each relay.

It holds nothing of any session or project. A connection that stays silent only keeps it running.
"""

import contextlib
import gc
import json
import os
import selectors
import signal
import socket
import sys
import time

from handoff_mcp.workers import READY
from handoff_tui.protocol import wire

_LINGER_SECONDS = 2


def main(path: str) -> None:
    os.chdir("/")
    lock = os.open(f"{path}.lock", os.O_RDWR | os.O_CREAT, 0o600)
    if not wire.take_lock(lock):
        return
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)  # before the slow imports, so that no other is started
    listener.listen(128)

    from handoff_mcp import server

    built = server.build()
    server.warm(built)
    gc.freeze()  # a collection in a worker would copy every page
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    if link := _fork_on_request(listener):
        os.close(lock)
        _enter_session(link)
        server.serve(built)
    elif os.fstat(lock).st_nlink:
        for name in (path, f"{path}.lock"):
            os.unlink(name)


def _fork_on_request(listener: socket.socket) -> socket.socket | None:
    """Returns in each worker, with its connection; and here, with none, when all have gone."""
    with selectors.PollSelector() as selector:
        selector.register(listener, selectors.EVENT_READ)
        links = {listener.fileno(): listener}
        while ready := selector.select(None if len(links) > 1 else _LINGER_SECONDS):
            for key, _ in ready:
                if key.fileobj is listener:
                    link = listener.accept()[0]
                    links[selector.register(link, selectors.EVENT_READ).fd] = link
                    continue
                selector.unregister(link := links.pop(key.fd))
                if _has_spoken(link) and not os.fork():
                    for other in links.values():
                        other.close()
                    return link
                link.close()
    return None


def _has_spoken(link: socket.socket) -> bool:
    with contextlib.suppress(OSError):
        return bool(link.recv(1, socket.MSG_PEEK))
    return False


def _enter_session(link: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with link, link.makefile("rb") as lines:
        folder, variables = json.loads(lines.readline())  # the relay says no more until READY
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
        time.tzset()
        for stream in (0, 1):
            os.dup2(link.fileno(), stream)
        link.sendall(READY)
    # The old objects take the streams for the null device, in which one can seek.
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115


if __name__ == "__main__":
    wire.leave_terminal()
    try:
        main(sys.argv[1])
    finally:
        os._exit(0)
