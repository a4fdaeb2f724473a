"""Methods for a task's life: its state, its flags, its digest and its move to another client."""

import time
from collections.abc import Sequence

from handoff_tui.briefing import account
from handoff_tui.events import now
from handoff_tui.graph import sessions, task_reads
from handoff_tui.graph.session import Session
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, serves
from handoff_tui.mail import receipts
from handoff_tui.mail.notices import Notice
from handoff_tui.protocol import task_calls as calls
from handoff_tui.protocol import topics
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.redaction.intake import captured
from handoff_tui.sessions import assignments, roles, task_requests
from handoff_tui.sessions.assignments import Assignment
from handoff_tui.sessions.roster import Handover
from handoff_tui.tasks import digest, progress, runs, sending_back, work

_HANDOVER_SECONDS = 90


@serves(calls.free_name)
def free_name(hub: Hub, call: Call, *, wanted: str, taken: Sequence[str]) -> str:
    def is_free(name: str) -> bool:
        role = roles.find(hub.store, name)
        return name not in taken and not (role and sessions.latest_of(hub.store, role.id))

    return next(filter(is_free, roles.with_suffixes(roles.normalise(wanted) or "task")))


@serves(calls.begin_task, on_lane=True, writes=True)
def begin_task(
    hub: Hub,
    call: Call,
    *,
    role: str,
    folder: str,
    client: str,
    title: str = "",
    pid: int = 0,
    goes_on: bool = False,
) -> str:
    key = roles.ensure(hub.store, role, seen=False).id
    if goes_on:
        assignments.change(hub.store, key, folder=folder, finished_at=0)
        return key
    task = Assignment(since=now(), titled=bool(title), folder=folder, client=client, pid=pid)
    assignments.save(hub.store, key, task)
    hub.progress.titles[key] = task_requests.title_of(captured(title))
    return key


@serves(calls.note_pane, on_lane=True, writes=True)
def note_pane(hub: Hub, call: Call, *, role: str, pane: str, socket: str, pid: int) -> None:
    key = roles.require(hub.store, role).id
    assignments.change(hub.store, key, pane=pane, tmux_socket=socket, pid=pid, started_at=now())


@serves(calls.end_task, on_lane=True, writes=True)
def end_task(hub: Hub, call: Call, *, role: str, happened: bool = True) -> None:
    found = roles.require(hub.store, role)
    hub.progress.titles.pop(found.id, None)
    if happened or found.seen:
        assignments.change(hub.store, found.id, finished_at=now(), folder="", check=None)
    else:
        assignments.save(hub.store, found.id, None)
    runs.forget(hub.project, found.id)


@serves(calls.note_run, writes=True)
def note_run(hub: Hub, call: Call, *, role: str, kind: str, run: calls.Run) -> calls.Run:
    key = roles.require(hub.store, role).id
    if kind == "check" and run["state"] == "running":
        run["files"] = hub.progress.facts(_examined(hub, role).role).mark
    hub.on_lane(assignments.change, hub.store, key, **{kind: run})
    return run


@serves(calls.state_of_task)
def state_of_task(hub: Hub, call: Call, *, role: str) -> calls.TaskState:
    return hub.progress.state(_examined(hub, role))


@serves(calls.edited_paths)
def edited_paths(hub: Hub, call: Call, *, role: str) -> list[str]:
    return task_reads.edited_paths(hub.store, roles.require(hub.store, role).id, 0)


@serves(calls.dismiss, writes=True)
def dismiss(hub: Hub, call: Call, *, role: str) -> Noted:
    session = _examined(hub, role)
    if not (flag := hub.progress.flag(session)):
        return {"note": f"{role} has no flag."}
    before = assignments.of(hub.store, session.role).dismissed
    dismissed = [*before[-10:], progress.cause_of(flag)]
    if flag.cause == session.work.request:  # whoever dismisses a question has seen the answer
        dismissed.append(progress.cause_of(flag._replace(kind="finished")))
    hub.on_lane(assignments.change, hub.store, session.role, dismissed=dismissed)
    return {"note": f"Dismissed {role}'s flag, {flag.kind}."}


@serves(calls.send_back, writes=True)
def send_back(hub: Hub, call: Call, *, role: str) -> Noted:
    session = _examined(hub, role)
    notice, facts = sending_back.obstacle(hub.project, hub.store, hub.progress, session)

    def send() -> str:
        once = ("sent back", str(call.caller.get("call")))
        if not (mail := hub.mailbox.notify(session.role, notice, once, **facts)):
            return ""
        return receipts.posted(hub.roster, mail, receipts.deliver(hub.roster, hub.waiters, mail))

    what = "its failing check" if notice is Notice.CHECK_FAILS else "its conflict"
    return {"note": f"Sent {what} back. {hub.on_lane(send)}".strip()}


@serves(calls.digest, writes=True)
def gather_digest(hub: Hub, call: Call, *, since: int = 0, looks: bool = True) -> calls.Digest:
    at, since = now(), since or int(hub.store.meta.get("digest_looked_at", 0))
    found = digest.gather(hub.store, hub.overview.roles(afresh=True), since)
    if looks:
        hub.on_lane(hub.store.set_meta, digest_looked_at=max(at, now()))
    return found


@serves(calls.hand_over, writes=True)
def hand_over(hub: Hub, call: Call, *, role: str) -> calls.Handover:
    key = _examined(hub, role).role
    paths, until = list(hub.progress.facts(key).paths), time.monotonic() + _HANDOVER_SECONDS
    hub.on_lane(hub.roster.begin_handover, key, Handover(now(), until, paths))
    return {"prompt": account.first_prompt(account.of(hub.store, key))}


@serves(calls.has_taken_over, on_lane=True)
def has_taken_over(hub: Hub, call: Call, *, role: str) -> bool:
    key = roles.require(hub.store, role).id
    handover, live = hub.roster.handover_of(key), (m.session for m in hub.roster.members.values())
    return any(
        handover and s.role == key and s.started_at >= handover.at and s.work.request for s in live
    )


@serves(calls.end_handover, on_lane=True, writes=True)
def end_handover(hub: Hub, call: Call, *, role: str) -> None:
    for member in hub.roster.dead(now()):
        if member.session.role == roles.require(hub.store, role).id:
            note_ended(hub, call, sessions=[member.session.id])
    hub.roster.end_handover(roles.require(hub.store, role).id)


@serves(calls.note_ended, on_lane=True, writes=True)
def note_ended(hub: Hub, call: Call, *, sessions: Sequence[str]) -> None:
    for member in filter(None, map(hub.roster.find, sessions)):
        if member.session.state != "ended":
            hub.hooks.end_session(member, now(), "killed")
        if member.session.detail == "killed":
            member.session.detail = "down"
            member.save()
            hub.store.touch(topics.ROLES)


@serves(calls.live_pids, on_lane=True)
def live_pids(hub: Hub, call: Call) -> dict[str, int]:
    dead = hub.roster.dead(now())
    watched = (m.session for m in hub.roster.members.values() if m not in dead)
    return {session.id: session.process.pid for session in watched if session.process.pid_started}


def _examined(hub: Hub, name: str) -> Session:
    """The session that stands for the role, after a fresh look at its work."""
    session = work.session_of(hub.store, roles.require(hub.store, name))
    if member := hub.roster.members.get(session.id):
        session = member.session
    hub.progress.look([session], afresh=True)
    return session
