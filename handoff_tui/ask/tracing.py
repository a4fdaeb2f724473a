"""The Cypher behind a page, ready to run again."""

import json
import re
from collections.abc import Callable
from typing import Any

from handoff_tui.database.connection import TRACE

_WIDENED = ("start", "end")

_COLUMNS = re.compile(r"\[n\.`id`, [^]]*\]")


def queries_of(work: Callable[[], object]) -> list[str]:
    trace: list[tuple[str, dict[str, Any]]] = []
    token = TRACE.set(trace)
    try:
        work()
    finally:
        TRACE.reset(token)
    # A read that looked ever further back in time is shown once, over the whole stretch.
    merged: dict[str, dict[str, Any]] = {}
    for cypher, given in trace:
        if all(bound in given for bound in _WIDENED):
            first = merged.setdefault(cypher, dict(given))
            first["start"] = min(first["start"], given["start"])
            first["end"] = max(first["end"], given["end"])
        elif [] not in given.values():
            merged[_filled(cypher, given)] = {}
    return [_filled(cypher, given) for cypher, given in merged.items()]


def _filled(cypher: str, parameters: dict[str, Any]) -> str:
    def literal(found: re.Match[str]) -> str:
        known = found[1] in parameters
        return json.dumps(parameters[found[1]], ensure_ascii=False) if known else found[0]

    return re.sub(r"\$(\w+)", literal, _COLUMNS.sub("n.ref, n.text", cypher))
