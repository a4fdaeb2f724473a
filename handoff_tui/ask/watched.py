"""Sending one command while watching the clock, the server's memory and the size of the reply.

FalkorDB's own limits miss a huge `range()`, nested `reduce` and more, and a running query cannot be
interrupted. Its server is therefore killed: a copy as a rule, and at worst the embedded one, whose
log holds every acknowledged write.
"""

import contextlib
import logging
import socket
import threading
import time
from typing import Any

import hiredis
import psutil
import redis

from handoff_tui.ask.screening import QueryError
from handoff_tui.database.connection import Database
from handoff_tui.database.snapshot import copy_of
from handoff_tui.settings import Settings

log = logging.getLogger(__name__)

_MEGABYTE = 1 << 20
_REPLY_MEGABYTES = 24
_GRACE = 1.2  # FalkorDB's own timeout gets the first chance, since it costs no restart
_LOOK_SECONDS = 0.01
_one_at_a_time = threading.Lock()  # so that a kill has one cause, and hooks keep their threads


class Watch:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings

    def send(self, *command: object, on_a_copy: bool = False) -> Any:
        """The reply, in which an error is a `redis.ResponseError`. It is never sent twice."""
        with _one_at_a_time, contextlib.ExitStack() as stack:
            self._db.read("RETURN 1")  # waits for a server that is starting
            self._copy = stack.enter_context(copy_of(self._db)) if on_a_copy else None
            pool = self._copy.connections if self._copy else self._db.redis.connection_pool
            # Not `make_connection`: the pool would count it for good, and refuse the hundredth.
            connection: Any = pool.connection_class(**pool.connection_kwargs)
            try:
                connection.connect()
                first = self._db.server.process() if self._db.server else None
                self._process = self._copy.process if self._copy else first
                self._memory_before = self._memory()
                self._deadline = time.monotonic() + self._settings.cypher_seconds * _GRACE
                connection.send_command(*command)
                return self._receive(connection._sock)  # redis-py would read a reply of any size
            except (redis.ConnectionError, OSError) as error:
                raise QueryError(
                    "The database went away while it ran this query. Nothing is lost. "
                    "Try again; if it happens again, simplify the query."
                ) from error
            finally:
                connection.disconnect()

    def _receive(self, link: socket.socket) -> Any:
        reader = hiredis.Reader(encoding="utf-8", errors="replace", replyError=redis.ResponseError)
        link.settimeout(_LOOK_SECONDS)
        size = 0
        while (reply := reader.gets()) is False:
            if not (size and self._process):  # the reply starts only once the query has ended
                self._check()
            with contextlib.suppress(TimeoutError):
                if not (chunk := link.recv(1 << 16)):
                    raise ConnectionError
                if (size := size + len(chunk)) > _REPLY_MEGABYTES * _MEGABYTE:
                    raise QueryError(
                        f"Stopped: the result is over the limit of {_REPLY_MEGABYTES} MB. "
                        "Return fewer rows, or single properties instead of whole nodes."
                    )
                reader.feed(chunk)
        return reply

    def _check(self) -> None:
        limit = self._settings.cypher_megabytes
        if time.monotonic() > self._deadline:
            self._stop(f"timed out after {self._settings.cypher_seconds:g} s")
        if self._memory() - self._memory_before > limit * _MEGABYTE:
            self._stop(f"went over the memory limit of {limit} MB")

    def _stop(self, reason: str) -> None:
        if not self._db.server:
            raise QueryError(
                f"Stopped waiting: the query {reason}. An external server may still be running "
                "it; if recording stalls, restart that server. Narrow the query."
            )
        if not self._copy:
            log.warning("a query %s; restarting the database", reason)
            self._db.server.kill()
        raise QueryError(f"Stopped: the query {reason}. Nothing is lost. Narrow the query.")

    def _memory(self) -> int:
        with contextlib.suppress(psutil.Error):
            return self._process.memory_info().rss if self._process else 0
        return 0
