"""Where a relay gets a worker: a process that runs the SDK with the session's variables."""

import contextlib
import json
import os
import socket
import sys
import time
import zlib

import handoff_tui
from handoff_tui import locate
from handoff_tui.protocol import wire

READY = b"\n"
_START_SECONDS = 5
_IMPORT_SECONDS = 20
_FOR_PYTHON = ("LD_", "DYLD_", "LANG", "LC_")


class Source:
    def __init__(self) -> None:
        self.is_shared = True
        """Whether the last worker was forked, so that another would cost next to nothing."""
        self._lease: socket.socket | None = None

    def worker(self) -> socket.socket:
        for _ in range(2):  # the shared process may be killed, or just leaving
            try:
                worker, self.is_shared = self._forked(), True
                return worker
            except ConnectionError:
                continue
            except OSError:
                break
        self.is_shared = False
        ours, theirs = socket.socketpair()
        with theirs:
            streams = [(os.POSIX_SPAWN_DUP2, theirs.fileno(), stream) for stream in (0, 1)]
            command = [sys.executable, "-I", "-m", "handoff_mcp.server"]
            os.posix_spawn(sys.executable, command, os.environ, file_actions=streams)
        return ours

    def _forked(self) -> socket.socket:
        path = address()
        earlier, self._lease = self._lease, connect(path)
        if earlier:
            earlier.close()
        with contextlib.ExitStack() as on_failure:
            worker = on_failure.enter_context(connect(path))
            worker.settimeout(_IMPORT_SECONDS)
            worker.sendall(json.dumps([os.getcwd(), dict(os.environ)]).encode() + b"\n")
            if worker.recv(1) != READY:
                raise ConnectionResetError
            worker.settimeout(None)
            on_failure.pop_all()
        return worker


def connect(path: str) -> socket.socket:
    """To the shared process, which is started if need be, and stays while any is connected."""
    deadline, next_start = time.monotonic() + _START_SECONDS, 0.0
    while time.monotonic() < deadline:
        link = socket.socket(socket.AF_UNIX)
        if not link.connect_ex(path):
            return link
        link.close()
        if time.monotonic() > next_start:
            next_start = time.monotonic() + 1
            variables = {k: v for k, v in os.environ.items() if k.startswith(_FOR_PYTHON)}
            wire.start_detached("handoff_mcp.shared", path, variables)
        time.sleep(0.005)
    raise TimeoutError


def address() -> str:
    """One for each install and state of its code, so that an upgrade gets a new process."""
    here = os.path.dirname(__file__)
    files = [os.path.join(f, n) for f, _, names in os.walk(here) for n in names if n[-3:] == ".py"]
    stamps = sorted(os.stat(file).st_mtime for file in (handoff_tui.__file__, *files))
    name = zlib.crc32(ascii([sys.prefix, here, stamps, sys.getfilesystemencoding()]).encode())
    return os.path.join(locate.private_folder(locate.runtime_folder()), f"tools-{name:08x}")
