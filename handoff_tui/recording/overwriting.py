"""What writing or deleting a whole file would change. Such a call does not say what was there."""

from collections.abc import Sequence
from pathlib import Path

from handoff_tui import patches
from handoff_tui.events import Change


def patch_of(change: Change, among: Sequence[Change], cwd: str) -> str:
    """Against the file as it is now, and never stored. Nothing if it has no lines to undo."""
    file = Path(cwd, change.path)
    is_moved = change.op == "delete" and any(other.op == "create" for other in among)
    if change.op == "update":
        return change.patch
    if is_moved or len(change.patch) >= patches.PATCH_LIMIT:
        return ""
    try:
        is_small = file.is_file() and file.stat().st_size <= patches.PATCH_LIMIT
        old = file.read_text(errors="replace") if is_small else ""
    except OSError:
        old = ""
    new = (line[1:] for hunk in patches.parse(change.patch) for line in hunk.side("+"))
    return patches.diff(old, "\n".join(new)) if old else ""
