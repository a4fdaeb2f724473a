"""Memory: the six views, now or as they stood, and the place to change decisions."""

from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

from rich.text import Text

from handoff_tui.protocol import knowing_calls, showing_calls, topics, writing_calls
from handoff_tui.protocol.calls import Request
from handoff_tui.records import Record
from handoff_tui.shortening import short_path, unmarked
from handoff_tui.ui import keys
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.dialogs import Form, Question
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.marks import mark_of, with_names
from handoff_tui.ui.drawing.sheet import FAINT, MUTED, Sheet, fit, flat, press, spread
from handoff_tui.ui.pages.page import Browser

_ABOUT = {
    "working": "What each session is on, and what waits for it",
    "episodic": "Requests, edits and outcomes, in order",
    "semantic": "The decisions and facts that stand",
    "procedural": "Conventions: rules for everyone or for one role",
    "temporal": "What replaced what",
    "social": "Who told, owes and learned from whom",
}
_WAYS_IN = {
    "semantic": press("d", "adds a decision."),
    "procedural": press("C", "adds a convention."),
    "temporal": Text("Decisions that were replaced or retracted appear here.", MUTED),
}


class MemoryPage(Browser):
    BINDINGS = keys.bindings("memory")
    TABS: ClassVar = {view: view.title() for view in _ABOUT}

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.view = "semantic"
        self.at = 0
        """0 is now."""
        self._moments_stamp = -1
        self._moments: list[int] = []

    def request(self) -> Request[object]:
        return knowing_calls.memory(view=self.view, at=self.at, limit=150)

    def reload(self) -> None:
        super().reload()
        stamp = self.desk.link.touched("decision", "need", topics.CLOSINGS)
        if stamp != self._moments_stamp:
            self._moments_stamp = stamp
            self.desk.link.get("moments", showing_calls.turning_points(), self._take_moments)

    def watched(self) -> Iterable[str]:
        if self.view in ("procedural", "temporal", "semantic"):
            return "decision", topics.CLOSINGS, topics.KNOWLEDGE
        return super().watched()

    def go_to_time(self, at: int) -> None:
        self.at = at if at < self.desk.team.now() - 1000 or at in self._moments else 0
        self.main.redraw()
        self.reload()

    def action_step(self, step: int) -> None:
        """Each stop is just after a change. Now is after the last, so that one is no stop."""
        stops = [self._moments[0] - 1, *self._moments[:-1]] if self._moments else []
        if step > 0:
            self.at = next((stop for stop in stops if self.at and stop > self.at), 0)
        else:
            earlier = [stop for stop in stops if not self.at or stop < self.at]
            self.at = earlier[-1] if earlier else self.at
        self.main.redraw()
        self.reload()

    def action_add(self, convention: bool) -> None:
        questions = [
            Question("text", "The rule" if convention else "What is decided"),
            Question("reason", "Why"),
            Question("role", "For one role (empty: everyone)")
            if convention
            else Question("topic", "Topic, in a word or two"),
        ]
        title = "New convention" if convention else "New decision"

        def filled(given: dict[str, str]) -> Request[writing_calls.Decided]:
            return writing_calls.decide(
                text=given["text"],
                reason=given["reason"],
                topic=given.get("topic", ""),
                role=given.get("role", ""),
                convention=convention,
            )

        self.app.push_screen(Form(self.desk, title, filled, questions))
        self.at = 0
        self.show("procedural" if convention else "semantic")

    def action_replace(self) -> None:
        if old := self._standing():
            questions = [Question("text", "What holds now", old.text), Question("reason", "Why")]
            form = Form(
                self.desk,
                f"Replace {old.ref}",
                lambda a: writing_calls.decide(
                    text=a["text"], reason=a["reason"], replaces=old.ref
                ),
                questions,
            )
            self.app.push_screen(form)

    def action_retract(self) -> None:
        if old := self._standing():
            why = [Question("why", f"Why is “{old.text[:200]}” wrong?")]
            form = Form(
                self.desk,
                f"Retract {old.ref}",
                lambda a: writing_calls.retract(ref=old.ref, why=a["why"]),
                why,
            )
            self.app.push_screen(form)

    def draw(self, sheet: Sheet) -> None:
        team, items = self.desk.team, self.found.get(self.view, [])
        sheet.head = [self._time_control(sheet.width)]
        if self.main.size.height > 10:
            sheet.head += [fit(sheet.width, (_ABOUT[self.view], "dim italic")), Text()]
        titled = ""
        for number, item in enumerate(items):
            record = item["record"] and Record.from_json(item["record"])
            if not self.matches(item["text"], item["role"], team.titles.get(item["role"], "")):
                continue
            if record and self.view == "episodic" and record.role in team.titles:
                if titled != (titled := record.role):
                    sheet.heading((f"○ {team.titles[titled]}", "italic blue"))
                self._past_episode(sheet, record)
                continue
            titled = ""
            if record and self.view != "episodic":
                sheet.gap()
            if (
                record
                and self.view in ("semantic", "procedural")
                and record.text[:30] in item["text"]
            ):
                record_lines.item(sheet, team, self._as_it_stood(record), most=3)
                continue
            start, text = len(sheet.lines), with_names(team, item["text"])
            glyph = mark_of(record.kind if record else "").part
            sheet.paragraph(
                text, lead=Text.assemble((f"{team.when(item['at'])} ", MUTED), glyph), most=4
            )
            sheet.mark(item["text"] if record else str(number), record or item["text"], start)
        if not items:
            title = "Nothing at that time." if self.at else "Nothing here yet."
            sheet.hint(title, _WAYS_IN.get(self.view, "It fills as sessions work."))

    def _past_episode(self, sheet: Sheet, record: Record) -> None:
        start = len(sheet.lines)
        lead = Text.assemble(
            (f"{self.desk.team.when(record.at)} ", MUTED), mark_of(record.kind).part
        )
        if record.kind == "edit":
            sheet.add(lead, short_path(flat(record.path), sheet.width - lead.cell_len))
        else:
            sheet.paragraph((flat(unmarked(record.text)), "bold"), lead=lead, most=2)
        if record.outcome:
            sheet.paragraph((flat(unmarked(record.outcome)), MUTED), lead=" " * len(lead), most=2)
        sheet.mark(record.ref, record, start)

    def _as_it_stood(self, record: Record) -> Record:
        later = f"({record.closed_how} since)" if record.closed_how else ""
        return replace(record, closed_how="", status=later)

    def _time_control(self, width: int) -> Text:
        """A track with a dot for each change, evenly spaced so that every step can be seen."""
        label = f" as of {self.desk.team.when(self.at)} " if self.at else " now "
        length = max(width - len(label) - 1, 4)
        total = max(len(self._moments), 1)
        passed = sum(moment <= self.at for moment in self._moments) if self.at else total
        dots = (
            {round(n / total * (length - 1)) for n in range(total + 1)}
            if total * 3 < length
            else set()
        )
        knob, colour = round(passed / total * (length - 1)), "yellow" if self.at else "blue"
        track = Text.assemble(
            ("".join("•" if x in dots else "━" for x in range(knob)), colour),
            ("●", f"bold {colour}"),
            ("".join("•" if x in dots else "─" for x in range(knob + 1, length)), FAINT),
        )
        return spread(width, [track], [(label, f"bold reverse {colour}")])

    def _take_moments(self, moments: list[int]) -> None:
        if moments != self._moments:
            self._moments = moments
            self.main.redraw()

    def _standing(self) -> Record | None:
        record = self.main.subject
        if isinstance(record, Record) and record.kind == "decision" and not record.closed:
            return record
        self.desk.complain("Select a decision or convention that still stands.")
        return None
