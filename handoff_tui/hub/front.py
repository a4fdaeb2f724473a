"""The hub's socket: hooks, waiters, calls and watchers. It never touches the graph itself."""

import asyncio
import contextlib
import inspect
import json
import logging
import os
import re
import traceback
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from handoff_tui import __version__
from handoff_tui.briefing import lookups
from handoff_tui.clients import known, probes
from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.hub.core import Hub
from handoff_tui.hub.hooks import Pause
from handoff_tui.hub.registry import METHODS, Call
from handoff_tui.protocol import wire
from handoff_tui.protocol.calls import pack
from handoff_tui.redaction.redact import redact

T = TypeVar("T")
log = logging.getLogger(__name__)
_SESSION = re.compile(rb'"session_id":\s*"([^"]*)')
_BUSY_SECONDS = 2
_FRAME_LIMIT = wire.PAYLOAD_LIMIT + (1 << 20)


class Peer:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self.version = ""
        self._loop = asyncio.get_running_loop()

    async def receive(self) -> tuple[str, bytes]:
        """An empty word if the peer has gone or does not speak the protocol."""
        try:
            word, length = (await self.reader.readline()).decode().split()
            if int(length) > _FRAME_LIMIT:
                return "", b""
            return word, await self.reader.readexactly(int(length))
        except (ValueError, EOFError, OSError):
            return "", b""

    def send(self, word: str, body: bytes = b"") -> None:
        if not self.writer.is_closing():
            self.writer.write(wire.frame(word, body))

    def send_from_thread(self, word: str, body: bytes) -> None:
        self._loop.call_soon_threadsafe(self.send, word, body)

    async def patiently(self, work: "asyncio.Future[T]") -> T:
        """Wait for the work, showing the peer that the hub is alive."""
        while not (await asyncio.wait([work], timeout=_BUSY_SECONDS))[0]:
            self.send("busy")
        return work.result()


class Front:
    ready: "asyncio.Future[Hub | str]"

    def __init__(self, lane: ThreadPoolExecutor) -> None:
        self.lane = lane
        self.leaving = asyncio.Event()
        self.connections = 0
        self.calls = 0
        """Hooks and calls under way."""
        self._pool = ThreadPoolExecutor(16, "call")
        self._loop = asyncio.get_running_loop()
        self._watchers: set[asyncio.Event] = set()
        self._in_order = WeakValueDictionary[bytes, asyncio.Lock]()

    def hub(self) -> Hub | None:
        result = self.ready.result() if self.ready.done() else None
        return result if isinstance(result, Hub) else None

    def changed(self) -> None:
        for watcher in list(self._watchers):
            if not watcher.is_set():
                self._loop.call_soon_threadsafe(watcher.set)

    async def drain(self) -> None:
        for _ in range(100):
            await asyncio.sleep(0.01)
            if not self.calls:
                return

    async def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peer = Peer(reader, writer)
        self.connections += 1
        try:
            word, body = await peer.receive()
            kind, _, peer.version = word.partition("/")
            if _number(peer.version) > _number(__version__):
                self.leaving.set()  # the caller tries again, and starts a hub of its own version
            elif kind in ("hook", "wait", "call", "watch"):
                await self._serve(peer, kind, body)
        except Exception as error:
            peer.send("error", _json(explain(error)))
        finally:
            self.connections -= 1
            writer.close()

    async def _serve(self, peer: Peer, kind: str, body: bytes) -> None:
        hub = self.ready.result() if self.ready.done() else await peer.patiently(self.ready)
        if isinstance(hub, str):
            if kind == "call":
                self.leaving.set()  # somebody has now read why, and may put it right
            raise HandoffError(hub)
        if kind == "wait":
            return await self._wait(hub, peer, body)
        if kind == "watch":
            return await self._watch(hub, peer)
        self.calls += 1
        try:
            return await (self._hook if kind == "hook" else self._call)(hub, peer, body)
        finally:
            self.calls -= 1

    async def _hook(self, hub: Hub, peer: Peer, body: bytes) -> None:
        variables, payload, at = _unpack(body)
        if probes.note_arrival(hub.project, variables):
            peer.send("reply")
            return
        variables = await self._prepared(variables, payload)
        answer = await self._on_lane(hub.hooks.handle, variables, payload, at)
        if isinstance(answer, Pause):
            for wait in answer.waits:
                await self._loop.run_in_executor(self._pool, wait)
            answer = await self._on_lane(answer.then)
        peer.send("reply", answer.output.encode())
        if telling := answer.telling:
            passed_on = (await peer.receive())[0] == "done"
            await self._on_lane(
                lambda: telling.commit(hub.mailbox) if passed_on else telling.release()
            )
            peer.send("done")
            self.changed()
        if hub.mailbox.has_any:
            self.lane.submit(hub.waiters.ring)

    async def _prepared(self, variables: dict[str, str], payload: bytes) -> dict[str, str]:
        """A client's slow work. Its session's later events wait behind it, to keep their order."""
        slow = known.of_hook(variables).hooks.before_the_lane
        if slow and (session := _SESSION.search(payload)):
            async with self._in_order.setdefault(session[1], asyncio.Lock()):
                for prepare in (slow[name] for name in slow if f'"{name}"'.encode() in payload):
                    preparing = self._loop.run_in_executor(self._pool, prepare, variables, payload)
                    variables = dict(await preparing)
        return variables

    async def _wait(self, hub: Hub, peer: Peer, body: bytes) -> None:
        variables, payload, at = _unpack(body)
        if not (event := known.of_hook(variables).hooks.parse(payload, at)[1]):
            return peer.send("leave")

        def ring(text: str) -> None:
            parting = "displaced" if event.session in hub.roster.members else "leave"
            peer.send_from_thread("ring" if text else parting, text.encode())

        if member := hub.roster.members.get(event.session):
            member.variables = variables  # a restarted hub has had no hook from it yet
        await self._on_lane(hub.waiters.arm, event.session, ring)
        await peer.receive()
        return await self._on_lane(hub.waiters.disarm, event.session, ring)

    async def _watch(self, hub: Hub, peer: Peer) -> None:
        changed, gone = asyncio.Event(), asyncio.ensure_future(peer.receive())
        gone.add_done_callback(lambda _: changed.set())
        self._watchers.add(changed)
        seen: Counter[str] = Counter()
        try:
            while not gone.done():
                changed.clear()
                before, seen = seen, hub.store.touches
                peer.send("changed", _json(list(seen - before)))
                await asyncio.sleep(0.05)  # a burst of events is one change
                await peer.patiently(asyncio.ensure_future(changed.wait()))
        finally:
            self._watchers.discard(changed)

    async def _call(self, hub: Hub, peer: Peer, body: bytes) -> None:
        request = json.loads(body)
        call = Call(
            request["caller"], lambda value: peer.send_from_thread("progress", _json(value))
        )
        gone = asyncio.ensure_future(peer.receive())
        gone.add_done_callback(lambda _: call.cancelled.set())
        work = self._loop.run_in_executor(
            self._pool, _run, hub, call, request["method"], request["parameters"]
        )
        peer.send("result", await peer.patiently(work))

    def _on_lane(self, function: Callable[..., T], *arguments: Any) -> "asyncio.Future[T]":
        return self._loop.run_in_executor(self.lane, function, *arguments)


