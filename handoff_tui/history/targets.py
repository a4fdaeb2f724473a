"""What was named to `why`: a file, some of its lines, a folder, or commits."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from handoff_tui.errors import HandoffError
from handoff_tui.git import blaming
from handoff_tui.git import commits as git
from handoff_tui.graph import commits, renames, search_reads
from handoff_tui.graph.store import Store
from handoff_tui.history import symbols
from handoff_tui.project import Project
from handoff_tui.text import count, one_line

MOST_LINES = 5_000
_FILE_LIMIT = 8 << 20
_LINES = re.compile(r"(.+?)(?::L?|#L)(\d{1,9})(?:(?:[-–,]|\.\.)L?(\d{1,9})|:\d+)?:?", re.DOTALL)
_NAME = re.compile(r"(.+?)::?((?:[\w$?!-]+(?:\.|::|#))*[\w$?!-]+(?:\(\))?)", re.DOTALL)
_COMMITS = re.compile(r"(.*?)(\.{2,3})(?!/)(.*)")


@dataclass(frozen=True)
class Place:
    path: str
    """As the graph has it; empty for the whole project."""
    file: Path
    first: int | None = None
    last: int | None = None
    name: str = ""

    @property
    def has_lines(self) -> bool:
        return self.first is not None or bool(self.name)


@dataclass(frozen=True)
class Revisions:
    root: str
    tips: tuple[str, ...]
    """Shas, with `^` before those whose history is left out."""
    is_range: bool


def parse(store: Store, project: Project, typed: str, folder: str) -> Place | Revisions:
    """A file or folder that is there wins over a commit or branch of the same name."""
    typed = typed.strip().replace("\0", "")
    if not typed:
        raise HandoffError(
            "Name a file, such as src/cart.py, a line, such as src/cart.py:42, or a commit."
        )
    whole = _place(project, typed, folder)
    if os.path.exists(whole.file) or commits.count_edits(store, [whole.path]):
        return whole
    if lines := _LINES.fullmatch(typed):
        place = _today(store, _found(store, project, lines[1], folder))
        first, last = sorted((int(lines[2]), int(lines[3] or lines[2])))
        return Place(place.path, place.file, first, last)
    if named := _NAME.fullmatch(typed):
        place = _today(store, _found(store, project, named[1], folder))
        return Place(place.path, place.file, name=named[2])
    return _revisions(folder, typed) or _found(store, project, typed, folder)


def read_lines(file: Path) -> list[str] | None:
    """None if the file is not there, or is too large."""
    try:
        if not os.path.isfile(file) or file.stat().st_size > _FILE_LIMIT:
            return None
        text = file.read_bytes().decode("utf-8-sig", errors="replace")
    except OSError as error:
        raise HandoffError(
            f"Cannot read {file}: {error.strerror}. Ask without the line for the file's edits."
        ) from error
    return text.removesuffix("\n").split("\n")


def line_numbers(place: Place, lines: list[str]) -> list[int]:
    if place.name:
        numbers = [n for span in _definitions(place, lines) for n in span if n <= len(lines)]
    elif place.first and place.last and place.first <= len(lines):
        numbers = list(range(place.first, min(place.last, len(lines)) + 1))
    else:
        size = count(len(lines), "line")
        raise HandoffError(f"{place.path} has {size}, so there is no line {place.first}.")
    if len(numbers) > MOST_LINES:
        raise HandoffError(
            f"That is {len(numbers):,} lines and the limit is {MOST_LINES:,}. "
            "Ask for fewer, or for the file."
        )
    return numbers


def _definitions(place: Place, lines: list[str]) -> list[range]:
    if symbols.can_parse(place.path):
        found = symbols.find(place.path, "\n".join(lines), place.name)
    else:
        span = blaming.function_lines(str(place.file.parent), place.file.name, place.name)
        found = [span] if span else []
    if not found:
        raise HandoffError(
            f"{place.path} has no function or class {one_line(place.name, 80)}. "
            f"Check the name, or give its lines, such as {place.path}:10-20."
        )
    return found


def _place(project: Project, typed: str, folder: str) -> Place:
    file = Path(folder, os.path.expanduser(typed))
    if os.path.isdir(file):  # a checkout's own root is in no folder of that checkout
        return Place(os.path.dirname(project.relative(str(file / "any"), folder)), file)
    return Place(project.relative(str(file), folder), file)


def _found(store: Store, project: Project, typed: str, folder: str) -> Place:
    """Also takes a path from the root, or only the end of a recorded one."""
    place = _place(project, typed, folder)
    if os.path.exists(place.file) or commits.count_edits(store, [place.path]):
        return place
    checkout = project.checkout_at(folder)
    root = checkout.root if checkout else str(project.worktree)
    from_root = _place(project, typed, root)
    for each in (place, from_root):
        if os.path.exists(each.file) or commits.files_under(store, each.path):
            return each
    matches = search_reads.paths_like(store, place.path) or search_reads.paths_like(store, typed)
    matches = [path for path in matches if os.path.exists(Path(root, path))] or matches
    if len(matches) > 1:
        listed = one_line(", ".join(matches), 400)
        raise HandoffError(f"{one_line(typed, 100)} is not one file. Name one of: {listed}")
    return Place(matches[0], Path(root, matches[0])) if matches else place


def _today(store: Store, place: Place) -> Place:
    """A file that was renamed still has its lines."""
    root = str(place.file).removesuffix(place.path)
    name = renames.name_in(store, root, place.path)
    return place if name == place.path else Place(name, Path(root, name))


def _revisions(folder: str, typed: str) -> Revisions | None:
    if sha := git.resolve(folder, typed):
        return Revisions(folder, (sha,), is_range=False)
    if not (span := _COMMITS.fullmatch(typed)):
        return None
    start, end = (git.resolve(folder, name or "HEAD") for name in (span[1], span[3]))
    if not start or not end:
        unknown = span[3] if start else span[1]
        raise HandoffError(
            f"git knows no commit {one_line(unknown or 'HEAD', 80)!r}. "
            "Name a range as git does, such as main..HEAD."
        )
    tips = (end, f"^{start}")
    if span[2] == "..." and (fork := git.fork_point(folder, start, end)):
        return Revisions(folder, (start, end, f"^{fork}"), is_range=True)
    return Revisions(folder, tips, is_range=True)
