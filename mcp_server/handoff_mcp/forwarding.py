"""One session's messages to the SDK, through workers that come and go."""

import contextlib
import json
import queue
import socket
import threading
from collections.abc import Callable
from typing import Any

from handoff_mcp import workers

Message = dict[str, Any]

_IDLE_SECONDS = 2
_LAST_ANSWERS_SECONDS = 3
_REPLAY = "handoff-replay"
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "handoff", "version": "1"},
}
_VERSION = "io.modelcontextprotocol/protocolVersion"
_SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId"
_DIED = "handoff's tool server ended during this call, which may have taken effect. Call again."


def parameters(message: Message) -> Message:
    given = message.get("params")
    return given if isinstance(given, dict) else {}


def result_of(call: Message, text: str, *, is_error: bool = False) -> bytes:
    result: Message = {"content": [{"type": "text", "text": text}], "isError": is_error}
    if _VERSION in _meta(call):
        result["resultType"] = "complete"
    return _line(id=call["id"], result=result)


def error_of(number: object, code: int, text: str) -> bytes:
    return _line(id=number, error={"code": code, "message": text})


class Forwarder:
    """All its state belongs to one thread, which takes the client's and the worker's lines."""

    def __init__(self, write: Callable[[bytes], None], on_settled: Callable[[], None]) -> None:
        """`on_settled` is called when the client has its tools, or has stopped asking."""
        self._write, self._on_settled = write, on_settled
        self._steps: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._source = workers.Source()
        self._worker: socket.socket | None = None
        self._open: dict[str, Message] = {}
        """The requests that await an answer, by id."""
        self._hello: Message | None = None
        self._is_finishing = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def send(self, message: Message) -> None:
        self._steps.put(lambda: self._from_client(message))

    def finish(self) -> None:
        """The client has no more to say. Quick answers still reach it."""
        self._steps.put(lambda: setattr(self, "_is_finishing", True))
        self._thread.join(_LAST_ANSWERS_SECONDS)

    def _run(self) -> None:
        while self._open or not self._is_finishing:
            is_idle = self._worker and not self._open and self._source.is_shared
            try:
                step = self._steps.get(timeout=_IDLE_SECONDS if is_idle else None)
            except queue.Empty:
                step = self._dismiss
            step()

    def _from_client(self, message: Message) -> None:
        # The SDK drops a line that has half of a surrogate pair, without a word.
        line = json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"
        if "id" in message and "method" in message:
            self._open[repr(message["id"])] = message
        elif message.get("method") == "notifications/cancelled":
            self._open.pop(repr(parameters(message).get("requestId")), None)
        if not self._worker:
            if "id" not in message:
                return  # a notification about nothing that is under way
            self._worker = self._source.worker()
            threading.Thread(target=self._listen, args=(self._worker,), daemon=True).start()
            line = self._greeting(message) + line
        with contextlib.suppress(OSError):  # its listener reports the end
            self._worker.sendall(line)

    def _greeting(self, first: Message) -> bytes:
        """Protocols before 2026 have a handshake. A relay that was restarted has not seen it."""
        method = str(first.get("method"))
        is_due = self._hello or method.startswith("tools/")
        if not is_due or method == "initialize" or _VERSION in _meta(first):
            return b""
        hello = _line(id=_REPLAY, method="initialize", params=self._hello or _HELLO)
        return hello + _line(method="notifications/initialized")

    def _listen(self, worker: socket.socket) -> None:
        def pass_on(line: bytes) -> None:
            self._steps.put(lambda: self._from_worker(worker, line))

        with contextlib.suppress(OSError), worker.makefile("rb") as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    pass_on(line)
        pass_on(b"")

    def _from_worker(self, worker: socket.socket, line: bytes) -> None:
        if worker is not self._worker:
            return
        if not line:
            self._report_death()
            return
        message = json.loads(line)
        if message.get("id") == _REPLAY:
            return
        self._write(line)
        # A subscription needs no worker once it is acknowledged: the tools never change.
        answered = _meta(message).get(_SUBSCRIPTION) if "method" in message else message.get("id")
        request = self._open.pop(repr(answered), {})
        if request.get("method") == "initialize" and "result" in message:
            self._hello = parameters(request)
        elif request.get("method") == "tools/list":
            self._on_settled()

    def _report_death(self) -> None:
        self._dismiss()
        while self._open:
            request = self._open.popitem()[1]
            if request["method"] == "tools/call":
                self._write(result_of(request, _DIED, is_error=True))
            else:
                self._write(error_of(request["id"], -32603, _DIED))

    def _dismiss(self) -> None:
        self._on_settled()
        if worker := self._worker:
            self._worker = None
            with contextlib.suppress(OSError), worker:
                worker.shutdown(socket.SHUT_RDWR)


def rehearsal() -> bytes:
    """A call that lacks its arguments, and so reaches no hub."""
    meta = {_VERSION: "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    return _line(id=0, method="tools/call", params={"name": "send_message", "_meta": meta})


def _meta(message: Message) -> Message:
    meta = parameters(message).get("_meta")
    return meta if isinstance(meta, dict) else {}


def _line(**fields: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n"
