"""Taking this machine's folders out of text that is about to leave it."""

import re
from functools import lru_cache
from pathlib import Path

from handoff_tui import locate
from handoff_tui.project import Project

_BEFORE, _AFTER = r"(?:(?<=file://)|(?<![\w./~]))", r"(?![\w-]|\.\w)"


class Scrubber:
    """A path in a checkout becomes relative, and one in a home folder starts with `~`."""

    def __init__(self, project: Project) -> None:
        self._roots = frozenset({str(project.root), *project.checkouts_seen()})

    def __call__(self, text: str, worktree: str = "") -> str:
        if "/" not in text:
            return text
        roots, homes = _patterns(self._roots | {worktree})
        return homes.sub("~", roots.sub(lambda found: "" if found[1] else ".", text))


@lru_cache(maxsize=32)
def _patterns(roots: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    def any_of(folders: frozenset[str]) -> str:
        return "|".join(re.escape(f) for f in sorted(folders - {"", "/"}, key=len, reverse=True))

    homes = any_of(frozenset({str(Path.home()), locate.home_folder()}))
    return (
        re.compile(rf"{_BEFORE}(?:{any_of(roots)})(?:(/)(?=[\w.])|{_AFTER})"),
        re.compile(rf"{_BEFORE}(?:{homes}|/Users/[\w.-]+|/home/[\w.-]+(?=/)){_AFTER}"),
    )
