"""Patches as they are stored: unified-diff hunks with no file header."""

import difflib

from handoff_tui.events import STORED_TEXT_LIMIT

PATCH_LIMIT = 2 * STORED_TEXT_LIMIT
"""Twice what is stored, so that the redactor sees whole a secret that lies across the cut."""


def diff(old: str, new: str) -> str:
    """Hunks that turn one text into the other."""
    if not old:
        new = new[:PATCH_LIMIT]
    lines = list(difflib.unified_diff(_lines(old), _lines(new), lineterm=""))
    return "\n".join(lines[2:])[:PATCH_LIMIT]


def _lines(text: str) -> list[str]:
    """As git and editors count them: `splitlines` would also break at a form feed."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
