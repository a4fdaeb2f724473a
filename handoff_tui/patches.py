"""Patches as they are stored: unified-diff hunks with no file header."""

import re
from difflib import Match, SequenceMatcher
from typing import NamedTuple

from handoff_tui.events import STORED_TEXT_LIMIT

PATCH_LIMIT = 2 * STORED_TEXT_LIMIT
"""Twice what is stored, so that the redactor sees whole a secret that lies across the cut."""

_HEADER = re.compile(r"@@(?: -(\d{1,9})(?:,\d+)? \+(\d{1,9})(,0)?(?:,\d+)? @@ ?(.*))?")
_WINDOW = 4_000  # lines that are aligned at once, which keeps the cost in step with the size


class Hunk(NamedTuple):
    old_start: int
    new_start: int
    """Both are 0 if the hunk does not say where it is."""
    heading: str
    lines: list[str]
    """Each starts with a plus, a minus or a space."""
    is_removal: bool = False
    """It has no new lines, so `new_start` is the line above it."""

    @property
    def place(self) -> int | None:
        """How many lines of the new text stand above it."""
        return self.new_start - (not self.is_removal) if self.new_start or self.old_start else None

    def side(self, sign: str) -> list[str]:
        """The lines before the change for `-`, and after it for `+`, still with their signs."""
        return [line for line in self.lines if line[0] in (sign, " ")]


def parse(patch: str) -> list[Hunk]:
    """A stored patch, or one file's section of git's."""
    hunks: list[Hunk] = []
    for line in patch.split("\n"):
        if header := _HEADER.match(line):
            old, new, is_removal, heading = header.groups("")
            hunks.append(Hunk(int(old or 0), int(new or 0), heading, [], bool(is_removal)))
        elif hunks and line.startswith((" ", "+", "-")):
            hunks[-1].lines.append(line)
    return hunks


def diff(old: str, new: str) -> str:
    """Hunks that turn one text into the other."""
    before, after = _lines(old), _lines(new if old else new[:PATCH_LIMIT])
    lines = []
    for group in _Matcher(before, after).get_grouped_opcodes():
        first, last = group[0], group[-1]
        lines.append(f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@")
        for tag, start, end, new_start, new_end in group:
            lines += [(" " if tag == "equal" else "-") + line for line in before[start:end]]
            lines += [f"+{line}" for line in after[new_start:new_end] if tag != "equal"]
    return "\n".join(lines)[:PATCH_LIMIT]


class _Matcher(SequenceMatcher[str]):
    """difflib's own search takes quadratic time where many short runs are alike."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self.a, self.b = self._sides = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._sides
        return [*_runs_in_common(old, new), Match(len(old), len(new), 0)]


def _runs_in_common(old: list[str], new: list[str]) -> list[Match]:
    from rapidfuzz.distance import LCSseq

    runs: list[Match] = []
    a = b = 0
    while a < len(old) and b < len(new):
        window = LCSseq.editops(old[a : a + _WINDOW], new[b : b + _WINDOW]).as_matching_blocks()
        is_last = max(len(old) - a, len(new) - b) <= _WINDOW
        # Near a window's end, lines may be paired for want of their true partners.
        found = [run for run in window if run.size and (is_last or min(run.a, run.b) < _WINDOW / 2)]
        for run in (Match(a + run.a, b + run.b, run.size) for run in found):
            if runs and (runs[-1].a + runs[-1].size, runs[-1].b + runs[-1].size) == run[:2]:
                run = runs[-1]._replace(size=runs.pop().size + run.size)
            runs.append(run)
        if is_last:
            break
        a, b = (at + runs[-1].size for at in runs[-1][:2]) if found else (a + _WINDOW, b + _WINDOW)
    return runs


def _range(start: int, end: int) -> str:
    return f"{end}" if end - start == 1 else f"{start + (end > start)},{end - start}"


def _lines(text: str) -> list[str]:
    """As git and editors count them: `splitlines` would also break at a form feed."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
