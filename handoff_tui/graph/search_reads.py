"""The reads behind a search. Unless it is filtered, each costs the same in any size of graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from handoff_tui.graph.store import Store, columns
from handoff_tui.records import REF_LETTERS, Kind, Record

# One string for all rows: the client takes far longer to parse a row than the server to find it.
_CARD = "toString(ID(n)) + ' ' + toString(n.place) + ' ' + toString(n.length)"
# A node's own id is found thirty times faster than a value in an index.
_NODES = "UNWIND $nodes AS node MATCH (n) WHERE ID(n) = node WITH n WHERE n.place IS NOT NULL"
_MATCHING = "CALL db.idx.fulltext.queryNodes('Record', $query) YIELD node AS n WITH n"
_SCANNING = (
    "MATCH (n:Record) WITH n, n.terms + coalesce(n.details, '') AS words "
    "WITH n, [t IN split($query, ' ') | words CONTAINS (' ' + t + ' ')] AS has "
    "WHERE NOT false IN has WITH n"
)


@dataclass(frozen=True)
class Filter:
    kinds: tuple[Kind, ...] = ()
    author: str = ""
    since: int = 0
    until: int = 0
    paths: tuple[str, ...] = ()
    requests: tuple[str, ...] = ()
    """The requests that changed those paths."""

    def clause(self) -> str:
        tests = (
            (self.kinds, "left(n.ref, 1) IN $letters"),
            (self.author, "n.author = $author"),
            (self.since, "n.at >= $since"),
            (self.until, "n.at <= $until"),
            (
                self.paths,
                "(n.path IN $paths OR n.id IN $requests "
                "OR any(path IN coalesce(n.files, []) WHERE path IN $paths))",
            ),
        )
        # As one comparison, so that the planner does not fold parts of it into an index scan.
        wanted = " AND ".join(test for given, test in tests if given)
        return f"({wanted}) = true" if wanted else "true"

    def values(self) -> dict[str, Any]:
        return vars(self) | {"letters": [REF_LETTERS[kind] for kind in self.kinds]}


def _strength(term: str) -> str:
    """3 if the record's own text repeats the term, 2 if it has it, 1 if only its details do."""
    spaced = f"' ' + {term} + ' '"
    return (
        f"CASE WHEN n.terms CONTAINS ({spaced} + {term} + ' ') THEN '3' "
        f"WHEN n.terms CONTAINS ({spaced}) THEN '2' "
        f"WHEN n.details CONTAINS ({spaced}) THEN '1' ELSE '0' END"
    )


def matching(store: Store) -> str:
    """The start of a query that binds `n` to the records with all the terms of `$query`."""
    return _MATCHING if store.has_search_indexes else _SCANNING


def with_term(store: Store, term: str, only: Filter, limit: int) -> tuple[str, float]:
    """`node place length strength` of the first records that have the term, and their mean seq."""
    cards, mean = store.db.read(
        f"{matching(store)} WHERE {only.clause()} WITH n LIMIT $limit "
        f"RETURN {_joined(_strength('$query'))}, avg(n.seq)",
        query=term,
        limit=limit,
        **only.values(),
    )[0]
    return cards or "", mean or 0


def with_all(store: Store, terms: Sequence[str], only: Filter, limit: int) -> str:
    match = f"{matching(store)} WHERE {only.clause()} WITH n LIMIT $limit"
    return _cards(store, match, "'0'", only, query=" ".join(terms), limit=limit)


def nearest(store: Store, vector: list[float], only: Filter, limit: int) -> str:
    """`node place length distance` of the records closest in meaning."""
    if only == Filter() and store.has_search_indexes:
        match = (
            "CALL db.idx.vector.queryNodes('Record', 'vector', $limit, vecf32($vector)) "
            "YIELD node AS n, score"
        )
    else:  # the index cannot filter, and its nearest may all fail the filter
        label = only.kinds[0].title() if len(only.kinds) == 1 else "Record"
        match = (
            f"WITH vecf32($vector) AS wanted MATCH (n:{label}) WHERE {only.clause()} "
            "WITH n, vec.cosineDistance(n.vector, wanted) AS score WHERE score IS NOT NULL "
            "WITH n, score ORDER BY score LIMIT $limit"
        )
    return _cards(store, match, "toString(score)", only, vector=vector, limit=limit)


