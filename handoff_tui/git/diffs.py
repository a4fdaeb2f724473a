"""What a checkout has changed since a commit, with its uncommitted and untracked files."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from handoff_tui import locate, patches
from handoff_tui.errors import HandoffError
from handoff_tui.git import running, status
from handoff_tui.patches import Hunk
from handoff_tui.text import one_line

MOST_BYTES = 2 << 20
_LONGEST_LINE = 2_000
_PATHS_AT_ONCE = 200
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", "-M", "-z")
_STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}


@dataclass
class Changed:
    path: str
    status: str
    """added, deleted, renamed or modified."""
    added: int = 0
    removed: int = 0
    old_path: str = ""
    mode: str = ""
    binary: bool = False
    size: int = 0
    tracked: bool = True
    hunks: list[Hunk] = field(default_factory=list)


def changed_files(root: str, commit: str, until: str = "") -> list[Changed]:
    """By path, with their sizes and no hunks. With `until`, that commit stands for the checkout."""
    words = iter(
        _diff(root, "--raw", "--numstat", *filter(None, (commit, until)), "--").split("\0")
    )
    files: dict[str, Changed] = {}
    for word in filter(None, words):
        if word.startswith(":"):
            letter = word.split()[-1][0]
            old, path = next(words) if letter == "R" else "", next(words)
            files[path] = Changed(path, _STATUSES.get(letter, "modified"), old_path=old)
            before, after = word[1:].split()[:2]
            if before != after and int(before) and int(after):
                files[path].mode = f"{before} to {after}"
            continue
        added, removed, path = word.split("\t", 2)
        file = files[path or [next(words), next(words)][1]]
        file.binary = added == "-"
        file.added, file.removed = (0, 0) if file.binary else (int(added), int(removed))
    stored = _sizes_in(root, until) if until else {}
    for file in files.values():
        file.size = stored.get(file.path, 0) if until else _size(Path(root, file.path))
    others = "" if until else running.output(root, "ls-files", "-z", "-o", "--exclude-standard")
    for path in (p for p in others.split("\0") if p and not status.is_worktree(root, p)):
        file = Changed(path, "added", size=_size(Path(root, path)), tracked=False)
        if file.size <= MOST_BYTES:
            content = _content(Path(root, path))
            file.binary = b"\0" in content[:8000]  # git's own test
            file.added = 0 if file.binary else len(_lines(content))
        files.setdefault(path, file)
    return sorted(files.values(), key=lambda file: file.path)


def add_hunks(root: str, commit: str, files: Sequence[Changed], until: str = "") -> None:
    tracked, ends = [file for file in files if file.tracked], [*filter(None, (commit, until))]
    for start in range(0, len(tracked), _PATHS_AT_ONCE):
        some = {file.path: file for file in tracked[start : start + _PATHS_AT_ONCE]}
        paths = [f":(literal){p}" for f in some.values() for p in (f.path, f.old_path) if p]
        listing, _, patch = _diff(root, "--numstat", "-U3", *ends, "--", *paths).partition("\0\0")
        named = re.findall(r"[-\d]+\t[-\d]+\t(?:\0[^\0]*\0)?([^\0]+)", listing)
        for path, hunks in zip(named, _sections(patch), strict=False):
            if path in some:
                some[path].hunks = [h._replace(lines=[*map(_cut, h.lines)]) for h in hunks]
    for file in files:
        if not file.tracked and (lines := _lines(_content(Path(root, file.path)))):
            file.hunks = [Hunk(0, 1, "", [_cut(f"+{line}") for line in lines])]


def _diff(root: str, *arguments: str) -> str:
    with tempfile.TemporaryDirectory(prefix="handoff-diff-") as aside:
        # Even without optional locks `git diff` refreshes the index, and can fail a session's git.
        own_index = {}
        if checkout := locate.find_repository(root):
            with contextlib.suppress(OSError):  # there is none yet
                own_index["GIT_INDEX_FILE"] = shutil.copy2(f"{checkout.git_dir}/index", aside)
        done = running.run(root, "diff", *_PLAIN, *arguments, more=own_index)
    if not done.ok:
        raise HandoffError(f"git could not compare {root}: {one_line(done.errors, 300)}")
    return done.output


def _sections(patch: str) -> Iterator[list[Hunk]]:
    """A file that became a link has two, under the same first line."""
    parts = f"\n{patch}".split("\ndiff --git ")[1:]
    for _, same in groupby(parts, key=lambda part: part.partition("\n")[0]):
        yield [hunk for part in same for hunk in patches.parse(part)]


def _cut(line: str) -> str:
    extra = len(line) - _LONGEST_LINE
    return f"{line[:_LONGEST_LINE]}… ({extra:,} more)" if extra > 0 else line.removesuffix("\r")


def _lines(content: bytes) -> list[str]:
    return content.decode(errors="replace").removesuffix("\n").split("\n") if content else []


def _content(file: Path) -> bytes:
    """As git would store it: a link is its target's name, and is not followed."""
    try:
        if file.is_symlink():
            return os.fsencode(os.readlink(file))
        return file.read_bytes() if file.is_file() else b""
    except OSError:
        return b""


def _sizes_in(root: str, commit: str) -> dict[str, int]:
    listing = running.output(root, "ls-tree", "-r", "-l", "-z", commit)
    return {path: int(size) for size, path in re.findall(r" (\d+)\t([^\0]+)", listing)}


def _size(file: Path) -> int:
    try:
        return file.lstat().st_size
    except OSError:
        return 0
