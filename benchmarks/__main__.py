"""`python -m benchmarks [PART...]` prints the table of speed and memory. Keep the machine quiet."""

import sys

from benchmarks import (
    against_hcom,
    against_release,
    big_graph,
    hooks,
    long_history,
    many_passages,
    other_clients,
    screen,
    team,
    why_speed,
)
from benchmarks.scratch import scratch_world
from benchmarks.table import HEADER


def large():
    """All that needs a million edges, since writing them takes minutes."""
    with scratch_world() as world:
        edges = big_graph.fill(world, 1_000_000)
        yield hooks.restart(world, edges)
        hooks.settle(world)
        yield screen.first_frame(world, edges)
        yield screen.scrolling(world)
        yield from hooks.against_small(world, edges)


PARTS = {
    "hcom": against_hcom.compare,
    "launch": against_hcom.first_request,
    "import": against_release.importing,
    "clients": other_clients.compare,
    "prompt": hooks.prompt,
    "passages": many_passages.measure,
    "memory": hooks.memory,
    "shell": hooks.shell_command,
    "why": why_speed.line,
    "edit": long_history.edit,
    "idle": screen.idle,
    "diff": screen.diff,
    "keys": screen.keys,
    "team": team.prompt_and_latency,
    "hubs": team.many_hubs,
    "joining": team.joining,
    "cuts": team.faults,
    "large": large,
}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"There is no part {unknown.pop()!r}. Pick from {', '.join(PARTS)}.")
print(HEADER)
for part in sys.argv[1:] or PARTS:
    for row in PARTS[part]():
        print(row, flush=True)
