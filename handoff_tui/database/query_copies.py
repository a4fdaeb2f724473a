"""FalkorDB copies slow queries to a log, and by default all to a stream, seconds later."""

import contextlib
import time
from typing import Any

import redis

_ARRIVAL_SECONDS = 5


def clear_query_copies(connection: Any, graph: Any) -> bool:
    """Returns False if this user may not empty the stream."""
    with contextlib.suppress(redis.ResponseError):  # a shared server may not allow it
        graph.slowlog_reset()
    with contextlib.suppress(redis.ResponseError):  # nor say, and then it is taken to be on
        if not connection.execute_command("GRAPH.CONFIG", "GET", "CMD_INFO")[1]:
            return True
    stream, last = f"telemetry{{{graph.name}}}", f"RETURN {time.time_ns()}"
    try:
        graph.ro_query(last)
        deadline = time.monotonic() + _ARRIVAL_SECONDS
        while last not in str(connection.xrevrange(stream, count=200)):
            if time.monotonic() > deadline:
                break
            time.sleep(0.1)
        connection.xtrim(stream, 0, approximate=False)
    except redis.ResponseError:
        return False
    return True


def remedy(graph: str) -> str:
    return (
        "The server copies queries to a stream that this user may not empty, so the text may still "
        f"be there. Have its administrator run XTRIM telemetry{{{graph}}} MAXLEN 0."
    )
