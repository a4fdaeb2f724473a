"""Who has edited which file lately. Most have one editor, so most edits need not ask the graph."""

import threading
from collections import defaultdict
from collections.abc import Iterable

from handoff_tui.database.connection import Database
from handoff_tui.events import now
from handoff_tui.records import Record

_LOOKED_BACK = 2 * 3_600_000
_STORED = (
    "MATCH (n:Record) WHERE n.at >= $since WITH n WHERE n:Edit RETURN DISTINCT n.path, n.author"
)


class Editors:
    """It errs only by naming too many."""

    def __init__(self, db: Database) -> None:
        self._db, self._since = db, now() - _LOOKED_BACK
        self._by_path: defaultdict[str, set[str]] = defaultdict(set)
        self._is_loaded, self._lock = False, threading.Lock()

    def note(self, records: Iterable[Record]) -> None:
        with self._lock:
            for edit in (r for r in records if r.kind == "edit" and r.at >= self._since):
                self._by_path[edit.path].add(edit.author)

    def may_have_others(self, paths: Iterable[str], role: str, since: int) -> bool:
        if since < self._since:
            return True
        with self._lock:
            for path, author in (
                () if self._is_loaded else self._db.read(_STORED, since=self._since)
            ):
                self._by_path[path].add(author)
            self._is_loaded = True
            return any(self._by_path.get(path, set()) - {role} for path in paths)
