"""Which files a shell command changed, found after it has run so that it is never held up.

`git status` names the files that differ from HEAD, which leaves out what a checkout or pull
brought. The time of each file's last change then says which command was running.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from handoff_tui.capture.tools import diff
from handoff_tui.events import Change

EDIT_TOOL = "edit-tool "
"""An edit tool counts as a command that names its file, so that no shell gets its credit."""

_CLOCK_SLACK = 20  # file times come from a coarser clock than ours
_FILE_LIMIT = 200
_TEXT_LIMIT = 200_000
_TEXTS_KEPT = 100
_GIT = r"\bgit(?:\s+-[Cc]\s+\S+|\s+--\S+)*\s+"
_MOVES_TREE = re.compile(
    _GIT + r"(?:checkout|switch|pull|rebase|merge|reset|stash|restore|cherry-pick|revert|bisect"
    r"|worktree|clean|clone|submodule)\b|\bgh\s+pr\s+checkout\b"
)
_NEW_BRANCH = re.compile(r"\bgit (?:checkout|switch)(?: -q)? -[bBcC] \S+(?= *(?:$|[&;\n]))")
_LOOKS_ONLY = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|wc|pwd|cd|echo|printf|sleep|which|stat|diff|tree|true|date|test"
    rf"|handoff|sed\s+-n|{_GIT}(?:status|log|diff|show|blame|branch|fetch|push|add|rev-parse))(?!\S)"
)


@dataclass
class Command:
    session: str
    text: str
    start: int
    end: int | None = None

    def ran_at(self, at: int) -> bool:
        return self.start - _CLOCK_SLACK <= at and (self.end is None or at <= self.end)

    def names(self, path: str) -> bool:
        name = re.escape(os.path.basename(path))
        steps = _steps(self.text)
        return any(re.search(rf"(?<![\w.-]){name}(?![\w.-])", s) for s in steps if _may_write(s))

    def accounts_for(self, path: str, others: "list[Command]", at: int | None = None) -> bool:
        """Whether a change to the file, at that time or some time in the run, is this command's."""
        # A new branch from where it stands changes no file, so a script beside it did.
        if _MOVES_TREE.search(_NEW_BRANCH.sub("", self.text[:_TEXT_LIMIT])) and not self.names(
            path
        ):
            return False
        if at is None:
            rivals = (o for o in others if o.ran_at(max(self.start, o.start)) and o.names(path))
            return self.names(path) or all(o.session == self.session for o in rivals)
        return self.ran_at(at) and not any(_likelier(o, self, path, at) for o in others)

    @property
    def moves_tree(self) -> bool:
        return _MOVES_TREE.search(self.text[:_TEXT_LIMIT]) is not None

    @property
    def may_write(self) -> bool:
        return any(map(_may_write, _steps(self.text)))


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
        self._head = self._git("rev-parse", "-q", "--verify", "HEAD").strip()
        for path in self._dirty():
            if (self._changed_at(path) or self._folder_changed_at(path)) < before - _CLOCK_SLACK:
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
        dirty = self._dirty()
        before, self._head = self._head, self._git("rev-parse", "-q", "--verify", "HEAD").strip()
        committed = self._committed(before) if before != self._head else {}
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
            old = self._git("show", f"{commit}:./{path}")[:_TEXT_LIMIT] if existed else ""
        new = self._text(path)
        if existed and new == old:
            return []
        op: Literal["create", "update"] = "update" if existed else "create"
        return [Change(path=whole, op=op, patch="" if new is None else diff(old, new))]

    def _dirty(self) -> dict[str, bool]:
        """Each path that differs from HEAD, and whether HEAD lacks it."""
        listing = self._git("status", "--porcelain", "-z", "-uall", "--no-renames")
        return {entry[3:]: entry[0] in "?A" for entry in listing.split("\0") if entry}

    def _committed(self, before: str) -> dict[str, bool]:
        """`sed … && git commit` leaves nothing for `git status` to see."""
        if not before or not self._git("reflog", "-1", "--format=%gs").startswith("commit"):
            return {}
        parts = self._git("diff", "--name-status", "--no-renames", "-z", before, "HEAD").split("\0")
        return {path: status == "A" for status, path in zip(parts[::2], parts[1::2], strict=False)}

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

    def _git(self, *arguments: str) -> str:
        # Without the flag, `git status` takes the index lock and can fail the session's own git.
        command = ["git", "--no-optional-locks", "-C", self.root, *arguments]
        done = subprocess.run(command, capture_output=True, timeout=60, check=False)
        return done.stdout.decode(errors="replace")


def _likelier(other: Command, command: Command, path: str, at: int) -> bool:
    if other.session == command.session or not other.ran_at(at) or not other.may_write:
        return False
    if other.names(path) != command.names(path):
        return other.names(path)
    return not other.text.startswith(EDIT_TOOL) and other.start > command.start


def _steps(command: str) -> list[str]:
    if "<<" in command:
        return [command[:_TEXT_LIMIT]]  # the lines of a heredoc are not commands
    steps = re.split(r"&&|\|\||[;|\n]", command[:_TEXT_LIMIT])
    return [step.strip() for step in steps if step.strip()]


def _may_write(step: str) -> bool:
    if "<<" in step or re.search(r">(?!&|\s*/dev/null)", step):
        return True
    return not (_LOOKS_ONLY.match(step) or _MOVES_TREE.match(step))
