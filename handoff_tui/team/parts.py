"""The parts of the exchange, put together for one membership."""

from typing import TYPE_CHECKING

from handoff_tui.team.arrivals import Arrivals
from handoff_tui.team.inbox import Inbox
from handoff_tui.team.members import Members
from handoff_tui.team.membership import Membership
from handoff_tui.team.names import Names
from handoff_tui.team.outbox import Outbox
from handoff_tui.team.presence import Presence
from handoff_tui.team.server import address_of
from handoff_tui.team.updates import Updates

if TYPE_CHECKING:
    from handoff_tui.team.link import Link


class Parts:
    def __init__(self, joined: Membership, link: "Link") -> None:
        project, roster, mailbox, lane = link.project, link.roster, link.mailbox, link.lane
        ledger, maker, names = link.ledger, link.passages.maker, Names(roster.store, joined.person)
        self.joined, self.address, self.members = joined, address_of(joined.url), Members(ledger)
        arrivals = Arrivals(mailbox, lane, link.settings, names, joined.graph, maker)
        updates = Updates(project, mailbox, ledger, names, link.passages)
        self.inbox = Inbox(mailbox, lane, ledger, names, arrivals, updates, link.forgetting, maker)
        self.outbox = Outbox(roster, project, ledger, names, self.members)
        self.presence = Presence(roster, project, lane, ledger, names)
