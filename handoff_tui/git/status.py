"""What git knows of a worktree's files."""

from pathlib import Path

from handoff_tui import locate
from handoff_tui.git.running import output


def head(root: str) -> str:
    return output(root, "rev-parse", "-q", "--verify", "HEAD").strip()


def dirty(root: str) -> dict[str, bool]:
    """Each path that differs from HEAD, and whether HEAD lacks it."""
    listing = output(root, "status", "--porcelain", "-z", "-uall", "--no-renames")
    return {entry[3:]: entry[0] in "?A" for entry in listing.split("\0") if entry}


def just_committed(root: str, before: str) -> dict[str, bool]:
    """The same for a commit just made on top of `before`; nothing if HEAD moved another way."""
    if not before or not output(root, "reflog", "-1", "--format=%gs").startswith("commit"):
        return {}
    parts = output(root, "diff", "--name-status", "--no-renames", "-z", before, "HEAD").split("\0")
    return {path: status == "A" for status, path in zip(parts[::2], parts[1::2], strict=False)}


def text_at(root: str, commit: str, path: str) -> str:
    return output(root, "show", f"{commit}:./{path}")


def is_tracked(root: Path, path: str) -> bool:
    return bool(output(root, "ls-files", "--", path))


def exclude_file(checkout: locate.Checkout | None) -> Path | None:
    """The ignore rules that all worktrees share and no commit holds."""
    if not checkout or not checkout.git_dir:
        return None
    return Path(locate.common_dir(checkout.git_dir), "info", "exclude")
