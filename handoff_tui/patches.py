"""Patches as they are stored: unified-diff hunks with no file header."""

import difflib

from handoff_tui.events import STORED_TEXT_LIMIT

PATCH_LIMIT = 2 * STORED_TEXT_LIMIT
"""Twice what is stored, so that the redactor sees whole a secret that lies across the cut."""


def diff(old: str, new: str) -> str:
    """Hunks that turn one text into the other."""
    if not old:
        new = new[:PATCH_LIMIT]
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))
    return "\n".join(lines[2:])[:PATCH_LIMIT]
