"""A repository's branches, and whether any has moved."""

import contextlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from handoff_tui.git.running import output, run

_USUAL_BASES = ("main", "master", "trunk", "develop")
_FORMAT = "--format=%(refname) %(objectname) %(committerdate:unix) %(symref)"


@dataclass(frozen=True)
class Refs:
    local: dict[str, str] = field(default_factory=dict)
    """Each branch's tip."""
    remote: dict[str, str] = field(default_factory=dict)
    """By names such as `origin/main`."""
    default: str = ""
    """The branch that a remote calls its HEAD."""
    newest: int = 0
    """When the latest tip was committed."""

    @property
    def base(self) -> str:
        """The branch that others are merged into, or nothing if there is no telling."""
        return next((name for name in (self.default, *_USUAL_BASES) if self.tips_of(name)), "")

    @property
    def remote_base(self) -> str:
        """Such as `origin/main`."""
        names = [name for name in self.remote if name.partition("/")[2] == self.base]
        return min(names, key=lambda name: not name.startswith("origin/"), default="")

    def tips_of(self, branch: str) -> list[str]:
        """Here first, then on remotes."""
        copies = [sha for name, sha in self.remote.items() if name.partition("/")[2] == branch]
        return [self.local[branch], *copies] if branch in self.local else copies


def read(root: str) -> Refs | None:
    """None if git fails, which must not pass for every branch being gone."""
    done = run(root, "for-each-ref", _FORMAT, "refs/heads", "refs/remotes")
    local, remote, default, newest = {}, {}, "", 0
    for line in done.output.split("\n")[:-1]:
        ref, sha, at, target = line.split(" ")
        _, kind, name = ref.split("/", 2)
        newest = max(newest, int(at or 0) * 1000)
        if kind == "heads":
            local[name] = sha
        elif not target:
            remote[name] = sha
        elif not default or name == "origin/HEAD":
            default = target.split("/", 3)[-1]
    return Refs(local, remote, default, newest) if done.ok else None


def once_checked_out(root: str) -> dict[str, str]:
    """Each branch and where it was left, as far back as the reflog goes, so also deleted ones."""
    moves = output(root, "log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--")
    left = re.findall(r"^\w+ checkout: moving from (\S+) to .*\n(?=(\w*))", moves, re.MULTILINE)
    return dict(reversed(left))


def former_names(root: str, branch: str) -> list[str]:
    entries = output(root, "log", "--walk-reflogs", "--format=%gs", f"refs/heads/{branch}", "--")
    names = re.findall(r"^Branch: renamed refs/heads/(\S+) to ", entries, re.MULTILINE)
    return [name for name in dict.fromkeys(names) if name != branch]


def branch_with(root: str, sha: str) -> str:
    """One that has the commit, a local one if there is any."""
    options = ("--count=1", "--format=%(refname:lstrip=2)", "--contains", sha)
    return output(root, "for-each-ref", *options, "refs/heads", "refs/remotes").strip()


def fingerprint(common_dir: str) -> tuple[int, int]:
    """One number changes when a branch or a HEAD moves, the other when something is staged.

    It starts no git, so a hook can afford it.
    """
    linked = next(os.walk(f"{common_dir}/worktrees"), ("", [], []))[1]
    git_dirs = [common_dir, *(f"{common_dir}/worktrees/{name}" for name in linked)]
    paths = [f"{each}/{name}" for each in git_dirs for name in ("HEAD", "reftable/tables.list")]
    # git replaces a ref's file, so the time of a folder speaks for all that are in it.
    for kind in ("heads", "remotes"):
        paths += [folder for folder, _, _ in os.walk(f"{common_dir}/refs/{kind}")]
    return stamp([*paths, f"{common_dir}/packed-refs"]), stamp(f"{each}/index" for each in git_dirs)


def stamp(paths: Iterable[str]) -> int:
    marks = []
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.stat(path)
            marks.append((path, status.st_ino, status.st_mtime_ns))
    return hash(tuple(marks))
