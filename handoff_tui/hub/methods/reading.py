"""Methods that show the team and its records."""

import os
from typing import Any

from handoff_tui import __version__, locate
from handoff_tui.coordination import briefing, roles
from handoff_tui.database import repair
from handoff_tui.errors import HandoffError
from handoff_tui.events import FAR_FUTURE, now
from handoff_tui.graph import learned, reads, sessions
from handoff_tui.graph.sessions import Session
from handoff_tui.graph.store import Role
from handoff_tui.hub.callers import identify
from handoff_tui.hub.core import Hub
from handoff_tui.hub.learner import Learner
from handoff_tui.hub.registry import Call, method
from handoff_tui.memory.reasons import reason_for
from handoff_tui.records import DECISION_REF, PERSON, Kind, Record

_SHOWN = ("state", "state_at", "detail", "doing", "last_at", "branch", "worktree", "pane")
_ALSO_SHOWN = ("tmux_socket", "headless", "scripted", "pid")


@method()
def status(hub: Hub, call: Call) -> dict[str, Any]:
    process = hub.db.server.process() if hub.db.server else None
    person = roles.find(hub.store, PERSON)
    return {
        "project": hub.project.name,
        "root": str(hub.project.root),
        "version": __version__,
        "hub_pid": os.getpid(),
        "database_pid": process.pid if process else None,
        "roles": team_view(hub),
        "records": hub.store.seq,
        "open_needs": len(reads.open_needs(hub.store)),
        "unread": len(hub.on_lane(hub.mailbox.waiting_for, person.id)) if person else 0,
        "repairs": locate.read(str(hub.project.data / repair.REPORT)).splitlines(),
        "recording_stopped": hub.db.recording_stopped(),
        "wakes_paused": bool(hub.store.meta.get("wakes_paused")),
        "knowledge": hub.part(Learner).budget(),
    }


def team_view(hub: Hub) -> list[dict[str, Any]]:
    """Off the lane. Live roles in the order they came, then the ended ones that have a name."""
    live = hub.on_lane(
        lambda: [
            _role(hub, hub.store.roles[m.session.role], m.session)
            for m in hub.team.members.values()
        ]
    )
    here = {role["id"] for role in live}
    ended = [
        hub.on_lane(_role, hub, role, session)
        for session in sessions.last_of_named_roles(hub.store)
        if session.role not in here and (role := hub.store.roles.get(session.role))
    ]
    return live + ended


def _role(hub: Hub, role: Role, session: Session) -> dict[str, Any]:
    member = hub.team.members.get(session.id)
    return {
        "id": role.id,
        "name": role.name,
        **{name: getattr(session, name) for name in _SHOWN + _ALSO_SHOWN},
        "session": session.id,
        "queued": len(hub.mailbox.waiting_for(role.id)),
        "wakeable": session.id in hub.waiters,
        "not_woken": member.not_woken if member else "",
    }


@method()
def log(
    hub: Hub,
    call: Call,
    *,
    limit: int = 50,
    before: int = 0,
    role: str = "",
    kind: Kind | None = None,
) -> list[Record]:
    author = roles.require(hub.store, role).id if role else ""
    if before:
        return reads.log(hub.store, limit, before=before, author=author, kind=kind)
    # Records from before a clock was set back lie in the future.
    ahead = reads.log(
        hub.store, limit, before=FAR_FUTURE, after=(at := now()), author=author, kind=kind
    )
    return reads.log(hub.store, limit - len(ahead), before=at, author=author, kind=kind) + ahead


@method()
def show(hub: Hub, call: Call, *, ref: str) -> dict[str, Any]:
    """One record whole, with the request and the decisions behind it."""
    record = reads.by_ref(hub.store, ref)
    if record.kind != "edit":
        return {
            "record": record,
            "request": reads.by_id(hub.store, record.request),
            "decisions": [],
        }
    request, decisions = reason_for(hub.store, record)
    return {
        "record": reads.with_patch(hub.store, record),
        "request": request,
        "decisions": decisions,
    }


@method()
def conventions(hub: Hub, call: Call, *, role: str = "") -> list[Record]:
    return reads.conventions(hub.store, roles.require(hub.store, role).id if role else "")


@method(on_lane=True, writes=True)
def catch_up(hub: Hub, call: Call, *, role: str = "") -> str:
    author, member = identify(hub, call)
    if not member:
        raise HandoffError("catch_up is for sessions. `handoff log` shows what has happened.")
    about = roles.require(hub.store, role) if role.strip() else None
    telling = briefing.on_request(member, hub.mailbox, author.agent, about)
    telling.reserve()
    telling.commit(hub.mailbox)
    return telling.text or "Nothing new."


@method(on_lane=True, writes=True)
def looked_up(hub: Hub, call: Call, *, answer: str) -> None:
    """A session is owed corrections for the standing decisions that a tool's answer quoted."""
    author, member = identify(hub, call)
    if member and not author.agent:
        flat = " ".join(answer.split())
        quoted = [
            decision
            for decision in reads.by_refs(hub.store, set(DECISION_REF.findall(answer)[:100]))
            if not decision.closed and decision.session != author.session
            if " ".join(decision.text.split())[:30] in flat
        ]
        learned.note_lookup(hub.store, member.session, quoted, now())