def explain(error: Exception) -> str:
    """What to tell the caller. A bug goes to the log too, without the text it may quote."""
    if isinstance(error, HandoffError):
        return str(error)
    summary = redact(f"{type(error).__name__}: {error}"[:300])
    log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return f"handoff failed ({summary}). Run `handoff doctor`; it names the hub's log."


def _run(hub: Hub, call: Call, name: str, parameters: dict[str, Any]) -> bytes:
    if call.caller.get("db_url", "") not in ("", hub.db.url):
        raise HandoffError(
            "The running hub uses another database than HANDOFF_DB_URL. Run `handoff stop` first."
        )
    hub.project.follow_move(call.folder)
    try:
        method = METHODS[name]
        inspect.signature(method.function).bind(hub, call, **parameters)
    except (KeyError, TypeError) as error:
        raise HandoffError(
            f"The hub cannot take this call ({error}). Run `handoff stop` and retry."
        ) from error
    if method.on_lane:
        result = hub.on_lane(method.function, hub, call, **parameters)
    else:
        hub.on_lane(lambda: None)  # so that it sees all that hooks have reported
        hub.shell.settle()
        result = method.function(hub, call, **parameters)
    if call.shown and call.caller.keys() & {"session", "is_tool"}:
        author, member = hub.on_lane(hub.callers.identify, call.caller)
        if member and not author.agent:
            hub.on_lane(lookups.note, member, call.shown)
    if method.writes:
        hub.lane.submit(hub.waiters.ring)
        hub.changed()
    return _json(result)


def _unpack(body: bytes) -> tuple[dict[str, str], bytes, int]:
    """A hook sends the time and its variables, each ended by NUL, then NUL and the payload."""
    head, _, payload = body.partition(b"\0\0")
    stamp, *pairs = os.fsdecode(head).split("\0")
    at = int(stamp) if stamp.isdecimal() and len(stamp) < 15 else now()
    return dict(pair.partition("=")[::2] for pair in pairs), payload, at


def _json(value: object) -> bytes:
    return json.dumps(value, default=pack).encode()


def _number(version: str) -> list[int]:
    with contextlib.suppress(ValueError):
        return [int(part) for part in version.split(".")]
    return []
