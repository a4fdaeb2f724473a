"""Finding and stopping a project's hub and database from outside, even when they are frozen."""

import contextlib
import time
from collections.abc import Iterator

import psutil

from handoff_tui import locate
from handoff_tui.database.embedded import EmbeddedServer
from handoff_tui.project import Project
from handoff_tui.protocol import wire

_PATIENCE_SECONDS = 20
_EXIT_SECONDS = 2


def hub_pid(project: Project) -> int | None:
    pid = locate.read(str(project.data / wire.LOCK))
    with contextlib.suppress(ValueError, psutil.Error):
        if "handoff_tui.hub" in psutil.Process(int(pid)).cmdline():
            return int(pid)
    return None


def stop(project: Project) -> tuple[int | None, int | None]:
    """Returns the pids of the hub and the database that were running."""
    server = EmbeddedServer(project)
    hub, database = hub_pid(project), server.process()
    if hub:
        with contextlib.suppress(psutil.Error):
            _end(project, psutil.Process(hub), database)
    with _no_hub(project) as alone:
        if alone:
            server.stop()  # left behind by a hub that was killed
    return hub, database.pid if database else None


def _end(project: Project, hub: psutil.Process, database: psutil.Process | None) -> None:
    hub.terminate()
    for process in filter(None, (hub, database)):
        process.resume()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while hub_pid(project) == hub.pid:
        if time.monotonic() > deadline:
            hub.kill()
        time.sleep(0.01)


@contextlib.contextmanager
def _no_hub(project: Project) -> Iterator[bool]:
    with (project.data / wire.LOCK).open("a") as lock:
        # A hub that is exiting still holds the lock for a moment after its pid has gone.
        deadline = time.monotonic() + _EXIT_SECONDS
        while not (alone := wire.take_lock(lock.fileno())):
            if hub_pid(project) or time.monotonic() > deadline:
                break
            time.sleep(0.01)
        yield alone
