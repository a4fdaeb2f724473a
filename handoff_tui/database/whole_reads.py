"""Reading past a server's limit on rows. FalkorDB cuts a result there and says nothing."""

import re
from collections.abc import Callable, Mapping
from typing import Any

Rows = list[list[Any]]

_UNION = re.compile(r" UNION( ALL)? ")
_LIMIT = re.compile(r" LIMIT (\d+|\$\w+)\s*$")


def read_whole(
    run: Callable[[str], Rows], cypher: str, parameters: Mapping[str, Any], most: int
) -> Rows:
    """For one of handoff's own queries, on a server that gives at most so many rows at a time."""
    parts = _UNION.split(cypher)
    rows = [row for part in parts[::2] for row in _paged(run, part, parameters, most)]
    return list({repr(row): row for row in rows}.values()) if None in parts else rows


def _paged(
    run: Callable[[str], Rows], cypher: str, parameters: Mapping[str, Any], most: int
) -> Rows:
    wanted = 2**53
    if limit := _LIMIT.search(cypher):
        cypher = cypher[: limit.start()]
        wanted = int(parameters[limit[1][1:]] if limit[1][0] == "$" else limit[1])
    rows: Rows = []
    while size := min(most, wanted - len(rows)):
        rows += (page := run(f"{cypher} SKIP {len(rows)} LIMIT {size}"))
        if len(page) < size:
            break
    return rows
