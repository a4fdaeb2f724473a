"""Taking this machine's folders and mail out of text that is about to leave it."""

import re
from functools import lru_cache
from pathlib import Path

from handoff_tui import locate, refs
from handoff_tui.project import Project

_NO_ROUTE = "".join(f"(?<!{verb} )" for verb in ("GET", "POST", "PUT", "PATCH", "DELETE"))
_BEFORE, _AFTER = rf"(?:(?<=file://)|(?<![\w./~]){_NO_ROUTE})", r"(?![\w-]|\.\w)"
_WOKEN = re.compile(rf"Woken by (?:mail|{refs.pattern()})")
_HOME = re.compile(r"/(?:Users|home)/[^/]+(?=/)")


class Scrubber:
    """A path in a checkout becomes relative, and one in the person's home starts with `~`.

    Only folders known to be theirs are touched: `/home/feed/latest` may well be a route.
    """

    def __init__(self, project: Project) -> None:
        self._roots = frozenset({str(project.root), *project.checkouts_seen()})

    def __call__(self, text: str, worktree: str = "") -> str:
        if _WOKEN.match(text):  # the rest quotes mail, which is between two people
            return "Woken by mail"
        if "/" not in text:
            return text
        roots, homes = _patterns(self._roots | {worktree})
        return homes.sub("~", roots.sub(lambda found: "" if found[1] else ".", text))


@lru_cache(maxsize=32)
def _patterns(roots: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    def any_of(folders: frozenset[str]) -> str:
        return "|".join(re.escape(f) for f in sorted(folders - {"", "/"}, key=len, reverse=True))

    around = {found[0] for found in map(_HOME.match, roots) if found}  # of imported sessions too
    homes = any_of(frozenset({str(Path.home()), locate.home_folder(), *around}))
    return (
        re.compile(rf"{_BEFORE}(?:{any_of(roots)})(?:(/)(?=[\w.])|{_AFTER})"),
        re.compile(rf"{_BEFORE}(?:{homes}){_AFTER}"),
    )
