"""Hand-offs: what passed between roles, and exactly what each session was told."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

from rich.text import Text

from handoff_tui.protocol import showing_calls, topics
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.shapes import Briefing
from handoff_tui.records import Message, Need, record_from
from handoff_tui.text import count
from handoff_tui.ui import keys
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.marks import HOW_TOLD, MARKS, name
from handoff_tui.ui.drawing.sheet import MUTED, Part, Sheet, flat, press, spread
from handoff_tui.ui.pages.page import Browser

_EMPTY: dict[str, tuple[str, Part]] = {
    "learned": (
        "No session has learned from another yet.",
        "When one records a decision or changes a file, the others that it concerns are told why.",
    ),
    "needs": ("No needs.", press(":need ROLE TEXT", "asks a role for work, and tracks it.")),
    "messages": ("No messages.", press("m", "messages a role.")),
    "told": ("No session has been briefed yet.", "Each briefing appears here, word for word."),
}
_ABOUT = {
    "learned": "The decisions and changes that reached a session unasked, and from whom.",
    "needs": "The work that one role waits for from another, until it is resolved.",
    "messages": "What roles have written to each other and to you.",
    "told": "What each session was told. M mutes an item that should not have been.",
}


class HandoffsPage(Browser):
    BINDINGS = keys.bindings("handoffs")
    TABS: ClassVar = {
        "learned": "Learned",
        "needs": "Needs",
        "messages": "Conversations",
        "told": "Briefings",
    }

    def request(self) -> Call[object]:
        return showing_calls.handoffs(view=self.view)

    def watched(self) -> Iterable[str]:
        kind = {"needs": "need", "messages": "message"}.get(self.view, topics.BRIEFINGS)
        return kind, topics.CLOSINGS, topics.MAIL

    def tick(self) -> None:
        if self.view == "needs":
            self.main.redraw()

    def draw(self, sheet: Sheet) -> None:
        views = (self._learned, self._needs, self._conversations, self._briefings)
        if self.found:
            dict(zip(self.TABS, views, strict=True))[self.view](sheet)
        else:
            sheet.hint(*_EMPTY[self.view])
            for view, about in _ABOUT.items() if sheet.width > 60 else ():
                sheet.gap()
                sheet.paragraph((about, MUTED), lead=(f" {self.TABS[view]:<15}", "blue"))

    def _learned(self, sheet: Sheet) -> None:
        team = self.desk.team
        for lesson in self.found:
            record, via = record_from(lesson["record"]), lesson["via"]
            if not self.keeps(record, lesson["learner"], via):
                continue
            sheet.gap()
            start, mark = len(sheet.lines), MARKS.get(via, MARKS["told"])
            verb = " was corrected on " if via == "correction" else " learned "
            noun = f"{record.noun} " * record.is_note
            line = Text.assemble(mark.part, name(team, lesson["learner"]), verb, noun, record.ref)
            line = Text.assemble(line, " from ", name(team, record.role))
            if via != "correction" and sheet.width >= 70:
                line.append(f" {HOW_TOLD.get(via, via)}", MUTED)
            sheet.add(spread(sheet.width, [line], [(team.when(lesson["at"]), MUTED)]))
            if via == "correction" and record.kind == "decision":
                record = replace(record, reason=record.closed_why)
            record_lines.gist(sheet, record, 2)
            sheet.mark(f"{lesson['learner']} {record.ref} {lesson['at']}", record, start)

    def _needs(self, sheet: Sheet) -> None:
        needs = [need for need in map(Need.from_json, self.found) if self.keeps(need)]
        for title, closed in (("Open, oldest first", False), ("Closed", True)):
            if group := [need for need in needs if need.closed == closed]:
                sheet.heading(title)
            for need in group:
                record_lines.item(sheet, self.desk.team, need)

    def _conversations(self, sheet: Sheet) -> None:
        team, pairs = self.desk.team, defaultdict(list)
        for message in filter(self.keeps, map(Message.from_json, self.found)):
            pairs[min(message.role, message.to), max(message.role, message.to)].append(message)
        for (one, other), messages in pairs.items():
            sheet.heading(Text.assemble(name(team, one), (" and ", MUTED), name(team, other)))
            for message in reversed(messages):
                record_lines.item(sheet, team, message)

    def _briefings(self, sheet: Sheet) -> None:
        team = self.desk.team
        for told in map(Briefing.from_json, self.found):
            if not self.matches(told.role, told.via, told.text):
                continue
            sheet.gap()
            start, mark = len(sheet.lines), MARKS.get(told.via, MARKS["told"])
            how = ("withdrawn", "red") if told.withdrawn else HOW_TOLD.get(told.via, told.via)
            size = count(told.size, "character") if sheet.width >= 60 else f"{told.size:,}"
            right = [(f"{size}  {team.when(told.at)}", MUTED)]
            sheet.add(spread(sheet.width, [mark.part, name(team, told.role), " ", how], right))
            sheet.paragraph((flat(told.text.partition("\n- ")[2]), MUTED), lead="  ", most=2)
            sheet.mark(told.id, told, start)
