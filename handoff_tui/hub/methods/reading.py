"""Methods that show the team and its records."""

import os

from handoff_tui import __version__, locate
from handoff_tui.briefing import occasions
from handoff_tui.briefing.telling import Cue
from handoff_tui.database import repair
from handoff_tui.errors import HandoffError
from handoff_tui.events import FAR_FUTURE, now
from handoff_tui.graph import reads
from handoff_tui.history import log_pages
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, serves
from handoff_tui.notes import steering
from handoff_tui.protocol import reading_calls as calls
from handoff_tui.protocol.calls import Packed, pack, pack_all, pack_any
from handoff_tui.reasons.explanation import Explanation, explain
from handoff_tui.records import Decision, Kind, Record, Request
from handoff_tui.redaction import redact
from handoff_tui.sessions import roles
from handoff_tui.team import joining

_GIT_SECONDS = 1


@serves(calls.status)
def status(hub: Hub, call: Call, *, afresh: bool = False) -> calls.Status:
    process = hub.db.server.process() if hub.db.server else None
    return {
        "project": hub.project.name,
        "root": str(hub.project.root),
        "version": __version__,
        "hub_pid": os.getpid(),
        "database_pid": process.pid if process else None,
        "roles": hub.overview.roles(afresh=afresh),
        "records": hub.store.seq,
        "open_needs": len(hub.overview.open_needs()),
        "unread": len(hub.overview.persons_mail()),
        "repairs": locate.read(str(hub.project.data / repair.REPORT)).splitlines(),
        "recording_stopped": hub.db.recording_stopped(),
        "wakes_paused": bool(hub.store.meta.get("wakes_paused")),
        "knowledge": hub.learner.budget(),
        "team": joining.status(hub.link),
        "conflicts": hub.conflicts.found(),
    }


@serves(calls.log)
def log(
    hub: Hub,
    call: Call,
    *,
    limit: int = 50,
    before: int = 0,
    role: str = "",
    kind: Kind | None = None,
) -> list[Packed[Record]]:
    found = pack_all(log_pages.latest(hub.store, limit, before, roles.id_of(hub.store, role), kind))
    call.shows(found, whole=False)
    return found


@serves(calls.show)
def show(hub: Hub, call: Call, *, ref: str) -> calls.Shown:
    placed = hub.follower.placing(call.folder)
    is_hash = steering.is_a_hash(hub.store, ref)
    commit = hub.memory.commits.named(str(hub.project.root), ref) if is_hash else None
    record = commit or placed(reads.by_ref(hub.store, ref))
    if record.kind == "edit":
        found, record = explain(hub.store, record), reads.with_patch(hub.store, record)
    else:
        found = Explanation([], None, "", None, reads.one(hub.store, Request, record.request))
    call.shows(pack_all(filter(None, [record, *found.decisions, found.passage])))
    return {
        "record": pack(record),
        "request": pack_any(found.request),
        "decisions": pack_all(found.decisions),
        "proposal": found.proposal,
        "passage": pack_any(found.passage),
    }


@serves(calls.conventions)
def conventions(hub: Hub, call: Call, *, role: str = "") -> list[Packed[Decision]]:
    call.shows(found := pack_all(reads.conventions(hub.store, roles.id_of(hub.store, role))))
    return found


@serves(calls.catch_up, writes=True)
def catch_up(hub: Hub, call: Call, *, role: str = "") -> str:
    def tell() -> str:
        author, member = hub.callers.identify(call.caller)
        if not member:
            raise HandoffError("catch_up is for sessions. `handoff log` shows what has happened.")
        about = roles.require(hub.store, role) if role.strip() else None
        member.branching = branching
        cue = Cue("catch_up", now(), author.agent, about=about)
        telling = occasions.compose(hub.at_hand, member, hub.current.of(member.variables), cue)
        telling.reserve()
        telling.commit(hub.mailbox)
        return telling.text or "Nothing new."

    branching = hub.follower.look(_GIT_SECONDS)
    return hub.on_lane(tell)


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
