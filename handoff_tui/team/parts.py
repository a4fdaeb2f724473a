"""The parts of the exchange, put together for one membership."""

import contextlib
from collections.abc import Callable, Iterator

from handoff_tui.archive.forgetting import Forgetting
from handoff_tui.history.standing import Standing
from handoff_tui.lane import Lane
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.notes.passages import PassageKeeper
from handoff_tui.project import Project
from handoff_tui.sessions.roster import Roster
from handoff_tui.settings import Current
from handoff_tui.team.arrivals import Arrivals
from handoff_tui.team.exchange import Exchange
from handoff_tui.team.inbox import Inbox
from handoff_tui.team.ledger import Ledger
from handoff_tui.team.members import Members
from handoff_tui.team.membership import Membership
from handoff_tui.team.names import Names
from handoff_tui.team.outbox import Outbox
from handoff_tui.team.presence import Presence
from handoff_tui.team.server import Server, address_of
from handoff_tui.team.updates import Updates


class Parts:
    def __init__(
        self,
        joined: Membership,
        ledger: Ledger,
        project: Project,
        roster: Roster,
        mailbox: Mailbox,
        forgetting: Forgetting,
        said: PassageKeeper,
        lane: Lane,
        settings: Current,
    ) -> None:
        self._joined, self._ledger, self._store, self._lane = joined, ledger, roster.store, lane
        self.address, self.members = address_of(joined.url), Members(ledger)
        names = Names(roster.store, joined.person)
        arrivals = Arrivals(mailbox, lane, settings, names, joined.graph, said.maker)
        updates = Updates(project, mailbox, ledger, names, said)
        self._inbox = Inbox(mailbox, lane, ledger, names, arrivals, updates, forgetting, said.maker)
        self.outbox = Outbox(roster, project, ledger, names, self.members)
        self.presence = Presence(roster, project, lane, ledger, names)

    @contextlib.contextmanager
    def exchange(
        self,
        branches: Callable[[], Standing],
        wake: Callable[[], None],
        progress: Callable[[str, int, int], None],
        arrived: Callable[[], None],
    ) -> Iterator[Exchange]:
        with contextlib.closing(Server(self._joined.url, self._joined.graph)) as server:
            exchange = Exchange(
                server=server,
                store=self._store,
                lane=self._lane,
                ledger=self._ledger,
                inbox=self._inbox,
                outbox=self.outbox,
                presence=self.presence,
                branches=branches,
                wake=wake,
                progress=progress,
                arrived=arrived,
            )
            exchange.open()
            yield exchange
