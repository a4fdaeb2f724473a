"""One project's graph, on the embedded server or an external one. Safe to use from any thread."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar
from urllib.parse import urlsplit

import redis
from falkordb import FalkorDB
from redis.backoff import NoBackoff
from redis.retry import Retry

from handoff_tui.database import space
from handoff_tui.database.embedded import LARGE_SNAPSHOT, EmbeddedServer
from handoff_tui.database.query_copies import clear_query_copies
from handoff_tui.database.whole_reads import Rows, read_whole
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

T = TypeVar("T")
TRACE: ContextVar[list[tuple[str, dict[str, object]]] | None] = ContextVar("trace", default=None)
"""While it holds a list, this thread's reads are noted there, so that they can be shown."""

_OUTAGE_SECONDS = 5
_WRITES_PER_REWRITE = 4_000
_QUIET_SECONDS = 3
_REWRITE_RETRY_SECONDS = 60
_RESUME_SECONDS = 2
_MEGABYTE = 1 << 20
_BLOCK = 4096
_LOWEST_ROW_LIMIT = 50
_LONG_READ = 25_000
_AMPLE = 256 * _MEGABYTE


class DatabaseUnavailable(HandoffError):
    """The server cannot be reached, or cannot write."""


class Database:
    def __init__(self, project: Project, url: str = "") -> None:
        self.url = url
        self.server = None if url else EmbeddedServer(project)
        self._data = project.data
        self._writing = threading.RLock()
        self._may_have_holes = True  # an earlier hub may have left the server so
        self._reserve_users = 0
        self._refusal = ""
        """Why an external server refused the last write."""
        self.times_full = 0
        """It rises with each refusal for want of room, however soon there is room again."""
        self._next_rewrite = 0.0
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

        def run(text: str) -> Rows:
            return self._retrying(lambda: self._read_in_time(text, safe))

        rows = run(cypher)
        return read_whole(run, cypher, safe, len(rows)) if self.is_row_limit(len(rows)) else rows

    def is_row_limit(self, count: int) -> bool:
        """Whether an external server gives no more rows than that, so that they may be cut."""
        if self.server or count < _LOWEST_ROW_LIMIT:
            return False
        probe = f"UNWIND range(0, {count}) AS row RETURN 0"
        return len(self._retrying(lambda: self._read_in_time(probe, {}))) == count

    def write(self, cypher: str, /, **parameters: object) -> Rows:
        """The query is sent again after a lost connection, so it must be safe to repeat."""
        safe = _safe(parameters)
        if not self.server:
            try:
                rows: Rows = self._retrying(lambda: self.graph.query(cypher, safe).result_set or [])
            except DatabaseUnavailable as error:
                self._refusal = str(error)
                raise
            self._refusal = ""
            return rows
        with self._writing:
            free = space.free(self._data)
            needed = 0 if self._reserve_users else space.MARGIN
            if free < _AMPLE and free < needed + len(cypher) + len(repr(safe).encode()):
                raise self._no_room()
            self._writes += 1
            self._last_write = time.monotonic()
            return self._retrying(lambda: self._write_to_log(cypher, safe))

    @property
    def quiet_seconds(self) -> float:
        """Since the embedded server was last written to."""
        return time.monotonic() - self._last_write

    def _no_room(self) -> DatabaseUnavailable:
        self.times_full += 1
        return DatabaseUnavailable(space.complaint(self._data))

    def require_room(self) -> None:
        """Fail before preparing a write that is sure to be refused. It costs no query as a rule."""
        if self.server and space.free(self._data) < space.MARGIN + _BLOCK:
            raise self._no_room()
        if self.server and self._may_have_holes:
            self._retrying(self.redis.ping)

    def recording_stopped(self) -> str:
        """Why nothing can be written now, with the remedy; or nothing."""
        try:
            self.require_room()
            self._retrying(self.redis.ping)
        except DatabaseUnavailable as error:
            return str(error)
        return self._refusal

    @contextlib.contextmanager
    def using_reserve(self) -> Iterator[None]:
        """For removing records, which takes some room before it gives any back."""
        with self._writing:
            self._reserve_users += 1
            space.release_reserve(self._data)
        try:
            deadline = time.monotonic() + _RESUME_SECONDS
            while self.recording_stopped() and time.monotonic() < deadline:
                time.sleep(0.05)
            yield
        finally:
            with self._writing:
                self._reserve_users -= 1

    @contextlib.contextmanager
    def writing_alone(self) -> Iterator[None]:
        """Other threads' writes to the embedded server wait."""
        with self._writing:
            yield

    def tidy(self, *, leaving: bool = False) -> None:
        """Rewrite the log when that pays: writes and restarts both slow down until it happens."""
        if not self.server or self.recording_stopped():
            return
        with self._writing:
            self._retrying(self._close_holes)
            if not self._reserve_users:
                space.keep_reserve(self._data)
        state = self._persistence()
        base = self.server.snapshot_size()  # Redis's figure includes what was written meanwhile
        growth = state["aof_current_size"] - base
        quiet = leaving or self.quiet_seconds > _QUIET_SECONDS
        enough = _MEGABYTE // 2 if quiet else max(base, 16 * _MEGABYTE)
        if leaving and base >= LARGE_SNAPSHOT:
            enough = 0  # so that the next start can delay its indexes
        failed = state["aof_last_bgrewrite_status"] != "ok"
        # A rewrite that does not fit fills the disk for as long as it tries.
        can_work = space.free(self._data) > base + _MEGABYTE and not (
            failed and time.monotonic() < self._next_rewrite
        )
        is_due = self._writes >= _WRITES_PER_REWRITE or growth > enough
        if can_work and (is_due or self.server.has_lost_files()):
            self._next_rewrite = time.monotonic() + _REWRITE_RETRY_SECONDS
            self.rewrite_log(wait=leaving)
        self.server.back_up()

    def rewrite_log(self, *, wait: bool = True) -> None:
        """Replace the embedded server's log by a snapshot of the graph as it is now."""
        if not self.server or (self._rewriting() and not wait):
            return
        self._await_rewrite()
        try:
            with self._writing:
                self._retrying(self._close_holes)
                self._writes = 0
                self._retrying(self.redis.bgrewriteaof)
        except redis.ResponseError as error:
            if "in progress" not in str(error):  # else another thread has just begun one
                raise self._rewrite_failure() from error
        if wait:
            self._await_rewrite()
            if self._persistence()["aof_last_bgrewrite_status"] != "ok":
                raise self._rewrite_failure()

    def clear_query_copies(self) -> bool:
        return self._retrying(lambda: clear_query_copies(self.redis, self.graph))

    def close(self) -> None:
        self.redis.connection_pool.disconnect()
        if self.server:
            self.server.stop()

    def _read_in_time(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        try:
            return self.graph.ro_query(cypher, parameters).result_set or []
        except redis.ResponseError as error:
            if "Query timed out" not in str(error):  # the official image allows one second
                raise
            return self.graph.ro_query(cypher, parameters, _LONG_READ).result_set or []

    def _write_to_log(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        """Redis answers a write even if it could not log it. Only the next command finds out."""
        assert self.server
        try:
            if self._may_have_holes:
                self._close_holes()
            launches = self.server.launches
            rows = self.graph.query(cypher, parameters).result_set or []
            self.redis.ping()
        except redis.ResponseError as error:
            self._may_have_holes |= _cannot_write(error)
            raise
        if launches != self.server.launches:
            raise redis.ConnectionError("another server answered for the write")
        return rows

    def _close_holes(self) -> None:
        """With writes held off. Nothing may be acknowledged on top of a hole."""
        assert self.server
        self.redis.ping()
        state: Any = self.redis.info("persistence")
        if not state["aof_rewrite_in_progress"]:  # else its files may change as they are counted
            # Redis counts its snapshot once it has loaded or rewritten one, but not a new log's.
            counted = bool(state["aof_base_size"])
            self.server.close_holes(state["aof_current_size"], with_snapshot=counted)
            self._may_have_holes = False
        elif self._may_have_holes:
            self._await_rewrite()
            self._close_holes()

    def _rewrite_failure(self) -> DatabaseUnavailable:
        size = int(self._persistence()["aof_current_size"]) // _MEGABYTE + 2
        return DatabaseUnavailable(
            "The database's log could not be rewritten, most likely because the disk is full. "
            "Nothing is lost, but the text of removed records is still in that file. "
            f"Free {size} MB at {self._data}, then run the command again."
        )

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
            except redis.OutOfMemoryError as error:
                raise DatabaseUnavailable(
                    f"The database at {self._address()} is out of memory. Raise its `maxmemory` "
                    "or free some there; recording resumes by itself."
                ) from error
            except redis.ResponseError as error:
                if "Max pending queries" in str(error):
                    deadline = deadline or time.monotonic() + _OUTAGE_SECONDS
                    if time.monotonic() < deadline:
                        time.sleep(0.02)
                        continue
                if not _cannot_write(error):
                    raise
                raise DatabaseUnavailable(
                    space.complaint(self._data)
                    if self.server
                    else f"The database at {self._address()} cannot write, most likely because "
                    "its disk is full. Free some space there; recording resumes by itself."
                ) from error

    def _address(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2] or "its socket"


def _cannot_write(error: redis.ResponseError) -> bool:
    return str(error).startswith(("MISCONF", "Errors writing"))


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
