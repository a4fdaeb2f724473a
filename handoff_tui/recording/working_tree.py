"""Which files a shell command changed, found after it has run so that it is never held up.

`git status` names the files that differ from HEAD, which leaves out what a checkout or pull
brought. The time of each file's last change then says which command was running.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from handoff_tui.events import Change, now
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


class _Texts(NamedTuple):
    old: str | None
    """None for a file that is new."""
    new: str | None
    exists: bool


@dataclass(frozen=True, kw_only=True, slots=True)
class Arrival(Change):
    """A file that was moved here. Its patch holds only what changed on the way."""

    was: str


class Tree:
    """One worktree's files that differ from HEAD, as of the last look."""

    def __init__(self, root: str, before: int, head: str = "") -> None:
        """Changes older than `before` are nobody's."""
        self.root = root
        self._seen: dict[str, _Seen] = {}
        self._submodules: dict[str, Tree] = {}
        self._head = head or status.head(self.root)
        for path in self._files(status.dirty(self.root), self._head, before):
            if (self._changed_at(path) or self._folder_changed_at(path)) < before - CLOCK_SLACK:
                self.note(path)

    def note(self, path: str) -> None:
        """Take the file as it is now to be accounted for."""
        for folder, tree in self._submodules.items():
            if path.startswith(f"{folder}/"):
                return tree.note(path.removeprefix(f"{folder}/"))
        self._seen.pop(path, None)
        keep = len(self._seen) < _FILE_LIMIT * 10
        self._seen[path] = _Seen(self._changed_at(path), self._text(path) if keep else None)
        for old in list(self._seen)[-_TEXTS_KEPT - 1 : -_TEXTS_KEPT]:
            self._seen[old] = self._seen[old]._replace(text=None)
        return None

    def changes_by(self, command: Command, others: list[Command]) -> list[Change]:
        """What changed while the command ran, unless one of the others is the likelier cause."""
        before, self._head = self._head, status.head(self.root)
        dirty = self._files(status.dirty(self.root), before, command.start)
        # `sed … && git commit` leaves nothing for `git status` to see.
        committed = status.just_committed(self.root, before) if before != self._head else {}
        own = {}
        if before != self._head and not committed and command.writes_before_it_commits:
            own = status.committed_before_a_move(self.root, before)
        committed = self._files(committed | own, before, command.start)
        paths = dict.fromkeys(self._seen, False) | committed | dirty
        times = {path: self._changed_at(path) for path in paths}
        ended = command.end or now()
        taken_later = self._taken_after(ended, times, before)
        # After `git pull && make`, what differs from the new HEAD is not git's doing.
        is_apart = command.only_switches and not status.has_conflicts(self.root)
        found: dict[str, _Texts] = {}
        unclaimed = []
        for path, is_new in paths.items():
            seen, changed_at = self._seen.get(path), times[path]
            if seen and seen.changed_at == changed_at:
                continue
            at = changed_at or self._folder_changed_at(path)
            by_git = not (is_apart and path in dirty and not seen)
            is_own = len(found) < _FILE_LIMIT and command.accounts_for(
                path, others, at, by_git=by_git and path not in own
            )
            text = self._text(path) if is_new and not seen and taken_later else None
            if text and (was := _most_alike(path, text, taken_later)):
                if is_own:  # it was changed under its old name; the mover's look finds the move
                    found[was] = _Texts(taken_later[was], text, True)
                    self._seen[was] = _Seen(at, text)
                continue
            if is_own:
                found[path] = self._texts(path, seen, is_new, before if by_git else self._head)
            else:
                if is_new and not seen and at <= ended:
                    unclaimed.append(path)  # moving a folder leaves the times of its files alone
                if at > ended or any(o.ran_at(at) and o.may_write for o in others):
                    continue  # another command's, whose own look will find it
            self.note(path)
        kept = dirty.keys() | taken_later.keys()
        self._seen = {p: seen for p, seen in self._seen.items() if p in kept or not self._head}
        inner = (tree.changes_by(command, others) for tree in self._submodules.values())
        return [*self._changes(found, unclaimed), *chain.from_iterable(inner)]

    def _taken_after(self, at: int, times: dict[str, int | None], commit: str) -> dict[str, str]:
        """On a busy machine the next command may already have moved files. Each with its text."""
        gone = [p for p, time in times.items() if not time and self._folder_changed_at(p) > at]
        texts = {p: self._texts(p, self._seen.get(p), False, commit) for p in gone[:_FILE_LIMIT]}
        return {path: each.old for path, each in texts.items() if each.old}

    def _files(self, paths: dict[str, bool], commit: str, before: int) -> dict[str, bool]:
        """git names a submodule only by its folder, so each that it names gets a tree."""
        files = {}
        for path, is_new in paths.items():
            whole = os.path.join(self.root, path)
            if not os.path.exists(os.path.join(whole, ".git")):
                files[path] = is_new
            elif not is_new and path not in self._submodules:
                tree = Tree(whole, before, status.pinned(self.root, commit, path))
                self._submodules[path] = tree
                for inner in [each for each in self._seen if each.startswith(f"{path}/")]:
                    tree._seen[inner.removeprefix(f"{path}/")] = self._seen.pop(inner)
        return files

    def _texts(self, path: str, seen: _Seen | None, is_new: bool, commit: str) -> _Texts:
        existed = seen.changed_at is not None if seen else not is_new
        old = seen.text if seen and existed else None
        if old is None and existed:
            old = status.text_at(self.root, commit, path)[:_TEXT_LIMIT]
        return _Texts(old, self._text(path), os.path.lexists(os.path.join(self.root, path)))

    def _changes(self, found: dict[str, _Texts], unclaimed: list[str]) -> Iterator[Change]:
        gone = {path: old for path, (old, _, exists) in found.items() if old and not exists}
        if gone:
            found = found | {p: _Texts(None, self._text(p), True) for p in unclaimed[:_FILE_LIMIT]}
        for path, (old, new, exists) in found.items():
            whole = os.path.join(self.root, path)
            if not exists:
                yield from [Change(path=whole, op="delete", patch="")] * (old is not None)
            elif old is None and new and (was := _most_alike(path, new, gone)):
                patch, source = diff(gone.pop(was), new), os.path.join(self.root, was)
                self.note(path)
                yield Arrival(path=whole, op="create", patch=patch, was=source)
            elif path not in unclaimed and (old is None or new != old):
                patch = "" if new is None else diff(old or "", new)
                yield Change(path=whole, op="create" if old is None else "update", patch=patch)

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


def _most_alike(path: str, text: str, gone: dict[str, str]) -> str:
    """The deleted file that has half its lines in common with this one, as git judges a rename."""
    lines = set(text.splitlines())

    def likeness(other: str) -> tuple[float, bool]:
        theirs = set(gone[other].splitlines())
        share = len(lines & theirs) / max(len(lines), len(theirs))
        return share, os.path.basename(other) == os.path.basename(path)

    best = max(gone, key=likeness, default="")
    return best if best and likeness(best)[0] >= 0.5 else ""
