"""The log: a column for each role, lined up by time."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from rich.cells import cell_len
from rich.text import Text

from handoff_tui import refs
from handoff_tui.prose.headlines import asked
from handoff_tui.protocol.shapes import TOLD, Entry
from handoff_tui.records import COORDINATOR, PERSON
from handoff_tui.shortening import short_path
from handoff_tui.text import age
from handoff_tui.ui.drawing.marks import mark_of, name
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Part, Sheet, Spot, fit
from handoff_tui.ui.state import Snapshot

_NARROWEST = 18
_ONE_MOMENT = 5_000  # entries this close in time may share a line
_IDLE = 5 * 60_000
_BAR = ("│ ", FAINT)
_MARKS = 2
_COMPARED = 60  # characters; an entry has only the start of its text
_KEPT = 1_024  # a refresh draws mostly the same entries as the last
_TOLD_AS = {"correction": "corrected on ", "hold": "edit held for "}


def draw(sheet: Sheet, team: Snapshot, entries: Sequence[Entry], *, all_roles: bool = True) -> None:
    """Only the team has columns. A past session has the whole width, under its title."""
    clock = "%H:%M:%S" if sheet.width >= 90 else "%H:%M"
    gutter = len(time.strftime(clock)) + 1
    known = {role.name for role in team.roles} | {PERSON, COORDINATOR}
    ours = [entry for entry in entries if column_of(entry) in known]
    columns = _columns(team, ours, (sheet.width - gutter) // _NARROWEST, all_roles) if ours else []
    width = (sheet.width - gutter) // max(len(columns), 1)
    names = _padded_names(team, set(map(column_of, ours)), sheet.width // 4)
    if columns:
        titles = (fit(width, _BAR, name(team, role)) for role in columns)
        sheet.head = [fit(sheet.width, " " * gutter, *titles)]
    elif not ours:
        sheet.head = [Text()]  # the view fills it in as it scrolls
    empty, before, shown, titled = fit(width, _BAR), 0, "", ""
    for row in _rows(entries, columns, known):
        role, last = column_of(row[0]), row[-1]
        if fold := _fold(team, before, row[0].at, idle=role in known or not titled):
            sheet.add((f" {fold} ".center(sheet.width, "·"), MUTED))
        if role not in known and (fold or role != titled):
            title = team.titles.get(role, role)
            sheet.add(
                " " * gutter,
                (f"○ {title} ", "italic blue"),
                ("─" * (sheet.width - gutter - cell_len(title) - 3), FAINT),
            )
        stamp = time.strftime(clock, time.localtime(row[0].at / 1000))
        lead = (stamp.ljust(gutter), FAINT if stamp == shown and not fold else MUTED)
        before, shown, y, titled = last.at, stamp, len(sheet.lines), role * (role not in known)
        if role not in columns:
            counted = replace(last, folded=f" ×{len(row)}{last.folded}") if row[1:] else last
            is_notice = row[1:] and last.role == COORDINATOR
            who = (
                (fit(len(names[role][0]), "several").plain, MUTED) if is_notice else names.get(role)
            )
            sheet.lines.append(_named_line(lead, who or (" ", ""), counted, sheet.width))
            sheet.mark(last.key, last, y)
            continue
        cells = [empty] * len(columns)
        for entry in row:
            place = columns.index(column_of(entry))
            cells[place] = _column_cell(width, entry)
            sheet.spots.append(Spot(entry.key, entry, y, gutter + place * width + 1, width - 1))
        sheet.lines.append(Text.assemble(lead, *cells))


def folded(entries: Sequence[Entry]) -> list[Entry]:
    """What a role was told becomes a mark on its nearest line. A correction or a hold stays."""
    kept: list[Entry] = []
    places: dict[str, int] = {}
    marks: dict[int | str, list[str]] = defaultdict(list)  # by place, or by role until it has one
    for entry in _less_replies(entries):
        role, ref = column_of(entry), entry.text.partition(" ")[0]
        if entry.role == COORDINATOR:
            marks[places.get(role, role)].append(" ⚑")
        elif entry.kind == TOLD and entry.detail not in _TOLD_AS:
            marks[places.get(role, role)] += [f" ↙{ref}"] * (refs.kind_of(ref) == "decision")
        else:
            marks[len(kept)], places[role] = marks.pop(role, []), len(kept)
            kept.append(entry)
    for place, entry in enumerate(kept):
        if marks[place]:
            kept[place] = replace(entry, folded="".join([*dict.fromkeys(marks[place])][:_MARKS]))
    return kept or list(entries)


def _less_replies(entries: Sequence[Entry]) -> list[Entry]:
    """A message of the person's that has become its role's next prompt shows as that prompt."""
    kept, prompts = [], dict[str, str]()
    for entry in reversed(entries):
        if entry.kind == "request" and entry.detail in ("person", "command"):
            prompts[entry.role] = entry.text
        is_reply = (entry.role, entry.kind) == (PERSON, "message") and entry.to in prompts
        if not (is_reply and asked(entry.text)[:_COMPARED] in prompts[entry.to]):
            kept.append(entry)
    return kept[::-1]


def _padded_names(team: Snapshot, roles: set[str], most: int) -> dict[str, tuple[str, str]]:
    width = min(max(map(cell_len, roles), default=0), most)
    return {role: (fit(width, role).plain, name(team, role)[1]) for role in roles}


@lru_cache(_KEPT)
def _named_line(lead: tuple[str, str], who: tuple[str, str], entry: Entry, width: int) -> Text:
    return Text.assemble(lead, who, " ", _marked(entry, width - len(lead[0] + who[0]) - 1))


@lru_cache(_KEPT)
def _column_cell(width: int, entry: Entry) -> Text:
    return fit(width - 1, _BAR, _marked(entry, width - 3)).append(" ")


def column_of(entry: Entry) -> str:
    """The person and the coordinator are no sessions: what they send is in its reader's column."""
    return entry.to if entry.to and entry.role in (PERSON, COORDINATOR) else entry.role


