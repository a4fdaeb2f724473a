"""Whether an edit changed only comments and docstrings, which no other session need stop for."""

from pathlib import Path
from typing import TYPE_CHECKING

from handoff_tui import patches
from handoff_tui.notes import lexing

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LARGEST = 200_000
_MOST_LEXED = 40_000  # a hook waits for this; an edit further down counts as one of code


def only_comments(file: Path, patch: str) -> bool:
    """`file` is as the patch has just left it."""
    try:
        if not patch or file.stat().st_size > _LARGEST:
            return False
        after = file.read_text(errors="replace").split("\n")
    except OSError:
        return False
    before, taken = [], 0
    for hunk in patches.parse(patch):
        place, new = hunk.place, [line[1:].split() for line in hunk.side("+")]
        if place is None or new != [line.split() for line in after[place : place + len(new)]]:
            return False
        if not _may_be_comments(file, hunk, "\n".join(after[:place])):
            return False
        before += after[taken:place]
        for line in hunk.lines:
            before += {"-": [line[1:].removesuffix("\r")], " ": after[place : place + 1]}.get(
                line[0], []
            )
            place += line[0] != "-"
        taken = place
    rest = "\n".join(["", *after[taken:]])
    old, new_text = ("\n".join(lines) for lines in (before, after[:taken]))
    if not taken or len(new_text) > _MOST_LEXED or not (lexer := lexing.lexer_for(file.name)):
        return False
    return _code(lexer, old, rest) == _code(lexer, new_text, rest)


def _may_be_comments(file: Path, hunk: patches.Hunk, above: str) -> bool:
    """Most edits end here, before the file is lexed from its start."""
    old, new = ("\n".join(line[1:] for line in hunk.side(sign)) for sign in "-+")
    is_open = (
        above.count('"""') % 2
        or above.count("'''") % 2
        or above.rfind("/*") > above.rfind("*/")
        or above.rfind("<!--") > above.rfind("-->")
    )
    if is_open:
        return True
    lexer = lexing.lexer_for(file.name) if lexing.MARK.search(f"{old}\n{new}") else None
    return lexer is not None and any(
        _code(lexer, old, rest) == _code(lexer, new, rest) for rest in {"", _closer(new)}
    )


def _closer(text: str) -> str:
    """What ends a comment that the text leaves open."""
    return '"""' if text.count('"""') % 2 else "*/" * (text.rfind("/*") > text.rfind("*/"))


def _code(lexer: "Lexer", text: str, rest: str) -> list[str]:
    """The lines of code, up to the first code in `rest`, which an open comment would hide."""
    kept = []
    for start, kind, value in lexing.pieces(lexer, text + rest):
        if kind in ("comment", "docstring"):
            kept.append("\n" * value.endswith("\n"))
        else:  # within a string, blank lines and trailing spaces count
            kept.append(repr(value) if kind == "string" else value)
            if start >= len(text) and value.strip():
                break
    return [line.rstrip() for line in "".join(kept).split("\n") if line.strip()]
