"""git's own word on where lines came from."""

import codecs
import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from handoff_tui.git.running import output, run

_ENTRY = re.compile(
    r"(?m)^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n(?:.*\n)*?(?:previous (\w+) (.*)\n)?filename (.*)"
)
# git knows a copied line by the block that it stands in.
_AROUND = 8
_SEARCH_SECONDS = 1


class Version(NamedTuple):
    """A file as of a commit, or with no sha as it is in the checkout."""

    sha: str
    path: str


class Origin(NamedTuple):
    version: Version
    line: int
    before: Version | None
    """The same file before that commit, if there was one."""


def blame(
    root: str, version: Version, lines: Iterable[int], *, from_any_file: bool = False
) -> dict[int, Origin]:
    """Follows renames, and honours `blame.ignoreRevsFile`. Empty for an unknown file.

    `from_any_file` also finds what a new file copied from another. That reads the whole tree, so
    it gives up in a large one.
    """
    wanted = set(lines)
    reach = _AROUND * from_any_file
    span = f"{max(min(wanted) - reach, 1)},{max(wanted) + reach}"
    options = ("--incremental", "--no-textconv", "-w", *["-C", "-C"] * from_any_file, "-L", span)
    blamed = partial(run, seconds=_SEARCH_SECONDS) if from_any_file else run
    target = (*filter(None, [version.sha]), "--", version.path)
    done = blamed(root, "blame", *options, *target)
    if not done.ok:  # a global setting may name a list that this repository lacks
        done = blamed(root, "blame", "--no-ignore-revs-file", *options, *target)
    found = {}
    for sha, then, now, size, earlier, was, path in _ENTRY.findall(done.output if done.ok else ""):
        written = Version(sha if sha.strip("0") else "", _unquoted(path))
        before = Version(earlier, _unquoted(was)) if earlier else None
        for number in wanted.intersection(range(int(now), int(now) + int(size))):
            found[number] = Origin(written, number - int(now) + int(then), before)
    return found


def function_lines(root: str, path: str, name: str) -> range | None:
    """Where git's `-L :NAME` finds a function, in a language that it or the repository knows."""
    pattern = re.sub(r"[.[\]*^$\\:]", r"\\\g<0>", name)
    listing = output(root, "blame", "--incremental", "-L", rf":\<{pattern}\>", "--", path)
    ends = [int(e[3]) + step for e in _ENTRY.finditer(listing) for step in (0, int(e[4]))]
    return range(min(ends), max(ends)) if ends else None


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path
    return (
        codecs.decode(path[1:-1].encode(), "unicode_escape")
        .encode("latin-1")
        .decode(errors="replace")
    )
