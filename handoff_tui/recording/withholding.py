"""Keeping the text of private files, and of their copies, out of the edits that are stored."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import PurePath

from handoff_tui import events, locate
from handoff_tui.clients import private_files
from handoff_tui.events import derive_id
from handoff_tui.git import ignoring
from handoff_tui.git.head import commit_of
from handoff_tui.graph.store import Store
from handoff_tui.project import Project
from handoff_tui.recording import private_copies

_COPIES_KEPT = 1_000
_RECENT = 20
_NOTING = threading.Lock()  # the lane, the shell's thread and imports all add to one list


class Withholding:
    """A copy stays private until git has it: tracked, and with a commit made since."""

    def __init__(self, store: Store, project: Project, *, is_brief: bool = False) -> None:
        """One that `is_brief`, as for an import, judges each file only once."""
        self._store, self._project = store, project
        is_private = partial(private_files.is_private, project)
        self._is_private = cache(is_private) if is_brief else is_private
        self._marks = cache(self._marks_of) if is_brief else self._marks_of
        self._read: deque[str] = deque(maxlen=_RECENT)
        self._round_trips: deque[tuple[str, str]] = deque(maxlen=10 * _RECENT)
        """Where a file's own text was put aside, as in `sed ... a > /tmp/a; mv /tmp/a a`."""

    def withholds(self, file: str, transcript: str = "", *, now: bool = True) -> bool:
        """Without `now`, for text from any time: a file that git tracks is then no copy."""
        return self._is_private(file, transcript) or self._is_copy(file, now)

    def follow(
        self, event: events.ToolFinished, read: list[str], local: Callable[[str], str]
    ) -> None:
        """Note the copies that a call made. `local` gives this machine's name for a path."""
        self._read.extend(file for file in map(local, read) if file not in self._read)

        def is_private(file: str) -> bool:
            return self.withholds(file, event.transcript, now=False)

        for target, sources, named in private_copies.flows(event.command, event.cwd):
            foreign = (source for source in sources if (target, source) not in self._round_trips)
            if any(is_private(local(source)) for source in foreign):
                self.note_copies({local(target)})
            else:
                self._round_trips.extend((file, target) for file in named[:_RECENT])
        seen = [*self._read, *private_copies.hidden_files_in(event.command)]
        for change in event.changes:
            file = local(change.path)
            originals = [
                *private_copies.originals_of(
                    file, change.patch, seen if change.op == "create" else ()
                )
            ]
            if (diffed := private_copies.diffed_in(change.patch)) and (
                checkout := self._project.checkout_at(os.path.dirname(file))
            ):
                originals += [os.path.join(checkout.root, path) for path in diffed]
            if any(map(is_private, originals)):
                self.note_copies({file})

    def compare(self, root: str, changes: Iterable[events.Change], before: int) -> None:
        """Off the lane: note the copies that a script made of files that were there before it."""
        files = [*filter(os.path.exists, private_files.listed(self._project, root))]
        older = {file for file in files if os.path.getmtime(file) * 1000 <= before}
        copies = (
            change.path
            for change in changes
            for file in private_copies.originals_of(change.path, change.patch, files)
            # One that was backed up and then changed, as by `sed -i.bak`, only seems to be newer.
            if file in older or private_copies.is_backup(change.path, of=file)
        )
        self.note_copies(set(copies))

    def note_copies(self, files: set[str]) -> None:
        """Only digests are kept, since a path may have to be forgotten."""
        marks = [mark for file in files for mark in self._marks(file)[:2]]
        with _NOTING:
            if new := [mark for mark in marks if mark not in self._copies]:
                self._store.set_meta(private_copies=[*self._copies, *new][-_COPIES_KEPT:])

    @property
    def _copies(self) -> list[str]:
        return list(self._store.meta.get("private_copies", ()))

    def _is_copy(self, file: str, now: bool) -> bool:
        if not (copies := self._copies) or not (marks := self._marks(file)):
            return False
        if now and any(mark in copies for mark in marks[1::2]):
            return True
        checkout = locate.find_checkout(os.path.dirname(file))
        return any(mark in copies for mark in marks[::2]) and not (
            checkout and ignoring.is_tracked(checkout, os.path.relpath(file, checkout.root))
        )

    def _marks_of(self, file: str) -> list[str]:
        """For the file and each folder above it: a mark of its path, and one with today's HEAD."""
        if not (checkout := self._project.checkout_at(os.path.dirname(file))):
            return []
        path, head = PurePath(self._project.relative(file)), commit_of(checkout)
        paths = map(str, (path, *path.parents[:-1]))
        return [derive_id(each, at)[:16] for each in paths for at in ("", head or "none")]
