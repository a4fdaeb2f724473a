"""What git knows of a worktree's files."""

from pathlib import Path

from handoff_tui import locate
from handoff_tui.git.running import output, run

_MOVES_READ = 50


def head(root: str) -> str:
    return output(root, "rev-parse", "-q", "--verify", "HEAD").strip()


def pinned(root: str, commit: str, submodule: str) -> str:
    """The commit that a submodule had in one of its parent's."""
    return output(root, "rev-parse", "-q", "--verify", f"{commit}:./{submodule}").strip()


def dirty(root: str) -> dict[str, bool]:
    """Each path that differs from HEAD, and whether HEAD lacks it. A submodule is one path."""
    options = ("--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=none")
    listing = output(root, "status", *options)
    return {entry[3:]: entry[0] in "?A" for entry in listing.split("\0") if entry}


def uncommitted(root: str) -> dict[str, bool]:
    """The same without worktrees inside it, such as a subagent's, which belong in no commit."""
    return {path: is_new for path, is_new in dirty(root).items() if not is_worktree(root, path)}


def is_worktree(root: str, path: str) -> bool:
    """git lists one as an untracked folder."""
    return path.endswith("/") and Path(root, path, ".git").is_file()


def just_committed(root: str, before: str) -> dict[str, bool]:
    """The same for commits just made on top of `before`; nothing if HEAD moved another way."""
    if not output(root, "reflog", "-1", "--format=%gs").startswith("commit"):
        return {}
    return _between(root, before or output(root, "hash-object", "-t", "tree", "--stdin").strip())


def committed_before_a_move(root: str, before: str) -> dict[str, bool]:
    """The same where HEAD then moved on, as by a pull, less the files that the move changed."""
    made = ""
    for entry in output(root, "reflog", f"-{_MOVES_READ}", "--format=%H %gs").splitlines():
        commit, _, action = entry.partition(" ")
        if commit == before and made:
            moved = _between(root, made)
            return {
                p: is_new for p, is_new in _between(root, before, made).items() if p not in moved
            }
        made = (made or commit) if action.startswith("commit") else ""
    return {}


def _between(root: str, older: str, newer: str = "HEAD") -> dict[str, bool]:
    parts = output(root, "diff-tree", "-r", "--name-status", "-z", older, newer).split("\0")
    return {path: status == "A" for status, path in zip(parts[::2], parts[1::2], strict=False)}


def has_conflicts(root: str) -> bool:
    return bool(output(root, "ls-files", "--unmerged"))


def refusal(root: str) -> str:
    """Why git will not work in the repository, in its own words; nothing if it will."""
    done = run(root, "rev-parse", "--git-dir")
    return "" if done.ok else done.errors


def text_at(root: str, commit: str, path: str) -> str:
    return output(root, "cat-file", "blob", f"{commit}:./{path}")


def is_tracked(root: Path, path: str) -> bool:
    return bool(output(root, "ls-files", "--", path))


def remote_urls(root: str) -> list[str]:
    return output(root, "config", "--get-regexp", r"^remote\..*\.url$").split()[1::2]


def tracked(root: str) -> list[str]:
    return output(root, "ls-files", "-z").split("\0")[:-1]


def unignored(root: str) -> list[str]:
    return output(root, "ls-files", "-z", "-c", "-o", "--exclude-standard").split("\0")[:-1]


def exclude_file(checkout: locate.Checkout | None) -> Path | None:
    """The ignore rules that all worktrees share and no commit holds."""
    if not checkout or not checkout.git_dir:
        return None
    return Path(locate.common_dir(checkout.git_dir), "info", "exclude")
