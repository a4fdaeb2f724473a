"""Records: in a list, and whole."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from handoff_tui import refs
from handoff_tui.prose import pastes
from handoff_tui.prose.headlines import headline
from handoff_tui.prose.sources import origin_of
from handoff_tui.protocol.shapes import Briefing, Node
from handoff_tui.protocol.showing_calls import InFull
from handoff_tui.records import Branched, Decision, Need, Record, Statement, record_from
from handoff_tui.text import count
from handoff_tui.ui.drawing.marks import HOW_TOLD, between, fate, mark_of_record, name
from handoff_tui.ui.drawing.sheet import MUTED, Part, Sheet, flat, spread
from handoff_tui.ui.state import Snapshot

_CAN_BE_MUTED = re.compile(rf"(?:^- |(?=\w+ \())({refs.pattern('decision', 'passage')})")


def item(sheet: Sheet, team: Snapshot, record: Record, *, most: int = 2) -> None:
    """Who and when, the text, and a decision's reason, as one spot."""
    start = len(sheet.lines)
    mark = mark_of_record(record)
    who = between(team, record.role, record.to)
    moment = (
        team.age(record.at) if record.kind == "need" and not record.closed else team.when(record.at)
    )
    noun = (f"{record.noun} from " * record.is_note, MUTED)
    right = [fate(record), (f" {moment}", MUTED)]
    sheet.add(spread(sheet.width, [mark.part, (f"{record.ref} ", MUTED), noun, who], right))
    gist(sheet, record, most)
    sheet.mark(record.ref, record, start)


def gist(sheet: Sheet, record: Record, most: int) -> None:
    sheet.paragraph((flat(headline(record)), _style(record)), lead="  ", most=most)
    if record.kind == "decision" and record.drawn:
        _quote(sheet, record, "  ", most)
    elif isinstance(record, Decision | Need) and record.detail:
        how = record.ending.how if record.ending and record.ending.why == record.detail else ""
        word = how if record.kind == "need" else f"{how} because".strip()
        sheet.paragraph(
            (f"{word} ", "dim italic"), (flat(record.detail), MUTED), lead="  ", most=most
        )


def listing(sheet: Sheet, team: Snapshot, records: Iterable[Record]) -> None:
    for record in records:
        sheet.gap()
        item(sheet, team, record, most=3)


def whole(sheet: Sheet, team: Snapshot, shown: InFull) -> None:
    """What the hub's `record_in_full` returns."""
    record = record_from(shown["record"])
    mark = mark_of_record(record)
    who = between(team, record.role, record.to)
    left: list[Part] = [mark.part, (f"{record.noun} {record.ref}  ", mark.colour), who]
    sheet.add(spread(sheet.width, left, [fate(record), (f" {team.when(record.at)}", MUTED)]))
    sheet.gap()
    written(sheet, record.text, _style(record, "bold" if len(record.text) < 300 else "none"))
    if facts := _facts(record):
        sheet.paragraph((" · ".join(facts), MUTED))
    for title, text in _sections(record, shown["paths"]):
        if text:
            sheet.heading(title)
            _markdown(sheet, text) if title == "Outcome" else sheet.paragraph(text)
    for title, others in (
        ("Why", [*shown["decisions"], shown["passage"]]),
        ("Replaces", [shown["replaces"]]),
        ("What stands now", [shown["successor"]]),
        ("Refers to", shown["cites"]),
        ("Request", [shown["request"]]),
    ):
        if found := [record_from(each) for each in others if each and each["text"]]:
            sheet.heading(title)
            for other in found:
                related(sheet, other)
    if record.kind == "edit" and record.patch:
        from handoff_tui.ui.drawing import code  # Pygments is slow to load

        sheet.heading("Diff")
        code.diff(sheet, record.path, record.patch)
    if shown["learners"]:
        sheet.heading("Who was told")
    for role, at, via in shown["learners"]:
        sheet.add((f"{team.when(at)} ", MUTED), name(team, role), f" {HOW_TOLD.get(via, via)}")


def _facts(record: Record) -> list[str]:
    facts = [record.op, "inferred" * record.inferred] if record.kind == "edit" else []
    if isinstance(record, Branched) and record.branch:
        facts.insert(1, f"on {record.branch}")
    if record.kind == "decision" and record.topic:
        facts.append(f"topic: {record.topic}")
    return [*filter(None, [*facts, "imported" * record.imported])]


