"""One project's graph, on the embedded server or an external one. Safe to use from any thread."""

import contextlib
import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar
from urllib.parse import urlsplit

import redis
from falkordb import FalkorDB
from redis.backoff import NoBackoff
from redis.retry import Retry

from handoff_tui.database.embedded import EmbeddedServer
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

T = TypeVar("T")
Rows = list[list[Any]]
TRACE: ContextVar[list[tuple[str, dict[str, object]]] | None] = ContextVar("trace", default=None)
"""While it holds a list, this thread's reads are noted there, so that they can be shown."""

_OUTAGE_SECONDS = 5
_WRITES_PER_REWRITE = 4_000
_QUIET_SECONDS = 3
_QUERY_COPY_SECONDS = 5
_MEGABYTE = 1 << 20


class DatabaseUnavailable(HandoffError):
    """The server cannot be reached, or cannot write."""


class Database:
    def __init__(self, project: Project, url: str = "") -> None:
        self.url = url
        self.server = None if url else EmbeddedServer(project)
        self._writes = 0
        self._last_write = time.monotonic()
        if self.server:
            self.server.ensure()
        client = self._retrying(self._connect, patience=0)
        self.redis: redis.Redis = client.connection
        self.graph = client.select_graph(f"handoff_{project.id}")

    def read(self, cypher: str, /, **parameters: object) -> Rows:
        safe = _safe(parameters)
        if (trace := TRACE.get()) is not None:
            trace.append((cypher, parameters))
        return self._retrying(lambda: self.graph.ro_query(cypher, safe).result_set or [])

    def write(self, cypher: str, /, **parameters: object) -> Rows:
        """The query is sent again after a lost connection, so it must be safe to repeat."""
        safe = _safe(parameters)
        self._writes += 1
        self._last_write = time.monotonic()
        return self._retrying(lambda: self.graph.query(cypher, safe).result_set or [])

    def tidy(self, *, leaving: bool = False) -> None:
        """Rewrite the log when that pays: writes and restarts both slow down until it happens."""
        if not self.server:
            return
        state = self._persistence()
        base = state["aof_base_size"]
        growth = state["aof_current_size"] - base
        quiet = leaving or time.monotonic() - self._last_write > _QUIET_SECONDS
        enough = _MEGABYTE // 2 if quiet else max(base, 16 * _MEGABYTE)
        if self._writes >= _WRITES_PER_REWRITE or growth > enough:
            self.rewrite_log(wait=leaving)

    def rewrite_log(self, *, wait: bool = True) -> None:
        """Replace the embedded server's log by a snapshot of the graph as it is now."""
        if not self.server or (self._rewriting() and not wait):
            return
        self._await_rewrite()
        self._writes = 0
        try:
            self._retrying(self.redis.bgrewriteaof)
        except redis.ResponseError as error:
            if "in progress" not in str(error):  # else another thread has just begun one
                raise
        if wait:
            self._await_rewrite()

    def clear_query_copies(self) -> None:
        """FalkorDB copies slow queries to a log, and by default all to a stream, seconds later."""
        stream, last = f"telemetry{{{self.graph.name}}}", f"RETURN {time.time_ns()}"
        with contextlib.suppress(redis.ResponseError):  # a shared server may not allow it
            if self.redis.execute_command("GRAPH.CONFIG", "GET", "CMD_INFO")[1]:  # type: ignore[no-untyped-call]
                self.read(last)
                deadline = time.monotonic() + _QUERY_COPY_SECONDS
                while time.monotonic() < deadline:
                    if last in str(self.redis.xrevrange(stream, count=200)):
                        break
                    time.sleep(0.1)
                self.redis.xtrim(stream, 0, approximate=False)
            self.graph.slowlog_reset()

    def close(self) -> None:
        self.redis.connection_pool.disconnect()
        if self.server:
            self.server.stop()

    def _await_rewrite(self) -> None:
        while self._rewriting():
            time.sleep(0.02)

    def _rewriting(self) -> bool:
        state = self._persistence()
        return bool(state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"])

    def _persistence(self) -> Any:
        return self._retrying(lambda: self.redis.info("persistence"))

    def _connect(self) -> Any:
        options: dict[str, Any] = {"retry": Retry(NoBackoff(), 0), "socket_timeout": None}
        if self.server:
            return FalkorDB(unix_socket_path=str(self.server.socket), **options)
        options |= {"socket_timeout": 30, "socket_connect_timeout": 3}
        try:
            return FalkorDB.from_url(self.url, **options)
        except (ValueError, TypeError) as error:  # TypeError: an option that it does not know
            raise HandoffError(
                "HANDOFF_DB_URL is not a database address. Write it like "
                "redis://:PASSWORD@localhost:6379, or rediss://… for TLS, "
                "with any / # ? in the password percent-encoded."
            ) from error

    def _retrying(self, action: Callable[[], T], patience: float = _OUTAGE_SECONDS) -> T:
        deadline = None
        while True:
            try:
                return action()
            except redis.AuthenticationError as error:
                raise DatabaseUnavailable(
                    f"The database at {self._address()} refused the password. "
                    "Correct it in HANDOFF_DB_URL, then run `handoff stop`."
                ) from error
            except (redis.ConnectionError, redis.TimeoutError) as error:
                deadline = deadline or time.monotonic() + patience
                if self.server:
                    self.server.ensure()
                elif time.monotonic() >= deadline:
                    raise DatabaseUnavailable(
                        f"Cannot reach the database at {self._address()}: {error} "
                        "Start it, or correct HANDOFF_DB_URL and run `handoff stop`."
                    ) from error
                time.sleep(0.02)
            except redis.ResponseError as error:
                if "MISCONF" in str(error) or "Errors writing" in str(error):
                    raise DatabaseUnavailable(
                        "The database cannot write, most likely because its disk is full. "
                        "Free some space; recording resumes by itself."
                    ) from error
                raise

    def _address(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2] or "its socket"


def _safe(value: Any) -> Any:
    """The client writes any other type into the query unquoted, and fails on NUL."""
    if isinstance(value, str):
        return value.replace("\0", "").encode(errors="replace").decode()
    if isinstance(value, dict):
        return {key: _safe(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_safe(item) for item in value]
    if (
        value is None
        or type(value) in (bool, int)
        or (type(value) is float and math.isfinite(value))
    ):
        return value
    raise TypeError(f"a {type(value).__name__} cannot be a Cypher parameter")
