"""A patch's hunks as their two sides, for comparing with code."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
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
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    @cached_property
    def before(self) -> Code:
        return Code.of(self.old)

    @cached_property
    def after(self) -> Code:
        return Code.of(self.new)

    def take(self, sign: str, text: str) -> None:
        here = len(self.old), len(self.new)
        self.old += [text] * (sign != "+")
        self.new += [text] * (sign != "-")
        if sign != " ":
            if self.blocks and (self.blocks[-1].old.stop, self.blocks[-1].new.stop) == here:
                last = self.blocks.pop()
                here = last.old.start, last.new.start
            self.blocks.append(Block(range(here[0], len(self.old)), range(here[1], len(self.new))))


def parse(patch: str) -> list[Hunk]:
    hunks: list[Hunk] = []
    for written in patches.parse(patch):
        hunks.append(hunk := Hunk(written.place))
        for line in written.lines:
            hunk.take(line[0], line[1:])
    return hunks


def added(hunks: list[Hunk]) -> Counter[str]:
    lines = (h.new[n] for h in hunks for block in h.blocks for n in block.new)
    return Counter(filter(None, map(squash, lines)))


def removed(hunks: list[Hunk]) -> Counter[str]:
    lines = (h.old[n] for h in hunks for block in h.blocks for n in block.old)
    return Counter(filter(None, map(squash, lines)))