def _sections(record: Record, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    if record.kind == "decision":
        yield "In the session's words", record.quote and f"“{record.quote}”"
        yield "Reason", record.reason * (record.reason != record.quote)
        yield "Told when asked to", "\n".join(record.when)
    if isinstance(record, Statement):
        paths = record.files
        yield "Not told, as", record.muted
    if record.kind == "request":
        yield "Outcome", record.outcome
    if ending := record.ending:
        yield f"{ending.how.title()} by {ending.by}", ending.why
    yield "Files", "\n".join(paths)


def briefing(sheet: Sheet, team: Snapshot, told: Briefing) -> None:
    how = f" was told this {HOW_TOLD.get(told.via, told.via)}"
    sheet.paragraph(name(team, told.role), how, (f"  {team.when(told.at)}", MUTED))
    if told.withdrawn:
        sheet.paragraph(("Withdrawn: the turn was interrupted before the model saw it.", "red"))
    sheet.heading((count(told.size, "character"), MUTED))
    for line in told.text.split("\n"):
        text = Text(line.removeprefix("- "), MUTED if line.startswith("[handoff]") else "")
        text.highlight_regex(refs.ANY, "bold blue")
        start = len(sheet.lines)
        sheet.paragraph(text, lead="- " if line.startswith("- ") else "")
        if line.startswith("- ") and (named := _CAN_BE_MUTED.search(line)):
            sheet.mark(str(start), Node("Record", named[1], text.plain), start)


def related(
    sheet: Sheet, record: Record, indent: int = 0, *, again: bool = False, most: int = 12
) -> None:
    """`again`: it stands in full further up."""
    lead = Text.assemble(" " * indent, mark_of_record(record).part, (f"{record.ref} ", MUTED))
    if again:
        return sheet.add(lead, (flat(headline(record)), MUTED))
    is_long = record.kind == "request" and (len(record.text) > 600 or record.text.count("\n") > 10)
    text = pastes.gist(record.text) if is_long else record.text
    written(sheet, text, _style(record), lead=lead, most=12)
    if record.kind == "passage":
        sheet.paragraph((origin_of(record), "dim italic"), lead=" " * lead.cell_len)
    if record.kind == "decision" and record.drawn:
        _quote(sheet, record, " " * lead.cell_len, 6)
    elif record.kind == "decision" and record.reason:
        sheet.paragraph(
            ("because ", "dim italic"), record.reason, lead=" " * lead.cell_len, most=12
        )
    if record.kind == "request" and record.outcome:
        start = len(sheet.lines)
        sheet.add(" " * (indent + 2), ("it answered", "dim italic"))
        _markdown(sheet, record.outcome, indent + 2)
        if sheet.lines[start + most + 1 :]:
            sheet.lines[start + most :] = [Text(f"{' ' * (indent + 2)}…", MUTED)]
    return None


def written(sheet: Sheet, text: str, style: str, *, lead: Part = "", most: int = 0) -> None:
    """A prompt may be pasted Markdown. It may also be a log, which Markdown would disfigure."""
    text, first = text[: most * 400 or None].strip(), Text.assemble(lead)
    if "strike" in style or not _is_markdown(text):
        return sheet.paragraph((text, style), lead=lead, most=most)
    start = len(sheet.lines)
    _markdown(sheet, text, first.cell_len)
    if sheet.lines[start:]:
        sheet.lines[start] = first + sheet.lines[start][first.cell_len :]
    if most and sheet.lines[start + most :]:
        sheet.lines[start + most - 1 :] = [Text(f"{' ' * first.cell_len}…", MUTED)]
    return None


def _quote(sheet: Sheet, note: Decision, lead: str, most: int) -> None:
    if note.quote and note.quote != note.text:
        sheet.paragraph((f"“{flat(note.quote)}”", "dim italic"), lead=lead, most=most)


def _is_markdown(text: str) -> bool:
    if not any(mark in text for mark in ("```", "##", "**")):
        return False
    from handoff_tui import markup  # its parser is slow to load

    return markup.is_formatted(text)


def _markdown(sheet: Sheet, text: str, indent: int = 0) -> None:
    from handoff_tui.ui.drawing import prose  # its parser is slow to load

    prose.markdown(sheet, text, indent=indent)


def _style(record: Record, otherwise: str = "none") -> str:
    return "dim strike" if isinstance(record, Statement) and record.closed else otherwise
