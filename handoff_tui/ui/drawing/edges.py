"""The needs and messages between roles: arrows under their cards, or a line each."""

from collections.abc import Sequence

from rich.text import Text

from handoff_tui.protocol.shapes import Tie
from handoff_tui.records import COORDINATOR, PERSON
from handoff_tui.text import count
from handoff_tui.ui.drawing.marks import name
from handoff_tui.ui.drawing.sheet import MUTED, Sheet, Spot
from handoff_tui.ui.state import Snapshot

LINES = {"need": "━", "message": "─"}
COLOURS = {"need": "yellow", "message": "blue"}


def rows(sheet: Sheet, team: Snapshot, ties: Sequence[Tie]) -> None:
    for tie in ties:
        line, colour = LINES[tie.kind], _colour(tie)
        edge = (f" {line} {_labels(team, tie)[sheet.width < 60]} {line}▶ ", colour)
        sheet.row(_key(tie), tie, name(team, tie.source), edge, name(team, tie.target))


def lanes(
    sheet: Sheet, team: Snapshot, ties: Sequence[Tie], centres: dict[str, int], width: int
) -> list[Tie]:
    """Edges share a line where they do not touch. Returns those that have no two ends here."""
    packed: list[list[tuple[int, str, Tie]]] = []
    left_over = []
    for tie in ties:
        if not (arrow := _arrow(team, tie, centres, width)):
            left_over.append(tie)
            continue
        x, text = arrow
        for lane in packed:
            if all(x >= start + len(other) or start >= x + len(text) for start, other, _ in lane):
                lane.append((x, text, tie))
                break
        else:
            packed.append([(x, text, tie)])
    for lane in packed:
        cells = ["│" if x in centres.values() else " " for x in range(sheet.width)]
        for x, text, _ in lane:
            cells[x : x + len(text)] = text
        line = Text("".join(cells))
        for role, x in centres.items():
            if cells[x] == "│":
                line.stylize(f"dim {team.colour(role)}", x, x + 1)
        for x, text, tie in lane:
            line.stylize(_colour(tie), x, x + len(text))
            sheet.spots.append(Spot(_key(tie), tie, len(sheet.lines), x, len(text)))
        sheet.add(line)
    return left_over


def _arrow(team: Snapshot, tie: Tie, centres: dict[str, int], width: int) -> tuple[int, str] | None:
    line, labels = LINES[tie.kind], _labels(team, tie)
    start, end = centres.get(tie.source), centres.get(tie.target)
    if start is not None and end is not None and start != end:
        room = abs(end - start) - 2
        label = next((text for text in labels if len(text) + 4 <= room), labels[-1])
        shaft = f" {label} ".center(room, line)
        return min(start, end) + 1, f"{shaft}▶" if start < end else f"◀{shaft}"
    # The person and the coordinator have no card: their edges are stubs.
    number, room = len(tie.refs), width // 2 - 1
    if end is not None and tie.source in (PERSON, COORDINATOR):
        glyph = {"need": "▲", "message": "✉"}[tie.kind]
        notices = (f"⚑ {count(number, 'notice')}", f"⚑ {number}")
        stubs = (f"you {glyph} {number}", "you") if tie.source == PERSON else notices
        text = next((s for s in stubs if len(s) + 3 <= room), stubs[-1]) + f" {line}▶"
        return end - len(text), text
    if start is not None and tie.target == PERSON:
        return start + 1, f"{line}▶ you {number}"[:room]
    return None


def _labels(team: Snapshot, tie: Tie) -> tuple[str, str]:
    """A long and a short one."""
    number = len(tie.refs)
    if tie.kind == "need":
        end = team.age(tie.at) if tie.pending else "✓"
        return f"need {tie.refs[0]} {end}", f"{tie.refs[0]} {end}"
    queued = f", {tie.pending} queued" if tie.pending else ""
    return count(number, "message") + queued, f"✉ {number}"


def _colour(tie: Tie) -> str:
    return MUTED if tie.kind == "need" and not tie.pending else COLOURS[tie.kind]


def _key(tie: Tie) -> str:
    return tie.refs[0] if tie.kind == "need" else f"{tie.kind} {tie.source} {tie.target}"
