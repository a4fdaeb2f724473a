"""The hub's parts, and the one thread that may change them."""

import contextlib
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from handoff_tui import events, settings
from handoff_tui.capture import redact
from handoff_tui.coordination import wakes
from handoff_tui.coordination.mailbox import Mailbox
from handoff_tui.coordination.team import Team
from handoff_tui.database import repair
from handoff_tui.database.connection import Database
from handoff_tui.errors import HandoffError
from handoff_tui.graph import reads
from handoff_tui.graph.store import Store
from handoff_tui.memory.indexing import Indexer
from handoff_tui.memory.relevance import Relevance
from handoff_tui.project import Project

P = ParamSpec("P")
T = TypeVar("T")
log = logging.getLogger(__name__)

Ring = Callable[[str], None]
"""Lets a waiter go: with text it wakes its session, with none it just leaves."""


class Hub:
    """Hooks and writes run one after another on the lane, so the state here needs no locks."""

    def __init__(self, project: Project, lane: Executor, changed: Callable[[], None]) -> None:
        self.project = project
        self.lane = lane
        self.beside_lane = ThreadPoolExecutor(1, "beside")
        self.changed = changed
        """Tells every screen to look again. Any thread may call it."""
        self.stopping = threading.Event()
        self.waiters: dict[str, Ring] = {}
        self.tool_calls: OrderedDict[str, events.ToolStarting] = OrderedDict()
        """Recent calls by id: an MCP request carries that id, and no session."""
        self.behind: set[str] = set()
        """Transcripts that may hold what hooks missed."""
        self._parts: dict[Any, Any] = {}
        self._parts_lock = threading.RLock()
        self._lane_thread = threading.current_thread()
        self.settings = settings.load()
        warming = threading.Thread(target=redact.warm, daemon=True)
        warming.start()
        self.db = Database(project, self.settings.db_url)
        try:
            self.store = Store(self.db, project.id)
        except HandoffError:
            self.db.close()
            raise
        self._report_repair()
        self.team = Team(self.store)
        self.mailbox = Mailbox(self.store)
        self.indexer = Indexer(self.store)
        self.relevance = Relevance(self.indexer)
        # A session's start can wait for the redactor; its first prompt cannot.
        warming.join(timeout=1)

    @property
    def is_outdated(self) -> bool:
        """A repair took records from under what is kept here, so a new hub must take over."""
        return bool(self.db.server and self.db.server.was_repaired)

    def _report_repair(self) -> None:
        if self.db.server and self.db.server.was_repaired:
            self.db.server.was_repaired = False
            for last in reads.log(self.store, 1, before=events.now()):
                at = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(last.at / 1000))
                repair.note(self.project.data, f"The last record kept is {last.ref}, of {at}.")

    def on_lane(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if threading.current_thread() is self._lane_thread:
            return function(*args, **kwargs)
        return self.lane.submit(function, *args, **kwargs).result()

    def part(self, make: "Callable[[Hub], T]") -> T:
        """The one instance of a feature's own state, made on first use. Making it must be quick."""
        with self._parts_lock:
            if make not in self._parts:
                self._parts[make] = make(self)
            instance: T = self._parts[make]
            return instance

    def reload(self) -> None:
        """On the lane, after the graph was changed wholesale."""
        self.store.reload()
        self.team = Team(self.store)
        self.mailbox.reload()
        self.relevance = Relevance(self.indexer)
        self.changed()

    def refresh_settings(self) -> None:
        with contextlib.suppress(HandoffError):  # a half-typed file; commands and `doctor` say so
            self.settings = settings.load()

    def ring_waiters(self) -> None:
        for session in list(self.waiters):
            member = self.team.members.get(session)
            before = member.not_woken if member else ""
            if member and (mail := wakes.reason_to_wake(member, self.mailbox, self.settings)):
                self.waiters.pop(session)(f"{mail.ref} from {mail.role}. It is attached.")
            if member and member.not_woken != before:
                self.changed()

    def dismiss_waiter(self, session: str) -> None:
        if ring := self.waiters.pop(session, None):
            ring("")
