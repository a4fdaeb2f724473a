"""Paths, names and Markdown where there is only a line for them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from handoff_tui.text import one_line

PAST_ROLE = re.compile(r"\bpast-[0-9a-f]{7}\b")
_TITLE = 36
_PATHS_NAMED = 20
_READ = 2_000
_MAY_BE_MARKED = re.compile(r"[*`#>|\[~\\]|--|==")
_AFTER = {"heading_close": ":", "th_close": ",", "td_close": ",", "tr_close": ";"}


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
    start = markdown[:_READ]
    return _unmarked(start) if _MAY_BE_MARKED.search(start) else start


@lru_cache(512)
def _unmarked(markdown: str) -> str:
    from handoff_tui import markup  # its parser is slow to load

    text = ""
    for token in markup.parse(markdown):
        if token.type in _AFTER:
            text = f"{text.rstrip().rstrip(':,')}{_AFTER[token.type]} "
        elif token.type == "list_item_open":
            text += f"{token.info}{token.markup if token.info else '-'} "
        elif token.type == "inline":
            text += "".join(p.text for p in markup.pieces(token) if "target" not in p.marks) + " "
        else:
            text += token.content
    return text.rstrip()


def quoted_title(title: str) -> str:
    return f"“{one_line(title, _TITLE)}”"


def own_role(role: str, title: str) -> str:
    """Nothing if it was made up for a past session, or only repeats its title."""
    return "" if role.startswith("past-") or role == title else role
