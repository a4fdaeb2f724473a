"""Finding the work of deleted branches that went nowhere, and that which has turned up since."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from handoff_tui.events import now
from handoff_tui.git import commits as git
from handoff_tui.git import refs
from handoff_tui.graph import branches, renames
from handoff_tui.graph.branches import Piece
from handoff_tui.graph.store import Store
from handoff_tui.history import hunks
from handoff_tui.history.branching import Branching
from handoff_tui.history.code import DISTINCTIVE, squash
from handoff_tui.redaction.values import REDACTED


class Judge:
    """One pass over deleted branches."""

    def __init__(self, branching: Branching, root: str) -> None:
        self._branching, self._store, self._root = branching, branching.store, root
        self.changed = False

    def judge(self, branch: str) -> set[str] | None:
        """Returns commits that hold all the branch's work, if there are such."""
        branching, proof, is_settled = self._branching, set[str](), True
        for piece in branches.pieces_on(self._store, branch):
            if not piece.dropped_at and branch in (branching.alive or ()):
                continue  # a new branch has taken the name
            holders = branching.holders(piece)
            found = holders & branching.anywhere
            proof |= found
            is_settled = is_settled and bool(found)
            dropped = not found and self._is_nowhere(piece, holders)
            if dropped != bool(piece.dropped_at):
                branches.mark_dropped(self._store, piece, now() if dropped else None)
                self.changed = True
        return proof if is_settled else None

    def _is_nowhere(self, piece: Piece, holders: set[str]) -> bool:
        patches = branches.patches_of(self._store, piece)
        if not patches:
            return bool(holders or piece.dropped_at)  # a branch that changed nothing lost nothing
        if not piece.dropped_at and not (self._was_here(piece) and self._went_nowhere(piece)):
            return False
        # Changes that were never committed stay in the checkout when their branch goes.
        return not any(is_in_checkout(self._store, root, patches) for root in self._branching.views)

    def _was_here(self, piece: Piece) -> bool:
        """A branch that only another clone ever had is not this one's to call deleted."""
        seen = piece.branch in self._branching.kept or piece.branch in self._once_checked_out
        return seen or (piece.imported and self._knows_imported_history)

    def _went_nowhere(self, piece: Piece) -> bool:
        """Whatever was committed after the piece began may hold it in a form that is not known."""
        kept = self._branching.kept.get(piece.branch)
        if not kept or kept.tip in ("", piece.head) or not piece.head:
            return True
        arrived = kept.tip in self._branching.anywhere or self._was_squashed(kept.tip)
        return not (arrived and git.contains(self._root, kept.tip, piece.head))

    def _was_squashed(self, tip: str) -> bool:
        """Each file that it changed is the same in the base. This needs no text to compare."""
        base = git.resolve(self._root, self._branching.base) if self._branching.base else ""
        fork = git.fork_point(self._root, base, tip) if base else ""
        changed = git.differing(self._root, fork, tip) if fork else set()
        return bool(changed) and changed.isdisjoint(git.differing(self._root, base, tip))

    @cached_property
    def _once_checked_out(self) -> set[str]:
        return set(refs.once_checked_out(self._root))

    @cached_property
    def _knows_imported_history(self) -> bool:
        """Then an imported branch that no commit holds was deleted before handoff came."""
        return branches.has_imported_work_in_git(self._store) and not git.is_shallow(self._root)


def is_in_checkout(store: Store, root: str, patches: Iterable[tuple[str, str]]) -> bool:
    def read(path: str) -> str:
        file = Path(root, renames.name_in(store, root, path))
        return file.read_text(errors="replace") if file.is_file() else ""

    return are_applied(patches, read)


def are_applied(patches: Iterable[tuple[str, str]], read: Callable[[str], str]) -> bool:
    """Whether most of what the patches add is in the files; if they only remove, is gone."""
    net: dict[str, Counter[str]] = defaultdict(Counter)
    for path, patch in patches:
        parts = hunks.parse(patch)
        net[path].update(hunks.added(parts))
        net[path].subtract(hunks.removed(parts))
    adds = any(+lines for lines in net.values())
    votes = 0
    for path, lines in net.items():
        there = set(map(squash, read(path).split("\n")))
        for line in +lines if adds else -lines:
            if REDACTED not in line:
                weight = len(line) if len(line) >= DISTINCTIVE else 1
                votes += weight if (line in there) == adds else -weight
    return votes > 0
