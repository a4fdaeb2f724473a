"""What a worktree holds that no commit can: ignored files, and repositories inside it."""

import contextlib
import os
from collections.abc import Collection
from pathlib import Path

from handoff_tui.git import running
from handoff_tui.git.trial_merges import git_path

_READY = "handoff-ready"
_CACHES = ("__pycache__", "node_modules")
_CACHE_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg")


def mark_ready(folder: Path) -> None:
    """Whatever is there now was copied or set up, and can be again."""
    Path(git_path(str(folder), _READY)).touch()


def made_in(folder: Path, edited: Collection[str]) -> list[str]:
    """Those made or changed since then. Of caches and installed packages, only what was edited."""
    mark = Path(git_path(str(folder), _READY))
    ready_at = mark.stat().st_mtime_ns if mark.exists() else 0
    ignored = _listed(folder, "-o", "-i", "--exclude-standard")
    repositories = [path for path in _listed(folder, "-o", "--exclude-standard") if path[-1] == "/"]
    is_cache: dict[Path, bool] = {}
    made = []
    for path in ignored:
        for parent in Path(path).parents[:-1]:
            if parent not in is_cache:
                marks = ((folder / parent / name).exists() for name in _CACHE_MARKS)
                is_cache[parent] = parent.name in _CACHES or any(marks)
        if path in edited or not any(is_cache[parent] for parent in Path(path).parents[:-1]):
            with contextlib.suppress(OSError):
                if path[-1] == "/" or os.lstat(folder / path).st_ctime_ns > ready_at:
                    made.append(path)
    return [path.rstrip("/") for path in (*made, *repositories)] + _submodules(folder)


def _submodules(folder: Path) -> list[str]:
    """A worktree has its own clone of each, which may hold the only copy of a commit."""
    links = (entry for entry in _listed(folder, "--stage") if entry.startswith("160000 "))
    changed = [
        path
        for path in (entry.partition("\t")[2] for entry in links)
        if (folder / path / ".git").exists()
        and (
            running.output(folder / path, "status", "--porcelain", "--ignored")
            or running.output(folder / path, "rev-list", "-1", "--all", "--not", "--remotes")
        )
    ]
    clones = git_path(str(folder), "modules")
    return [*changed, *[clones] * os.path.isdir(clones)] if changed else []


def _listed(folder: Path, *options: str) -> list[str]:
    return running.paths(folder, "ls-files", "-z", *options)
