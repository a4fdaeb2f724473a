"""The answers to `why`, `search` and `pr`."""

from dataclasses import replace

from handoff_tui.history.answers import lines_named
from handoff_tui.protocol.searching_calls import Committed, Described, Explained, Found, Why
from handoff_tui.records import Decision, Edit, Passage, record_from
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.sheet import MUTED, Part, Sheet, flat, press, spread
from handoff_tui.ui.state import Snapshot


def why(sheet: Sheet, team: Snapshot, found: Why) -> None:
    commits_first = found["of"] == "commits"
    if commits_first:
        _commits(sheet, team, found["commits"])
    told: set[str] = set()
    for each in found["edits"]:
        _edit(sheet, team, each, told)
    record_lines.listing(sheet, team, map(Decision.from_json, found["decisions"]))
    if not commits_first:
        _commits(sheet, team, found["commits"])
    if found["note"]:
        sheet.gap()
        sheet.paragraph((found["note"], MUTED))


def hits(sheet: Sheet, team: Snapshot, found: Found) -> None:
    for hit in found["hits"]:
        sheet.gap()
        record_lines.item(sheet, team, record_from(hit), most=3)
        for passage in hit.get("passages", ()):
            record_lines.related(sheet, Passage.from_json(passage), 2)


def description(sheet: Sheet, found: Described) -> None:
    from handoff_tui.ui.drawing import prose  # its parser is slow to load

    branches = flat(f"{found['branch']} → {found['base']}")
    sheet.row("markdown", found["markdown"], (branches, MUTED), "  ", press("y", "copies it all"))
    sheet.gap()
    prose.markdown(sheet, found["markdown"])


def _edit(sheet: Sheet, team: Snapshot, each: Explained, told: set[str]) -> None:
    edit = Edit.from_json(each["edit"])
    sheet.gap()
    record_lines.item(sheet, team, edit)
    wrote = f"{'wrote' if each['sure'] else 'probably wrote'} {lines_named(each['lines'])}"
    if facts := [*[wrote] * bool(each["lines"]), *filter(None, [edit.whereabouts])]:
        sheet.paragraph((" · ".join(facts), MUTED), lead="  ")
    reasons = [each["asked"], each["request"], *each["decisions"], each["passage"]]
    for reason in filter(None, reasons):
        record = record_from(reason)
        # The proposal and the passage are the parts of those answers that matter here.
        if each["passage"] if reason is each["request"] else each["proposal"] or each["passage"]:
            record = replace(record, outcome="") if record.kind == "request" else record
        record_lines.related(sheet, record, 2, again=reason["id"] in told)
        if reason is each["request"] and each["proposal"] and reason["id"] not in told:
            sheet.paragraph(("accepted ", "dim italic"), flat(each["proposal"]), lead="    ")
        told.add(reason["id"])


def _commits(sheet: Sheet, team: Snapshot, commits: list[Committed]) -> None:
    for commit in commits:
        sheet.gap()
        left: list[Part] = [
            ("● ", "cyan"),
            (f"{commit['sha'][:7]} ", MUTED),
            flat(commit["author"]),
        ]
        lines = f"{lines_named(commit['lines'])} · " if commit["lines"] else ""
        sheet.add(spread(sheet.width, left, [(f"{lines}{team.when(commit['at'])}", MUTED)]))
        sheet.paragraph(flat(commit["subject"]), lead="  ")
        if commit["body"]:
            sheet.paragraph((flat(commit["body"]), MUTED), lead="  ", most=8)
