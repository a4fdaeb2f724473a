"""A task's state in words, the same for `status`, the digest and the screen."""

import time

from handoff_tui.events import now
from handoff_tui.protocol.reading_calls import RoleState
from handoff_tui.text import age, count

STUCK = {
    "asks": "asks",
    "limit": "has hit a limit",
    "failed": "has failed",
    "crashed": "has crashed",
    "check_failed": "",
    "conflict": "",
}


def trouble(role: RoleState) -> str:
    """Its flag in words."""
    words = ": ".join(filter(None, [STUCK.get(role["attention"] or ""), role["attention_detail"]]))
    if not (resets_at := role["resets_at"]):
        return words
    clock = time.strftime("%a %H:%M", time.localtime(resets_at / 1000))
    when = f"in {age(resets_at - now())}" if resets_at > now() else "which has passed"
    return f"{words} (resets {clock}, {when})"


def progress(role: RoleState) -> str:
    """Its changes and its check, in a few words."""
    git, check = role["git"], role["check"]
    if git and git["landed"]:
        return f"landed in {git['base']}"
    parts = []
    if git and git["files"]:
        parts = [f"{count(git['files'], 'file')} +{git['added']:,} -{git['removed']:,}"]
        parts += [f"{count(git['ahead'], 'commit')} to land"] * bool(git["ahead"])
        parts += ["uncommitted work"] * git["dirty"]
    parts += [f"{git['behind']:,} behind {git['base']}"] if git and git["behind"] else []
    parts += [f"check {check['state'].replace('_', ' ')}"] if check else []
    return ", ".join(parts)
