"""The ways to wake idle sessions: waiters on the hub's socket, or a client's queue. On the lane."""

import threading
from collections.abc import Callable

from handoff_tui.clients.interface import WAKE_MARK, Sleeper
from handoff_tui.lane import Lane
from handoff_tui.mail import wakes
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.mail.replies import Replies
from handoff_tui.sessions.roster import Member, Roster
from handoff_tui.settings import Current

Ring = Callable[[str], None]
"""Lets a waiter go: with text it wakes its session, with none it just leaves."""


class Waiters(dict[str, Ring]):
    """By session."""

    def __init__(
        self,
        roster: Roster,
        mailbox: Mailbox,
        settings: Current,
        lane: Lane,
        changed: Callable[[], None],
        expect: Callable[[str], object],
    ) -> None:
        """`expect` is given the prompt that a wake will bring, while the client is waking."""
        self._expect = expect
        self._roster, self._mailbox = roster, mailbox
        self._settings, self._changed = settings, changed
        self.replies = Replies(mailbox, lane, changed, self.ring)
        for member in roster.members.values():
            self.arm_queue(member)

    def arm(self, session: str, ring: Ring) -> None:
        self.dismiss(session)
        self[session] = ring
        self.ring()

    def arm_queue(self, member: Member) -> None:
        """After each of its hooks, so that a queue that stands still gets one wake and no more."""
        session = member.session
        self.replies.follow(member)
        if (
            member.client.hooks.waking == "queue"
            and not session.process.headless
            and session.state != "ended"
        ):
            member.not_woken = ""
            self[session.id] = lambda text: self._queue(member, text) if text else None

    def is_held(self, member: Member) -> bool:
        """Whether a waiter shows that the session's client is still running."""
        return member.client.hooks.waking == "waiter" and member.session.id in self

    def prolong(self, member: Member) -> str:
        """At the end of a turn: the prompt that brings mail to a session that cannot be woken."""
        if member.client.hooks.waking != "never" or member.session.process.headless:
            return ""
        mail = wakes.reason_to_wake(member, self._mailbox, self._settings.of(member.variables))
        return f"{WAKE_MARK} {mail.ref} from {mail.role}. It is attached." if mail else ""

    def disarm(self, session: str, ring: Ring) -> None:
        if self.get(session) is ring:
            del self[session]

    def dismiss(self, session: str) -> None:
        if ring := self.pop(session, None):
            ring("")

    def ring(self) -> None:
        for member in self._roster.members.values():
            self.replies.follow(member)
            if member.client.hooks.waking == "never":
                has_mail = any(mail.wakes for mail in wakes.mail_of(member, self._mailbox))
                member.not_woken = f"{member.client.title} cannot be woken" if has_mail else ""
        for member in filter(None, [self._roster.members.get(session) for session in self]):
            before, chosen = member.not_woken, self._settings.of(member.variables)
            if mail := wakes.reason_to_wake(member, self._mailbox, chosen):
                self.pop(member.session.id)(f"{mail.ref} from {mail.role}. It is attached.")
                self._expect(wakes.prompt_of(wakes.mail_of(member, self._mailbox)))
            if member.not_woken != before:
                self._changed()

    def _queue(self, member: Member, text: str) -> None:
        session = member.session
        sleeper = Sleeper(
            session.id, session.process.pid, session.process.transcript, session.state == "paused"
        )

        def wake() -> None:
            if failure := member.client.hooks.wake(sleeper, f"{WAKE_MARK} {text}"):
                member.not_woken = failure
                self._changed()

        threading.Thread(target=wake, daemon=True).start()
