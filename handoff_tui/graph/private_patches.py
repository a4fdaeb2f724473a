"""Finding and blanking the stored patches of files whose text must not be kept."""

from collections.abc import Iterator, Sequence

from handoff_tui.graph.erasing import Doomed
from handoff_tui.graph.store import Store

_AT_ONCE = 500
_OF_PATHS = "UNWIND $paths AS path MATCH (:File {path: path})<-[:TOUCHED]-(e) WITH e WHERE "


def edited_paths(store: Store) -> list[str]:
    query = "MATCH (f:File) WHERE indegree(f, 'TOUCHED') > 0 RETURN f.path"
    return [path for (path,) in store.db.read(query)]


def with_text(store: Store, paths: Sequence[str]) -> Iterator[tuple[Doomed, str, str]]:
    """Each edit of these files that has a patch, with its path and its worktree."""
    query = (
        f"{_OF_PATHS} e.patch <> '' "
        "RETURN e.id, e.ref, coalesce(e.session, ''), e.path, coalesce(e.worktree, '')"
    )
    for start in range(0, len(paths), _AT_ONCE):
        for row in store.db.read(query, paths=list(paths[start : start + _AT_ONCE])):
            yield Doomed(*row[:3]), row[3], row[4]


def created_by_shell(store: Store, paths: Sequence[str]) -> Iterator[list[str]]:
    """The path and patch of each edit by which a command made one of these files."""
    query = (
        f"{_OF_PATHS} e.op = 'create' AND (e.inferred OR e.tool = 'Bash') RETURN e.path, e.patch"
    )
    for start in range(0, len(paths), _AT_ONCE):
        yield from store.db.read(query, paths=list(paths[start : start + _AT_ONCE]))


def blank(store: Store, ids: Sequence[str]) -> None:
    store.db.write(
        "UNWIND $ids AS id MATCH (n:Edit {id: id}) SET n.patch = '', "
        "n.terms = null, n.details = null, n.vector = null, n.stale = true",
        ids=list(ids),
    )
