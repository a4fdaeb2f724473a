"""What is remembered: each rule, decision, note and passage with its source and its use."""

from dataclasses import replace

from rich.text import Text

from handoff_tui.prose.headlines import headline
from handoff_tui.prose.sources import origin_of
from handoff_tui.records import PERSON, Record, Statement
from handoff_tui.shortening import short_path, unmarked
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.marks import fate, mark_of, mark_of_record, name, with_names
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Part, Sheet, flat, spread
from handoff_tui.ui.state import Snapshot


def group_of(record: Record) -> str:
    if record.kind == "passage":
        return "Passages"
    return "Rules" if record.subkind == "convention" else "Notes" if record.is_note else "Decisions"


def kept(
    sheet: Sheet, team: Snapshot, record: Record, *, told: int, is_new: bool, as_it_stood: bool
) -> None:
    sheet.gap()
    start, mark = len(sheet.lines), mark_of_record(record)
    left: list[Part] = [mark.part, (f"{record.ref} ", MUTED), _source(team, record)]
    use = (f"told {told}×", "blue") if told else ("not told yet", MUTED)
    right: list[Part] = [(" NEW ", "bold reverse cyan"), " "] if is_new else []
    state, shown = fate(record), record
    if as_it_stood and isinstance(record, Statement) and record.closed:
        state, shown = (f"({record.closed_how} since)", MUTED), replace(record, valid_to=None)
    right += [state, " "] * bool(state[0])
    right += [use] * bool(told or state[0] != "muted")
    sheet.add(spread(sheet.width, left, right))
    record_lines.gist(sheet, shown, 3)
    sheet.mark(record.ref, record, start)


def episode(sheet: Sheet, team: Snapshot, record: Record) -> None:
    """Of a past session, whose title stands above it."""
    start = len(sheet.lines)
    lead = Text.assemble((f"{team.when(record.at)} ", MUTED), mark_of(record.kind).part)
    if record.kind == "edit":
        sheet.add(lead, short_path(flat(record.path), sheet.width - lead.cell_len))
    else:
        sheet.paragraph((flat(headline(record)), "bold"), lead=lead, most=2)
    if record.kind == "request" and record.outcome:
        sheet.paragraph((flat(unmarked(record.outcome)), MUTED), lead=" " * len(lead), most=2)
    sheet.mark(record.ref, record, start)


def timeline(width: int, team: Snapshot, moments: list[int], at: int) -> Text:
    """A track with a dot for each change, evenly spaced so that every step can be seen."""
    label = f" as of {team.when(at)} " if at else " now "
    length, total = max(width - len(label) - 1, 4), max(len(moments), 1)
    passed = sum(moment <= at for moment in moments) if at else total
    dots = {round(n / total * (length - 1)) for n in range(total + 1) if total * 3 < length}
    knob, colour = round(passed / total * (length - 1)), "yellow" if at else "blue"
    track = Text.assemble(
        ("".join("•" if x in dots else "━" for x in range(knob)), colour),
        ("●", f"bold {colour}"),
        ("".join("•" if x in dots else "─" for x in range(knob + 1, length)), FAINT),
    )
    return spread(width, [track], [(label, f"bold reverse {colour}")])


def _source(team: Snapshot, record: Record) -> Text:
    if record.kind == "passage":
        return with_names(team, origin_of(record))
    noun = record.noun.replace("convention", "rule")
    parts: list[Part] = [(noun, mark_of_record(record).colour)]
    parts += [(" for ", MUTED), name(team, record.to)] * bool(record.to)
    how = " from " if record.is_note and record.role != PERSON else " by "
    parts += [(how, MUTED), name(team, record.role), (f" {team.when(record.at)}", MUTED)]
    return Text.assemble(*parts)
