"""Which recorded edit wrote a line, found by undoing the edits from the newest back.

Patches are placed by their content, since people and formatters also move lines.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from handoff_tui.records import Record

_HEADER = re.compile(r"@@(?: -\d+(?:,\d+)? \+(\d+))?")
_DISTINCTIVE = 6  # letters and digits; `}` and `else:` say nothing about where they came from
_ALIGNED_AROUND = 40


@dataclass
class _Hunk:
    start: int | None
    """Where its new lines began, if the patch says."""
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    was: list[int | None] = field(default_factory=list)
    """For each new line its place among the old ones; None if it was added."""
    removed: list[int] = field(default_factory=list)

    def added(self) -> list[str]:
        return [line for line, was in zip(self.new, self.was, strict=True) if was is None]


def author_of(file: list[str], index: int, newest_first: Iterable[Record]) -> Record | None:
    lines = [_plain(line) for line in file]
    text = lines[index]
    distinctive = sum(map(str.isalnum, text)) >= _DISTINCTIVE
    for edit in newest_first:
        hunks = _hunks(edit.patch)
        removes = sum(hunk.old[n] == text for hunk in hunks for n in hunk.removed)
        adds = sum(hunk.added().count(text) for hunk in hunks)
        only_moves = distinctive and 0 < adds <= removes
        if distinctive and lines.count(text) == 1 and adds != removes:
            # If it was last seen being removed, then something unrecorded put it back.
            return edit if adds > removes else None
        lost = False
        for hunk in reversed(hunks):
            start = _place(hunk, lines)
            if start is None:
                if not only_moves and _wrote_despite_changes(hunk, lines, index):
                    return edit
                continue
            if not lost and start <= index < start + len(hunk.new):
                was = hunk.was[index - start]
                if was is None and not only_moves:
                    return edit
                lost, index = was is None, start + (was or 0)
            elif index >= start:
                index += len(hunk.old) - len(hunk.new)
            lines[start : start + len(hunk.new)] = hunk.old
        if lost:
            same = [n for n, line in enumerate(lines) if line == text]
            if not same:
                return edit
            index = min((abs(n - index), n) for n in same)[1]
    return None


def _plain(line: str) -> str:
    return "".join(line.split())


def _hunks(patch: str) -> list[_Hunk]:
    hunks: list[_Hunk] = []
    for line in patch.split("\n"):
        if header := _HEADER.match(line):
            hunks.append(_Hunk(int(header[1]) - 1 if header[1] else None))
        elif hunks and line[:1] in (" ", "+", "-"):
            hunk, sign, text = hunks[-1], line[0], _plain(line[1:])
            if sign == "-":
                hunk.removed.append(len(hunk.old))
            else:
                hunk.new.append(text)
                hunk.was.append(len(hunk.old) if sign == " " else None)
            if sign != "+":
                hunk.old.append(text)
    return hunks


def _place(hunk: _Hunk, lines: list[str]) -> int | None:
    """Where the hunk's new lines stand unchanged; None if nowhere, or if it is ambiguous."""
    size = len(hunk.new)
    if not size:
        return None
    starts = [
        n for n, line in enumerate(lines) if line == hunk.new[0] and lines[n : n + size] == hunk.new
    ]
    if len(starts) > 1 and hunk.start is None:
        return None
    return min(starts, key=lambda n: abs(n - (hunk.start or 0)), default=None)


def _wrote_despite_changes(hunk: _Hunk, lines: list[str], index: int) -> bool:
    """The hunk no longer stands whole, so go by the lines around this one."""
    text, added = lines[index], hunk.added()
    if text not in added:
        # A patch with no place comes from an edit's own strings, which may be parts of lines.
        parts = [part for part in added if len(part) >= _DISTINCTIVE and part in text]
        return hunk.start is None and any(sum(p in line for line in lines) == 1 for p in parts)
    reach = min(len(hunk.new), 500) + _ALIGNED_AROUND
    first = max(index - reach, 0)
    window = lines[first : index + reach]
    matcher = SequenceMatcher(None, hunk.new, window, autojunk=len(hunk.new) > 500)
    blocks = matcher.get_matching_blocks()
    aligned = {first + b + n: a + n for a, b, size in blocks for n in range(size)}
    if index not in aligned or hunk.was[aligned[index]] is not None:
        return False
    company = [lines[n] for n in range(index - 3, index + 4) if n in aligned and n != index]
    return sum(map(str.isalnum, "".join(company))) >= _DISTINCTIVE
