"""Writing what search reads: each record's terms and vector, and each session's gist.

Two cursors on `Meta` say how far terms and vectors have got. A record that changes later is
marked `stale`.
"""

from dataclasses import dataclass, field
from typing import Any

import redis

from handoff_tui.graph import schema, search_schema
from handoff_tui.graph.store import Store, columns
from handoff_tui.records import Record

PLACES_PER_SESSION = 1 << 24
"""A record's `place` is its gist's number times this, plus its position among the prompts."""

_STAMP = "size(n.text) + size(coalesce(n.outcome, '')) + size(coalesce(n.resolution, ''))"
_SOURCE = f"RETURN {columns()}, left(n.patch, $patch), n.place, {_STAMP} ORDER BY n.seq"
_PATCH_CHARACTERS = 12_000


@dataclass(frozen=True)
class Source:
    record: Record
    place: int | None
    stamp: int
    """Changes when the record's words do."""


@dataclass
class Gist:
    """What one session is about as a whole."""

    session: str
    number: int
    size: int = 0
    prompts: int = 0
    files: list[int] = field(default_factory=list)
    """Checksums of the paths that its vector already holds."""
    vector: list[float] | None = None


def window(store: Store, after: int, through: int, patch: int = _PATCH_CHARACTERS) -> list[Source]:
    match = "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $through"
    return _sources(store, match, after=after, through=through, patch=patch)


def stale(store: Store, limit: int) -> list[Source]:
    return _sources(store, "MATCH (n:Record {stale: true}) WITH n LIMIT $limit", limit=limit)


def gists(store: Store, sessions: set[str]) -> dict[str, Gist]:
    rows = store.db.read(
        "UNWIND $sessions AS session MATCH (g:Gist {session: session}) "
        "RETURN g.session, g.number, g.size, g.prompts, g.files, g.vector",
        sessions=list(sessions),
    )
    return {row[0]: Gist(*row) for row in rows}


def write_terms(
    store: Store, rows: list[dict[str, Any]], changed: list[Gist], cursors: dict[str, int]
) -> None:
    """Each row has a record's `seq`, its `stamp` when read, and the `values` to set."""
    store.db.write(
        "MATCH (m:Meta) SET m += $cursors FOREACH (gist IN $gists | "
        "MERGE (g:Gist {session: gist.session}) SET g += gist) "
        "WITH m UNWIND $rows AS row MATCH (n:Record {seq: row.seq}) "
        f"SET n += row.values, n.stale = CASE WHEN {_STAMP} = row.stamp THEN null ELSE true END",
        rows=rows,
        gists=[{k: v for k, v in vars(gist).items() if k != "vector"} for gist in changed],
        cursors=cursors,
    )
    store.meta |= cursors


def write_vectors(
    store: Store, vectors: dict[int, list[float]], changed: list[Gist], cursors: dict[str, int]
) -> None:
    store.db.write(
        "MATCH (m:Meta) SET m += $cursors FOREACH (gist IN $gists | "
        "MERGE (g:Gist {session: gist[0]}) SET g.vector = vecf32(gist[1]), g.files = gist[2]) "
        "WITH m UNWIND $rows AS row MATCH (n:Record {seq: row[0]}) SET n.vector = vecf32(row[1])",
        rows=list(vectors.items()),
        gists=[[gist.session, gist.vector, gist.files] for gist in changed],
        cursors=cursors,
    )
    store.meta |= cursors


def change_model(store: Store, model: str, dim: int) -> None:
    """Drop every vector, since two models' vectors cannot be compared."""
    embedded = int(store.meta.get("embedded_seq", 0))
    for after in range(0, embedded, 200):
        store.db.write(
            "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $after + 200 SET n.vector = null",
            after=after,
        )
    store.db.write("MATCH (g:Gist) SET g.vector = null, g.files = []")
    if dim != store.meta.get("dim", search_schema.DEFAULT_DIM):
        try:
            store.db.write("DROP VECTOR INDEX FOR (n:Record) ON (n.vector)")
        except redis.ResponseError as error:
            if "no such index" not in str(error):  # else an earlier attempt got this far
                raise
        schema.create_index(store.db, search_schema.vector_index(dim))
        schema.await_indexes(store.db)
        store.db.rewrite_log()
    store.set_meta(embedding_model=model, dim=dim, embedded_seq=0)


def _sources(store: Store, match: str, /, **parameters: object) -> list[Source]:
    rows = store.db.read(f"{match} {_SOURCE}", **{"patch": _PATCH_CHARACTERS} | parameters)
    return [
        Source(store.record(values, patch), place, stamp) for values, patch, place, stamp in rows
    ]
