"""What a tool call would do to a file, from arguments that give no line numbers."""

import difflib
from itertools import islice

from handoff_tui.clients.fields import text_of
from handoff_tui.events import Change
from handoff_tui.patches import PATCH_LIMIT, diff

_HEADER_LINES = 3


def writing(path: str, content: object) -> tuple[Change, ...]:
    return (Change(path=path, op="create", patch=diff("", text_of(content))),) if path else ()


def replacing(path: str, *pairs: tuple[object, object]) -> tuple[Change, ...]:
    """Each pair is an old and a new text. All that stays is context, by which a hunk is found."""
    lines = []
    for pair in pairs if path else ():
        old, new = (text_of(text)[:PATCH_LIMIT].splitlines() for text in pair)
        hunk = difflib.unified_diff(old, new, n=len(old), lineterm="")
        lines += ["@@", *islice(hunk, _HEADER_LINES, None)]
    return (Change(path=path, op="update", patch="\n".join(lines)[:PATCH_LIMIT]),) if path else ()
