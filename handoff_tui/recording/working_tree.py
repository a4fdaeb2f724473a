"""Which files a shell command changed, found after it has run so that it is never held up.

`git status` names the files that differ from HEAD, which leaves out what a checkout or pull
brought. The time of each file's last change then says which command was running.
"""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from handoff_tui.events import Change
from handoff_tui.git import status
from handoff_tui.patches import diff
from handoff_tui.recording.shell_commands import CLOCK_SLACK, Command

_FILE_LIMIT = 200
_TEXT_LIMIT = 200_000
_TEXTS_KEPT = 100


class _Seen(NamedTuple):
    changed_at: int | None
    """None for a file that is gone."""
    text: str | None


class Tree:
    """One worktree's files that differ from HEAD, as of the last look."""

    def __init__(self, root: str, before: int) -> None:
        """Changes older than `before` are nobody's."""
        self.root = root
        self._seen: dict[str, _Seen] = {}
        self._head = status.head(self.root)
        for path in status.dirty(self.root):
            if (self._changed_at(path) or self._folder_changed_at(path)) < before - CLOCK_SLACK:
                self.note(path)

    def note(self, path: str) -> None:
        """Take the file as it is now to be accounted for."""
        self._seen.pop(path, None)
        keep = len(self._seen) < _FILE_LIMIT * 10
        self._seen[path] = _Seen(self._changed_at(path), self._text(path) if keep else None)
        for old in list(self._seen)[-_TEXTS_KEPT - 1 : -_TEXTS_KEPT]:
            self._seen[old] = self._seen[old]._replace(text=None)

    def changes_by(self, command: Command, others: list[Command]) -> list[Change]:
        """What changed while the command ran, unless one of the others is the likelier cause."""
        dirty = status.dirty(self.root)
        before, self._head = self._head, status.head(self.root)
        # `sed … && git commit` leaves nothing for `git status` to see.
        committed = status.just_committed(self.root, before) if before != self._head else {}
        changes: list[Change] = []
        for path, is_new in (dict.fromkeys(self._seen, False) | committed | dirty).items():
            seen, changed_at = self._seen.get(path), self._changed_at(path)
            if seen and seen.changed_at == changed_at:
                continue
            at = changed_at or self._folder_changed_at(path)
            if len(changes) < _FILE_LIMIT and command.accounts_for(path, others, at):
                changes += self._change(path, seen, is_new, before)
            elif at > (command.end or at) or any(o.ran_at(at) and o.may_write for o in others):
                continue  # another command's, whose own look will find it
            self.note(path)
        self._seen = {p: seen for p, seen in self._seen.items() if p in dirty or not self._head}
        return changes

    def _change(self, path: str, seen: _Seen | None, is_new: bool, commit: str) -> list[Change]:
        whole = os.path.join(self.root, path)
        existed = seen.changed_at is not None if seen else not is_new
        if not os.path.lexists(whole):
            return [Change(path=whole, op="delete", patch="")] if existed else []
        old = seen.text if seen and existed else None
        if old is None:
            old = status.text_at(self.root, commit, path)[:_TEXT_LIMIT] if existed else ""
        new = self._text(path)
        if existed and new == old:
            return []
        op: Literal["create", "update"] = "update" if existed else "create"
        return [Change(path=whole, op=op, patch="" if new is None else diff(old, new))]

    def _changed_at(self, path: str) -> int | None:
        try:
            return os.lstat(os.path.join(self.root, path)).st_ctime_ns // 1_000_000
        except OSError:
            return None

    def _folder_changed_at(self, path: str) -> int:
        """A deleted file leaves its time on the nearest folder that is still there."""
        times = (self._changed_at(str(folder)) for folder in Path(path).parents)
        return next(filter(None, times), 0)

    def _text(self, path: str) -> str | None:
        """None for what has no useful patch: a large or binary file, or a link."""
        file = Path(self.root, path)
        try:
            if file.is_symlink() or not file.is_file() or file.stat().st_size > _TEXT_LIMIT:
                return None
            text = file.read_bytes().decode(errors="replace")
        except OSError:
            return None
        return None if "\0" in text else text
