"""Background jobs that keep the team true and the database healthy."""

import os
import threading

import psutil

from handoff_tui import locate
from handoff_tui.clients import known, lapses
from handoff_tui.events import FAR_FUTURE, now
from handoff_tui.graph import reads
from handoff_tui.hub import heap
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, job, serves
from handoff_tui.mail import coordinator
from handoff_tui.protocol import reading_calls as calls
from handoff_tui.protocol import wire
from handoff_tui.redaction import redact


@job(seconds=1, on_lane=True)
def watch_sessions(hub: Hub) -> None:
    hub.current.refresh()
    hub.hooks.watch_sessions(now())


@job(seconds=1)
def notice_unreported_ends(hub: Hub) -> None:
    """Some clients run no hook when a turn is interrupted, or when the model fails."""
    for member in list(hub.roster.members.values()):
        session = member.session
        if session.state in ("working", "waiting") and (
            end := member.client.transcripts.unreported_end(
                session.id, session.transcript, session.last_at
            )
        ):
            hub.on_lane(hub.hooks.noticed, end)


@job(seconds=5)
def return_freed_memory(hub: Hub) -> None:
    heap.return_freed()


@job(seconds=2, on_lane=True)
def remind_of_needs(hub: Hub) -> None:
    own = {m.session.role: hub.current.of(m.variables) for m in hub.roster.members.values()}
    if coordinator.remind_of_needs(hub.mailbox, hub.settings, now(), own):
        hub.waiters.ring()
        hub.changed()


@job(seconds=1)
def write_digests(hub: Hub) -> None:
    if hub.on_lane(coordinator.write_digest, hub.mailbox, hub.settings, now()):
        hub.changed()
    hub.stopping.wait(hub.settings.digest_minutes)  # a sixtieth of the period


@job(seconds=1, on_lane=True)
def read_missed_events(hub: Hub) -> None:
    for missed in hub.backlog.missed_events():
        hub.hooks.missed(missed.event, missed.session, missed.at)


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
    if hub.db.recording_stopped():
        hub.changed()
        while not hub.stopping.wait(0.5) and hub.db.recording_stopped():
            pass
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


@serves(calls.health)
def health(hub: Hub, call: Call) -> calls.Health:
    redact.warm()  # or the first hook after `init` would wait for it
    hub.on_lane(hub.store.set_meta, checked_at=now())
    process = hub.db.server.process() if hub.db.server else None
    ahead = reads.log(hub.store, 100, before=FAR_FUTURE, after=now() + 60_000)
    return {
        "hub_pid": os.getpid(),
        "database_pid": process.pid if process else None,
        "ahead": len(ahead),
    }
