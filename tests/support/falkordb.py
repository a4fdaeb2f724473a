"""A FalkorDB started apart from handoff, as the official image starts it, and links to it."""

import contextlib
import queue
import socket
import subprocess
import threading
import time

import redis

from handoff_tui.database.embedded import binaries
from tests.support.waiting import until

PASSWORD = "made-up-pw"
_IMAGE_LIMITS = ["MAX_QUEUED_QUERIES", "25", "TIMEOUT", "1000", "RESULTSET_SIZE", "10000"]


class Server:
    def __init__(self, folder, *options):
        folder.mkdir(exist_ok=True)
        self.folder, self.options = folder, options
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}"

    def start(self):
        server, module = binaries()
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", PASSWORD]
        options += ["--appendonly", "yes", "--rdbcompression", "no", *self.options]
        command = [server, *options, "--loadmodule", module, *_IMAGE_LIMITS, "CMD_INFO", "no"]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        until(self.answers)
        # On from the start, as in the image, it hangs one server in hundreds on a busy machine.
        self.command("GRAPH.CONFIG", "SET", "CMD_INFO", "yes")

    def answers(self):
        try:
            return self.command("PING")
        except redis.RedisError:
            return False

    def command(self, *words):
        with redis.from_url(self.url) as client:
            return client.execute_command(*words)

    def holds(self, text):
        """Whether any of its files has the text."""
        with contextlib.suppress(FileNotFoundError):
            files = (file for file in self.folder.rglob("*") if file.is_file())
            return any(text.encode() in file.read_bytes() for file in files)
        return self.holds(text)

    def stop(self):
        self.process.kill()
        self.process.wait()


class Wire:
    """A loopback port in front of the server's, which can be slow and can be cut."""

    def __init__(self, server, round_trip=0.0):
        self._target, self._delay = server.port, round_trip / 2
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = server.url.replace(str(server.port), str(self._listener.getsockname()[1]))
        self._open, self.is_cut = [], False
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_cut = True
        while self._open:
            _hang_up(self._open.pop())

    def mend(self):
        self.is_cut = False

    def close(self):
        self.cut()
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                try:
                    far = socket.create_connection(("127.0.0.1", self._target))
                except OSError:
                    near.close()
                    continue
                self._open += [near, far]
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()
                if self.is_cut:
                    self.cut()

    def _carry(self, source, sink):
        flying = queue.SimpleQueue()

        def land():
            with contextlib.suppress(OSError):
                for due, data in iter(flying.get, None):
                    time.sleep(max(due - time.monotonic(), 0))
                    sink.sendall(data)
            _hang_up(sink)

        threading.Thread(target=land, daemon=True).start()
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 18):
                flying.put((time.monotonic() + self._delay, data))
        flying.put(None)


def _hang_up(end):
    """Not `close`: another thread may be using it. It is closed when the last lets go."""
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
