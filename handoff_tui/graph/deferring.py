"""A large graph starts without its full-text and vector indexes, and gets them when all is quiet.

FalkorDB builds every index anew at each start. These two are four fifths of that work, and no
briefing needs them. Meanwhile searches scan.
"""

import contextlib
import threading
import time

import redis

from handoff_tui.database.connection import Database, DatabaseUnavailable
from handoff_tui.graph import schema, search_schema
from handoff_tui.graph.store import Store

_QUIET_SECONDS = 20
_LOOK_SECONDS = 0.05


def set_aside(db: Database) -> None:
    """Before the graph is opened, if its server has left the indexes until after loading."""
    if db.server and db.server.delays_indexes and schema.is_current(db):
        with contextlib.suppress(DatabaseUnavailable):  # on a full disk they are just awaited
            _drop(db)


class Builder:
    """While an index is built, a write can wait for a second. So building makes way for writes."""

    def __init__(self, store: Store, stopping: threading.Event) -> None:
        self._store, self._db, self._stopping = store, store.db, stopping
        self._lock = threading.Lock()
        self._patience = _QUIET_SECONDS
        self._is_wanted = False

    def when_quiet(self) -> None:
        if not self._store.has_search_indexes and self._db.quiet_seconds > self._patience:
            self._patience *= 2
            self._build()

    def now(self) -> None:
        self._is_wanted = True
        self._build()

    def _build(self) -> None:
        with self._lock:
            if self._store.has_search_indexes:
                return
            dim = self._store.meta.get("dim", search_schema.DEFAULT_DIM)
            for statement in (search_schema.TEXT_INDEX, search_schema.vector_index(dim)):
                schema.create_index(self._db, statement)
            began = time.monotonic()
            while not schema.are_built(self._db):
                is_in_the_way = self._db.quiet_seconds < time.monotonic() - began
                if self._stopping.wait(_LOOK_SECONDS) or (is_in_the_way and not self._is_wanted):
                    _drop(self._db)
                    return
            self._store.has_search_indexes = True


def _drop(db: Database) -> None:
    for statement in search_schema.DROPS:
        try:
            db.write(statement)
        except redis.ResponseError as error:
            if "no such index" not in str(error):
                raise
