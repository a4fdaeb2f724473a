"""The waiters that idle sessions have left on the hub's socket. All on the lane."""

from collections.abc import Callable

from handoff_tui.coordination import wakes
from handoff_tui.coordination.mailbox import Mailbox
from handoff_tui.coordination.roster import Team
from handoff_tui.settings import Current

Ring = Callable[[str], None]
"""Lets a waiter go: with text it wakes its session, with none it just leaves."""


class Waiters(dict[str, Ring]):
    """By session."""

    def __init__(
        self, team: Team, mailbox: Mailbox, settings: Current, changed: Callable[[], None]
    ) -> None:
        self._team, self._mailbox, self._settings, self._changed = team, mailbox, settings, changed

    def arm(self, session: str, ring: Ring) -> None:
        self.dismiss(session)
        self[session] = ring
        self.ring()

    def disarm(self, session: str, ring: Ring) -> None:
        if self.get(session) is ring:
            del self[session]

    def dismiss(self, session: str) -> None:
        if ring := self.pop(session, None):
            ring("")

    def ring(self) -> None:
        for member in filter(None, [self._team.members.get(session) for session in self]):
            before, chosen = member.not_woken, self._settings.of(member.variables)
            if mail := wakes.reason_to_wake(member, self._mailbox, chosen):
                self.pop(member.session.id)(f"{mail.ref} from {mail.role}. It is attached.")
            if member.not_woken != before:
                self._changed()
