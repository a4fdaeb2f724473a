"""Graph algorithms on a part of the graph.

`algo.*` runs on whole labels, and a slow read holds up writes to its graph. So the part is copied,
as numbers alone, to a scratch graph that no hook waits for.
"""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import redis

from handoff_tui.database.connection import Database

T = TypeVar("T", bound=Hashable)

_AT_ONCE = 2_000
_ON_ALL = "{nodeLabels: ['N'], relationshipTypes: ['E']}"
_scratch = threading.Lock()


def components(db: Database, edges: Iterable[tuple[T, T]]) -> list[set[T]]:
    call = f"algo.WCC({_ON_ALL}) YIELD node, componentId AS value"
    return _groups(_run(db, edges, call))


def communities(db: Database, edges: Iterable[tuple[T, T]]) -> list[set[T]]:
    """Each node also votes for itself: without that, two neighbours swap labels for ever."""
    pairs = list(edges)
    loops = [(node, node) for pair in pairs for node in pair]
    call = f"algo.labelPropagation({_ON_ALL}) YIELD node, communityId AS value"
    return _groups(_run(db, pairs + loops, call))


def ranks(db: Database, edges: Iterable[tuple[T, T]]) -> dict[T, float]:
    return _run(db, edges, "algo.pageRank('N', 'E') YIELD node, score AS value")


def _run(db: Database, edges: Iterable[tuple[T, T]], call: str) -> dict[T, Any]:
    distinct = list(dict.fromkeys(edges))
    nodes = list(dict.fromkeys(node for edge in distinct for node in edge))
    if not nodes:
        return {}
    numbers = {node: number for number, node in enumerate(nodes)}
    pairs = [[numbers[start], numbers[end]] for start, end in distinct]
    graph = type(db.graph)(db.graph.client, f"{db.graph.name}_scratch")
    with _scratch:
        with contextlib.suppress(redis.ResponseError):
            graph.delete()  # left by a hub that was killed
        try:
            # In a new graph, ids count up from 0.
            graph.query("UNWIND range(1, $count) AS _ CREATE (:N)", {"count": len(nodes)})
            for start in range(0, len(pairs), _AT_ONCE):
                graph.query(
                    "UNWIND $pairs AS pair WITH pair[0] AS i, pair[1] AS j "
                    "MATCH (a) WHERE id(a) = i WITH a, j MATCH (b) WHERE id(b) = j "
                    "CREATE (a)-[:E]->(b)",
                    {"pairs": pairs[start : start + _AT_ONCE]},
                )
            rows = graph.ro_query(f"CALL {call} RETURN id(node), value").result_set
        finally:
            with contextlib.suppress(redis.RedisError):
                graph.delete()
    return {nodes[number]: value for number, value in rows}


def _groups(labels: dict[T, Any]) -> list[set[T]]:
    groups: defaultdict[Any, set[T]] = defaultdict(set)
    for node, label in labels.items():
        groups[label].add(node)
    return list(groups.values())
