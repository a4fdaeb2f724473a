"""A patch's hunks as their two sides, for comparing with code."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from handoff_tui import patches
from handoff_tui.history.code import Code, squash


class Block(NamedTuple):
    """A run of changed lines, by their places in the hunk."""

    old: range
    new: range


@dataclass
class Hunk:
    start: int | None
    """Where its new lines began. A hunk that does not say may begin and end within lines."""
    old_start: int
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    @cached_property
    def before(self) -> Code:
        return Code.of(self.old)

    @cached_property
    def after(self) -> Code:
        return Code.of(self.new)


def parse(patch: str) -> list[Hunk]:
    return [_sides(written) for written in patches.parse(patch)]


def _sides(written: patches.Hunk) -> Hunk:
    hunk = Hunk(written.place, written.old_start)
    for is_same, run in groupby(written.lines, lambda line: line[0] == " "):
        lines, old, new = [*run], len(hunk.old), len(hunk.new)
        hunk.old += [line[1:] for line in lines if line[0] != "+"]
        hunk.new += [line[1:] for line in lines if line[0] != "-"]
        if not is_same:
            hunk.blocks.append(Block(range(old, len(hunk.old)), range(new, len(hunk.new))))
    return hunk


def added(hunks: list[Hunk]) -> Counter[str]:
    lines = (h.new[n] for h in hunks for block in h.blocks for n in block.new)
    return Counter(filter(None, map(squash, lines)))


def removed(hunks: list[Hunk]) -> Counter[str]:
    lines = (h.old[n] for h in hunks for block in h.blocks for n in block.old)
    return Counter(filter(None, map(squash, lines)))
