"""OpenCode's past sessions: in its database, which is only read, or in a file that it exported.

The transcript of a session in the database has the path `DATABASE/SESSION`, which is no file.
"""

import contextlib
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from handoff_tui.clients import conversations
from handoff_tui.clients.fields import dict_of, dicts_of, object_in, text_of
from handoff_tui.clients.interface import Unreadable
from handoff_tui.clients.json_lines import Row
from handoff_tui.clients.opencode import places
from handoff_tui.project import Project

_START = re.compile(rb'\s*\{\s*"info":\s*\{\s*"id":\s*"ses_|SQLite format 3\0')
_EXPORT_LIMIT = 256 << 20
_FAMILY = """
WITH RECURSIVE family(id, made) AS (
    SELECT id, time_created FROM session WHERE parent_id = ?
    UNION SELECT s.id, s.time_created FROM session s JOIN family ON s.parent_id = family.id
) SELECT id FROM family ORDER BY made
"""


class Conversation:
    """One session, in the shape that `opencode export` gives it."""

    def __init__(self, path: Path) -> None:
        self.path, self.position, self.unknown = path, 0, 0
        self.damaged: list[int] = []
        self.info: Row = {}

    def title(self) -> str:
        return ""

    def summary(self) -> str:
        title = text_of(self.info.get("title"))
        return "" if self.info.get("parentID") or title.startswith("New session - ") else title

    def messages(self) -> list[Row]:
        if _is_stored(self.path):
            return self._stored()
        try:
            with self.path.open("rb") as file:
                is_database = file.peek().startswith(b"SQLite")  # of all the person's projects
                exported = {} if is_database else object_in(file.read(_EXPORT_LIMIT))
                self.position = file.tell()
        except OSError as error:
            raise Unreadable(f"Cannot read {self.path}: {error.strerror}.") from error
        if "info" not in exported:
            raise Unreadable(
                f"{self.path} is not one whole session from `opencode export`. With no path, "
                "`handoff import` takes this project's sessions from OpenCode's database."
            )
        self.info = dict_of(exported["info"])
        return dicts_of(exported.get("messages"))

    def _stored(self) -> list[Row]:
        database, session = self.path.parent, self.path.name
        asked = "SELECT parent_id, directory, title, time_created FROM session WHERE id = ?"
        for parent, directory, title, made in rows(database, asked, session):
            self.info = {"id": session, "parentID": _root(database, parent), "title": title}
            self.info |= {"directory": directory, "time": {"created": made}}
        parts = defaultdict(list)
        asked = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"
        for message, data in rows(database, asked, session):
            parts[message].append(_object(data))
        asked = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
        found = rows(database, asked, session)
        return [{"info": _object(data) | {"id": id}, "parts": parts[id]} for id, data in found]


def rows(database: Path, query: str, *values: str) -> Iterator[Any]:
    """With no log beside it nothing is writing, and even a reader would otherwise make one."""
    mode = "mode=ro" if Path(f"{database}-wal").exists() else "mode=ro&immutable=1"
    try:
        address = f"{database.absolute().as_uri()}?{mode}"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as connection:
            connection.text_factory = lambda text: text.decode(errors="replace")
            yield from connection.execute(query, values)
    except sqlite3.Error as error:
        raise Unreadable(
            f"Cannot read {database}: {error}. Check that `opencode session list` works."
        ) from error


def is_history(first_row: Row, path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return bool(_START.match(file.read(100)))
    return _is_stored(path)


def past_sessions(folder: Path, project: Project, roots: Sequence[Path]) -> list[Path]:
    found = []
    asked = "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created"
    for database in sorted(folder.glob("*.db")):
        with contextlib.suppress(Unreadable):
            for session, began in rows(database, asked):
                if conversations.began_in(began, project, roots):
                    found.append(database / session)
    return found


def with_subagents(paths: Iterable[Path]) -> list[Path]:
    found = dict.fromkeys(paths)
    for path in [path for path in found if _is_stored(path)]:
        with contextlib.suppress(Unreadable):
            found |= {path.parent / id: None for (id,) in rows(path.parent, _FAMILY, path.name)}
    return list(found)


def size(path: Path) -> int:
    if not _is_stored(path):
        return path.stat().st_size if path.is_file() else 0
    with contextlib.suppress(Unreadable):
        asked = "SELECT count(*) FROM part WHERE session_id = ?"
        return sum(parts for (parts,) in rows(path.parent, asked, path.name))
    return 0


def exists(session: str) -> bool:
    with contextlib.suppress(Unreadable):
        return any(rows(places.database(), "SELECT 1 FROM session WHERE id = ?", session))
    return False


def _is_stored(path: Path) -> bool:
    return path.name.startswith("ses_") and path.parent.is_file()


def _root(database: Path, session: str | None) -> str | None:
    """A subagent may be another subagent's."""
    seen = set()
    while session and session not in seen:
        seen.add(session)
        for (parent,) in list(
            rows(database, "SELECT parent_id FROM session WHERE id = ?", session)
        ):
            session = parent or session
    return session


def _object(data: object) -> Row:
    return object_in(text_of(data).encode())
