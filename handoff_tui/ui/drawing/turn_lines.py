"""A session's turns: what was asked, what it changed and decided, and what it answered."""

from rich.text import Text

from handoff_tui.prose.headlines import asked
from handoff_tui.prose.pastes import gist
from handoff_tui.protocol.reviewing_calls import Listed, Replay, Turn
from handoff_tui.records import Decision
from handoff_tui.shortening import own_role, short_path
from handoff_tui.text import count
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.marks import MARKS, mark_of_record
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Part, Sheet, flat
from handoff_tui.ui.state import Snapshot

_FILES_SHOWN = 12


def turn(sheet: Sheet, shown: Turn, *, prompt_lines: int, instead: Part = "") -> None:
    """`instead` stands where the answer would, while there is none."""
    request = shown["request"]
    style = MUTED if request["origin"] == "system" else "bold"
    for text in (request["text"] or "A prompt that was not seen", *shown["also"]):
        text = flat(asked(text)) if prompt_lines < 4 else gist(text) if prompt_lines < 10 else text
        record_lines.written(sheet, text, style, lead=("› ", "bold blue"), most=prompt_lines)
    if instead:
        sheet.gap()
        sheet.paragraph(instead)
    elif request["outcome"]:
        from handoff_tui.ui.drawing import prose  # its parser is slow to load

        sheet.gap()
        prose.markdown(sheet, request["outcome"])
    if shown["decisions"] or shown["paths"]:
        sheet.gap()
    for decision in map(Decision.from_json, shown["decisions"]):
        text_of = (flat(decision.text), "dim strike" if decision.closed else "green")
        reason = (f"  {flat(decision.reason)}", MUTED)
        lead = Text.assemble(mark_of_record(decision).part, (f"{decision.ref} ", MUTED))
        sheet.paragraph(text_of, reason, lead=lead, most=4)
    if paths := [short_path(path, sheet.width - 2) for path in shown["paths"]]:
        more = [f"and {len(paths) - _FILES_SHOWN:,} more"] if paths[_FILES_SHOWN:] else []
        sheet.paragraph(("  ".join(paths[:_FILES_SHOWN] + more), "blue"), lead=MARKS["edit"].part)


def stamp(sheet: Sheet, label: str) -> None:
    sheet.gap()
    sheet.add(("── ", FAINT), (label, MUTED), (f" {'─' * (sheet.width - len(label) - 4)}", FAINT))


def replay(sheet: Sheet, team: Snapshot, shown: Replay, *, rest: Part = "") -> None:
    """With `rest`, the turns are the first few and that follows them."""
    sheet.paragraph((shown["session"]["title"], "bold"), most=2)
    sheet.paragraph((facts(team, shown["session"]), MUTED))
    if shown["left_out"] and not rest:
        sheet.paragraph((f"{count(shown['left_out'], 'earlier request')} not shown.", "yellow"))
    for each in shown["turns"]:
        stamp(sheet, f"{team.when(each['request']['at'])} · {each['request']['ref']}")
        turn(sheet, each, prompt_lines=6 if rest else 20)
    if shown["left_out"] and rest:
        sheet.gap()
        sheet.paragraph(rest)
    if not shown["turns"]:
        sheet.hint("No request yet.")


def facts(team: Snapshot, session: Listed) -> str:
    parts = (
        own_role(session["role"], session["title"]),
        session["client"],
        session["branch"],
        count(session["requests"], "request"),
    )
    return " · ".join(filter(None, [*parts, team.when(session["started_at"]), session["id"][:8]]))
