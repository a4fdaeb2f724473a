"""The knowledge graph's entities and facts, and the insights."""

from collections.abc import Callable
from typing import Any

from rich.text import Text

from handoff_tui.protocol.shapes import Node
from handoff_tui.shortening import short_path
from handoff_tui.text import count
from handoff_tui.ui.drawing.marks import MARKS, with_names
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Part, Sheet, fit, flat, press
from handoff_tui.ui.state import Snapshot

Keeps = Callable[..., bool]

_BAR = 16
_TITLES = {
    "waited_on": "Who others wait on",
    "entangled": "Entangled through shared files",
    "revisited": "Where work keeps returning",
    "leaned_on": "Work that others lean on",
    "theme": "Themes",
}


def entities(sheet: Sheet, found: dict[str, Any], keeps: Keeps) -> None:
    if not found["entities"]:
        return sheet.hint("No entity yet.", "Topics, paths and identifiers in records become them.")
    kinds = " · ".join(f"{number:,} {kind}" for kind, number in found["types"].items())
    sheet.paragraph((flat(kinds), "dim italic"), most=1)
    sheet.heading("Named most")
    most = max(entity["records"] for entity in found["entities"])
    room = min(
        max(Text(entity["name"]).cell_len for entity in found["entities"]), 48, sheet.width // 2
    )
    for entity in found["entities"]:
        if keeps(entity["name"], entity["type"], *entity["aliases"]):
            filled = max(round(entity["records"] / most * _BAR), 1)
            bar: list[Part] = [("━" * filled, "magenta"), ("─" * (_BAR - filled), FAINT), " "]
            also = f"  also {', '.join(entity['aliases'])}" if entity["aliases"] else ""
            shown = flat(entity["name"])
            sheet.row(
                entity["id"],
                Node("Entity", entity["id"], entity["name"]),
                MARKS["entity"].part,
                fit(room + 2, short_path(shown, room) if entity["type"] == "file" else shown),
                fit(12, (flat(entity["type"]), "cyan")),
                *(bar if sheet.width >= 70 else []),
                (count(entity["records"], "record") + flat(also).rjust(len(also)), MUTED),
            )
    sheet.heading("Facts that stand")
    for number, fact in enumerate(found["facts"]):
        subject, relation, target = (flat(fact[k]) for k in ("subject", "relation", "object"))
        if keeps(subject, relation, target):
            edge = (f" ─ {relation} ─▶ ", "cyan")
            node = Node("Record", fact["ref"], f"{subject} {relation} {target}")
            sheet.row(str(number), node, subject, edge, target, (f"  {fact['ref']}", MUTED))
    if not found["facts"]:
        sheet.paragraph(
            press("handoff knowledge --extract", "has a model read facts from records.")
        )
    return None


def insights(sheet: Sheet, team: Snapshot, found: dict[str, Any], keeps: Keeps) -> None:
    title = ""
    for insight in found["insights"]:
        if not keeps(insight["text"], *insight["evidence"]):
            continue
        if title != (title := _TITLES.get(insight["kind"], "More")):
            sheet.heading(title)
        start = len(sheet.lines)
        sheet.paragraph(with_names(team, insight["text"]), lead=("★ ", "yellow"))
        for evidence in insight["evidence"][:5]:
            sheet.paragraph((flat(evidence), MUTED), lead="  ", most=2)
        named = [Node("Record", ref, insight["text"]) for ref in insight["refs"]]
        named += [Node("Role", role, role) for role in insight["roles"]]
        sheet.mark(insight["text"], named[0] if named else insight["text"], start)
    if found["note"]:
        sheet.gap()
        sheet.paragraph((found["note"], MUTED))
