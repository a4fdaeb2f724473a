"""How a record's branch stands to a checkout: merged into it, still apart, or dropped."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from handoff_tui import locate
from handoff_tui.git.head import branch_of
from handoff_tui.graph import branches, commits
from handoff_tui.graph.branches import Kept, Piece
from handoff_tui.graph.store import Store
from handoff_tui.records import AnyKind, Branched, Placer

NO_BRANCH = ("", "HEAD")
"""Transcripts call a detached checkout HEAD."""


@dataclass(frozen=True)
class View:
    """What one checkout has."""

    branch: str = ""
    commits: frozenset[str] = frozenset()
    forked_at: int = 0
    """It has all that was committed to the base branch by then."""


@dataclass(frozen=True)
class Branching:
    """The branches as of the last look. Asking starts no git, so a hook can."""

    store: Store
    base: str = ""
    views: Mapping[str, View] = field(default_factory=dict)
    """By the root of each checkout."""
    in_base: frozenset[str] = frozenset()
    anywhere: frozenset[str] = frozenset()
    alive: frozenset[str] | None = None
    """None until git has been read."""
    kept: Mapping[str, Kept] = field(default_factory=dict)
    remote_base: str = ""
    carried: Mapping[str, str] = field(default_factory=dict)
    """For a branch that was renamed or deleted, the unmerged one that has its work."""

    @property
    def tips(self) -> dict[str, str]:
        return {name: kept.tip for name, kept in self.kept.items()}

    def for_reader_in(self, checkout: locate.Checkout | None) -> Placer:
        root, branch = (checkout.root, branch_of(checkout)) if checkout else ("", "")
        return partial(self.seen_from, root, branch)

    def seen_from(self, worktree: str, branch: str, record: AnyKind) -> AnyKind:
        """The record with `elsewhere` filled in, for a reader in that checkout."""
        if not isinstance(record, Branched):
            return record
        in_clone = record.branch in self.alive if record.person and self.alive else None
        elsewhere = self._elsewhere(record, worktree, branch)
        return replace(record, elsewhere=elsewhere, in_clone=in_clone)

    def has_landed(self, record: Branched) -> bool:
        """Whether the base branch has what was made on another."""
        is_apart = record.branch not in (*NO_BRANCH, self.base)
        return is_apart and not self.in_base.isdisjoint(self._holders(record))

    def _elsewhere(self, record: Branched, worktree: str, branch: str) -> str:
        if record.dropped_at:
            return record.branch
        if record.branch in (*NO_BRANCH, branch):
            return ""
        view = self.views.get(worktree, View())
        if record.branch == self.base and record.at <= view.forked_at:
            return ""
        holders = self._holders(record)
        if not view.commits.isdisjoint(holders):
            return ""
        if self.alive is None or record.branch in self.alive:
            return record.branch
        if not self.in_base.isdisjoint(holders):
            return (branch == self.base and self.remote_base) or self.base
        others = (v.branch for v in self.views.values() if not v.commits.isdisjoint(holders))
        is_foreign = record.branch not in self.kept and not record.imported
        apart = is_foreign or not self.anywhere.isdisjoint(holders)
        return next(others, self.carried.get(record.branch, record.branch) if apart else "")

    def holders(self, piece: Piece) -> set[str]:
        """Commits, any one of which brings the piece's work with it."""
        found = branches.commits_of(self.store, piece)
        if found is None:  # whatever was committed there, was by hand
            tip, landed, was_ahead = self.kept.get(piece.branch, Kept())
            return {tip, landed} - {"", "" if was_ahead else piece.head}
        return found

    def _holders(self, record: Branched) -> set[str]:
        if record.person:  # without its patch, only its branch's tip can tell
            tied = commits.holding(self.store, [record.id])
            kept = self.kept.get(record.branch, Kept())
            return tied or {kept.tip, kept.landed} - {"", record.head}
        if record.kind == "edit":
            own = commits.holding(self.store, [record.id])
            if own or record.branch in (self.alive or ()):
                return own
        elif record.branch == self.base:
            return {self.kept.get(self.base, Kept()).tip}
        return self.holders(piece_of(record))


def piece_of(record: Branched) -> Piece:
    request = record.request or record.id
    return Piece(record.branch, request, record.at, record.head, record.imported, record.dropped_at)
