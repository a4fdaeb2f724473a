"""Code with its layout taken out, so that a line is known again after a formatter has run."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Prefix

DISTINCTIVE = 6
"""Shorter lines, such as `}` and `else:`, say nothing about where they came from."""

_LAYOUT = b" \t\r\f\v\"'`,;()\\"
_SPACING = re.compile(r"""[\s"'`]+|[,;]+(?=\s*(?:$|[)\]}]))""")
_CONTEXT = 160
_NEIGHBOUR = 8
_JOINED = 3
_LINES_AROUND = 3
_CONVINCING = 40


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def squash(text: str) -> str:
    """It keeps line breaks, so that a whole file can be done at once."""
    return text.encode(errors="replace").translate(None, _LAYOUT).decode()


def is_repunctuated(old: str, new: str) -> bool:
    """Brackets or commas were changed within the line, which is no formatter's doing."""
    return squash(old) == squash(new) and _SPACING.sub("", old) != _SPACING.sub("", new)


class Code:
    """The lines as one string, with the places where they begin."""

    def __init__(self, text: str, cuts: Sequence[int]) -> None:
        self.text, self.cuts = text, cuts

    @cached_property
    def edges(self) -> set[int]:
        return {0, *self.cuts, len(self.text)}

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Code":
        squashed = squash("\n".join(lines)).split("\n") if lines else []
        return cls("".join(squashed), [0, *accumulate(map(len, squashed))])

    def span(self, first: int, end: int | None = None) -> Span:
        return Span(self.cuts[first], self.cuts[first + 1 if end is None else end])

    def line_at(self, offset: int) -> int:
        return bisect_right(self.cuts, offset) - 1

    def places(self, needle: str) -> Iterator[int]:
        at = self.text.find(needle)
        while at >= 0:
            yield at
            at = self.text.find(needle, at + 1)

    def counterpart(self, span: Span, other: "Code", least: int = _CONVINCING) -> Span | None:
        """Where the same line stands in the other code: each must be the other's best match.

        A line that occurs more than once needs `least` characters of company.
        """
        there = self._matches(span, other)
        if not there:
            return None
        score, best = max(there)
        back = other._matches(best, self)
        if any(rival >= score and place != span for rival, place in back):
            alike = [sorted(p for s, p in found if s == score) for found in (back, there)]
            if max(back)[0] > score or span not in alike[0] or len(alike[0]) != len(alike[1]):
                return None
            return alike[1][alike[0].index(span)]  # repeated blocks pair off in order
        alone = len(there) == len(back) == 1
        return best if alone or score >= least else None

    def _matches(self, span: Span, other: "Code") -> list[tuple[int, Span]]:
        """Each place of the text in the other code, with how much around it is the same too."""
        text, size = self.text, span.end - span.start
        needles = [span]
        if size < DISTINCTIVE:
            needles = [
                Span(max(span.start - _NEIGHBOUR, 0), span.end),
                Span(span.start, min(span.end + _NEIGHBOUR, len(text))),
            ]
            needles = [needle for needle in needles if needle != span] or [span]
        starts = {
            at + span.start - needle.start
            for needle in needles
            for at in other.places(text[needle.start : needle.end])
        }
        found, around = [], self._around(span)
        for start in starts:
            end = start + size
            left = Prefix.similarity(_before(text, span.start), _before(other.text, start))
            right = Prefix.similarity(
                text[span.end : span.end + _CONTEXT], other.text[end : end + _CONTEXT]
            )
            # `retries = 30` is not a part of `retries = 300`.
            opens = left >= _JOINED or any(
                span.start - n in self.edges and start - n in other.edges for n in range(left + 1)
            )
            closes = right >= _JOINED or any(
                span.end + n in self.edges and end + n in other.edges for n in range(right + 1)
            )
            if opens and closes:
                near = zip(around, other._around(Span(start, end)), strict=True)
                company = sum(len(line) for ours, theirs in near for line in ours & theirs)
                found.append((left + right + company, Span(start, end)))
        return found

    def _around(self, span: Span) -> list[set[str]]:
        """The lines just above and just below, which count even if others were put between."""
        edges, reach = self._ordered_edges, _LINES_AROUND + 1
        top, bottom = bisect_right(edges, span.start), bisect_left(edges, span.end)
        sides = edges[max(top - reach, 0) : top], edges[bottom : bottom + reach]
        return [{self.text[start:end] for start, end in pairwise(side)} for side in sides]

    @cached_property
    def _ordered_edges(self) -> list[int]:
        return sorted(self.edges)


def _before(text: str, offset: int) -> str:
    return text[max(offset - _CONTEXT, 0) : offset][::-1]
