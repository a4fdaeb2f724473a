"""`python -m handoff_mcp.shared SOCKET`: import the SDK once, and fork a worker for each relay.

One worker is forked ahead of need, as its first answer takes longer than a whole call after that.
It holds nothing of any session or project. A connection that stays silent only keeps it running.
"""

import contextlib
import gc
import json
import os
import select
import selectors
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable

from handoff_mcp import forwarding
from handoff_mcp.workers import READY
from handoff_tui.protocol import wire

_LINGER_SECONDS = 2
_QUIET_SECONDS = 0.3  # so that a new spare takes no time from the call that took the last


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
    if orders := _hand_out(listener):
        os.close(lock)
        if not select.select([orders], [], [], 0)[0]:
            _rehearse(built.run)
        for descriptor in socket.recv_fds(orders, 1, 1)[1]:
            _enter_session(socket.socket(fileno=descriptor))
            server.serve(built)
    elif os.fstat(lock).st_nlink:
        for name in (path, f"{path}.lock"):
            os.unlink(name)


def _hand_out(listener: socket.socket) -> socket.socket | None:
    """Returns in each worker, with the socket on which its connection will come; and here, with
    none, when all relays have gone."""
    with selectors.PollSelector() as selector:
        selector.register(listener, selectors.EVENT_READ)
        links, spare = {listener.fileno(): listener}, None
        waiting: list[socket.socket] = []
        while True:
            if waiting and spare:
                with contextlib.suppress(OSError), spare, waiting.pop(0) as link:
                    socket.send_fds(spare, [b"\0"], [link.fileno()])
                spare = None
            patience = _LINGER_SECONDS if len(links) == 1 else None if spare else _QUIET_SECONDS
            ready = [] if waiting else selector.select(patience)
            if not (ready or waiting) and len(links) == 1:
                return None
            if not ready:
                spare, orders = socket.socketpair()
                if not os.fork():
                    for other in (spare, *links.values(), *waiting):
                        other.close()
                    return orders
                orders.close()
            for key, _ in ready:
                if key.fileobj is listener:
                    link = listener.accept()[0]
                    links[selector.register(link, selectors.EVENT_READ).fd] = link
                    continue
                selector.unregister(link := links.pop(key.fd))
                waiting.append(link) if _has_spoken(link) else link.close()


def _rehearse(serve: Callable[[], None]) -> None:
    """Answer one call that does nothing, which copies the pages that every call writes to."""
    ours, theirs = socket.socketpair()

    def call() -> None:
        with ours, ours.makefile("rb") as replies:
            ours.sendall(forwarding.rehearsal())
            replies.readline()

    threading.Thread(target=call).start()
    _use_as_streams(theirs)
    theirs.close()
    serve()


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
        _use_as_streams(link)
        link.sendall(READY)


def _use_as_streams(link: socket.socket) -> None:
    for stream in (0, 1):
        os.dup2(link.fileno(), stream)
    # The old objects take the streams for the null device, in which one can seek.
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115


if __name__ == "__main__":
    wire.leave_terminal()
    try:
        main(sys.argv[1])
    finally:
        os._exit(0)
