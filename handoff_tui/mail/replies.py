"""The person's messages, which reach a session as the person's own prompt.

They go through the client's queue if it has one, and else into its pane once it is idle with an
empty input. A session that has neither gets them as mail. All on the lane, but for `_pass_on`.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from handoff_tui.clients.interface import Sleeper
from handoff_tui.errors import HandoffError
from handoff_tui.lane import Lane
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.records import PERSON, Mail
from handoff_tui.sessions.roster import Member

_ARRIVAL_SECONDS = 45
_RETRY_SECONDS = 0.5


@dataclass
class _Passing:
    mail: list[Mail]
    intent: str
    """The session's last request by a person before this."""
    until: float
    obstacle: str = ""


def is_reply(member: Member, mail: Mail) -> bool:
    """Whether it goes as a prompt, and so in no briefing."""
    session = member.session
    return (
        (mail.role, mail.kind, mail.subkind) == (PERSON, "message", "message")
        and (
            bool(session.process.pane and member.client.launcher.input_mark)
            or member.client.hooks.waking == "queue"
        )
        and not (
            session.process.headless
            or session.process.scripted
            or member.store.meta.get("wakes_paused")
        )
        and mail.id not in member.not_promptable
    )


class Replies:
    def __init__(
        self, mailbox: Mailbox, lane: Lane, changed: Callable[[], None], ring: Callable[[], None]
    ) -> None:
        self._mailbox, self._lane, self._changed, self._ring = mailbox, lane, changed, ring
        self.urgent: set[str] = set()
        """Messages that go as mail rather than wait."""
        self._passing: dict[str, _Passing] = {}
        self._obstacles: dict[str, str] = {}
        self.as_typed: dict[str, str] = {}
        """By a message's id. What is stored has been redacted, and the session needs it whole."""

    def obstacle(self, member: Member) -> str:
        """Why a reply is waiting, if one is."""
        if not any(is_reply(member, r) for r in self._mailbox.waiting_for(member.session.role)):
            return ""
        why = self._obstacles.get(member.session.id) if _is_free(member) else "it is busy"
        return f"your reply waits: {why}" if why else ""

    def follow(self, member: Member) -> None:
        """Note that replies have arrived, or pass on those that wait."""
        session = member.session
        if passing := self._passing.get(session.id):
            if not passing.obstacle and session.work.intent != passing.intent:
                self._arrived(passing)
            elif time.monotonic() < passing.until:
                return
            elif not passing.obstacle:
                member.not_promptable.update(record.id for record in passing.mail)
            del self._passing[session.id]
        mail = [r for r in self._mailbox.waiting_for(session.role) if is_reply(member, r)]
        is_held_up = not _is_free(member) or (passing and passing.obstacle)
        if is_held_up and (urgent := self.urgent.intersection(record.id for record in mail)):
            member.not_promptable |= urgent
            self.urgent -= urgent
            mail = [record for record in mail if record.id not in urgent]
        if mail and _is_free(member):
            until = time.monotonic() + _ARRIVAL_SECONDS
            passing = self._passing[session.id] = _Passing(mail, session.work.intent, until)
            text = "\n\n".join(self.as_typed.get(record.id, record.text) for record in mail)
            threading.Thread(
                target=self._pass_on, args=(member, passing, text), daemon=True
            ).start()

    def _arrived(self, passing: _Passing) -> None:
        self._mailbox.drop(passing.mail)
        for record in passing.mail:
            self.as_typed.pop(record.id, None)
            self.urgent.discard(record.id)
        passing.mail = []
        self._changed()

    def _pass_on(self, member: Member, passing: _Passing, text: str) -> None:
        from handoff_tui.panes import tmux, typing  # slow to load

        session = member.session
        sleeper = Sleeper(
            session.id, session.process.pid, session.process.transcript, session.state == "paused"
        )
        if member.client.hooks.waking == "queue" and not member.client.hooks.wake(sleeper, text):
            return
        place = tmux.Place(session.process.tmux_socket, session.process.pane)
        mark = member.client.launcher.input_mark
        if not (session.process.pane and mark) or not typing.runs_in(place, session.process.pid):
            passing.until = 0
            return
        try:
            obstacle = typing.submit(
                place, session.process.pid, mark, text, lambda: _is_free(member)
            )
        except HandoffError:
            passing.until = 0
            return
        if obstacle:
            passing.obstacle, passing.until = obstacle, time.monotonic() + _RETRY_SECONDS
            if any(record.id in self.urgent for record in passing.mail):
                passing.until = 0
                self._lane(self._ring)
        elif text.startswith("/"):  # the client's own commands run no hook
            self._lane(self._arrived, passing)
            passing.until = 0
        if obstacle != self._obstacles.get(session.id, ""):
            self._obstacles[session.id] = obstacle
            self._changed()


def _is_free(member: Member) -> bool:
    return member.session.state in ("idle", "paused") and not member.is_handing_over
