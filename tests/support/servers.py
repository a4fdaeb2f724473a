"""The real MCP server, forked from a process that has done its second of imports once."""

import contextlib
import functools
import json
import os
import signal
import socket
import subprocess
import sys
import threading

_starting = threading.Lock()


class ForkedServer:
    """As much of a `Popen` as a scripted session needs."""

    def __init__(self, variables):
        self._socket, theirs = socket.socketpair()
        with _starting, theirs:
            control = _nursery()[1]
            socket.send_fds(control, [json.dumps(variables).encode()], [theirs.fileno()])
            self.pid = int(control.recv(20))
        self.stdin, self.stdout = self._socket.makefile("w"), self._socket.makefile("r")

    def kill(self):
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for file in (self.stdout, self.stdin, self._socket):
            with contextlib.suppress(OSError):
                file.close()


@functools.cache
def _nursery():
    ours, theirs = socket.socketpair()
    with theirs:
        return subprocess.Popen([sys.executable, "-I", __file__], stdin=theirs), ours


def _serve():
    from handoff_mcp import server

    server.build()
    control = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while (asked := socket.recv_fds(control, 1 << 20, 1))[0]:
        variables, (link,) = json.loads(asked[0]), asked[1]
        if not (pid := os.fork()):
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            control.close()
            os.dup2(link, 0)
            os.dup2(link, 1)
            os.environ.clear()
            os.environ.update(variables)
            try:
                server.main()
            finally:
                os._exit(0)
        os.close(link)
        control.sendall(str(pid).encode())


if __name__ == "__main__":
    _serve()
