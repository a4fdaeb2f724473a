"""Which team on a server is this project's.

Every clone has the repository's first commit, and so has every project begun from one starter.
Those differ in their remotes, which each member leaves on the server as digests.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from handoff_tui.errors import HandoffError
from handoff_tui.events import derive_id
from handoff_tui.git.commits import first_commit
from handoff_tui.git.running import output
from handoff_tui.text import one_line

PREFIX = "handoff_team_"
Remotes = Sequence[str]


def named(checkout: Path, team: str) -> str:
    name = team.strip().lower() or first_commit(str(checkout))[:16]
    if not name:
        raise HandoffError(
            "A team is found by the repository's first commit, which this folder does not have: "
            "it has no commits, or is a shallow clone. Run `git fetch --unshallow`, or have "
            "everyone give the same --team NAME."
        )
    if not re.fullmatch(r"[\w.-]{1,60}", name):
        raise HandoffError(
            f"{one_line(team, 60)!r} cannot name a team. Use up to 60 letters, digits and - _ ."
        )
    return PREFIX + name


def by_remotes(first: str, ours: Remotes, members_of: Callable[[str], list[Remotes]]) -> str:
    """The graph named for the first commit, unless it is another project's."""
    if not ours:
        return first
    for graph in (f"{first}-{remote[:8]}" for remote in ours):
        if members_of(graph):
            return graph
    known = list(filter(None, members_of(first)))
    # A fork has the other's origin among its remotes. Two projects share only their starter.
    if not known or any(ours[0] in theirs or theirs[0] in ours for theirs in known):
        return first
    return f"{first}-{ours[0][:8]}"


def remotes(checkout: Path) -> tuple[str, ...]:
    """`origin` comes first. Only OWNER/NAME counts, as hosts have aliases and several schemes."""
    rows = (line.partition("\t") for line in output(checkout, "remote", "-v").splitlines())
    urls = [url.rpartition(" (")[0] for _, _, url in sorted(rows, key=lambda r: r[0] != "origin")]
    paths = (re.split("[:/]", re.sub(r"/*(\.git)?/*$", "", url.lower()))[-2:] for url in urls)
    return tuple(dict.fromkeys(derive_id("remote", *path)[:16] for path in paths))[:20]
