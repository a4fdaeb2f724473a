"""The one place that builds the hub's parts, and passes each what it needs."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import ParamSpec, TypeVar

from handoff_tui import events, settings
from handoff_tui.archive.forgetting import Forgetting
from handoff_tui.archive.private_text import PrivateText
from handoff_tui.briefing.lost_turns import LostTurns
from handoff_tui.briefing.telling import AtHand
from handoff_tui.clients import private_files
from handoff_tui.database import repair
from handoff_tui.database.connection import Database
from handoff_tui.database.sole_hub import SoleHub
from handoff_tui.errors import HandoffError
from handoff_tui.graph import deferring, reads
from handoff_tui.graph.store import Store
from handoff_tui.history.following import Follower
from handoff_tui.hub.hooks import Hooks
from handoff_tui.knowledge.insight_finder import InsightFinder
from handoff_tui.lane import Lane
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.mail.waiters import Waiters
from handoff_tui.notes.budget import Budget
from handoff_tui.notes.learner import Learner
from handoff_tui.notes.passages import PassageKeeper
from handoff_tui.notes.slow_loop import SlowLoop
from handoff_tui.overview import Overview
from handoff_tui.project import Project
from handoff_tui.reasons.commit_reasons import Histories
from handoff_tui.recall.indexing import Indexer
from handoff_tui.recall.meaning import Meaning
from handoff_tui.recall.memory import Memory
from handoff_tui.recall.searcher import Searcher
from handoff_tui.recording.backlog import Backlog
from handoff_tui.recording.callers import Callers
from handoff_tui.recording.checkouts import Checkouts
from handoff_tui.recording.live import LiveRecorder
from handoff_tui.recording.live_events import LiveEvents
from handoff_tui.recording.queued_prompts import QueuedPrompts
from handoff_tui.recording.recorder import Recorder
from handoff_tui.recording.remarks import Remarks
from handoff_tui.recording.shell_edits import ShellEdits
from handoff_tui.redaction import redact
from handoff_tui.sessions.roster import Roster
from handoff_tui.tasks.conflicts import Conflicts
from handoff_tui.tasks.progress import Progress
from handoff_tui.team.link import Link

P = ParamSpec("P")
T = TypeVar("T")

_MODEL_SECONDS = 1.5


class Hub:
    """Made on the lane. Only `hub/` sees it: a feature gets the parts that it needs."""

    def __init__(self, project: Project, lane: Executor, changed: Callable[[], None]) -> None:
        self.project, self.lane, self.lane_work = project, lane, Lane(lane)
        self._listeners = [changed]
        self.changed: Callable[[], None] = self._tell_listeners
        """Has every screen, and the team's link, look at what was touched. From any thread."""
        self.stopping = threading.Event()
        self.current = settings.Current()
        warming = threading.Thread(target=self._prepare_intake, daemon=True)
        warming.start()
        self.db = Database(project, self.settings.db_url)
        try:
            deferring.set_aside(self.db)
            self.store = Store(self.db, project.id)
            self.sole = None if self.db.server else SoleHub(self.db, project)
        except HandoffError:
            self.db.close()
            raise
        self._report_repair()
        self._build()
        # A session's start can wait for the redactor; its first prompt cannot.
        warming.join(timeout=1)

    def _prepare_intake(self) -> None:
        private_files.rules_in_force(self.project)  # it asks git, which no hook may wait for
        redact.warm()

    def _build(self) -> None:
        store, project, lane, current = self.store, self.project, self.lane_work, self.current
        changed, stopping = self.changed, self.stopping

        self.indexes = deferring.Builder(store, stopping)
        self.indexer = Indexer(store)
        self.memory = Memory(self.indexer)
        self.meaning = Meaning(self.indexer, self.memory.decisions, current)
        self.searcher = Searcher(
            project, self.indexer, self.memory.decisions, self.meaning, stopping
        )
        self.passages = PassageKeeper(store, self.memory, self.meaning, lane, current)
        self.budget = Budget(store, lane)
        self.learner = Learner(self.indexer, self.budget, current, changed, stopping)
        self.insights = InsightFinder(store, project)

        self.follower = Follower(store, project, changed, stopping)
        self.roster = Roster(store)
        self.mailbox = Mailbox(store)
        self.waiters = Waiters(self.roster, self.mailbox, current, lane, changed, self.memory.query)
        self.conflicts = Conflicts(project, self.roster, self.mailbox, lane, changed)
        self.progress = Progress(project, store, self.conflicts, lane, changed)
        self.overview = Overview(self.roster, self.mailbox, self.waiters, self.progress, lane)

        self.slow_loop = SlowLoop(project, store, lane, self.mailbox, self.memory, self.budget)

        self.recorder = Recorder(store, project, self.roster)
        self.recorder.hear = self.passages.maker.hear
        self.remarks = Remarks(self.recorder, self.passages.maker)
        self.live = LiveRecorder(self.recorder, self.mailbox, current)
        self.shell = ShellEdits(self.live, lane, current, changed)
        self.callers = Callers(self.recorder)
        self.backlog = Backlog(self.recorder, lane, changed, stopping)
        self.at_hand = AtHand(self.roster, self.mailbox, self.memory, Histories())
        self.hooks = Hooks(
            at_hand=self.at_hand,
            waiters=self.waiters,
            recording=LiveEvents(self.live, QueuedPrompts(store), self.shell, self.callers),
            checkouts=Checkouts(project, self.mailbox, changed),
            backlog=self.backlog,
            follower=self.follower,
            lost=LostTurns(self.mailbox, changed),
            settings=current,
            warm_up=self._warm_up,
            changed=changed,
        )

        self.forgetting = Forgetting(project, self.indexer, self.roster, lane, self.reload)
        self.private_text = PrivateText(self.recorder, self.forgetting, self.passages.maker)
        self.shell.later(self.private_text.follow_rules)
        self.link = Link(
            project=project,
            roster=self.roster,
            mailbox=self.mailbox,
            forgetting=self.forgetting,
            passages=self.passages,
            lane=lane,
            settings=current,
            changed=changed,
            branches=lambda: self.follower.branching,
            ring_waiters=self.waiters.ring,
            stopping=stopping,
        )
        self._listeners.append(self.link.nudge)

    def _warm_up(self) -> None:
        if self.store.last_number("decision"):
            self.meaning.embedder(_MODEL_SECONDS)
        if self.store.last_number("passage"):
            self.passages.wake(_MODEL_SECONDS)

    def _tell_listeners(self) -> None:
        for listener in self._listeners:
            listener()

    @property
    def settings(self) -> settings.Settings:
        return self.current.now

    @property
    def is_outdated(self) -> bool:
        """A repair, or another hub, has changed the graph under what is kept here."""
        return (
            self.db.server.was_repaired if self.db.server else bool(self.sole and self.sole.is_lost)
        )

    def on_lane(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return self.lane_work(function, *args, **kwargs)

    def reload(self) -> None:
        """On the lane, after the graph was changed wholesale."""
        for part in (self.store, self.roster, self.mailbox, self.memory, self.insights):
            part.reload()
        self.follower.reload()
        self.callers.tool_calls.clear()
        self.changed()

    def _report_repair(self) -> None:
        if self.db.server and self.db.server.was_repaired:
            self.db.server.was_repaired = False
            for last in reads.log(self.store, 1, before=events.now()):
                at = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(last.at / 1000))
                repair.note(self.project.data, f"The last record kept is {last.ref}, of {at}.")
