"""The open graph, with the little that every read and write needs at hand."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from handoff_tui import refs
from handoff_tui.database.connection import Database
from handoff_tui.events import State, derive_id
from handoff_tui.graph import schema
from handoff_tui.graph.editors import Editors
from handoff_tui.protocol import topics
from handoff_tui.records import BLANK, COORDINATOR, DEFAULTS, TYPES, AnyKind, Edit, Kind, Record

COORDINATOR_ID = derive_id("role", COORDINATOR)
_NOT_READ = ("role", "to", "patch", "elsewhere", "in_clone")
_READ: dict[Kind | None, list[str]] = {
    kind: [name for name in names if name not in _NOT_READ]
    for kind, names in (*DEFAULTS.items(), (None, BLANK))
}


@dataclass
class Role:
    id: str
    name: str
    aliases: list[str] = field(default_factory=list)
    named: bool = True
    """False for a name that handoff made up."""
    seen: bool = True
    """False while mail waits for a name that no session has had."""
    person: str = ""
    """For a role on another machine, whose it is. Its name is then PERSON/ROLE or PERSON."""


class Teammate(NamedTuple):
    """A session on another machine, for as long as its lease runs."""

    state: State
    state_at: int
    client: str
    branch: str
    doing: str


@cache
def columns(kind: Kind | None = None) -> str:
    """The expression to RETURN for the record `n`. `Store.record` or `Store.typed` reads it."""
    return "[" + ", ".join(f"n.`{'kind' if n == 'subkind' else n}`" for n in _READ[kind]) + "]"


class Store:
    """Any thread may read. Only the hub's lane writes records, roles and sessions."""

    def __init__(self, db: Database, project_id: str) -> None:
        self.db = db
        self.touches: Counter[str] = Counter()
        """How often each topic has changed. It is replaced, never changed in place."""
        self._touching = threading.Lock()
        self.teammates: dict[str, Teammate] = {}
        """By the id of the role. It is replaced, never changed in place."""
        self.is_filling = False
        """Pages of a team's history are arriving. Indexing and cutting wait until they have."""
        schema.migrate(db, project_id)
        self.has_search_indexes = schema.has_search_indexes(db)
        """See `deferring.py`."""
        self.reload()

    def reload(self) -> None:
        self.meta: dict[str, Any] = dict(self.db.read("MATCH (m:Meta) RETURN properties(m)")[0][0])
        rows = self.db.read(
            "MATCH (r:Role) RETURN r.id, r.name, r.aliases, r.named, r.seen, coalesce(r.person, '')"
            " ORDER BY coalesce(r.made_at, 0), id(r)"
        )
        self.roles = {row[0]: Role(*row) for row in rows}
        self.editors = Editors(self.db)
        self.touch(topics.EVERYTHING)

    def touch(self, *changed: str) -> None:
        """After a write: what screens and caches must look at again."""
        with self._touching:
            self.touches = self.touches + Counter(changed)

    def stamp(self, *watched: str) -> int:
        """Rises whenever one of the topics is touched."""
        return sum(self.touches[topic] for topic in (topics.EVERYTHING, *watched))

    @property
    def seq(self) -> int:
        """The newest record's place in the order of writing."""
        return int(self.meta.get("seq", 0))

    @property
    def person(self) -> str:
        """What the team calls this machine's person; empty while it is in none."""
        return str(self.meta.get("team_person", ""))

    @property
    def letter(self) -> str:
        """This machine's, if it has ever been in a team."""
        return str(self.meta.get("team_letter", ""))

    def last_number(self, kind: Kind) -> int:
        return int(self.meta.get(f"last_{kind}", 0))

    def set_meta(self, **values: object) -> None:
        self.db.write("MATCH (m:Meta) SET m += $values", values=values)
        self.meta |= values

    def name_of(self, role_id: str) -> str:
        return role.name if (role := self.roles.get(role_id)) else ""

    def record(self, values: list[Any], patch: str | None = None) -> Record:
        given: dict[str, Any] = dict(zip(_READ[None], values, strict=True), patch=patch)
        kind = refs.kind_of(given["ref"])
        assert kind, "every stored ref has a kind"
        return self._made(TYPES[kind], ((name, given.get(name)) for name in DEFAULTS[kind]))

    def typed(self, kind: type[AnyKind], values: list[Any], **more: object) -> AnyKind:
        return self._made(kind, (*zip(_READ[kind.kind], values, strict=True), *more.items()))

    def records(self, match: str, tail: str = "", /, **parameters: object) -> list[Record]:
        """The records that the query's first part binds to `n`; `tail` may order and limit."""
        rows = self.db.read(f"{match} WITH DISTINCT n {tail} RETURN {columns()}", **parameters)
        return [self.record(row[0]) for row in rows]

    def read(
        self, kind: type[AnyKind], match: str, tail: str = "", /, **parameters: object
    ) -> list[AnyKind]:
        """Like `records`, for a query that finds one kind."""
        query = f"{match} WITH DISTINCT n {tail} RETURN {columns(kind.kind)}"
        return [self.typed(kind, row[0]) for row in self.db.read(query, **parameters)]

    def edits(self, match: str, /, *, patches: bool = True, **parameters: object) -> list[Edit]:
        """The edits that the query binds to `n`, in its order, with their patches."""
        query = f"{match} RETURN {columns('edit')}, {'n.patch' if patches else 'null'}"
        rows = self.db.read(query, **parameters)
        return [self.typed(Edit, values, patch=patch) for values, patch in rows]

    def _made(self, kind: Callable[..., AnyKind], values: Iterable[tuple[str, Any]]) -> AnyKind:
        given: dict[str, Any] = {
            name: tuple(v) if type(v) is list else v for name, v in values if v is not None
        }
        role, to = self.name_of(given.get("author", "")), self.name_of(given.get("recipient", ""))
        return kind(role=role, to=to, **given)
