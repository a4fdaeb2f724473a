"""The hub's socket protocol, and the way to start a hub. Hooks import this, so it stays light.

Each side sends frames: a line `WORD LENGTH`, then that many bytes. A caller's first word is
`hook`, `wait`, `call` or `watch`, then a slash and its version of handoff.
"""

import _socket  # `socket` would double a hook's start-up
import os
import sys
import time

from handoff_tui import __version__

SOCKET = "hub.sock"
LOCK = "hub.lock"
"""The hub locks this file, keeps its pid in it, and touches it as a sign of life."""
MISSED = "missed.jsonl"
SKIPPED = "skipped.jsonl"
WAITERS = "waiters"
SERVED = "served-"
"""With a client's pid, the file that sends its prompts through its MCP server."""
PAYLOAD_LIMIT = 64 * 1024 * 1024
_SILENT_SECONDS = 5


class Connection:
    def __init__(self, path: str, timeout: float | None) -> None:
        self.socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        self._buffer = bytearray()
        try:
            self.socket.settimeout(timeout)
            self.socket.connect(path)
        except OSError:
            self.socket.close()
            raise

    def open(self, kind: str, body: bytes) -> None:
        self.send(f"{kind}/{__version__}", body)

    def send(self, word: str, body: bytes = b"") -> None:
        self.socket.sendall(frame(word, body))

    def receive(self) -> tuple[str, bytes]:
        while (end := self._buffer.find(b"\n")) < 0:
            self._fill()
        word, length = self._buffer[:end].decode().split()
        stop = end + 1 + int(length)
        while len(self._buffer) < stop:
            self._fill()
        body = bytes(self._buffer[end + 1 : stop])
        del self._buffer[:stop]
        return word, body

    def interrupt(self) -> None:
        """From another thread: end a `receive` that is waiting."""
        self.socket.shutdown(_socket.SHUT_RDWR)

    def close(self) -> None:
        self.socket.close()

    def _fill(self) -> None:
        if not (chunk := self.socket.recv(1 << 18)):
            raise ConnectionResetError("the hub hung up")
        self._buffer += chunk


def frame(word: str, body: bytes = b"") -> bytes:
    return f"{word} {len(body)}\n".encode() + body


def caller(worktree: str) -> dict[str, object]:
    """What every call says of itself."""
    return {
        "call": os.urandom(12).hex(),
        "folder": worktree,
        "db_url": os.environ.get("HANDOFF_DB_URL", ""),
        "variables": {k: v for k, v in os.environ.items() if k.startswith("HANDOFF_")},
    }


def connect_or_start(sockets: str, worktree: str, seconds: float) -> Connection:
    """A hub takes connections at once and answers them when it is ready."""
    deadline, next_start = time.monotonic() + seconds, 0.0
    while True:
        try:
            return Connection(os.path.join(sockets, SOCKET), seconds)
        except (FileNotFoundError, ConnectionError, BlockingIOError):
            if time.monotonic() > deadline:
                raise TimeoutError("the hub did not start") from None
            if time.monotonic() > next_start:
                next_start = time.monotonic() + 1
                start_hub(worktree)
            time.sleep(0.005)


def start_hub(worktree: str) -> None:
    """Harmless when a healthy hub runs: the new process leaves at once."""
    start_detached("handoff_tui.hub", worktree, dict(os.environ))


def start_detached(module: str, argument: str, variables: dict[str, str]) -> None:
    silence = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
    # The shell makes it nobody's child, and returns without waiting for Python to start.
    command = ["sh", "-c", '"$@" &', "sh", sys.executable, "-I", "-m", module, argument]
    # Python from conda or uv lacks `setsid` here, so the module calls `leave_terminal` itself.
    os.waitpid(os.posix_spawn("/bin/sh", command, variables, file_actions=silence, setpgroup=0), 0)


def leave_terminal() -> None:
    """The first step of a module that `start_detached` runs."""
    os.closerange(3, 1024)
    if os.getpgrp() != os.getpid():  # else it was started by hand
        os.setsid()


def take_lock(descriptor: int) -> bool:
    import fcntl  # hooks have no use for it

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_silent(data: str) -> bool:
    """Whether the hub has missed its signs of life, so that a new one should look into it."""
    try:
        return abs(time.time() - os.stat(os.path.join(data, LOCK)).st_mtime) > _SILENT_SECONDS
    except OSError:
        return False
