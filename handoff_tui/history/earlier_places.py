"""Where a line stood before a commit that only moved it or changed its layout.

git's own `-M` and `-C` also follow copies, and so take any common idiom back to its first use.
Here the commit must have taken the line out of that place.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from handoff_tui import patches
from handoff_tui.git.commits import Changed
from handoff_tui.history import hunks
from handoff_tui.history.code import Code, is_repunctuated, squash

Place = tuple[str, int]
"""A path, and a line that counts from 1."""

_BLOCK = 60  # characters that must have moved together
_REACH = 12


class Rearrangement:
    """What a commit, or the checkout, has taken out of files."""

    def __init__(self, files: Sequence[Changed]) -> None:
        self._files = files

    def reformatted(self, path: str, line: int) -> Place | None:
        for was, old_start, hunk in self._hunks(path):
            index = line - 1 - (hunk.start or 0)
            if not 0 <= index < len(hunk.new) or not squash(hunk.new[index]):
                continue
            span = hunk.after.counterpart(hunk.after.span(index), hunk.before)
            old = hunk.before.line_at(span.start) if span else -1
            if any(old in block.old for block in hunk.blocks):
                before, after = hunk.old[old], hunk.new[index]
                if _balance(before) != _balance(after) or not is_repunctuated(before, after):
                    return was, old_start + old
        return None

    def moved(self, text: Sequence[str], line: int) -> Place | None:
        """`text` is the file that it is in now."""
        best, most = None, _BLOCK - 1
        places = self._removed.get(squash(text[line - 1]), [])
        for path, number in places if len(places) < 50 else ():
            old = self._taken_out[path]
            size = len(old[number]) + sum(
                _in_common(text, line, old, number, step) for step in (-1, 1)
            )
            if size > most:
                best, most = (path, number), size
        return best

    def _hunks(self, path: str) -> list[tuple[str, int, hunks.Hunk]]:
        if path not in self._parsed:
            self._parsed[path] = [
                (file.was, written.old_start, hunk)
                for file in self._files
                if file.path == path
                for written, hunk in zip(
                    patches.parse(file.patch), hunks.parse(file.patch), strict=True
                )
                if any(block.old for block in hunk.blocks)
            ]
        return self._parsed[path]

    @cached_property
    def _parsed(self) -> dict[str, list[tuple[str, int, hunks.Hunk]]]:
        return {}

    @cached_property
    def _taken_out(self) -> dict[str, dict[int, str]]:
        return {file.was: dict(_removed_lines(file.patch)) for file in self._files}

    @cached_property
    def _removed(self) -> dict[str, list[Place]]:
        found = defaultdict(list)
        for path, lines in self._taken_out.items():
            for number, line in lines.items():
                found[line].append((path, number))
        return {line: places for line, places in found.items() if line}


def copied(text: Sequence[str], original: Sequence[str]) -> bool:
    """Whether most of a file is another's."""
    theirs, ours = Code.of(original).text, [line for line in map(squash, text) if line]
    return sum(len(line) for line in ours if line in theirs) * 3 >= sum(map(len, ours)) * 2


def _removed_lines(patch: str) -> Iterator[tuple[int, str]]:
    for hunk in patches.parse(patch) if "\n-" in patch else ():
        for number, line in enumerate(hunk.side("-"), hunk.old_start):
            if line[0] == "-":
                yield number, squash(line[1:])


def _in_common(text: Sequence[str], line: int, old: dict[int, str], number: int, step: int) -> int:
    size = 0
    for reach in range(step, step * _REACH, step):
        if not 0 < line + reach <= len(text) or old.get(number + reach) != squash(
            text[line + reach - 1]
        ):
            break
        size += len(old[number + reach])
    return size


def _balance(line: str) -> int:
    return line.count("(") - line.count(")")
