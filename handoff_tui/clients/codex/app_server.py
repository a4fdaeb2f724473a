"""Codex's own interface for programs: JSON-RPC with a new server, or with its background one."""

import contextlib
import itertools
import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from handoff_tui import __version__
from handoff_tui.clients.fields import dict_of, object_in
from handoff_tui.errors import HandoffError

_SECONDS = 30
_SOCKET = "app-server-control/app-server-control.sock"


class AppServer:
    def __init__(self, send: Callable[[str], object], received: Iterator[bytes]) -> None:
        self._send, self._received, self._numbers = send, received, itertools.count()
        client = {"name": "handoff", "version": __version__}
        self.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})

    def call(self, method: str, **parameters: object) -> dict[str, Any]:
        number = next(self._numbers)
        self._send(json.dumps({"id": number, "method": method, "params": parameters}))
        for message in map(object_in, self._received):
            if message.get("id") == number and "method" not in message:
                if error := dict_of(message.get("error")):
                    raise HandoffError(f"Codex refused {method}: {error.get('message')}")
                return dict_of(message.get("result"))
        raise HandoffError(f"`codex app-server` did not answer {method}")


@contextlib.contextmanager
def started(program: str) -> Iterator[AppServer]:
    pipe = subprocess.PIPE
    command = [program, "app-server"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
        assert child.stdin
        assert child.stdout
        requests = child.stdin.fileno()
        alarm = threading.Timer(_SECONDS, child.terminate)
        alarm.start()
        try:
            yield AppServer(lambda text: os.write(requests, f"{text}\n".encode()), child.stdout)
        finally:
            child.communicate()  # it leaves at the end of its input
            alarm.cancel()


@contextlib.contextmanager
def in_background(home: Path) -> Iterator[AppServer]:
    from websockets import WebSocketException
    from websockets.sync.client import unix_connect

    path = str((home / _SOCKET).resolve())  # a link to a path short enough for a socket
    try:
        with unix_connect(path, compression=None, max_size=None) as socket:
            yield AppServer(socket.send, iter(lambda: socket.recv(_SECONDS, decode=False), None))
    except WebSocketException as error:
        raise ConnectionError(str(error)) from error
