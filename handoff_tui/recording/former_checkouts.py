"""Knowing a folder that is gone for one of the project's checkouts, whatever it was called."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath

from handoff_tui import events, shell
from handoff_tui.git import commits, refs, worktrees
from handoff_tui.graph import branches
from handoff_tui.graph.store import Store
from handoff_tui.history import hunks
from handoff_tui.history.code import squash
from handoff_tui.project import Project
from handoff_tui.records import Record

_TIPS = 12
_TELLING = 10  # characters of a line
_EDITS_COMPARED = 40
_USUAL = ("", "HEAD", "main", "master", "trunk", "develop", "dev")


class FormerCheckouts:
    """What it learns of the repository is kept, so make one for each import."""

    def __init__(self, project: Project, store: Store) -> None:
        self._project, self._store, self._root = project, store, str(project.root)

    @cached_property
    def roots(self) -> set[str]:
        """Those that git, a command or a hook has seen, unless something else is there now."""
        seen = (*self._project.checkouts_seen(), *branches.worktrees(self._store))
        ours = (r for r in seen if self._project.checkout_at(r) or not os.path.exists(r))
        return {*map(str, worktrees.roots(self._project)), *ours}

    def learn(self, event: events.Event) -> None:
        """From a session of this project: the worktrees that it made or edited in."""
        if not isinstance(event, events.ToolFinished):
            return
        self.roots.update(root for root in _worktrees_added(event) if not os.path.exists(root))
        for change in event.changes:
            if self._is_gone(change.path) and not self.relative(change.path):
                self.roots.update(filter(None, [self._root_by(change, event.cwd)]))

    def holds(self, folder: str) -> bool:
        return any(f"{folder}/".startswith(f"{root}/") for root in self.roots)

    def placed(self, draft: Record) -> Record:
        """With its paths from the root of the checkout that they were in."""
        if path := self.relative(draft.path):
            return replace(draft, path=path, text=path)
        files = tuple(self.relative(file) or file for file in draft.files)
        return draft if files == draft.files else replace(draft, files=files)

    def relative(self, path: str) -> str:
        """Nothing if the path is in none of them."""
        if not self._is_gone(path):
            return ""
        inside = (path[len(root) + 1 :] for root in self.roots if path.startswith(f"{root}/"))
        return min(inside, key=len, default="")

    def recognise(self, folder: str, happenings: Iterable[events.Event]) -> bool:
        """Whether sessions that began in a folder, now gone, were working on this repository."""
        named, paths, changes = set(), set(), list[events.Change]()
        for event in happenings:
            named.add(event.branch)
            if isinstance(event, events.ToolFinished):
                paths |= {*event.reads, *(change.path for change in event.changes)}
                changes += event.changes
        inside = [c for c in changes if c.path.startswith(f"{folder}/")][:_EDITS_COMPARED]
        shares = [self._best_share(change)[1:] for change in inside]
        found, size = (sum(share[side] for share in shares) for side in (0, 1))
        if found >= max(size * 0.4, _TELLING):
            return True
        paths = {path for path in paths if path.startswith(f"{folder}/")}
        tracked = sum(bool(self._endings(path)) for path in paths)
        has_branch = not self._branches.isdisjoint(named.difference(_USUAL))
        has_files = tracked >= max(len(paths) * 0.8, 3) and found >= size * 0.1
        is_near = (
            self._is_kin(folder, self._root) or PurePath(folder).parent == self._project.root.parent
        )
        return has_branch + has_files + is_near >= 2

    def _root_by(self, change: events.Change, cwd: str) -> str:
        """Where the tree began, going by the file's content or else by the folder's name."""
        path, found, size = self._best_share(change)
        if path and found >= max(size / 2, _TELLING):
            return change.path.removesuffix(f"/{path}")
        if change.path.startswith(f"{cwd}/"):
            return ""
        folders = [str(folder) for folder in PurePath(change.path).parents]
        kin = [f for f in folders if any(self._is_kin(f, near) for near in (cwd, self._root))]
        if not kin or os.path.exists(root := self._kin_root(kin[-1], folders)):
            return ""
        return root

    def _kin_root(self, outermost: str, folders: list[str]) -> str:
        """`shop-worktrees` is not a checkout, but holds them."""
        holds_several = "worktrees" in os.path.basename(outermost) and folders.index(outermost)
        return folders[folders.index(outermost) - 1] if holds_several else outermost

    def _is_kin(self, folder: str, checkout: str) -> bool:
        """Such as `shop-tax` or `shop-worktrees/tax` beside `shop`."""
        return any(folder.startswith(checkout + joint) for joint in "-_.")

    def _best_share(self, change: events.Change) -> tuple[str, int, int]:
        """The likeliest tracked file, how much of the patch it has, and the patch's size."""
        sides = (side for hunk in hunks.parse(change.patch) for side in (hunk.old, hunk.new))
        lines = {text for side in sides for line in side if len(text := squash(line)) >= _TELLING}
        best = "", 0
        for path in self._endings(change.path) if lines else ():
            for tip in self._tracked[path].values():
                there = set(map(squash, commits.text_at(self._root, tip, path).split("\n")))
                best = max(best, (path, sum(map(len, lines & there))), key=lambda pair: pair[1])
        return *best, sum(map(len, lines))

    def _endings(self, path: str) -> list[str]:
        parts = path.split("/")
        endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
        return [ending for ending in endings if ending in self._tracked]

    def _is_gone(self, path: str) -> bool:
        folder = os.path.dirname(path)
        return os.path.isabs(path) and not (
            os.path.exists(folder) or self._project.checkout_at(folder)
        )

    @cached_property
    def _refs(self) -> refs.Refs:
        return refs.read(self._root) or refs.Refs()

    @cached_property
    def _branches(self) -> set[str]:
        remote = (name.partition("/")[2] for name in self._refs.remote)
        return {*self._refs.local, *remote, *refs.once_checked_out(self._root)}

    @cached_property
    def _tracked(self) -> dict[str, dict[str, str]]:
        """For each path on the latest branches: each of its versions, and a commit that has it."""
        latest = commits.listed(self._root, self._refs.local.values(), "--no-walk")[:_TIPS]
        found: dict[str, dict[str, str]] = {}
        for tip in dict.fromkeys(["HEAD", *(commit.sha for commit in latest)]):
            for path, blob in commits.files_at(self._root, tip).items():
                found.setdefault(path, {}).setdefault(blob, tip)
        return found


def _worktrees_added(event: events.ToolFinished) -> Iterator[str]:
    for step in shell.steps(event.command, event.cwd) if "worktree" in event.command else ():
        words = iter(step.git[2:] if step.git[:2] == ("worktree", "add") else ())
        for word in words:
            if word in ("-b", "-B", "--reason"):
                next(words, "")
            elif not (word or "").startswith("-"):
                yield from filter(None, [word and step.absolute(word)])
                break
