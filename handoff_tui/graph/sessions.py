"""Storing roles and sessions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from handoff_tui.events import State
from handoff_tui.graph import deleting
from handoff_tui.graph.store import Role, Store
from handoff_tui.protocol import topics


@dataclass
class Session:
    """Lists here are replaced, never changed, so that a shallow copy shows what to save."""

    id: str
    role: str
    """The role's id."""
    started_at: int
    client: str = "claude-code"
    state: State = "idle"
    state_at: int = 0
    detail: str = ""
    """What it waits for, or why it paused or ended."""
    last_at: int = 0
    ended_at: int | None = None
    title: str = ""
    worktree: str = ""
    branch: str = ""
    pane: str = ""
    tmux_socket: str = ""
    transcript: str = ""
    pid: int = 0
    pid_started: float = 0.0
    """Tells the client from a later process with its pid; 0 if the process was never seen."""
    headless: bool = False
    scripted: bool = False
    imported: bool = False
    in_turn: bool = False
    turn: str = ""
    request: str = ""
    """The request that it is working on."""
    intent: str = ""
    """The last request that a machine did not make."""
    doing: str = ""
    agents: list[list[str]] = field(default_factory=list)
    """Pairs of a recent subagent and the request that started it."""
    epoch: int = 0
    cursor: int = 0
    """The `seq` up to which news has been told or counted."""
    unconfirmed: list[str] = field(default_factory=list)
    """Briefings that an interrupt would still withdraw from its context."""
    wakes: int = 0
    reminded_at: int = 0
    reminded_turn: str = ""
    unheard_turns: list[str] = field(default_factory=list)
    """Recent turns whose prompt no hook reported in time."""
    rewound: list[str] = field(default_factory=list)
    """Recent requests that have left its context, with all that it wrote for them."""
    company: list[str] = field(default_factory=list)
    """The roles that it knows to be in its checkout."""
    seen: str = ""
    """The last request whose answer the person has looked at."""
    summary: str | None = None
    """The title that its client gave it."""
    person: str | None = None
    """Whose it is, if it ran on another machine."""
    unquoted: bool | None = None
    """It ran with passages turned off for itself, so none is ever cut from its words."""
    unnoted: bool | None = None
    """It ran with notes turned off for itself, so no model ever reads it."""
    compacted_at: int | None = None


_FIELDS = [f.name for f in fields(Session)]


def save_role(store: Store, role: Role) -> None:
    store.db.write("MERGE (r:Role {id: $role.id}) SET r += $role", role=asdict(role))
    renamed = store.name_of(role.id) not in ("", role.name)
    store.roles = store.roles | {role.id: role}  # a new dict: other threads iterate the old one
    store.touch(topics.EVERYTHING if renamed else topics.ROLES)


def merge_role(store: Store, unseen: Role, into: Role) -> None:
    """Pass on what waited for a name that a role has now taken."""
    ids = {"old": unseen.id, "new": into.id}
    for kind in ("TO", "FOR"):
        store.db.write(
            f"MATCH (n)-[e:{kind}]->(:Role {{id: $old}}), (r:Role {{id: $new}}) "
            f"CREATE (n)-[moved:{kind}]->(r) SET moved = properties(e), n.recipient = $new "
            "DELETE e",
            **ids,
        )
    store.db.write(f"MATCH (r:Role {{id: $old}}) {deleting.nodes(r='Role')}", **ids)
    store.roles = {key: role for key, role in store.roles.items() if key != unseen.id}


def create(store: Store, session: Session, continues: str = "") -> None:
    """Store a session, or move a stored one to its present role."""
    store.db.write(
        "MATCH (r:Role {id: $values.role}) MERGE (s:Session {id: $values.id}) SET s += $values "
        "MERGE (r)-[:RAN]->(s) WITH r, s OPTIONAL MATCH (other:Role)-[ran:RAN]->(s) "
        "WHERE other <> r DELETE ran WITH DISTINCT s "
        "MATCH (before:Session {id: $continues}) MERGE (s)-[:CONTINUES]->(before)",
        values=values_of(session),
        continues=continues,
    )
    store.touch(topics.ROLES)


def update(store: Store, session: str, changes: dict[str, Any]) -> None:
    store.db.write("MATCH (s:Session {id: $id}) SET s += $changes", id=session, changes=changes)
    if "ended_at" in changes:
        store.touch(topics.ROLES)


def values_of(session: Session) -> dict[str, Any]:
    return {name: getattr(session, name) for name in _FIELDS}


def find(store: Store, session: str) -> Session | None:
    return next(iter(_sessions(store, "MATCH (s:Session {id: $id})", id=session)), None)


def by_ids(store: Store, ids: Sequence[str]) -> list[Session]:
    return _sessions(store, "UNWIND $ids AS id MATCH (s:Session {id: id})", ids=list(ids))


def live(store: Store) -> list[Session]:
    states = ["working", "idle", "waiting", "paused"]
    return _sessions(store, "UNWIND $all AS state MATCH (s:Session {state: state})", all=states)


def latest_of(store: Store, role: str) -> Session | None:
    match = "MATCH (:Role {id: $role})-[:RAN]->(s) WITH s ORDER BY s.last_at DESC LIMIT 1"
    return next(iter(_sessions(store, match, role=role)), None)


def last_of_named_roles(store: Store) -> list[Session]:
    """The latest session of each role that somebody named and hooks have seen, newest first."""
    match = (
        "MATCH (r:Role)-[:RAN]->(s) WHERE r.named AND NOT s.imported "
        "WITH r, s ORDER BY s.last_at DESC WITH r, collect(s)[0] AS s "
        "WITH s ORDER BY s.last_at DESC LIMIT 100"
    )
    return _sessions(store, match)


def latest_with_work(store: Store, role: str) -> Session | None:
    match = (
        "MATCH (:Role {id: $role})-[:RAN]->(s) WHERE s.intent <> '' AND NOT s.imported "
        "WITH s ORDER BY s.last_at DESC LIMIT 1"
    )
    return next(iter(_sessions(store, match, role=role)), None)


def latest_successor(store: Store, session: str) -> Session | None:
    """What a session has become through `/clear`."""
    match = (
        "MATCH (first:Session {id: $id})<-[:CONTINUES*]-(s) WHERE s.role = first.role "
        "WITH s ORDER BY s.started_at DESC LIMIT 1"
    )
    return next(iter(_sessions(store, match, id=session)), None)


def just_cleared(store: Store, since: int) -> list[Session]:
    match = (
        "MATCH (s:Session {state: 'ended'}) WHERE s.detail = 'clear' AND s.ended_at >= $since "
        "AND NOT (s)<-[:CONTINUES]-() WITH s ORDER BY s.ended_at DESC"
    )
    return _sessions(store, match, since=since)


def files_seen(store: Store, session: str) -> set[str]:
    requests = "MATCH (:Session {id: $id})-[:RECEIVED]->(r)"
    rows = store.db.read(
        f"{requests}-[:READ]->(f) RETURN f.path AS path "
        f"UNION {requests}-[:CAUSED]->(e) RETURN e.path AS path",
        id=session,
    )
    return {row[0] for row in rows}


def _sessions(store: Store, match: str, /, **parameters: object) -> list[Session]:
    rows = store.db.read(f"{match} RETURN properties(s)", **parameters)
    return [Session(**{k: v for k, v in row[0].items() if k in _FIELDS}) for row in rows]
