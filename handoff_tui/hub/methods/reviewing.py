"""Methods for reviewing and landing a role's work."""

from collections.abc import Sequence

from handoff_tui.events import now
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import reviewing_calls as calls
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.sessions import assignments, roles
from handoff_tui.tasks import conflicts, reviewing, work


@serves(calls.work_of)
def work_of(hub: Hub, call: Call, *, role: str, needs_git: bool = True) -> calls.Work:
    whose = roles.require(hub.store, role)
    return work.work_of(hub.store, hub.project, whose, needs_git=needs_git)


@serves(calls.review)
def review(
    hub: Hub, call: Call, *, role: str, base: str = "", paths: Sequence[str] = ()
) -> calls.Review:
    whose, place = roles.require(hub.store, role), work_of(hub, call, role=role)
    hub.conflicts.look()
    return reviewing.review(hub.store, whose, place, base, paths, hub.conflicts.found())


@serves(calls.landed, on_lane=True, writes=True)
def landed(
    hub: Hub, call: Call, *, role: str, branch: str, base: str, commit: str, files: Sequence[str]
) -> Noted:
    whose = roles.require(hub.store, role).id
    assignments.change(hub.store, whose, landed_at=now(), landed_in=base)
    told = conflicts.announce_landing(hub.roster, hub.mailbox, whose, branch, base, commit, files)
    return {"note": f"{', '.join(told)} will be told." if told else ""}
