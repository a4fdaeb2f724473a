"""`python -m benchmarks [PART...]` prints the table of speed and memory. Keep the machine quiet."""

import sys

from benchmarks import against_hcom, hooks, screen
from benchmarks.table import HEADER

PARTS = {
    "hcom": against_hcom.compare,
    "scale": hooks.scale,
    "briefing": hooks.briefing_size,
    "memory": hooks.memory,
    "screen": screen.measure,
    "shell": hooks.shell_command,
}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"There is no part {unknown.pop()!r}. Pick from {', '.join(PARTS)}.")
print(HEADER)
for part in sys.argv[1:] or PARTS:
    for row in PARTS[part]():
        print(row, flush=True)
