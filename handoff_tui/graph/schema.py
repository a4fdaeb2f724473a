"""The graph's indexes and version, and the ordered migrations between versions."""

import time
from collections.abc import Callable

import redis

from handoff_tui.database.connection import Database
from handoff_tui.errors import HandoffError
from handoff_tui.graph import search_schema

# A label needs its index before its first write, or concurrent MERGEs make duplicates.
# `Record` comes after the five kinds, so that `labels(n)[0]` is the kind.
RANGE_INDEXES = {
    "Meta": ("project_id",),
    "Role": ("id", "name"),
    "Session": ("id", "state"),
    "Request": ("id", "seq", "unread", "turn"),
    "Edit": ("id", "seq"),
    "Decision": ("id", "seq", "kind", "session"),
    "Need": ("id", "seq", "status"),
    "Message": ("id", "seq", "status"),
    "Record": ("id", "ref", "seq", "at"),
    "File": ("path",),
    "Entity": ("id", "keys", "stems", "spoken"),
    "Briefing": ("id", "at"),
    "Forgotten": ("id",),
}
_INDEXES_OF_FORMAT_2 = (
    ("Record", "branch"),
    ("Record", "dropped_at"),
    ("Record", "serial"),
    ("Record", "owes"),
    ("Decision", "request"),
    ("Commit", "sha"),
    ("Branch", "name"),
    ("Passage", "id"),
    ("Passage", "number"),
    ("Passage", "valid_to"),
    ("Request", "uncut"),
)


def _create_indexes(db: Database) -> None:
    for label, properties in RANGE_INDEXES.items():
        for name in properties:
            create_index(db, f"CREATE INDEX FOR (n:{label}) ON (n.{name})")
    for statement in search_schema.INDEXES:
        create_index(db, statement)


def _to_format_2(db: Database) -> None:
    for label, name in _INDEXES_OF_FORMAT_2:
        create_index(db, f"CREATE INDEX FOR (n:{label}) ON (n.{name})")
    await_indexes(db)
    # Transcripts have more for passages than was stored, but may also have what was forgotten.
    db.write(
        "MATCH (m:Meta) OPTIONAL MATCH (f:Forgotten) WITH m, count(f) AS marks WHERE marks = 0 "
        "MATCH (s:Session) WITH m, max(s.started_at) AS last SET m.unheard_before = last + 1"
    )
    # A decision or need was made on the branch of its request's edits.
    db.write(
        "MATCH (n)<-[:LED_TO|RAISED]-(r:Request) WHERE n.branch IS NULL "
        "AND coalesce(n.kind, '') <> 'convention' WITH n, r MATCH (r)-[:CAUSED]->(e) "
        "WITH n, collect(DISTINCT e.branch) AS names WHERE size(names) = 1 SET n.branch = names[0]"
    )
    db.write(
        "MATCH (e:Edit) WHERE e.imported IS NULL AND e.branch IS NOT NULL "
        "WITH DISTINCT e.branch AS name MERGE (b:Branch {name: name}) "
        "ON CREATE SET b.tip = '', b.landed = ''"
    )


MIGRATIONS: list[Callable[[Database], None]] = [_create_indexes, _to_format_2]
"""Step N takes the graph from version N to N + 1. A step may be cut short and run again."""


def migrate(db: Database, project_id: str) -> None:
    version = stored_version(db)
    if version > len(MIGRATIONS):
        raise HandoffError(
            f"This project's data is in format {version}, from a newer handoff; this one reads up "
            f"to {len(MIGRATIONS)}. Nothing was changed. Upgrade: `uv tool upgrade handoff-tui`."
        )
    for done, step in enumerate(MIGRATIONS[version:], start=version + 1):
        step(db)
        db.write(
            "MERGE (m:Meta) ON CREATE SET m.project_id = $project SET m.schema_version = $done",
            project=project_id,
            done=done,
        )
    await_indexes(db)
    if version < len(MIGRATIONS):
        db.rewrite_log()  # an index that is only in the log is rebuilt while the server answers


def stored_version(db: Database) -> int:
    try:
        rows = db.read("MATCH (m:Meta) RETURN m.schema_version")
    except redis.ResponseError as error:
        if "unknown command" in str(error):
            raise HandoffError(
                "The server at HANDOFF_DB_URL is Redis without FalkorDB. "
                "Use the docker-compose.yml in handoff's repository."
            ) from error
        if "empty key" not in str(error):
            raise
        return 0
    return int(rows[0][0]) if rows else 0


def create_index(db: Database, statement: str) -> None:
    try:
        db.write(statement)
    except redis.ResponseError as error:
        if "already indexed" not in str(error):
            raise


def is_current(db: Database) -> bool:
    return stored_version(db) == len(MIGRATIONS)


def await_indexes(db: Database) -> None:
    while not are_built(db):
        time.sleep(0.01)


def are_built(db: Database) -> bool:
    return all(
        s == "OPERATIONAL" for (s,) in db.read("CALL db.indexes() YIELD status RETURN status")
    )


def has_search_indexes(db: Database) -> bool:
    rows = db.read("CALL db.indexes() YIELD label, properties RETURN label, properties")
    indexed = {name for label, names in rows if label == "Record" for name in names}
    return indexed >= {"terms", "details", "vector"}
