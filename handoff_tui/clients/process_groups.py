"""Running a client so that none of its processes is left behind."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator


@contextlib.contextmanager
def doomed_group() -> Iterator[int]:
    """A process group that ends with the block, or with this process however that dies."""
    with subprocess.Popen(
        ["/bin/sh", "-c", "read line; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
    ) as leader:
        try:
            yield leader.pid
        finally:
            os.killpg(leader.pid, signal.SIGKILL)
