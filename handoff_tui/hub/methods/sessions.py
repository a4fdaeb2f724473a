"""Methods that list sessions and their turns."""

from collections.abc import Sequence

from handoff_tui.graph import turns
from handoff_tui.history import replays
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import reviewing_calls as calls
from handoff_tui.sessions import roles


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
