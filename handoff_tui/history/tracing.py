"""Which recorded edit wrote each line, found by undoing the edits from the newest back.

Patches are placed by their content, since people and formatters also move lines.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from handoff_tui.history import hunks
from handoff_tui.history.code import DISTINCTIVE, Code, Span, is_repunctuated
from handoff_tui.history.hunks import Block, Hunk
from handoff_tui.records import Edit


class _Undo(NamedTuple):
    written: Span
    old: Code
    repunctuated: bool


def authors(
    file: Sequence[str],
    indexes: Iterable[int],
    newest_first: Sequence[Edit],
    parse: Callable[[str], list[Hunk]] = hunks.parse,
) -> dict[int, Edit]:
    """Moving, indenting or wrapping a line is not writing it. A blank line has no author."""
    if not (indexes := [*indexes]) or not newest_first:
        return {}
    code = Code.of(file)
    sought = {n: span for n in indexes if (span := code.span(n)).start < span.end}
    found: dict[int, Edit] = {}
    for edit in newest_first:
        if not sought:
            break
        parts = parse(edit.patch)
        # A whole file, with no word of what it replaced, yields to any earlier edit of the line.
        blind = not any(hunk.old for hunk in parts) and (
            edit.op != "create" or any(other.path != edit.path for other in newest_first)
        )
        undos, strays = ([], parts) if blind else _placed(parts, code)
        wrote = {n for hunk in strays for n in _written_by(hunk, parts, code, sought)}
        came_back = _removed_by(strays, parts, code, sought)
        if undos:
            code, kept = _undo(undos, code, sought)
            wrote |= sought.keys() - kept.keys()
            sought = kept
        found |= dict.fromkeys(wrote, edit)
        sought = {
            n: s for n, s in sought.items() if (blind or n not in wrote) and n not in came_back
        }
    return found


def _placed(parts: list[Hunk], code: Code) -> tuple[list[_Undo], list[Hunk]]:
    """The changes of the hunks that still stand whole, in order, and the hunks that do not."""
    undos: list[_Undo] = []
    strays, taken = [], list[Span]()
    for hunk in reversed(parts):
        whole = _place(hunk, code)
        if whole is None or any(whole.overlaps(other) for other in taken):
            strays.append(hunk)
            continue
        taken.append(whole)
        for block in hunk.blocks:
            start, end = _new_span(hunk, block)
            old, new = [hunk.old[n] for n in block.old], [hunk.new[n] for n in block.new]
            repunctuated = len(old) == len(new) and any(map(is_repunctuated, old, new))
            written = Span(whole.start + start, whole.start + end)
            undos.append(_Undo(written, Code.of(old), repunctuated))
    return sorted(undos, key=lambda undo: undo.written), strays


def _place(hunk: Hunk, code: Code) -> Span | None:
    text, line = hunk.after.text, hunk.start
    places = [Span(at, at + len(text)) for at in code.places(text)] if text else []
    aligned = [place for place in places if code.edges.issuperset(place)]
    if line is not None:
        return min(aligned, key=lambda p: abs(code.line_at(p.start) - line), default=None)
    places = aligned or (places if len(text) >= DISTINCTIVE else [])
    return places[0] if len(places) == 1 else None


def _undo(undos: list[_Undo], code: Code, sought: dict[int, Span]) -> tuple[Code, dict[int, Span]]:
    """The code before the edit, and the place in it of each line that the edit did not write."""
    growth = (len(undo.old.text) - (undo.written.end - undo.written.start) for undo in undos)
    shifts, ends = [0, *accumulate(growth)], [undo.written.end for undo in undos]
    pieces, cuts, restored, done = [], list[int](), [], 0
    for (written, old, _), shift in zip(undos, shifts, strict=False):
        start = written.start + shift
        pieces += [code.text[done : written.start], old.text]
        passed = code.cuts[bisect_left(code.cuts, done) : bisect_right(code.cuts, written.start)]
        cuts += [cut + shift for cut in passed] + [start + cut for cut in old.cuts[1:-1]]
        restored.append(Span(start, start + len(old.text)))
        done = written.end
    cuts += [cut + shifts[-1] for cut in code.cuts[bisect_left(code.cuts, done) :]]
    earlier, kept = Code("".join(pieces) + code.text[done:], cuts), {}
    for index, span in sought.items():
        after = bisect_right(ends, span.start)
        if after == len(undos) or not undos[after].written.overlaps(span):
            kept[index] = Span(span.start + shifts[after], span.end + shifts[after])
        elif not undos[after].repunctuated:
            was = code.counterpart(span, earlier)
            if was and any(was.overlaps(place) for place in restored):
                kept[index] = was
    return earlier, kept


def _written_by(hunk: Hunk, parts: list[Hunk], code: Code, sought: dict[int, Span]) -> list[int]:
    """The hunk no longer stands whole, so go by each line and what is around it."""
    written = [_new_span(hunk, block) for block in hunk.blocks]
    added = "\0".join(hunk.after.text[start:end] for start, end in written)
    places = {
        n: code.counterpart(span, hunk.after, DISTINCTIVE)
        for n, span in (sought.items() if added else ())
        if (text := code.text[span.start : span.end]) in added
        or (hunk.start is None and text in hunk.after.text)
    }
    return [
        index
        for index, there in places.items()
        if there
        and any(map(there.overlaps, written))
        and not any(_was_there(hunk, there, part) for part in parts)
    ]


def _was_there(hunk: Hunk, line: Span, part: Hunk) -> bool:
    was = hunk.after.counterpart(line, part.before)
    taken_out = (part.before.span(block.old.start, block.old.stop) for block in part.blocks)
    return was is not None and any(map(was.overlaps, taken_out))


def _removed_by(
    strays: list[Hunk], parts: list[Hunk], code: Code, sought: dict[int, Span]
) -> set[int]:
    """A line that was last seen being removed was put back by something unrecorded."""
    if not (gone := hunks.removed(strays)):
        return set()
    return {
        index
        for index, span in sought.items()
        if len(text := code.text[span.start : span.end]) >= DISTINCTIVE
        and text in gone
        and code.text.count(text) == 1
        and not any(text in hunk.after.text for hunk in parts)
    }


def _new_span(hunk: Hunk, block: Block) -> Span:
    return hunk.after.span(block.new.start, block.new.stop)
