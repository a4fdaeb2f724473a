"""Files' earlier and later names."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from handoff_tui.events import FAR_FUTURE
from handoff_tui.graph import erasing
from handoff_tui.graph.store import Store

_TOPIC = "rename"
_SECOND = 1_000  # git keeps whole ones

UNDER_ANY_NAME = (
    "UNWIND $names AS name MATCH (:File {{path: name[0]}})<-[:{}]-(n) WITH n, name "
    "WHERE n.at < name[1] AND n.undone IS NULL AND (name[2] OR coalesce(n.op, '') <> 'delete')"
).format
"""Given a kind of edge, binds `n` to the records on a file. It takes `names`."""


def add(store: Store, renames: Sequence[tuple[str, str, int]]) -> None:
    """Each is the old path, the new one and the time. A file with no history is passed over."""
    for old, new, at in renames:  # one at a time, since one may lead on from another
        if store.db.write(
            "MATCH (old:File {path: $old}) OPTIONAL MATCH (gone:Forgotten {id: $mark}) "
            "WITH old, gone WHERE gone IS NULL MERGE (new:File {path: $new}) "
            "MERGE (old)-[r:RENAMED_TO]->(new) ON CREATE SET r.at = $at RETURN 1",
            old=old,
            new=new,
            mark=erasing.file_mark(new),
            at=at,
        ):
            store.touch(_TOPIC)


def names(store: Store, paths: Iterable[str], until: int = FAR_FUTURE) -> list[list[object]]:
    """For `UNDER_ANY_NAME`: each name, until when it was this file's, and whether it still is."""
    own = list(paths)
    earlier = ([path, min(end, until), False] for path, end in former(store, own).items())
    return [*([path, until, True] for path in own), *earlier]


def former(store: Store, paths: Iterable[str]) -> dict[str, int]:
    """The earlier paths of the files, each with the time at which another file took it, if any."""
    found: dict[str, int] = {}
    latest = own = set(paths)
    while latest := latest & _renamed(store, store.stamp(_TOPIC)):
        rows = store.db.read(
            "UNWIND $paths AS path MATCH (:File {path: path})<-[r:RENAMED_TO]-(old) "
            "OPTIONAL MATCH (old)<-[:TOUCHED]-(e) WHERE e.op = 'create' AND e.at > r.at "
            "RETURN old.path, min(e.at)",
            paths=list(latest),
        )
        latest = {path for path, _ in rows} - own - found.keys()
        found |= {path: until or FAR_FUTURE for path, until in rows if path in latest}
    return found


def later(store: Store, path: str, since: int = 0) -> list[str]:
    """What the file has been called since, the latest first."""
    chain = [path]
    query = (
        "MATCH (:File {path: $path})-[r:RENAMED_TO]->(new) WHERE r.at >= $since "
        "RETURN new.path ORDER BY r.at DESC"
    )
    since -= _SECOND
    while _renamed(store, store.stamp(_TOPIC)):
        rows = store.db.read(query, path=chain[-1], since=since)
        if not rows or rows[0][0] in chain:
            break
        chain.append(rows[0][0])
    return chain[:0:-1]


@lru_cache(maxsize=1)
def _renamed(store: Store, stamp: int) -> set[str]:
    """Few files have had another name, and hooks should not ask about all the rest."""
    return {row[0] for row in store.db.read("MATCH ()-[:RENAMED_TO]->(f) RETURN DISTINCT f.path")}
