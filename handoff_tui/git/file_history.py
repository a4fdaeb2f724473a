"""A file's commits with their changes, and how large each commit was in all."""

import os
import re
from collections.abc import Iterable

from handoff_tui.git.commits import Commit
from handoff_tui.git.running import run

_SECONDS = 20
_MOST_COMMITS = 400
_BLAME_SECONDS = 2
_MOST_MOVED = 60
_LOG = ("--literal-pathspecs", "log", "--no-show-signature", "--no-color", "--no-notes")
_PATCHES = ("--no-ext-diff", "--no-textconv", "-U2", "--format=%x00%H %P")
_FILE_HEADER = re.compile(r"(?m)^diff --git .*\n(?:(?!@@|diff --git ).*\n)*")
_BLAMED = re.compile(r"(?ms)^([0-9a-f]{40,64}) \d+ \d+ \d+$.*?^filename ([^\n]*)")
_INSERTIONS = re.compile(r"(\d+) insertion")


def committed_text(file: str) -> str:
    folder, name = os.path.split(file)
    return run(folder, "cat-file", "blob", f"HEAD:./{name}", seconds=_SECONDS).output


def patches_of(file: str) -> list[tuple[str, str]]:
    """Each commit's sha and hunks, newest first and through renames. A submodule has its own.

    A partial clone gives what it has. Where a shallow one is cut, a commit seems to add everything,
    so one with no parent has no sha here.
    """
    folder, name = os.path.split(file)
    options = ("--follow", "--no-merges", f"-n{_MOST_COMMITS}", *_PATCHES)
    own = _patches(run(folder, *_LOG, *options, "--", name, seconds=_SECONDS).output)
    return own + _moved_here(folder, name, {sha for sha, _ in own}) if own else []


def _moved_here(folder: str, name: str, known: set[str]) -> list[tuple[str, str]]:
    """The commits that wrote lines in another file, from which they were moved to this one."""
    options = ("--incremental", "--no-textconv", "--no-ignore-revs-file", "-w", "-M", "-C")
    blamed = run(folder, "blame", *options, "HEAD", "--", name, seconds=_BLAME_SECONDS).output
    found = [(sha, path) for sha, path in _BLAMED.findall(blamed) if sha not in known]
    if not (found := list(dict.fromkeys(found))[:_MOST_MOVED]):
        return []
    top = run(folder, "rev-parse", "--show-toplevel").output.strip()
    listed = ("--no-walk", "--stdin", *_PATCHES, "--", *{path for _, path in found})
    return _patches(run(top, *_LOG, *listed, stdin=_lines(sha for sha, _ in found)).output)


def _patches(listing: str) -> list[tuple[str, str]]:
    entries = (entry.partition("\n") for entry in listing.split("\0"))
    return [
        (shas[0] if shas[1:] else "", _FILE_HEADER.sub("", patch))
        for head, _, patch in entries
        if (shas := head.split()) and "\n@@" in patch
    ]


def _lines(shas: Iterable[str]) -> str:
    return "".join(f"{sha}\n" for sha in shas)


def lines_added(folder: str, shas: Iterable[str]) -> dict[str, int]:
    options = ("--no-walk=unsorted", "--stdin", "--shortstat", "-M", "--format=%x00%H")
    done = run(folder, *_LOG, *options, stdin=_lines(shas), seconds=_SECONDS, more={"LC_ALL": "C"})
    return {
        entry.split()[0]: int(added[1]) if (added := _INSERTIONS.search(entry)) else 0
        for entry in done.output.split("\0")[1:]
        if "changed" in entry
    }


def lines_by(file: str, commit: Commit) -> list[tuple[int, str]]:
    """The number and text of each line of the file that the commit wrote."""
    folder, name = os.path.split(file)
    options = (
        "--line-porcelain",
        "--no-textconv",
        "--no-ignore-revs-file",
        f"^{commit.parents[0]}",
    )
    blamed = run(folder, "blame", *options, "--", name, seconds=_BLAME_SECONDS).output
    found = re.findall(rf"(?ms)^{commit.sha} \d+ (\d+)\b.*?^\t([^\n]*)", blamed)
    return [(int(number), text) for number, text in found]
