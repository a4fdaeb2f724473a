"""The one guard for Cypher from a model or a person: read-only, and bounded in every way."""

import time
from dataclasses import dataclass
from typing import Any

import redis
from falkordb.query_result import QueryResult

from handoff_tui.ask import json_values, screening
from handoff_tui.ask.screening import Query, QueryError
from handoff_tui.ask.watched import Watch
from handoff_tui.database.connection import Database
from handoff_tui.settings import Settings
from handoff_tui.text import one_line

_BESIDE_HOOKS_SECONDS = 0.25


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[list[Any]]
    cut: bool
    """There were more rows than these."""
    ms: float

    @property
    def objects(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def run(db: Database, settings: Settings, typed: str) -> Result:
    query = screening.screen(typed)
    if "csv" in query.text.lower():
        plan(db, settings, typed)  # the database's own reading of it, which fetches nothing
    most = settings.cypher_rows
    text = screening.limited(query, most + 1)
    started = time.perf_counter()
    reply = _send(db, settings, query, "GRAPH.RO_QUERY", text)
    ms = (time.perf_counter() - started) * 1000
    if len(reply) < 3:  # only statistics
        return Result([], [], False, round(ms, 1))
    header, rows, statistics = reply
    result = QueryResult(db.graph, [header, rows[:most], statistics])
    columns = [name for _, name in result.header]
    return Result(
        columns,
        json_values.plain(result.result_set),
        len(rows) > most or db.is_row_limit(len(rows)),
        round(ms, 1),
    )


def plan(db: Database, settings: Settings, typed: str) -> list[str]:
    """Planning evaluates constant expressions, so it is watched like a query."""
    query = screening.screen(typed)
    steps: list[str] = _send(db, settings, query, "GRAPH.EXPLAIN", query.text)
    names = {step.partition("|")[0].strip().lower() for step in steps}
    if "load csv" in names:
        raise QueryError(screening.NO_LOAD_CSV)
    if names & {"create", "merge", "update", "delete", "foreach", "create index", "drop index"}:
        raise QueryError(screening.READ_ONLY)
    return steps


def _send(db: Database, settings: Settings, query: Query, command: str, text: str) -> Any:
    """A read holds back every write, so one that is not over at once moves to a copy."""

    def attempt(seconds: float, *, on_a_copy: bool) -> tuple[Any, str]:
        limits = ("--compact", "timeout", max(round(seconds * 1000), 1))
        rest = limits if command == "GRAPH.RO_QUERY" else ()
        reply = Watch(db, settings).send(command, db.graph.name, text, *rest, on_a_copy=on_a_copy)
        # An error that arises while rows are being made comes last in the reply.
        last = reply[-1] if isinstance(reply, list) and reply else reply
        return reply, str(last) if isinstance(last, redis.ResponseError) else ""

    seconds = settings.cypher_seconds
    if not db.server or db.recording_stopped():
        reply, said = attempt(seconds, on_a_copy=False)
    elif query.may_outrun_its_timeout:
        reply, said = attempt(seconds, on_a_copy=True)
    else:
        reply, said = attempt(min(seconds, _BESIDE_HOOKS_SECONDS), on_a_copy=False)
        if "timed out" in said:
            reply, said = attempt(seconds, on_a_copy=True)
    if not said:
        return reply
    if "timed out" in said:
        raise QueryError(
            f"Stopped: the query timed out after {settings.cypher_seconds:g} s. "
            "Narrow it, or bound its paths, as in [*..3]."
        )
    if "read-only" in said or query.looks_like_a_write:
        raise QueryError(screening.READ_ONLY)
    raise QueryError(
        f"FalkorDB cannot run this: {one_line(said.removeprefix('errMsg: '), 400)}\n"
        "`handoff cypher --guide` and the graph_guide tool show the schema and what differs here."
    )
