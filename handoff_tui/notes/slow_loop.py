"""The slow loop: a small model reads each session once, and its notes are stored as decisions."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from handoff_tui.clients.model import Model
from handoff_tui.errors import HandoffError
from handoff_tui.events import derive_id, now
from handoff_tui.graph import commits, notes, reads, writes
from handoff_tui.graph.notes import Unread
from handoff_tui.graph.store import Store
from handoff_tui.lane import Lane
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.notes import comparing, drawing, identifiers
from handoff_tui.notes.budget import Budget, Paused
from handoff_tui.notes.drawing import Drawn
from handoff_tui.notes.excerpts import Excerpt, next_excerpt
from handoff_tui.project import Project
from handoff_tui.prose.terms import identifiers_in
from handoff_tui.protocol import topics
from handoff_tui.recall.memory import Memory
from handoff_tui.records import Decision

IDLE = 10 * 60_000

_TRIES = 3
_RETRY = 15 * 60_000
_AT_ONCE = 3  # calls, for somebody who waits
_LEAST_CHARACTERS = 60


@dataclass(frozen=True)
class Reader:
    """On whose behalf sessions are read."""

    model_for: Callable[[str, str], Model | None]
    """From a session and its client. None if that session is not to be read."""
    cancelled: Callable[[], bool]
    progress: Callable[[str, int, int], None] | None = None
    """Only somebody who waits has it. They try at once what the background would let rest."""


@dataclass
class SlowLoop:
    """Off the lane."""

    project: Project
    store: Store
    lane: Lane
    mailbox: Mailbox
    memory: Memory
    budget: Budget
    _reading: threading.Lock = field(default_factory=threading.Lock)
    _is_wanted: bool = False
    _failed_comparisons: int = 0

    def read(self, reader: Reader, idle_before: int) -> str:
        """All that waits, the newest first. Returns why it could not finish, if so."""
        self._is_wanted |= bool(reader.progress)
        with self._reading, ThreadPoolExecutor(_AT_ONCE if reader.progress else 1) as pool:
            self._is_wanted &= not reader.progress
            due = notes.unread(self.store, idle_before)
            pauses: dict[str, str] = {}
            problems = []
            try:
                for problem in pool.map(lambda each: self._read(reader, each, pauses), due):
                    problems.append(problem)
                    if reader.progress:
                        reader.progress("Writing notes", len(problems), len(due))
            finally:
                pool.shutdown(cancel_futures=True)
            problems.append(self._compare(reader, pauses))
        return next(filter(None, [*pauses.values(), *problems]), "")

    def _may_call(self, reader: Reader, client: str, pauses: dict[str, str]) -> bool:
        """The background makes way for somebody who waits."""
        rests = not reader.progress and (self._is_wanted or self.budget.paused_until(client))
        return not (rests or client in pauses or reader.cancelled())

    def _read(self, reader: Reader, unread: Unread, pauses: dict[str, str]) -> str:
        session, since, failures = unread.session, unread.since, unread.failures
        if failures and not reader.progress and now() - unread.tried_at < _RETRY << failures - 1:
            return ""
        # The person may say no at any moment, so the model is asked for anew.
        while self._may_call(reader, unread.client, pauses) and (
            model := reader.model_for(session, unread.client)
        ):
            if not (excerpt := next_excerpt(self.store, session, since)):
                break
            since, found = excerpt.through, []
            try:
                if len(prompt := str(excerpt)) >= _LEAST_CHARACTERS:
                    reply = self.budget.ask(model, drawing.INSTRUCTIONS, prompt, drawing.REPLY)
                    found = self._drafts(excerpt, drawing.believed(excerpt, reply.fields))
            except Paused as pause:
                pauses[unread.client] = str(pause)
                break
            except HandoffError as error:
                if reader.cancelled():
                    return ""
                # The text is at fault only if the model has worked for another meanwhile.
                if failures + 1 >= _TRIES and self.budget.worked_at > unread.tried_at:
                    self.lane(self._mark_read, session, since, is_noted=False)
                    return f"{error} That part of a session keeps failing, and is skipped."
                self.lane(notes.mark_failed, self.store, session, failures + 1, now())
                return str(error)
            self.lane(self._keep, session, since, found)
            failures = 0
        return ""

    def _drafts(self, excerpt: Excerpt, found: list[Drawn]) -> list[Decision]:
        named = {name for each in found for name in identifiers_in(each.text)}
        names = identifiers.present([str(self.project.root)], named)
        reading = derive_id("reading", excerpt.turns[0].request.id)
        return [self._draft(each, reading, names) for each in found]

    def _draft(self, drawn: Drawn, reading: str, names: set[str]) -> Decision:
        request = drawn.turn.request
        note = Decision(
            id=derive_id("note", request.session, drawn.text),
            subkind="convention" if drawn.is_rule else "decision",
            at=request.at + 1,
            text=drawn.text,
            reason=drawn.quote,
            quote=drawn.quote,
            when=drawn.when,
            files=drawn.files,
            drawn=True,
            source=drawn.source,
            author=request.author,
            session=request.session,
            request=request.id,
            turn=reading,
        )
        if drawn.is_rule:
            return note
        # It is on the branch of the session's work on its files.
        edits = commits.edits_to(self.store, drawn.files or drawn.turn.paths, 200)
        own = [edit for edit in edits if edit.session == request.session]
        if edit := min(own, key=lambda edit: abs(edit.at - request.at), default=None):
            note = replace(note, branch=edit.branch, head=edit.head, imported=edit.imported)
        return replace(note, names=tuple(n for n in identifiers_in(note.text) if n in names))

    def _keep(self, session: str, through: int, drafts: list[Decision]) -> None:
        """A request may have been forgotten while the model read it."""
        there = {request.id for request in reads.by_ids(self.store, [d.request for d in drafts])}
        writes.add(self.store, [draft for draft in drafts if draft.request in there])
        self._mark_read(session, through, is_noted=True)

    def _mark_read(self, session: str, through: int, *, is_noted: bool) -> None:
        loader = self.memory.loader
        is_whole = notes.mark_read(self.store, session, through, is_noted=is_noted)
        loader.noted = loader.noted | {session} if is_whole else loader.noted - {session}
        self.store.touch(topics.NOTES)

    def _compare(self, reader: Reader, pauses: dict[str, str]) -> str:
        while not reader.cancelled() and (
            new := notes.uncompared(self.store, comparing.NOTES_AT_ONCE)
        ):
            while self.memory.decisions.catch_up():
                pass
            # A note goes only to the model of the client that had its session.
            client = notes.client_of(self.store, new[0])
            new = [note for note in new if notes.client_of(self.store, note) == client]
            problem = ""
            if pairs := comparing.pairs_for(self.memory.decisions, new):
                model = reader.model_for(new[0].session, client)
                prompt = comparing.prompt_for(pairs)
                if not model or not self._may_call(reader, client, pauses):
                    return ""
                try:
                    reply = self.budget.ask(model, comparing.INSTRUCTIONS, prompt, comparing.REPLY)
                    self.lane(comparing.settle, self.mailbox, pairs, reply.fields)
                except Paused as pause:
                    return str(pause)
                except HandoffError as error:  # both of a pair stand, each with its date
                    problem = str(error)
            self._failed_comparisons = (self._failed_comparisons + 1) * bool(problem)
            if not reader.cancelled() and not self._failed_comparisons % _TRIES:
                self.lane(notes.mark_compared, self.store, new)
            if problem:
                return problem
        return ""
