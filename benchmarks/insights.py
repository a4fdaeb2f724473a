"""Do insights hold up hooks in a large graph? `python -m benchmarks.insights [EDGES]`."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import big_graph
from benchmarks.scratch import scratch_world
from benchmarks.table import HEADER, Row, median_ms
from handoff_tui.graph import insight_reads
from tests.support.graph import opened_store

_DEADLINE_MS = 500
_PAIRS = (("role-1", big_graph.path(7)), ("r1", "d9"), (big_graph.path(1), big_graph.path(2)))


def timed(action, *arguments, **parameters):
    started = time.perf_counter()
    action(*arguments, **parameters)
    return time.perf_counter() - started


def measure(edges):
    with scratch_world() as world:
        real = big_graph.fill(world, edges)
        with opened_store(world) as store:  # the part that insights read is linked to entities
            store.set_meta(knowledge_seq=max(store.seq - insight_reads.RECENT, 0))
        session = world.session("frontend")
        world.hub.call("search", query="cart")  # loads the embedding model

        def hook():
            time.sleep(0.02)
            return timed(session.prompt, "Round the tax on refunds")

        def ask():
            whole = timed(world.hub.call, "insights")
            return whole, max(timed(world.hub.call, "insights", between=p) for p in _PAIRS)

        linking = [hook()]
        while world.query("MATCH (m:Meta) RETURN m.seq - m.knowledge_seq")[0][0] > 200:
            linking += [hook() for _ in range(10)]
        quiet = [hook() for _ in range(60)][20:]
        with ThreadPoolExecutor() as pool:
            asking, busy = pool.submit(ask), [hook()]
            while not asking.done():
                busy.append(hook())
        return real, *asking.result(), quiet, busy, linking


def main():
    edges = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    few, base, *_ = measure(edges // 10)
    many, whole, path, quiet, busy, linking = measure(edges)
    usual, during = median_ms(quiet), median_ms(busy)
    print(HEADER)
    for row in (
        Row(
            f"Insights, {many:,} edges against {few:,}",
            f"{whole:.1f} s, {base:.1f} s",
            whole / base,
            2,
        ),
        Row("Slowest of three connections", "", path * 1000, 2_000, "ms"),
        Row(
            "Median prompt hook meanwhile", f"{during:.0f} ms, else {usual:.0f}", during / usual, 2
        ),
        Row(
            "Slowest prompt hook meanwhile", f"of {len(busy)}", max(busy) * 1000, _DEADLINE_MS, "ms"
        ),
        Row(
            "Median prompt hook while entities are linked",
            f"{median_ms(linking):.0f} ms, of {len(linking)}",
            median_ms(linking) / usual,
            2,
        ),
    ):
        print(row)


if __name__ == "__main__":
    main()
