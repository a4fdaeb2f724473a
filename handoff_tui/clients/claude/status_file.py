"""The file in which a running Claude Code says whether it is busy, idle or waiting."""

import json
from pathlib import Path

from handoff_tui import locate
from handoff_tui.clients.fields import dict_of


def is_answered(pid: int, transcript: str, asked_at: int) -> bool | None:
    """The hook runs before the question is shown, so only a later change of status counts."""
    config = Path(transcript).parent.parent.parent
    try:
        said = dict_of(json.loads(locate.read(str(config / "sessions" / f"{pid}.json"))))
    except ValueError:
        return None
    if not isinstance(changed_at := said.get("statusUpdatedAt"), int):
        return None
    return said.get("status") != "waiting" and changed_at > asked_at
