"""The hub's life: start, keep the background going, and leave when nobody needs it."""

import asyncio
import contextlib
import gc
import importlib
import logging
import logging.handlers
import os
import pkgutil
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import handoff_tui
from handoff_tui import settings
from handoff_tui.clients import known, surroundings
from handoff_tui.hub import jobs, methods
from handoff_tui.hub.core import Hub
from handoff_tui.hub.front import Front, explain
from handoff_tui.hub.registry import JOBS, Job
from handoff_tui.project import Project
from handoff_tui.protocol import wire

log = logging.getLogger(__name__)
_FAILED_HUB_SECONDS = 10  # it lingers, or every hook would pay for starting another
_TICK_SECONDS = 0.5


def serve(project: Project, listener: socket.socket, lock: int) -> None:
    handler = logging.handlers.RotatingFileHandler(
        project.data / "hub.log", maxBytes=1 << 20, backupCount=1
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, format="%(asctime)s %(message)s")
    logging.getLogger("handoff_tui").setLevel(logging.INFO)
    logging.raiseExceptions = False
    if surroundings.is_in_session(os.environ):
        settings.drop_personal_variables()
    sys.setswitchinterval(0.0005)  # hooks must not wait behind background threads for the GIL
    try:
        asyncio.new_event_loop().run_until_complete(_run(project, listener, lock))
    except Exception:
        log.exception("the hub failed")


async def _run(project: Project, listener: socket.socket, lock: int) -> None:
    loop = asyncio.get_running_loop()
    front = Front(ThreadPoolExecutor(1, "lane"))
    loop.add_signal_handler(signal.SIGTERM, front.leaving.set)
    front.ready = loop.run_in_executor(front.lane, _open, project, front)
    server = await asyncio.start_unix_server(front.accept, sock=listener, backlog=1024)
    needed_at, code = time.monotonic(), _code_stamp()
    path = project.sockets / wire.SOCKET
    while not front.leaving.is_set():
        with contextlib.suppress(OSError):
            os.utime(lock)
        hub = front.hub()
        if not front.ready.done() or (hub and (front.connections or hub.roster.members)):
            needed_at = time.monotonic()
        patience = hub.settings.idle_minutes * 60 if hub else _FAILED_HUB_SECONDS
        abandoned = not os.fstat(lock).st_nlink or not path.exists()
        outdated = (_code_stamp() != code and not front.calls) or (hub and hub.is_outdated)
        if time.monotonic() - needed_at > patience or abandoned or outdated:
            break
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(front.leaving.wait(), _TICK_SECONDS)
    server.close()
    await asyncio.wait([front.ready])
    if hub := front.hub():
        hub.stopping.set()
        await front.drain()
        await asyncio.wait([loop.run_in_executor(front.lane, _close, hub)], timeout=15)
        if hub.db.server:
            hub.db.server.kill()  # if it is frozen or slow to leave
    await asyncio.sleep(0.02)  # for the last answers to leave


def _open(project: Project, front: Front) -> Hub | str:
    """The hub, or why it cannot start."""
    try:
        for package in (methods, jobs):
            for module in pkgutil.iter_modules(package.__path__):
                importlib.import_module(f"{package.__name__}.{module.name}")
        known.load()
        hub = Hub(project, front.lane, front.changed)
    except Exception as error:
        log.error("cannot start: %s", reason := explain(error))
        return reason
    gc.freeze()  # a full collection over all that is loaded would delay a hook
    for job in JOBS:
        threading.Thread(target=_repeat, args=(hub, job), daemon=True).start()
    return hub


def _repeat(hub: Hub, job: Job) -> None:
    complaint = ""
    while not hub.stopping.is_set():
        try:
            if job.on_lane:
                hub.on_lane(job.function, hub)
            else:
                job.function(hub)
            complaint = ""
        except Exception as error:
            if repr(error) != complaint:
                log.warning("%s: %s", job.function.__name__, explain(error))
            complaint = repr(error)
        hub.stopping.wait(job.seconds)


def _close(hub: Hub) -> None:
    with hub.db.writing_alone():  # one write after the last snapshot would slow the next start
        try:
            hub.db.tidy(leaving=True)
            if hub.sole:
                hub.sole.release()
        finally:
            hub.db.close()


def _code_stamp() -> float:
    """Changes when handoff is upgraded, also to a build with the same version number."""
    with contextlib.suppress(OSError):
        return Path(handoff_tui.__file__).stat().st_mtime
    return 0.0
