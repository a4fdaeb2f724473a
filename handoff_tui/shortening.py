"""Paths, names and Markdown where there is only a line for them."""

import re
from collections.abc import Iterable

from handoff_tui.text import one_line

PAST_ROLE = re.compile(r"\bpast-[0-9a-f]{7}\b")
_TITLE = 36
_PATHS_NAMED = 20
_HEADING = re.compile(r"^#{1,6} +(.*[^\s:]):?", re.MULTILINE)
_BLOCK_MARKS = re.compile(r"^ *(?:> |```\w*|[-=|: ]{4,}$)", re.MULTILINE)
_TABLE_ROW = re.compile(r"^ *\|(.+)\| *$", re.MULTILINE)
_INLINE_MARKS = re.compile(r"`([^`\n]+)`|(?<![\w*/])\*\*(?=\S)([^*\n]+)\*\*|\[([^]\n]+)\]\(\S+?\)")


def short_path(path: str, width: int) -> str:
    """It loses folders from its start, since the end says which file it is."""
    if len(path) <= width:
        return path
    end = path[-max(width - 1, 1) :]
    return f"…{end[max(end.find('/'), 0) :]}"


def listed_paths(paths: Iterable[str]) -> str:
    names = [one_line(path, 200) for path in paths]
    more = f" and {len(names) - _PATHS_NAMED:,} more" if names[_PATHS_NAMED:] else ""
    return ", ".join(names[:_PATHS_NAMED]) + more


def unmarked(markdown: str) -> str:
    """The start of it, without the marks that mean nothing once it is put on one line."""

    def bare(found: re.Match[str]) -> str:
        return found[1] or (found[2] or found[3]).replace("`", "")

    def cells(row: re.Match[str]) -> str:
        return ", ".join(filter(None, map(str.strip, row[1].split("|")))) + ";"

    lines = _BLOCK_MARKS.sub("", _HEADING.sub(r"\1:", markdown[:2_000]))
    return _INLINE_MARKS.sub(bare, _TABLE_ROW.sub(cells, lines))


def quoted_title(title: str) -> str:
    return f"“{one_line(title, _TITLE)}”"


def own_role(role: str, title: str) -> str:
    """Nothing if it was made up for a past session, or only repeats its title."""
    return "" if role.startswith("past-") or role == title else role
