"""`python -m handoff_tui.hub FOLDER`: become the project's hub, unless it has one.

The socket is bound before the slow imports, so that the hook which started the hub can hand
over its event at once.
"""

import contextlib
import os
import signal
import socket
import sys
import time
from pathlib import Path

from handoff_tui import locate
from handoff_tui.database import space
from handoff_tui.project import Project
from handoff_tui.protocol import wire


def main(folder: str) -> None:
    os.umask(0o077)
    project = Project.find(Path(folder))
    lock = os.open(project.data / wire.LOCK, os.O_RDWR | os.O_CREAT)
    if not wire.take_lock(lock) and not _take_over(project, lock):
        return
    with contextlib.suppress(OSError):  # on a full disk it must still answer, if only to say so
        space.write_pid(project.data / wire.LOCK, os.getpid())
    path = project.sockets / wire.SOCKET
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    listener.listen(1024)
    if os.environ.get("HANDOFF_HOME"):
        os.environ["HANDOFF_HOME"] = locate.home_folder()  # it may be relative
    os.chdir(project.data)
    # After each large product, numpy's spare threads would spin on the cores that hooks need.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

    from handoff_tui.hub import heap

    heap.configure()

    from handoff_tui.hub.server import serve

    serve(project, listener, lock)
    os._exit(0)  # background threads hold nothing that is not in the graph


def _take_over(project: Project, lock: int) -> bool:
    """End a hub that stays silent. Watching it tells a freeze from a machine that was asleep."""
    if not wire.is_silent(str(project.data)):
        return False
    from handoff_tui import settings

    with (project.data / "takeover.lock").open("w") as only_one:
        is_first = wire.take_lock(only_one.fileno())
        return is_first and _outwait(lock, settings.load().frozen_seconds - 5)


def _outwait(lock: int, seconds: float) -> bool:
    last_sign = os.fstat(lock).st_mtime
    deadline = time.monotonic() + max(seconds, 2)
    while time.monotonic() < deadline:
        if os.fstat(lock).st_mtime != last_sign:
            return False
        if wire.take_lock(lock):
            return True
        time.sleep(0.1)
    os.kill(int(os.pread(lock, 20, 0)), signal.SIGKILL)
    time.sleep(0.2)
    return wire.take_lock(lock)


if __name__ == "__main__":
    wire.leave_terminal()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the shell that started it ignores this one
    main(sys.argv[1])
