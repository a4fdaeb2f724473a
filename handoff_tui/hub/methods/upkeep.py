"""Background jobs that keep the team true and the database healthy."""

import json
import os
import threading
from typing import Any

import psutil

from handoff_tui import locate
from handoff_tui.capture import redact
from handoff_tui.coordination import coordinator
from handoff_tui.events import FAR_FUTURE, now
from handoff_tui.graph import reads
from handoff_tui.hub import hooks, wire
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, job, method


@job(seconds=1, on_lane=True)
def watch_sessions(hub: Hub) -> None:
    hub.refresh_settings()
    at = now()
    for member in hub.team.dead(at):
        if member.session.pid_started or member.session.id not in hub.waiters:
            hooks.end_session(hub, member, at, "killed")
    for member in hub.team.members.values():
        if member.session.state != "working":  # else its own command may be the one switching
            hooks.follow_branch(hub, member, at)
    hub.ring_waiters()


@job(seconds=2, on_lane=True)
def remind_of_needs(hub: Hub) -> None:
    if coordinator.remind_of_needs(hub.mailbox, hub.settings, now()):
        hub.ring_waiters()
        hub.changed()


@job(seconds=1)
def write_digests(hub: Hub) -> None:
    if hub.on_lane(coordinator.write_digest, hub.mailbox, hub.settings, now()):
        hub.changed()
    hub.stopping.wait(hub.settings.digest_minutes)  # a sixtieth of the period


@job(seconds=1, on_lane=True)
def read_missed_events(hub: Hub) -> None:
    """Hooks that could not reach the hub left ids and a transcript's path, never text."""
    missed = hub.project.data / wire.MISSED
    taken = missed.with_suffix(".taken")
    if not taken.exists():
        if not missed.exists():
            return
        missed.rename(taken)
    for line in taken.read_text(errors="replace").splitlines():
        try:
            note = json.loads(line)
            name, session, transcript, at = (
                note[k] for k in ("event", "session", "transcript", "at")
            )
        except (ValueError, KeyError, TypeError):
            continue  # cut short by a full disk
        if transcript:
            hub.behind.add(transcript)
        hooks.missed(hub, name, session, at)
    taken.unlink()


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


@method()
def health(hub: Hub, call: Call) -> dict[str, Any]:
    """For `doctor`. It writes, since a full disk lets reads through."""
    redact.warm()  # or the first hook after `init` would wait for it
    hub.on_lane(hub.store.set_meta, checked_at=now())
    process = hub.db.server.process() if hub.db.server else None
    ahead = reads.log(hub.store, 100, before=FAR_FUTURE, after=now() + 60_000)
    return {"hub_pid": os.getpid(), "database_pid": process and process.pid, "ahead": len(ahead)}
