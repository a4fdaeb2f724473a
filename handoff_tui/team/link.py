"""The hub's link to its team: joining, leaving, and connecting again whenever it fails.

It runs on a thread of its own, so no hook waits for the network. A hub that has joined no team
loads nothing else from this folder.
"""

import contextlib
import logging
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from handoff_tui import __version__
from handoff_tui.archive.forgetting import Forgetting
from handoff_tui.errors import HandoffError
from handoff_tui.history.branching import Branching
from handoff_tui.lane import Lane
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.notes.passages import PassageKeeper
from handoff_tui.project import Project
from handoff_tui.protocol import topics
from handoff_tui.protocol.sharing_calls import LinkState
from handoff_tui.sessions.roster import Roster
from handoff_tui.settings import Current
from handoff_tui.team import choosing, membership
from handoff_tui.team.ledger import Ledger
from handoff_tui.team.membership import Membership

if TYPE_CHECKING:
    from handoff_tui.team.parts import Parts

log = logging.getLogger(__name__)
_URGENT = ("decision", "need", "message", topics.CLOSINGS, topics.MAIL)
_AFTER_A_HOOK = 0.15  # what is not urgent waits until the hook that caused it has been answered
_LONGEST_PAUSE = 3.0
_TICK = 1.0


@dataclass(kw_only=True)
class Link:
    project: Project
    roster: Roster
    mailbox: Mailbox
    forgetting: Forgetting
    passages: PassageKeeper
    lane: Lane
    settings: Current
    changed: Callable[[], None]
    branches: Callable[[], Branching]
    ring_waiters: Callable[[], None]
    stopping: threading.Event

    state: LinkState = "alone"
    problem: str = ""
    progress: tuple[str, int, int] = ("Connecting", 0, 0)
    parts: "Parts | None" = None
    keeps_queries: bool = False
    """The server has copies of forgotten text in a stream that this user may not empty."""
    _stirred: threading.Event = field(default_factory=threading.Event)
    _urgent: threading.Event = field(default_factory=threading.Event)
    _turn: threading.Condition = field(default_factory=threading.Condition)
    _asked: int = 0
    _answered: int = 0
    _trying: int = 0
    _stamp: int = 0
    _next: Membership | None = None
    _is_leaving: bool = False

    def __post_init__(self) -> None:
        self.ledger = Ledger(self.roster.store, self.lane)
        self.ledger.settle_at(self.project.site())
        self.state = "connecting" if self.ledger.now.person else "alone"

    def nudge(self) -> None:
        """Something has changed here. Any thread may call it."""
        if self.parts:
            self._stirred.set()
            if (stamp := self.roster.store.stamp(*_URGENT)) != self._stamp:
                self._stamp = stamp
                self._urgent.set()

    def join(self, chosen: Membership) -> None:
        self._next = chosen
        self._wake()

    def leave(self) -> None:
        self._is_leaving = True
        self.settle()

    def settle(
        self, seconds: float = float("inf"), each: Callable[[], None] = lambda: None
    ) -> bool:
        """Wait for one whole exchange that begins from now on. Returns whether it worked."""
        if self.state == "alone" and not (self._next or self._is_leaving):
            return False
        deadline = time.monotonic() + seconds
        with self._turn:
            self._asked = mine = self._asked + 1
        self._wake()
        while self._answered < mine and time.monotonic() < deadline and not self.stopping.is_set():
            each()
            with self._turn:
                self._turn.wait_for(lambda: self._answered >= mine, 0.1)
        return self._answered >= mine and self.state == "online"

    def run(self) -> None:
        pause = 0.1
        while not self.stopping.is_set():
            self._urgent.clear()
            self._trying = self._asked
            try:
                self._follow_membership()
                if self.parts:
                    self._keep_in_step(self.parts)
                    continue
                self._report("alone")
                pause = 60
            except Exception as error:
                pause = 0.1 if self.state == "online" else min(pause * 2, _LONGEST_PAUSE)
                if not isinstance(error, HandoffError) and self.state != "offline":
                    trace = "".join(traceback.format_tb(error.__traceback__))
                    log.error("%s\n%s", type(error).__name__, trace)  # its words may quote text
                bug = f"The exchange failed ({type(error).__name__}). Run `handoff doctor`."
                self._report("offline", str(error) if isinstance(error, HandoffError) else bug)
            self._urgent.wait(pause)

    def _follow_membership(self) -> None:
        ledger = self.ledger
        if self._is_leaving:
            ledger.note(person="")
            membership.remove(self.project)
            self._is_leaving, self.parts = False, None
        if chosen := self._next:
            self._next, self.parts = None, None
            membership.save(self.project, chosen)
        if self.parts or not (joined := membership.load(self.project)):
            return
        terms = {"person": joined.person, "share": joined.share, "graph": joined.graph}
        now = ledger.now
        may_read_more = now.skipped and now.version != __version__
        if may_read_more or any(getattr(now, name) != value for name, value in terms.items()):
            ledger.begin_round(**terms, members=now.members if now.graph == joined.graph else [])
        ledger.note(site=self.project.site(), remotes=list(choosing.remotes(self.project.root)))

        from handoff_tui.team.parts import Parts

        self.parts = Parts(joined, self)

    def _keep_in_step(self, parts: "Parts") -> None:
        from handoff_tui.team.exchange import Exchange
        from handoff_tui.team.server import Server

        with contextlib.closing(Server(parts.joined.url, parts.joined.graph)) as server:
            exchange = Exchange(
                server=server,
                store=self.roster.store,
                lane=self.lane,
                ledger=self.ledger,
                inbox=parts.inbox,
                outbox=parts.outbox,
                presence=parts.presence,
                branches=self.branches,
                wake=self._wake,
                progress=self._note_progress,
                arrived=self._arrived,
            )
            exchange.open()
            shown = None
            try:
                while not self.stopping.is_set() and not self._next:
                    self._trying = self._asked
                    exchange.step(thorough=self._trying > self._answered)
                    self.keeps_queries = exchange.keeps_queries
                    if parts.presence.lapse():
                        self.changed()
                    if self._is_leaving:
                        break
                    self._report("online")
                    if (sent := (self.ledger.now.sent, self.ledger.now.read)) != shown:
                        shown = sent
                        self.changed()  # screens show what waits
                    if self._stirred.wait(_TICK):
                        self._urgent.wait(_AFTER_A_HOOK)
                    self._stirred.clear()
                    self._urgent.clear()
                exchange.close(for_good=self._is_leaving)
            finally:
                parts.presence.lapse(all_of_them=True)

    def _report(self, state: LinkState, problem: str = "") -> None:
        if (state, problem) != (self.state, self.problem):
            self.state, self.problem = state, problem
            self.roster.store.touch(topics.TEAM)
            self.changed()
        if self._is_leaving or self._next:
            return self._wake()  # whoever waits, waits for that
        with self._turn:
            self._answered = self._trying
            return self._turn.notify_all()

    def _wake(self) -> None:
        self._urgent.set()
        self._stirred.set()

    def _arrived(self) -> None:
        if self.mailbox.has_any:
            self.lane(self.ring_waiters)
        self.changed()

    def _note_progress(self, step: str, done: int, total: int) -> None:
        self.progress = step, done, total
