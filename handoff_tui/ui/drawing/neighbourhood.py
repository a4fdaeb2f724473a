"""A node's neighbourhood: what points at it on the left, what it points at on the right."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from rich.text import Text

from handoff_tui.protocol.shapes import Node
from handoff_tui.records import REF_LETTERS
from handoff_tui.shortening import short_path
from handoff_tui.ui.drawing.marks import mark_of, name
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Sheet, Spot, fit, flat, wrap
from handoff_tui.ui.state import Snapshot

CENTRE = "centre"
_SIDE_BY_SIDE = 110
_LABEL = 14
_EDGE = "dim cyan"


@dataclass(frozen=True)
class More:
    """Stands for the nodes that are not drawn."""

    hidden: int


class _Branch(NamedTuple):
    key: str
    edge: str
    subject: Node | More


def draw(sheet: Sheet, team: Snapshot, found: dict[str, Any], height: int, only: str) -> None:
    centre = Node.from_json(found["centre"])
    into, out = (_branches(found, side, only) for side in ("into", "out"))
    if sheet.width >= _SIDE_BY_SIDE:
        _across(sheet, team, centre, into, out, height)
    else:
        _down(sheet, team, centre, into, out)


def caption(team: Snapshot, node: Node | More, width: int = 400) -> Text:
    if isinstance(node, More):
        return Text(f"+ {node.hidden:,} more", "dim italic")
    mark = mark_of(node.label, node.role)
    if node.label == "Role":
        return Text.assemble(("● ", team.colour(node.name)), name(team, node.name))
    if node.label == "Session":
        return Text.assemble(mark.part, ("session of ", MUTED), name(team, node.role))
    ref = f"{node.key} " if node.label.lower() in REF_LETTERS else ""
    is_path = node.label in ("File", "Edit")
    words = short_path(node.name, width - len(ref) - 2) if is_path else node.name
    return Text.assemble(mark.part, (ref, MUTED), (flat(words), "dim strike" * node.closed))


def _branches(found: dict[str, Any], side: str, only: str) -> list[_Branch]:
    branches = []
    for group in found[side]:
        edge, nodes = flat(group["edge"]), [Node.from_json(node) for node in group["nodes"]]
        branches += [
            _Branch(f"{side} {edge} {node.key}", edge, node)
            for node in nodes
            if only.lower() in f"{edge} {node.label} {node.name}".lower()
        ]
        if hidden := group["total"] - len(nodes):
            branches.append(_Branch(f"{side} {edge}", edge, More(hidden)))
    return branches


def _box(team: Snapshot, node: Node, width: int, most: int) -> list[Text]:
    colour = team.colour(node.name) if node.label == "Role" else mark_of(node.label).colour
    colour = "none" if colour in (MUTED, "bold") else colour
    title = f"━ {node.label} ".ljust(width - 2, "━")
    side = ("┃", colour)
    lines = wrap(width - 4, caption(team, node), most=most)
    return [
        Text.assemble((f"┏{title}┓", colour)),
        *(Text.assemble(side, " ", fit(width - 4, line), " ", side) for line in lines),
        Text.assemble((f"┗{'━' * (width - 2)}┛", colour)),
    ]


def _shaft(edge: str, width: int) -> Text:
    label = Text(edge, "cyan")
    label.truncate(width - 4, overflow="ellipsis")
    return Text.assemble(("─ ", _EDGE), label, (" " + "─" * (width - label.cell_len - 3), _EDGE))


def _across(
    sheet: Sheet, team: Snapshot, centre: Node, into: list[_Branch], out: list[_Branch], height: int
) -> None:
    box_width = min(sheet.width // 5, 34)
    box = _box(team, centre, box_width, 4)
    wing = (sheet.width - box_width) // 2
    shaft = min(max((len(b.edge) for b in into + out), default=0), _LABEL + 6) + 5
    room = wing - shaft - 6
    tallest = max(len(into), len(out))
    step = 2 if tallest * 2 <= height else 1
    total = max((tallest - 1) * step + 1, len(box), height)
    middle = (total - 1) // 2
    left, right = (
        {middle - (len(side) - 1) * step // 2 + n * step: b for n, b in enumerate(side)}
        for side in (into, out)
    )
    top = middle - (len(box) - 1) // 2
    sheet.spots.append(Spot(CENTRE, centre, top + 1, wing + 1, box_width - 2, len(box) - 2))
    for y in range(total):
        start = end = Text()
        if branch := left.get(y):
            text = caption(team, branch.subject, room)
            text.truncate(room, overflow="ellipsis")
            start = Text.assemble(text, " ", _shaft(branch.edge, shaft))
            x = room - text.cell_len + 1
            sheet.spots.append(Spot(branch.key, branch.subject, y, x, text.cell_len))
        if branch := right.get(y):
            text = caption(team, branch.subject, room)
            text.truncate(room, overflow="ellipsis")
            end = Text.assemble(_shaft(branch.edge, shaft), ("▶ ", _EDGE), text)
            x = wing + box_width + shaft + 6
            sheet.spots.append(Spot(branch.key, branch.subject, y, x, text.cell_len))
        here = y == middle
        sheet.add(
            " " * (wing - 4 - start.cell_len),
            start,
            (_joint(y, middle, left, False) + ("──▶" if here and left else "   "), _EDGE),
            box[y - top] if 0 <= y - top < len(box) else " " * box_width,
            (("───" if here and right else "   ") + _joint(y, middle, right, True), _EDGE),
            end,
        )


def _joint(y: int, middle: int, branches: dict[int, _Branch], outward: bool) -> str:
    """The piece of a side's upright line that is on one row."""
    if not branches or not min(branches) <= y <= max(branches):
        return " "
    west, east = (y == middle, y in branches) if outward else (y in branches, y == middle)
    joints = {(True, True): "│├┤┼", (False, True): "│╭╮┬", (True, False): "│╰╯┴"}
    return joints.get((y > min(branches), y < max(branches)), "────")[2 * west + east]


def _down(
    sheet: Sheet, team: Snapshot, centre: Node, into: list[_Branch], out: list[_Branch]
) -> None:
    shaft = min(max((len(b.edge) for b in into + out), default=0), _LABEL) + 4

    def row(branch: _Branch, joint: str, end: str) -> None:
        text = caption(team, branch.subject, sheet.width - shaft - 4)
        edge = (joint, _EDGE), _shaft(branch.edge, shaft), (end, _EDGE)
        sheet.row(branch.key, branch.subject, *edge, text)

    for number, branch in enumerate(into):
        row(branch, " ├" if number else " ╭", "─ ")
    if into:
        sheet.add((" ▼", _EDGE))
    start = len(sheet.lines)
    box = _box(team, centre, sheet.width, 2)
    sheet.lines += box
    sheet.spots.append(Spot(CENTRE, centre, start + 1, height=len(box) - 2))
    for number, branch in enumerate(out, 1):
        row(branch, " ╰" if number == len(out) else " ├", "▶ ")
    if not into and not out:
        sheet.add(("No edges.", FAINT))
