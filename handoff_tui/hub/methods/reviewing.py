"""Methods for the day's loop: sessions, their turns, and reviewing and landing their work."""

from collections.abc import Sequence

from handoff_tui import wording
from handoff_tui.events import now
from handoff_tui.graph import turns
from handoff_tui.history import replays
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, serves
from handoff_tui.mail import claims, receipts
from handoff_tui.protocol import reviewing_calls as calls
from handoff_tui.protocol.calls import pack
from handoff_tui.protocol.writing_calls import Noted, Written
from handoff_tui.records import PERSON
from handoff_tui.sessions import assignments, roles
from handoff_tui.tasks import conflicts, reviewing, work
from handoff_tui.team import joining


@serves(calls.sessions)
def sessions(
    hub: Hub, call: Call, *, words: str = "", limit: int = 0, roles: Sequence[str] = ()
) -> list[calls.Listed]:
    return replays.listing(hub.store, words, limit, roles)


@serves(calls.find_session)
def find_session(hub: Hub, call: Call, *, id: str) -> calls.Listed:
    return replays.find(hub.store, id)


@serves(calls.last_sessions)
def last_sessions(hub: Hub, call: Call, *, roles: Sequence[str]) -> dict[str, calls.Listed]:
    return {name: each for name in roles for each in _last_session(hub, name)}


def _last_session(hub: Hub, name: str) -> list[calls.Listed]:
    role = roles.find(hub.store, name)
    return replays.described(hub.store, [turns.last_attended(hub.store, role.id)] if role else [])


@serves(calls.first_prompts)
def first_prompts(hub: Hub, call: Call, *, role: str) -> list[str]:
    found = roles.find(hub.store, role)
    return replays.first_prompts(hub.store, found.id) if found else []


@serves(calls.replay)
def replay(hub: Hub, call: Call, *, id: str, first: int = 0, last: int = 0) -> calls.Replay:
    found = replays.replay(hub.store, id, first, last)
    call.shows(decision for turn in found["turns"] for decision in turn["decisions"])
    return found


@serves(calls.mark_seen, on_lane=True, writes=True)
def mark_seen(hub: Hub, call: Call, *, session: str, request: str) -> None:
    if member := hub.roster.members.get(session):
        member.session.seen = request
        member.save()


@serves(calls.mark_read, on_lane=True, writes=True)
def mark_read(hub: Hub, call: Call, *, refs: Sequence[str]) -> None:
    if person := roles.find(hub.store, PERSON):
        hub.mailbox.drop([mail for mail in hub.mailbox.waiting_for(person.id) if mail.ref in refs])


@serves(calls.claim, writes=True)
def claim(hub: Hub, call: Call, *, ref: str, role: str = "") -> Written:
    author, _ = hub.on_lane(hub.callers.identify, call.caller)
    need = hub.on_lane(claims.claim, hub.mailbox, author, ref, role)
    warning = joining.confirm_claim(hub.link, need)
    if role.strip():
        fate = hub.on_lane(receipts.deliver, hub.roster, hub.waiters, need)
        note = hub.on_lane(receipts.posted, hub.roster, need, fate)
    else:
        note = f"{need.ref} is yours: {wording.quoted(need.text)}. Resolve it when it is done."
    return {"record": pack(need), "note": note + warning}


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
