"""Where a line stood before a commit that only moved it or changed its layout.

git's own `-M` and `-C` also follow copies, and so take any common idiom back to its first use.
Here the commit must have taken the line out of that place.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from handoff_tui import patches
from handoff_tui.git.commits import Changed
from handoff_tui.history import hunks
from handoff_tui.history.code import Code, is_repunctuated, squash

Place = tuple[str, int]
"""A path, and a line that counts from 1."""

_BLOCK = 60  # characters that must have moved together
_REACH = 12


def of_lines(
    files: Sequence[Changed], path: str, text: Sequence[str], lines: Iterable[int]
) -> dict[int, Place]:
    """`files` are what a commit, or the checkout, has changed, and `text` is the file after."""
    asked = {line: squash(text[line - 1]) for line in lines if line <= len(text)}
    own = [
        (file.was, hunk)
        for file in files
        if file.path == path
        for hunk in hunks.parse(file.patch)
        if any(block.old for block in hunk.blocks)
    ]
    signed = {f"-{line}" for line in asked.values() if line}
    taken_out = {
        file.was: dict(_removed_lines(file.patch))
        for file in files
        if not signed.isdisjoint(squash(file.patch).split("\n"))
    }
    places: dict[str, list[Place]] = defaultdict(list)
    for was, removed in taken_out.items():
        for number, gone in removed.items():
            places[gone].append((was, number))
    found = {
        line: _reformatted(own, line) or _moved(text, line, places[squashed], taken_out)
        for line, squashed in asked.items()
        if squashed
    }
    return {line: place for line, place in found.items() if place}


def _reformatted(own: list[tuple[str, hunks.Hunk]], line: int) -> Place | None:
    for was, hunk in own:
        if not 0 <= (index := line - 1 - (hunk.start or 0)) < len(hunk.new):
            continue
        span = hunk.after.counterpart(hunk.after.span(index), hunk.before)
        old = hunk.before.line_at(span.start) if span else -1
        if any(old in block.old for block in hunk.blocks):
            before, after = hunk.old[old], hunk.new[index]
            if _balance(before) != _balance(after) or not is_repunctuated(before, after):
                return was, hunk.old_start + old
    return None


def _moved(
    text: Sequence[str], line: int, places: list[Place], taken_out: dict[str, dict[int, str]]
) -> Place | None:
    best, most = None, _BLOCK - 1
    for path, number in places if len(places) < 50 else ():
        old = taken_out[path]
        size = len(old[number]) + sum(_in_common(text, line, old, number, by) for by in (-1, 1))
        if size > most:
            best, most = (path, number), size
    return best


def copied(text: Sequence[str], original: Sequence[str]) -> bool:
    """Whether most of a file is another's."""
    theirs, ours = Code.of(original).text, [line for line in map(squash, text) if line]
    return sum(len(line) for line in ours if line in theirs) * 3 >= sum(map(len, ours)) * 2


def _removed_lines(patch: str) -> Iterator[tuple[int, str]]:
    for hunk in patches.parse(patch):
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
