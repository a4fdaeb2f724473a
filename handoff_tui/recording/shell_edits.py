"""Recording the files that shell commands change. The looking happens on a thread of its own."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from handoff_tui import events
from handoff_tui.graph import renames
from handoff_tui.lane import Lane
from handoff_tui.recording.live import LiveRecorder
from handoff_tui.recording.shell_commands import EDIT_TOOL, Command
from handoff_tui.recording.working_tree import Arrival, Tree
from handoff_tui.records import Edit, only
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Current

log = logging.getLogger(__name__)
_COMMANDS_KEPT = 200


class ShellEdits:
    def __init__(
        self, live: LiveRecorder, lane: Lane, settings: Current, changed: Callable[[], None]
    ) -> None:
        self._live, self._lane, self._settings, self._changed = live, lane, settings, changed
        self._worker = ThreadPoolExecutor(1, "shell")
        self._trees: dict[str, Tree] = {}
        self._commands: dict[str, tuple[str, Command]] = {}

    def watch(self, worktree: str, at: int) -> None:
        self.later(lambda: self._tree(worktree, at))

    def starting(self, member: Member, event: events.ToolStarting, path: str = "") -> None:
        text = EDIT_TOOL + path if path else event.command
        command = Command(event.session, text, event.at, folder=event.cwd)
        self._commands[event.call] = member.session.worktree, command
        if len(self._commands) > _COMMANDS_KEPT:
            del self._commands[next(iter(self._commands))]

    def edited(self, event: events.ToolFinished, worktree: str, path: str) -> None:
        if event.call in self._commands:
            self._commands[event.call][1].end = event.at
        self.later(lambda: self._note(worktree, path))

    def finished(self, member: Member, event: events.ToolFinished, since: int) -> None:
        """`since` is the session's previous event, for a command whose start was missed."""
        worktree = member.session.worktree
        unseen = worktree, Command(event.session, event.command, since, folder=event.cwd)
        command = self._commands.setdefault(event.call, unseen)[1]
        command.end = event.at
        others = [
            c for where, c in self._commands.values() if where == worktree and c is not command
        ]
        event = replace(event, cwd=command.folder or event.cwd)  # as it was before any `cd`
        if event.changes:  # the client's own report, which compares the tree too
            changes = tuple(c for c in event.changes if command.accounts_for(c.path, others))
            request = self._live.recorder.request_for(member.session, event)
            reported = replace(event, changes=changes)
            self.later(lambda: self._take_report(member, reported, request, command))
        if self._settings.of(member.variables).shell_edits and command.may_write:
            request = self._live.recorder.request_for(member.session, event)
            self.later(lambda: self._look(member, event, request, command, others))

    def turn_over(self, event: events.Event) -> None:
        """A call that was refused or interrupted never reports its end."""
        for _, command in self._commands.values():
            if command.session == event.session and command.end is None:
                command.end = command.start

    def settle(self) -> None:
        """Off the lane: wait until all commands so far have been looked into."""
        self._worker.submit(lambda: None).result()

    def _look(
        self,
        member: Member,
        event: events.ToolFinished,
        request: str,
        command: Command,
        others: list[Command],
    ) -> None:
        if changes := self._tree(member.session.worktree, command.start).changes_by(
            command, others
        ):
            found = replace(event, changes=tuple(changes), inferred=True)
            self._record(member, found, request, command)
            store, stored = self._live.recorder.store, self._live.recorder.project.relative
            moved = [change for change in changes if isinstance(change, Arrival)]
            renames.add(store, [(stored(c.was), stored(c.path), event.at) for c in moved])
            self._changed()

    def _take_report(
        self, member: Member, event: events.ToolFinished, request: str, command: Command
    ) -> None:
        for edit in self._record(member, event, request, command):
            self._note(edit.worktree, edit.path)
        self._changed()

    def _record(
        self, member: Member, event: events.ToolFinished, request: str, command: Command
    ) -> list[Edit]:
        self._live.recorder.withholding.compare(
            member.session.worktree, event.changes, command.start
        )
        return only(Edit, self._lane(self._live.record, member, event, request).drafts)

    def _note(self, worktree: str, path: str) -> None:
        if worktree in self._trees:
            self._trees[worktree].note(path)

    def _tree(self, worktree: str, at: int) -> Tree:
        if worktree not in self._trees:
            self._trees[worktree] = Tree(worktree, at)
        return self._trees[worktree]

    def later(self, work: Callable[[], object]) -> None:
        """Calls to the hub wait for it; hooks do not."""

        def logged() -> None:
            try:
                work()
            except Exception:
                log.exception("could not compare the working tree")

        self._worker.submit(logged)
