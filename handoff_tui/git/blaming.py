"""git's own word on where lines came from."""

import codecs
import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from handoff_tui.git.running import output, run

_HEADER = re.compile(r"([0-9a-f]{40,64}) (\d+) (\d+)")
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
    options = ("--porcelain", "--no-textconv", "-w", *["-C", "-C"] * from_any_file, "-L", span)
    blamed = partial(run, seconds=_SEARCH_SECONDS) if from_any_file else run
    target = (*filter(None, [version.sha]), "--", version.path)
    done = blamed(root, "blame", *options, *target)
    if not done.ok:  # a global setting may name a list that this repository lacks
        done = blamed(root, "blame", "--no-ignore-revs-file", *options, *target)
    found = {}
    known: dict[str, tuple[Version, Version | None]] = {}
    for entry in re.split(r"^\t.*\n", done.output, flags=re.MULTILINE):
        if header := _HEADER.match(entry):
            if "\nfilename " in entry:  # git says so only for a commit's first line
                facts = dict(line.partition(" ")[::2] for line in entry.split("\n"))
                earlier, _, was = facts.get("previous", "").partition(" ")
                sha = header[1] if header[1].strip("0") else ""
                before = Version(earlier, _unquoted(was)) if earlier else None
                known[header[1]] = Version(sha, _unquoted(facts["filename"])), before
            if int(header[3]) in wanted:
                version, before = known[header[1]]
                found[int(header[3])] = Origin(version, int(header[2]), before)
    return found


def function_lines(root: str, path: str, name: str) -> range | None:
    """Where git's `-L :NAME` finds a function, in a language that it or the repository knows."""
    pattern = re.sub(r"[.[\]*^$\\:]", r"\\\g<0>", name)
    listing = output(root, "blame", "--porcelain", "-L", rf":\<{pattern}\>", "--", path)
    numbers = [int(found[3]) for line in listing.split("\n") if (found := _HEADER.match(line))]
    return range(min(numbers), max(numbers) + 1) if numbers else None


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path
    return (
        codecs.decode(path[1:-1].encode(), "unicode_escape")
        .encode("latin-1")
        .decode(errors="replace")
    )
