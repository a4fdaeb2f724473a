"""Going through new commits, to note their renames and the edits that they contain."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from handoff_tui.events import FAR_FUTURE
from handoff_tui.git import commits as git
from handoff_tui.graph import commits, renames
from handoff_tui.graph.commits import Tie
from handoff_tui.graph.store import Store
from handoff_tui.history import containing
from handoff_tui.redaction import intake

_SHORT = 20
_AT_ONCE = 100
_SUBJECT_LIMIT = 400


def floor(store: Store, after: int, through: int) -> int:
    """No commit before this time bears on the records with a `seq` in that span."""
    return commits.earliest(store, after, through) - containing.SHELL_SLACK


@dataclass
class Walk:
    store: Store
    root: str
    tips: Mapping[str, str]
    stopping: threading.Event
    is_long: Callable[[], None]
    """Called if it is, so that no hook waits for it."""
    tied: bool = False

    def catch_up(self, tips: set[str], since: int, seq: int, newest: int) -> bool:
        """Returns False if it was stopped; the next walk then does the same again."""
        store, root = self.store, self.root
        seen, seen_seq = set(store.meta.get("walked_tips", ())), store.meta.get("walked_seq", 0)
        new = git.reachable(root, [*tips, *(f"^{s}" for s in seen)], since) if tips - seen else []
        # An import, or a command that commits, records edits after their commit was seen.
        late = commits.first_edits(store, seen_seq, seq, containing.SHELL_SLACK) if seen else {}
        since = min(late.values(), default=FAR_FUTURE)
        again = git.reachable(root, tips, since) if since <= newest else []
        order, fresh = list(dict.fromkeys([*again[::-1], *new[::-1]])), set(new)
        if len(order) > _SHORT:
            self.is_long()
        for start in range(0, len(order), _AT_ONCE):
            if self.stopping.is_set():
                return False
            self._note(order[start : start + _AT_ONCE], fresh, late)
        progress = {"walked_tips": sorted(tips), "walked_seq": seq}
        if order or tips != seen:
            store.set_meta(**progress)
        else:
            store.meta |= progress  # not worth a write for each edit
        return True

    def _note(self, shas: list[str], fresh: set[str], late: dict[str, int]) -> None:
        store, root, ties = self.store, self.root, []
        files = git.files_of(root, shas)
        known = commits.known_files(store, {f.was for each in files.values() for f in each})
        for commit in git.describe(root, files):
            changed = files[commit.sha]
            moves = [(f.was, f.path, commit.at) for f in changed if f.status == "R"]
            if moves := [move for move in moves if move[0] in known]:
                renames.add(store, moves)
                known |= {new for _, new, _ in moves}
                late |= {new: late[old] for old, new, _ in moves if old in late}
            touched = {path for file in changed for path in (file.path, file.was)}
            due = commit.sha in fresh or any(late.get(p, FAR_FUTURE) <= commit.at for p in touched)
            if due and (moves or not known.isdisjoint(touched)):
                edits = [e.id for e in containing.edits_in(store, root, commit, changed, self.tips)]
                subject = intake.captured(commit.subject, _SUBJECT_LIMIT)
                ties += [Tie(commit.sha, subject, commit.at, edits)] if edits else []
        if ties:
            commits.tie(store, ties)
            self.tied = True
