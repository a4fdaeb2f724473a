"""The commits that hold recorded edits, and the edits that a commit or a file may hold."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from handoff_tui.events import FAR_FUTURE, derive_id
from handoff_tui.graph import renames, writes
from handoff_tui.graph.store import Store
from handoff_tui.records import Edit

_EDITS = renames.UNDER_ANY_NAME("TOUCHED")
_WINDOW = 2_000  # a long read would hold up the next write, and with it a hook


class Tie(NamedTuple):
    sha: str
    subject: str
    at: int
    edits: list[str]


def tie(store: Store, ties: Sequence[Tie]) -> None:
    """The subjects must be redacted."""
    gone = writes.known_ids(store, [derive_id("commit", each.sha) for each in ties])
    rows = [t._replace(subject="") if derive_id("commit", t.sha) in gone else t for t in ties]
    store.db.write(
        "UNWIND $rows AS row UNWIND row[3] AS id MATCH (e:Edit {id: id}) "
        "WITH row, collect(e) AS edits MERGE (c:Commit {sha: row[0]}) "
        "ON CREATE SET c.subject = row[1], c.at = row[2] "
        "WITH c, edits UNWIND edits AS e MERGE (c)-[:CONTAINS]->(e)",
        rows=list(map(list, rows)),
    )


def holding(store: Store, edits: Iterable[str]) -> set[str]:
    """The shas of the commits that contain any of the edits, whether or not git still has them."""
    match = "UNWIND $ids AS id MATCH (e:Edit {id: id}) WITH e MATCH (e)<-[:CONTAINS]-(c)"
    return {sha for (sha,) in store.db.read(f"{match} RETURN DISTINCT c.sha", ids=list(edits))}


def contained_in(store: Store, shas: Iterable[str]) -> list[Edit]:
    match = "UNWIND $shas AS sha MATCH (:Commit {sha: sha})-[:CONTAINS]->(n)"
    return store.read(Edit, match, "ORDER BY n.at DESC LIMIT 5000", shas=list(shas))


def held_by(store: Store, sha: str) -> list[Edit]:
    """The edits that one commit contains, newest first and with their patches."""
    match = "MATCH (:Commit {sha: $sha})-[:CONTAINS]->(n) WITH n ORDER BY n.at DESC, n.seq DESC"
    return store.edits(match, sha=sha)


def known_files(store: Store, paths: Iterable[str]) -> set[str]:
    query = "UNWIND $paths AS path MATCH (f:File {path: path}) RETURN path"
    return {path for (path,) in store.db.read(query, paths=list(paths))}


def edits_to(
    store: Store,
    paths: Iterable[str],
    limit: int,
    *,
    until: int = FAR_FUTURE,
    patches: bool = False,
) -> list[Edit]:
    """Newest first, under earlier names too."""
    return store.edits(
        f"{_EDITS} WITH n ORDER BY n.at DESC, n.seq DESC LIMIT $limit",
        names=renames.names(store, paths, until),
        limit=limit,
        patches=patches,
    )


def count_edits(store: Store, paths: Iterable[str]) -> int:
    return int(store.db.read(f"{_EDITS} RETURN count(n)", names=renames.names(store, paths))[0][0])


def has_edits_before(store: Store, at: int) -> bool:
    return bool(store.db.read("MATCH (e:Edit) WHERE e.at < $at RETURN 1 LIMIT 1", at=at))


def files_under(store: Store, folder: str) -> list[str]:
    """With no folder, all that are in the project."""
    rows = store.db.read(
        "MATCH (f:File) WITH f WHERE left(f.path, size($prefix)) = $prefix "
        "AND left(f.path, 1) <> '/' RETURN f.path",
        prefix=f"{folder}/" if folder else "",
    )
    return [row[0] for row in rows]


def earliest(store: Store, after: int, through: int) -> int:
    """When the oldest of the records with a `seq` in that span was made."""
    query = "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $until RETURN min(n.at)"
    return min(
        (at for (at,) in _by_windows(store, query, after, through) if at), default=FAR_FUTURE
    )


def first_edits(store: Store, after: int, through: int, shell_slack: int) -> dict[str, int]:
    """For the edits with a `seq` in that span: by path, the earliest time of a commit with one."""
    query = (
        "MATCH (e:Edit) WHERE e.seq > $after AND e.seq <= $until "
        f"RETURN e.path, min(e.at - CASE WHEN e.inferred THEN {shell_slack} ELSE 1000 END) AS at"
    )
    return dict(sorted(_by_windows(store, query, after, through), key=lambda row: -row[1]))


def _by_windows(store: Store, query: str, after: int, through: int) -> Iterator[Any]:
    for start in range(after, through, _WINDOW):
        yield from store.db.read(query, after=start, until=min(start + _WINDOW, through))
