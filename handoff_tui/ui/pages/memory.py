"""Memory: all that sessions can be told, now or as it stood, and the place to steer it."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from rich.text import Text
from textual.app import App

from handoff_tui.clients.known import environment
from handoff_tui.notes import report
from handoff_tui.protocol import note_calls, showing_calls, topics
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.knowing_calls import Remembered
from handoff_tui.records import PERSON, Record, Statement, record_from
from handoff_tui.ui import keys, steering
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.drawing import memory_lines
from handoff_tui.ui.drawing.marks import mark_of, with_names
from handoff_tui.ui.drawing.sheet import MUTED, Part, Sheet, fit, press
from handoff_tui.ui.pages.page import Browser

_TITLES = {
    "semantic": "Standing",
    "procedural": "Rules",
    "told": "Told",
    "temporal": "Changes",
    "working": "In hand",
    "episodic": "History",
    "social": "Team",
}
_EMPTY: dict[str, Part] = {
    "semantic": press("d", "adds a decision. Sessions add their own as they work."),
    "procedural": press("C", "adds a rule, which every session is told at its start."),
    "told": "Each decision, note and passage that a briefing tells appears here, to be muted.",
    "temporal": "Decisions that were replaced or retracted appear here.",
    "working": "What each running session is on appears here.",
    "episodic": "Requests, edits and outcomes appear here, in order.",
    "social": "Who told, owes and learned from whom appears here.",
}
_GROUPS = ("Rules", "Decisions", "Notes", "Facts", "Passages")
_ROOM_FOR_THE_OFFER = 30


class MemoryPage(Browser):
    BINDINGS = keys.bindings("memory")
    TABS: ClassVar = {view: title.ljust(len(view)) for view, title in _TITLES.items()}

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.at = 0
        """0 is now."""
        self.notes: note_calls.NotesState | None = None
        self._stamp = -1
        self._moments: list[int] = []
        self._seen: int | None = None
        """What was new when the page came into view stays marked until it is left."""

    def request(self) -> Call[object]:
        return showing_calls.memory_page(view=self.view, at=self.at, only=self.only)

    def reload(self) -> None:
        super().reload()
        link = self.desk.link
        watched = "decision", "need", topics.CLOSINGS, topics.NOTES, topics.BRIEFINGS, topics.ROLES
        if self._stamp != (stamp := link.touched(*watched)):
            self._stamp = stamp
            link.get("moments", showing_calls.turning_points(), self._take_moments)
            link.get("notes", note_calls.notes_state(environment=environment()), self._take_notes)

    def watched(self) -> Iterable[str]:
        if self.view in ("working", "episodic", "social"):
            return super().watched()
        return "decision", "passage", topics.CLOSINGS, topics.KNOWLEDGE, topics.BRIEFINGS

    def narrow(self, only: str) -> None:
        self.only = only
        self.reload()

    def arrived(self) -> None:
        if self.view == "semantic" and not self.at and not self.only:
            self._seen = self.found["seen"] if self._seen is None else self._seen
            self.desk.link.run(note_calls.mark_kept_seen(), lambda _: None)

    def leave(self) -> None:
        self._seen = self._fetched = None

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

    def action_add(self, is_rule: bool) -> None:
        steering.add(self.app, self.desk, is_rule=is_rule)
        self.at = 0
        self.show("procedural" if is_rule else "semantic")

    def action_confirm(self) -> None:
        self._steer(steering.confirm)

    def action_edit(self) -> None:
        self._steer(steering.edit)

    def action_retract(self) -> None:
        self._steer(steering.retract)

    def action_notes(self) -> None:
        if self.notes:
            steering.toggle_notes(self.app, self.desk, self.notes)

    def draw(self, sheet: Sheet) -> None:
        items: list[Remembered] = self.found["items"]
        self._draw_head(sheet)
        if self.view == "semantic" and self.notes and not self.at and not self.only:
            self._draw_notes(sheet, self.notes)
        if self.view in ("semantic", "procedural", "told"):
            self._draw_kept(sheet, items)
        else:
            self._draw_sentences(sheet, items)
        if self.found["more"]:
            sheet.gap()
            sheet.paragraph(press("/", "searches the older ones too."))
        if not items:
            sheet.hint("Nothing at that time." if self.at else "Nothing yet.", _EMPTY[self.view])

    def _draw_head(self, sheet: Sheet) -> None:
        sheet.head = [memory_lines.timeline(sheet.width, self.desk.team, self._moments, self.at)]
        if self.main.size.height > 10 and self._tabs(sheet.width - 2).cell_len > 40:
            kinds = (f"  {v * (v != 'told'):<{len(title)}} " for v, title in self.TABS.items())
            sheet.head.insert(0, fit(sheet.width, ("".join(kinds), "dim italic")))

    def _draw_notes(self, sheet: Sheet, state: note_calls.NotesState) -> None:
        if state["setting"] == "model":
            if progress := report.progress(state):
                sheet.paragraph((progress, "yellow"))
            return
        sheet.paragraph(("Notes are off. ", "bold yellow"), press("N", "turns them on."))
        if not state["setting"] and self.main.size.height >= _ROOM_FOR_THE_OFFER:
            for line in report.question(state).split("\n"):
                sheet.paragraph((line.strip(), MUTED), lead="  " * line.startswith(" "))

    def _draw_kept(self, sheet: Sheet, items: list[Remembered]) -> None:
        groups: dict[str, list[tuple[Remembered, Record]]] = {title: [] for title in _GROUPS}
        for item in items:
            record = record_from(item["record"] or {})
            is_fact = item["text"].endswith(f"(from {record.ref})")
            group = "Facts" if is_fact else memory_lines.group_of(record)
            groups[group if self.view == "semantic" else _GROUPS[0]].append((item, record))
        seen = self.found["seen"] if self._seen is None else self._seen
        for title, members in groups.items():
            if members and self.view == "semantic":
                about = f"  the latest of {self.found['passages']:,} cut from sessions; / searches"
                sheet.heading(
                    Text.assemble((title, "bold"), (about * (title == "Passages"), MUTED))
                )
            if title == "Facts":
                self._draw_sentences(sheet, [item for item, _ in members])
                continue
            for _, record in members:
                told, is_new = self.found["told"].get(record.id, 0), record.seq > seen
                is_new = is_new and (record.is_note or record.role != PERSON)
                memory_lines.kept(
                    sheet,
                    self.desk.team,
                    record,
                    told=told,
                    is_new=is_new,
                    as_it_stood=self.view != "told",
                )

    def _draw_sentences(self, sheet: Sheet, items: list[Remembered]) -> None:
        team, titled = self.desk.team, ""
        for item in items:
            record = record_from(item["record"]) if item["record"] else None
            if record and self.view == "episodic" and record.role in team.titles:
                if titled != (titled := record.role):
                    sheet.heading((f"○ {team.titles[titled]}", "italic blue"))
                memory_lines.episode(sheet, team, record)
                continue
            titled = ""
            if record and self.view in ("working", "temporal", "social"):
                sheet.gap()
            start, glyph = len(sheet.lines), mark_of(record.kind if record else "").part
            lead = Text.assemble((f"{team.when(item['at'])} ", MUTED), glyph)
            sheet.paragraph(with_names(team, item["text"]), lead=lead, most=4)
            sheet.mark(item["text"], record or item["text"], start)

    def _take_moments(self, moments: list[int]) -> None:
        if moments != self._moments:
            self._moments = moments
            self.main.redraw()

    def _take_notes(self, state: note_calls.NotesState) -> None:
        if state != self.notes:
            self.notes = state
            self.main.border_subtitle = Text(report.spending(state), MUTED)
            self.main.redraw()

    def _steer(self, how: Callable[[App[None], Desk, Statement], None]) -> None:
        record = self.main.subject
        if not isinstance(record, Statement):
            self.desk.complain("Select a rule, decision, note or passage first.")
        elif record.closed:
            self.desk.complain(f"{record.ref} was {record.closed_how}, so it is not told.")
        else:
            how(self.app, self.desk, record)
