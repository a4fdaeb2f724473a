"""Who is running on other machines, by leases that each hub times on its own clock."""

import time

from handoff_tui.events import now
from handoff_tui.graph.store import Teammate
from handoff_tui.lane import Lane
from handoff_tui.project import Project
from handoff_tui.protocol import topics
from handoff_tui.sessions.roster import Roster
from handoff_tui.team import names
from handoff_tui.team.changes import Lease, LiveRole
from handoff_tui.team.ledger import Ledger
from handoff_tui.team.names import Names
from handoff_tui.team.scrubbing import Scrubber
from handoff_tui.text import one_line

RENEW_SECONDS = 4
_LEASE_SECONDS = 3 * RENEW_SECONDS
_MOST_MACHINES = 1_000


class Presence:
    def __init__(
        self, roster: Roster, project: Project, lane: Lane, ledger: Ledger, own: Names
    ) -> None:
        self._roster, self._store, self._project = roster, roster.store, project
        self._lane, self._ledger, self._names = lane, ledger, own
        self._leases: dict[str, tuple[float, str, dict[str, Teammate]]] = {}
        """By machine: when it lapses, its person, and its roles by id."""

    @property
    def people(self) -> set[str]:
        return {person for _, person, _ in list(self._leases.values())}

    def own(self) -> Lease:
        ledger, members = self._ledger.now, list(self._roster.members.values())[:100]
        scrub = Scrubber(self._project) if ledger.share == "all" else None
        roles = [
            LiveRole(
                name=f"{ledger.person}/{member.name}",
                state=member.session.state,
                seconds=min(max(now() - member.session.state_at, 0) // 1000, 10**8),
                client=member.session.client,
                branch=one_line(member.session.branch, 250),
                doing=one_line(scrub(member.session.work.doing), 200) if scrub else "",
            )
            for member in members
        ]
        return Lease(machine=ledger.machine, person=ledger.person, roles=roles)

    def mark(self) -> object:
        """Differs whenever `own` does, but for the passing of time."""
        members = list(self._roster.members.values())
        return [(m.name, m.session.state, m.session.branch, m.session.work.doing) for m in members]

    def hear(self, lease: Lease) -> None:
        is_room = lease.machine in self._leases or len(self._leases) < _MOST_MACHINES
        if lease.machine == self._ledger.now.machine or not (
            is_room and names.is_valid(lease.person)
        ):
            return
        before = self._leases.pop(lease.machine, (0, "", {}))[2]
        if not lease.is_goodbye:
            roles = {}
            for role in lease.roles:
                if role.name.startswith(f"{lease.person}/") and names.is_valid(role.name):
                    key = self._lane(self._names.away, role.name).id
                    mate = Teammate(role.state, 0, role.client, role.branch, role.doing)
                    same = key in before and before[key].state == role.state
                    since = before[key].state_at if same else now() - role.seconds * 1000
                    roles[key] = mate._replace(state_at=since)
            self._leases[lease.machine] = time.monotonic() + _LEASE_SECONDS, lease.person, roles

    def lapse(self, *, all_of_them: bool = False) -> bool:
        """Drop what has run out, and tell the store. Returns whether anything differs."""
        at = time.monotonic()
        self._leases = {k: v for k, v in self._leases.items() if v[0] > at and not all_of_them}
        live = {key: mate for _, _, roles in self._leases.values() for key, mate in roles.items()}
        if live == self._store.teammates:
            return False
        self._store.teammates = live
        self._store.touch(topics.TEAM)
        return True