def at_places(store: Store, places: Sequence[int], only: Filter) -> str:
    match = (
        f"UNWIND $places AS place MATCH (n:Request {{place: place}}) WITH n WHERE {only.clause()}"
    )
    return _cards(store, match, "'0'", only, places=list(places))


def strengths(store: Store, nodes: Sequence[int], terms: Sequence[str]) -> str:
    """`node place length`, then the strength of each term."""
    each = f"string.join([term IN $terms | {_strength('term')}], ' ')"
    return _cards(store, _NODES, each, Filter(), nodes=list(nodes), terms=list(terms))


def gists(store: Store, numbers: Sequence[int], vector: list[float] | None) -> str:
    """`number size distance` of sessions as wholes; the distance is 1 where it is unknown."""
    rows = store.db.read(
        "WITH vecf32($vector) AS wanted UNWIND $numbers AS number MATCH (g:Gist {number: number}) "
        "RETURN string.join(collect(toString(number) + ' ' + toString(g.size) + ' ' + "
        "toString(coalesce(vec.cosineDistance(g.vector, wanted), 1))), ' ')",
        numbers=list(numbers),
        vector=vector,
    )
    return str(rows[0][0] or "")


def words_near(store: Store, query: str, length: int) -> list[str]:
    """The words of about that length in a few records that a fuzzy query finds."""
    if not store.has_search_indexes:
        return []
    rows = store.db.read(
        f"{_MATCHING} LIMIT 20 UNWIND split(n.terms + coalesce(n.details, ''), ' ') AS word "
        "WITH DISTINCT word WHERE abs(size(word) - $length) <= 2 "
        "RETURN string.join(collect(word), ' ')",
        query=query,
        length=length,
    )
    return str(rows[0][0] or "").split()


def records_at(store: Store, nodes: Sequence[int]) -> dict[int, Record]:
    rows = store.db.read(f"{_NODES} RETURN ID(n), {columns()}", nodes=list(nodes))
    return {node: store.record(values) for node, values in rows}


def linked(store: Store, seqs: Sequence[int], only: Filter) -> list[tuple[int, Record]]:
    """The decisions, needs, requests and replies one edge away from each record."""
    rows = store.db.read(
        "UNWIND $seqs AS seq MATCH (hit:Record {seq: seq}) WITH hit "
        "MATCH (hit)-[:LED_TO|RAISED|REPLIES_TO]->(n) "
        f"WHERE {only.clause()} RETURN hit.seq AS seq, {columns()} AS record LIMIT 40 "
        "UNION ALL UNWIND $seqs AS seq MATCH (hit:Record {seq: seq}) WITH hit "
        "MATCH (hit)<-[:CAUSED|LED_TO|REPLIES_TO]-(n) "
        f"WHERE {only.clause()} RETURN hit.seq AS seq, {columns()} AS record LIMIT 40",
        seqs=list(seqs),
        **only.values(),
    )
    return [(seq, store.record(values)) for seq, values in rows]


def admits(store: Store, only: Filter, record: Record) -> bool:
    match = f"MATCH (n:Record {{seq: $seq}}) WITH n WHERE {only.clause()} RETURN 1"
    return bool(store.db.read(match, seq=record.seq, **only.values()))


def paths_like(store: Store, path: str) -> list[str]:
    """The file itself, else the files in that folder or with that ending."""
    rows = store.db.read("MATCH (f:File {path: $path}) RETURN f.path", path=path) or store.db.read(
        "MATCH (f:File) WHERE f.path STARTS WITH ($path + '/') OR f.path ENDS WITH ('/' + $path) "
        "RETURN f.path ORDER BY f.path LIMIT 2000",
        path=path,
    )
    return [row[0] for row in rows]


def requests_that_changed(store: Store, paths: Sequence[str]) -> list[str]:
    rows = store.db.read(
        "UNWIND $paths AS path MATCH (:File {path: path})<-[:TOUCHED]-(e) "
        "WITH e.request AS request, max(e.seq) AS seq WHERE request IS NOT NULL "
        "RETURN request ORDER BY seq DESC LIMIT 2000",
        paths=list(paths),
    )
    return [row[0] for row in rows]


def _joined(last: str) -> str:
    return f"string.join(collect({_CARD} + ' ' + {last}), ' ')"


def _cards(store: Store, match: str, last: str, only: Filter, /, **parameters: object) -> str:
    query = f"{match} RETURN {_joined(last)}"
    return str(store.db.read(query, **only.values(), **parameters)[0][0] or "")
