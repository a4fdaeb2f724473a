"""The folders that were this project's checkouts and are gone, whatever they were called."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from handoff_tui import events, shell
from handoff_tui.git import worktrees
from handoff_tui.graph import branches
from handoff_tui.graph.store import Store
from handoff_tui.project import Project
from handoff_tui.recording.provenance import Provenance
from handoff_tui.records import Record


class FormerCheckouts:
    """What it learns of the repository is kept, so make one for each import."""

    def __init__(self, project: Project, store: Store) -> None:
        self._project, self._store = project, store
        self.provenance = Provenance(str(project.root))

    @cached_property
    def roots(self) -> set[str]:
        """Those that git, a command or a hook has seen, unless something else is there now."""
        seen = (*self._project.checkouts_seen(), *branches.worktrees(self._store))
        ours = (r for r in seen if self._project.checkout_at(r) or not os.path.exists(r))
        return {*map(str, worktrees.roots(self._project)), *ours}

    def learn(self, event: events.Event) -> None:
        """From a session of this project: the worktrees that it made or edited in."""
        self.learn_worktrees(event)
        for change in event.changes if isinstance(event, events.ToolFinished) else ():
            if self._is_gone(change.path) and not self.relative(change.path):
                self.roots.update(filter(None, [self.provenance.root_of(change)]))

    def learn_worktrees(self, event: events.Event) -> None:
        if isinstance(event, events.ToolFinished):
            self.roots.update(root for root in _worktrees_added(event) if not os.path.exists(root))

    def holds(self, folder: str) -> bool:
        return any(f"{folder}/".startswith(f"{root}/") for root in self.roots)

    def placed(self, draft: Record) -> Record:
        """With its paths from the root of the checkout that they were in."""
        if draft.kind == "edit" and (path := self.relative(draft.path)):
            return replace(draft, path=path, text=path)
        if draft.kind == "decision":
            return replace(draft, files=tuple(self.relative(file) or file for file in draft.files))
        return draft

    def relative(self, path: str) -> str:
        """Nothing if the path is in none of them."""
        if not self._is_gone(path):
            return ""
        inside = (path[len(root) + 1 :] for root in self.roots if path.startswith(f"{root}/"))
        return min(inside, key=len, default="")

    def _is_gone(self, path: str) -> bool:
        folder = os.path.dirname(path)
        return os.path.isabs(path) and not (
            os.path.exists(folder) or self._project.checkout_at(folder)
        )


def _worktrees_added(event: events.ToolFinished) -> Iterator[str]:
    for step in shell.steps(event.command, event.cwd) if "worktree" in event.command else ():
        words = iter(step.git[2:] if step.git[:2] == ("worktree", "add") else ())
        for word in words:
            if word in ("-b", "-B", "--reason"):
                next(words, "")
            elif not (word or "").startswith("-"):
                yield from filter(None, [word and step.absolute(word)])
                break
