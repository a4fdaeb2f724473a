"""Keeping up with git, on a thread of its own: commits, renames, merges and deleted branches."""

import contextlib
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.events import FAR_FUTURE, now
from handoff_tui.git import commits as git
from handoff_tui.git import refs, worktrees
from handoff_tui.git.head import branch_of, commit_of
from handoff_tui.graph import branches, renames
from handoff_tui.graph.store import Store
from handoff_tui.history import dropping, tips, walking
from handoff_tui.history.branching import NO_BRANCH, Branching, View
from handoff_tui.project import Project
from handoff_tui.records import Placer

log = logging.getLogger(__name__)
_ASKING_SECONDS = 2
_LISTED_AT_A_GLANCE = 1_000


class _Mark(NamedTuple):
    refs: int = 0
    indexes: int = 0
    seq: int = 0


class Follower:
    """It writes only what is its own: commits, renames, branches' tips and `dropped_at`."""

    def __init__(
        self, store: Store, project: Project, changed: Callable[[], None], stopping: threading.Event
    ) -> None:
        self._store, self._project = store, project
        self._changed, self._stopping = changed, stopping
        self._worker, self._lock = ThreadPoolExecutor(1, "git"), threading.Lock()
        self._look: Future[None] | None = None
        self._is_long: Future[None] = Future()
        self._mark, self._asked_at = _Mark(), 0.0
        self._seen: set[str] = set()
        """A branch may come and go between two looks."""
        self.branching = Branching(store)
        self.resting = threading.Lock()
        """Held by an import: following each of its batches would judge every branch again."""
        self._start_afresh()

    def glance(self, branch: str, seconds: float) -> Callable[[], object] | None:
        """For a hook on that branch: start reading git if a ref has moved.

        Returns a way to wait for that off the lane, if it is worth it: once however long the
        reading takes, and not for a long walk.
        """
        self._seen.add(branch)
        if not self._ask(self._mark.seq) or not self._look or self._look.done():
            return None
        left, either = self._asked_at + seconds - time.monotonic(), [self._look, self._is_long]
        return partial(wait, either, left, FIRST_COMPLETED) if left > 0 else None

    def look(self, seconds: float = 0) -> Branching:
        """Read git if a ref has moved or there are new records, and wait that long at most."""
        if self._ask(self._store.seq) and self._look and seconds:
            wait([self._look], seconds)
        return self.branching

    def placing(self, folder: str) -> Placer:
        """How records stand to somebody who asks from that folder."""
        return self.look(_ASKING_SECONDS).for_reader_in(self._project.checkout_at(folder))

    def _ask(self, seq: int) -> bool:
        project = self._project
        checkout = project.checkout_at(str(project.root)) or project.checkout_at(
            str(project.worktree)
        )
        if not (checkout and checkout.git_dir and self._store.seq):
            return False
        mark = _Mark(*refs.fingerprint(locate.common_dir(checkout.git_dir)), seq)
        with self._lock, contextlib.suppress(RuntimeError):  # the process is leaving
            if mark != self._mark:
                if not self._look or self._look.done():
                    self._asked_at, self._is_long = time.monotonic(), Future()
                self._mark, self._look = mark, self._worker.submit(self._logged, checkout.root)
        return True

    def reload(self) -> None:
        """After the graph was changed wholesale."""
        with self._lock:
            self._worker.submit(self._start_afresh)
            self._mark = _Mark()

    def _start_afresh(self) -> None:
        self._done = _Mark()
        self._refs, self._heads = refs.Refs(), dict[str, tuple[str, str]]()
        self._floor = FAR_FUTURE
        self._recorded: set[str] = set()
        self._gone: set[str] = set()
        self._reach: dict[frozenset[str], frozenset[str]] = {}
        self._proofs: dict[str, set[str]] = {}

    def _logged(self, root: str) -> None:
        try:
            self._follow(root)
        except Exception:
            log.exception("could not follow git")

    def _follow(self, root: str) -> None:
        store, seq, done = self._store, self._store.seq, self._done
        if (mark := self._mark._replace(seq=seq)) == done:
            return
        named = branches.named_after(store, done.seq, seq) - set(NO_BRANCH)
        floor = min(self._floor, walking.floor(store, done.seq, seq))
        moved = mark.refs != done.refs or floor < self._floor or not named <= self._recorded
        self._recorded |= named
        if moved:
            if (found := refs.read(root)) is None:
                return
            self._reach = {} if floor < self._floor else self._reach
            self._refs, self._floor = found, floor
            self._survey(root)
        if mark.indexes != done.indexes:  # a `git mv` that is not yet committed
            for folder in self._heads:
                renames.add(store, [(f.was, f.path, now()) for f in git.staged_renames(folder)])
        walk = walking.Walk(store, root, self.branching.tips, self._stopping, self._go_on_alone)
        if not walk.catch_up(self._tips(), floor, seq, self._refs.newest):
            return
        gone = named - (self.branching.alive or set())
        if moved or gone or walk.tied:
            self._proofs = {name: p for name, p in self._proofs.items() if name not in named}
            self._judge(root)
        self._done = mark

    def _go_on_alone(self) -> None:
        if not self._is_long.done():
            self._is_long.set_result(None)

    def _survey(self, root: str) -> None:
        found, project = self._refs, self._project
        checkouts = filter(None, (project.checkout_at(str(r)) for r in worktrees.roots(project)))
        self._heads = {each.root: (branch_of(each), commit_of(each)) for each in checkouts}
        known, self._reach = self._reach, {}
        before = {sha for heads in known for sha in heads}
        if git.is_far(root, self._tips() - before, before, self._floor, _LISTED_AT_A_GLANCE):
            self._go_on_alone()
        reach = partial(self._reachable, root, known)
        bases, views = found.tips_of(found.base), {}
        for folder, (branch, head) in self._heads.items():
            has = reach([head])
            views[folder] = View(branch, has, _forked_at(root, head, bases))
        remote = (name.partition("/")[2] for name in found.remote)
        alive = frozenset({*found.local, *remote, *(view.branch for view in views.values())})
        branching = Branching(
            self._store, found.base, views, reach(bases), reach(self._tips()), alive
        )
        newly, self._gone = self._recorded - alive - self._gone, self._recorded - alive
        logs = (refs.once_checked_out(folder) for folder in self._heads if newly)
        left = {name: sha for each in logs for name, sha in each.items() if name in newly}
        kept = tips.keep(self._store, root, found, self._recorded, self._seen, left)
        carried = self.branching.carried
        self.branching = replace(
            branching, kept=kept, remote_base=found.remote_base, carried=carried
        )

    def _tips(self) -> set[str]:
        heads = (head for _, head in self._heads.values() if head)
        return {*self._refs.local.values(), *self._refs.remote.values(), *heads}

    def _reachable(
        self, root: str, known: dict[frozenset[str], frozenset[str]], heads: Iterable[str]
    ) -> frozenset[str]:
        """The commits since the oldest record, worked out from the most alike earlier answer."""
        key = frozenset(filter(None, heads))
        known = known | self._reach
        near = min(known, key=lambda other: len(other ^ key), default=frozenset[str]())
        found = known.get(near, frozenset())
        if near != key:
            gained = git.reachable(root, [*key, *(f"^{sha}" for sha in near)], self._floor)
            lost = git.reachable(root, [*near, *(f"^{sha}" for sha in key)], self._floor)
            found = found.difference(lost).union(map(sys.intern, gained), key)
        self._reach[key] = found
        return found

    def _judge(self, root: str) -> None:
        branching = self.branching
        judge = dropping.Judge(branching, root)
        dropped = branches.dropped(self._store)
        gone = self._recorded - (branching.alive or set()) - dropped
        for branch in (*sorted(gone), *sorted(dropped)):
            proof = self._proofs.pop(branch, None)
            if not self._stopping.is_set() and (proof is None or not proof <= branching.anywhere):
                proof = judge.judge(branch)
            if proof is not None:
                self._proofs[branch] = proof
        apart = {name: p for name, p in self._proofs.items() if p and not p & branching.in_base}
        carried = {name: refs.branch_with(root, min(proof)) for name, proof in apart.items()}
        self.branching = replace(
            branching, carried={k: name for k, name in carried.items() if name}
        )
        if judge.changed:
            self._changed()


def _forked_at(root: str, head: str, bases: list[str]) -> int:
    fork = git.fork_point(root, head, bases[0]) if head and bases else ""
    return max((commit.at for commit in git.describe(root, filter(None, [fork]))), default=0)
