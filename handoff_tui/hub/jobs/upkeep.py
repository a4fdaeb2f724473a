"""Keeping the database, the link to a team and the installed files healthy."""

import threading

import psutil

from handoff_tui import locate
from handoff_tui.clients import known, lapses
from handoff_tui.database.sole_hub import RENEW_SECONDS
from handoff_tui.hub import heap
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import job
from handoff_tui.protocol import wire


@job(seconds=1)
def apply_retention(hub: Hub) -> None:
    if days := hub.settings.retention_days:
        with hub.passages.maker.lock:
            hub.forgetting.expire(days)
        hub.stopping.wait(min(days * 3600, 86_400))  # a 24th of the period


@job(seconds=1)
def keep_link(hub: Hub) -> None:
    hub.link.run()


@job(seconds=RENEW_SECONDS)
def keep_external_graph(hub: Hub) -> None:
    if hub.sole:
        hub.sole.hold()


@job(seconds=1)
def return_freed_memory(hub: Hub) -> None:
    """In a burst of prompts, embedding scatters its buffers over 5 MB more each second."""
    heap.return_freed()


@job(seconds=1)
def keep_database(hub: Hub) -> None:
    """Restart a server that has died, replace one that is frozen, and rewrite its log."""
    if not (server := hub.db.server):
        return
    alarm = threading.Timer(hub.settings.frozen_seconds, server.kill_if_unresponsive)
    alarm.daemon = True
    alarm.start()
    try:
        hub.db.tidy()
    finally:
        alarm.cancel()


@job(seconds=1)
def sync_database_log(hub: Hub) -> None:
    if hub.db.server:
        hub.db.server.sync_log()


@job(seconds=1)
def announce_stopped_recording(hub: Hub) -> None:
    announced = False, 0
    while not hub.stopping.wait(1):
        is_stopped = bool(hub.db.recording_stopped())
        if announced != (announced := (is_stopped, 0 if is_stopped else hub.db.times_full)):
            hub.changed()


@job(seconds=3600)
def sweep_waiter_files(hub: Hub) -> None:
    for file in (hub.project.data / wire.WAITERS).glob("*"):
        if (pid := locate.read(str(file))).isdecimal() and not psutil.pid_exists(int(pid)):
            file.unlink(missing_ok=True)


@job(seconds=3600)
def renew_installed_files(hub: Hub) -> None:
    """So that an upgrade needs no second `init`."""
    for client in known.CLIENTS:
        lapses.renew(client, hub.project)


@job(seconds=2)
def remove_private_text(hub: Hub) -> None:
    hub.private_text.follow_rules()
