"""The slow loop, clients' own memories, and finding the notes whose identifiers are gone."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from handoff_tui import locate
from handoff_tui.clients import known
from handoff_tui.clients.known import environment
from handoff_tui.clients.model import Model
from handoff_tui.events import now
from handoff_tui.git import refs
from handoff_tui.graph import notes
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import job
from handoff_tui.notes import consent, identifiers
from handoff_tui.notes.client_memory import ClientMemory
from handoff_tui.notes.slow_loop import IDLE, Reader
from handoff_tui.protocol import topics

_TICK_SECONDS = 1
_LOOK_SECONDS = 60


@job(seconds=_TICK_SECONDS)
def write_notes(hub: Hub) -> None:
    """It looks soon after a session has ended, and else every minute."""
    logins, looked, looked_at, seen = _Logins(hub), None, 0.0, None
    reader = Reader(logins.model_for, hub.stopping.is_set)
    while not hub.stopping.wait(_TICK_SECONDS):
        logins.remember()
        before, seen = seen, (hub.store.stamp(topics.ROLES, topics.NOTES), hub.store.seq)
        is_arriving = hub.follower.resting.locked() or hub.passages.maker.left
        is_due = (
            seen == before and seen[0] != looked
        ) or time.monotonic() > looked_at + _LOOK_SECONDS
        if is_due and before and not is_arriving and logins.has_consent():
            hub.slow_loop.read(reader, now() - IDLE)
            looked, looked_at = seen[0], time.monotonic()
            hub.changed()


class _Logins:
    """A session is read with its own login and settings. They are kept in memory alone."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._variables: dict[str, Mapping[str, str]] = {}
        """By session, and by client for its last one."""

    def remember(self) -> None:
        for member in list(self._hub.roster.members.values()):
            if (session := member.session).id not in self._variables and member.variables:
                own = {**environment(session.process.pid), **member.variables}
                self._variables |= {session.id: own, session.client: own}

    def has_consent(self) -> bool:
        return any(map(self._agrees, (os.environ, *self._variables.values())))

    def model_for(self, session: str, client: str) -> Model | None:
        hub = self._hub
        own = self._variables.get(session)
        # Another session lends its login, but not its yes.
        lent = {
            **self._variables.get(client, environment()),
            "HANDOFF_NOTES": os.getenv("HANDOFF_NOTES", ""),
        }
        if not self._agrees(variables := own or lent):
            return None
        return Model(hub.project, hub.current.of(variables), variables, hub.stopping.is_set, client)

    def _agrees(self, variables: Mapping[str, str]) -> bool:
        return (
            consent.answer(self._hub.store, self._hub.current.of(variables), variables) == "model"
        )


@job(seconds=_TICK_SECONDS)
def find_aged_notes(hub: Hub) -> None:
    """After each commit, checkout or new note."""
    looked = None
    while not hub.stopping.wait(_TICK_SECONDS):
        checkout = hub.project.checkout_at(str(hub.project.root))
        if not (checkout and checkout.git_dir and hub.memory.loader.noted):
            continue
        mark = refs.fingerprint(locate.common_dir(checkout.git_dir)), hub.store.stamp("decision")
        if mark != looked:
            started, looked, names = time.monotonic(), mark, notes.names_in_use(hub.store)
            roots = dict.fromkeys([checkout.root, *hub.follower.branching.views])
            hub.memory.gone_names = frozenset(names) - identifiers.present(roots, names)
            hub.stopping.wait(20 * (time.monotonic() - started))  # a large tree is searched seldom


@job(seconds=_TICK_SECONDS)
def end_disputes(hub: Hub) -> None:
    looked = None
    while not hub.stopping.wait(_TICK_SECONDS):
        if hub.memory.loader.noted and looked != (looked := hub.store.stamp(topics.CLOSINGS)):
            hub.on_lane(notes.end_disputes, hub.store)


@job(seconds=_TICK_SECONDS)
def follow_memories(hub: Hub) -> None:
    """A live session's transcript shows its client's home, which the hub's variables may not."""
    followed = [
        (client, memories, ClientMemory(hub.store, hub.lane_work, client, memories))
        for client in known.CLIENTS
        if (memories := client.transcripts.memories)
    ]
    while not hub.stopping.is_set():
        for client, memories, memory in followed:
            live = (m.session for m in list(hub.roster.members.values()) if m.client is client)
            homes = {
                Path(each.process.transcript).parent.parent
                for each in live
                if each.process.transcript
            }
            homes.add(client.transcripts.folder())
            if memory.follow(f for home in homes for f in memories.folders(home, hub.project)):
                hub.changed()
        hub.stopping.wait(_TICK_SECONDS)
