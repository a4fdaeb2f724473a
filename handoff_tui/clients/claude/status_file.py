"""The file in which a running Claude Code says whether it is busy, idle or waiting."""

from pathlib import Path

from handoff_tui.clients.fields import object_at, text_of


def read(pid: int, transcript: Path) -> tuple[str, int | None]:
    """Its status, and when that changed if it says."""
    said = object_at(transcript.parent.parent.parent / "sessions" / f"{pid}.json")
    changed_at = said.get("statusUpdatedAt")
    return text_of(said.get("status")), changed_at if isinstance(changed_at, int) else None


def is_answered(pid: int, transcript: str, asked_at: int) -> bool | None:
    """The hook runs before the question is shown, so only a later change of status counts."""
    status, changed_at = read(pid, Path(transcript))
    return None if changed_at is None else status != "waiting" and changed_at > asked_at
