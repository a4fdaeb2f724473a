"""The process that stands for Claude Code in a scripted session.

Hooks know their client by their parent, and the hub watches for its end. So it is a real process,
a shell, and each command hook runs as its child.
"""

import contextlib
import os
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from handoff_tui import locate
from handoff_tui.protocol import wire


class ActorProcess:
    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self.shell = subprocess.Popen(["/bin/sh"], stdin=pipe, stdout=pipe, env={})
        self._busy = threading.Lock()

    @contextlib.contextmanager
    def running(
        self, command: Sequence[str], given: str, variables: Mapping[str, str]
    ) -> Iterator[Callable[[], str]]:
        """Start the command. What is yielded waits for it, and returns what it printed."""
        orders, statuses = self.shell.stdin, self.shell.stdout
        assert orders and statuses
        pairs = (f"{k}={v}" for k, v in variables.items() if k.isidentifier() and k.isascii())
        with self._busy, tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "in"), Path(folder, "out")
            source.write_text(given)
            streams = f"<{shlex.quote(str(source))} >{shlex.quote(str(target))} 2>/dev/null"
            line = f"(export {shlex.join(pairs)}; exec {shlex.join(command)}) {streams}; echo $?\n"
            orders.write(os.fsencode(line))
            orders.flush()

            def printed() -> str:
                if status := int(statuses.readline() or 1):
                    raise subprocess.CalledProcessError(status, command)
                return target.read_text()

            yield printed

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError), self.shell:
            self.shell.kill()
        for ending in ("", ".offer"):
            route = Path(locate.runtime_folder(), f"{wire.SERVED}{self.shell.pid}{ending}")
            route.unlink(missing_ok=True)
