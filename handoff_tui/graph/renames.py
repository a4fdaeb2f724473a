"""Files' earlier and later names."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache

from handoff_tui.events import FAR_FUTURE
from handoff_tui.graph import erasing
from handoff_tui.graph.store import Store

_TOPIC = "rename"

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


def later(store: Store, path: str) -> list[str]:
    """What the file has been called since, on any branch. The furthest comes first."""
    found, latest = [path], [path]
    query = "UNWIND $paths AS path MATCH (:File {path: path})-[:RENAMED_TO]->(f) RETURN f.path"
    while latest and _renamed(store, store.stamp(_TOPIC)):
        latest = sorted({new for (new,) in store.db.read(query, paths=latest)} - set(found))
        found += latest
    return found[:0:-1]


def name_in(store: Store, root: str, path: str) -> str:
    """What the file is called in that checkout; its own path if it has none of its names."""
    names = [] if os.path.exists(os.path.join(root, path)) else later(store, path)
    return next((name for name in names if os.path.isfile(os.path.join(root, name))), path)


@lru_cache(maxsize=1)
def _renamed(store: Store, stamp: int) -> set[str]:
    """Few files have had another name, and hooks should not ask about all the rest."""
    query = "MATCH (:File)-[:RENAMED_TO]->(f) RETURN DISTINCT f.path"
    return {row[0] for row in store.db.read(query)}