def _columns(team: Snapshot, entries: Sequence[Entry], room: int, all_roles: bool) -> list[str]:
    """No columns when they would be too narrow to read: then each line names its role."""
    active = {column_of(entry) for entry in entries}
    order = [r.name for r in team.roles if r.name in active or (r.live and all_roles)]
    order += sorted(active - set(order))
    for columns in (order, [role for role in order if role in active]):
        if len(columns) <= room:
            return columns
    return []


def _rows(entries: Sequence[Entry], columns: list[str], known: set[str]) -> Iterator[list[Entry]]:
    """A line takes only entries that lie further right, so reading order is the order in time.

    Without columns, a run of edits to one file shares a line, as does one notice to many.
    """

    def joins(row: list[Entry], entry: Entry) -> bool:
        role, before = column_of(entry), column_of(row[-1])
        if role not in known or (role == before and not columns):
            return role == before and (entry.kind, entry.text) == ("edit", row[-1].text)
        if not columns:
            is_alike = (entry.role, entry.text) == (row[-1].role, row[-1].text)
            return is_alike and entry.role == COORDINATOR and before in known
        is_right = role in columns and before in columns[: columns.index(role)]
        return is_right and entry.at // _ONE_MOMENT == row[0].at // _ONE_MOMENT

    row: list[Entry] = []
    for entry in entries:
        if row and not joins(row, entry):
            yield row
            row = []
        row.append(entry)
    yield row


def _fold(team: Snapshot, before: int, at: int, *, idle: bool) -> str:
    day = time.localtime(at / 1000)
    new_day = day[:3] != time.localtime((before or team.now()) / 1000)[:3]
    gap = f"{age(at - before)} idle" if idle and before and at - before >= _IDLE else ""
    return " · ".join(filter(None, [gap, time.strftime("%a %d %b %Y", day) * new_day]))


def _marked(entry: Entry, width: int) -> Text:
    cell = Text.assemble(*_cell(entry, room := width - len(entry.folded)))
    cell.truncate(max(room, 1), overflow="ellipsis")
    return cell.append(entry.folded, mark_of(TOLD).colour if "↙" in entry.folded else MUTED)


def _cell(entry: Entry, width: int) -> list[Part]:
    mark = mark_of(entry.kind, entry.role, entry.detail)
    if entry.kind == TOLD:
        ref, _, gist = entry.text.partition(" ")
        verb = _TOLD_AS.get(
            entry.detail, "learned " if refs.kind_of(ref) in ("decision", "edit") else "got "
        )
        return [mark.part, (f"{verb}{ref} ", mark.colour), (gist, MUTED)]
    if entry.kind == "request":
        if entry.detail in ("person", "command"):
            return [mark.part, (entry.text, "bold")]
        return [(f"{mark.glyph} {entry.text or 'a prompt that was not seen'}", MUTED)]
    if entry.kind == "edit":
        path = short_path(entry.text, width - 2)
        return [mark.part, (path, "strike" if entry.detail == "delete" else "none")]
    if entry.kind == "decision":
        text = (entry.text, "dim strike" if entry.closed else mark.colour)
        return [mark.part, (f"{entry.key} ", MUTED), text]
    if entry.role == COORDINATOR or entry.detail == "resolution":
        return [mark.part, (entry.text, mark.colour)]
    who = "from you" if entry.role == PERSON else f"→ {entry.to}"
    ref = f"{entry.key} " if entry.kind == "need" else ""
    return [mark.part, (ref, MUTED), (f"{who}: ", mark.colour), entry.text]
