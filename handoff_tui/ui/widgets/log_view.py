"""The live log. It holds a window of entries, so memory stays flat however far one scrolls."""

from rich.text import Text
from textual import events

from handoff_tui.events import FAR_FUTURE
from handoff_tui.protocol import showing_calls, topics
from handoff_tui.protocol.shapes import TOLD, Entry
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.drawing import log_columns
from handoff_tui.ui.drawing.sheet import MUTED, Sheet, Spot, press, spread
from handoff_tui.ui.widgets.board import Board

_PAGE = 120
_WINDOW = 600
_NEAR_EDGE = 50


class LogView(Board):
    def __init__(self, desk: Desk, *, shy: bool = False) -> None:
        super().__init__(self._draw, title="Log", id="log-view", shy=shy)
        self.desk = desk
        self.entries: list[Entry] | None = None
        self.following = True
        self.only = ""
        self._more = {True: False, False: False}
        """Whether there are older (True) and newer (False) entries than those held."""
        self._seen = 0
        self._state = Text()
        self._names: list[str] = []
        self._whole_as_of: tuple[int, int] | None = None
        self._added = (0, 0)
        self._epoch = 0
        """Rises with each jump, so that an answer meant for the place before is dropped."""

    def reload(self) -> None:
        if self.following:
            self._catch_up()
        self.show_state()

    def _catch_up(self) -> None:
        """Fetch only what was added, unless what is held may have changed too."""
        link, records = self.desk.link, self.desk.team.records
        whole = self._epoch, link.touched(topics.CLOSINGS)
        added = records, link.touched(topics.BRIEFINGS)
        if whole != self._whole_as_of or not self.entries or (self.only and added != self._added):
            self._load(older=True, replace=True)
        elif added != self._added:
            entries, before = self.entries, self._added
            told = [entry.at for entry in entries if entry.kind == TOLD] or [entries[0].at]
            at = max(told) if added[1] != before[1] else 0

            def loaded(page: showing_calls.LogPage) -> None:
                if page["more"]:
                    self._load(older=True, replace=True)
                elif whole[0] == self._epoch:
                    self._added = added
                    held = {entry.key: entry for entry in self.entries or ()}
                    held |= {e.key: e for e in map(Entry.from_json, page["entries"])}
                    latest = sorted(held.values(), key=lambda entry: (entry.at, entry.seq))
                    more = self._more[True] or len(latest) > _PAGE
                    self._take(latest[-_PAGE:], older=True, replace=True, more=more)

            link.get(self, showing_calls.log_since(seq=before[0], at=at, limit=_PAGE), loaded)
        elif self._names != self._role_names():
            self.redraw()

    def follow(self, following: bool = True) -> None:
        if following != self.following:
            self._epoch += 1
            self.following, self._seen = following, self.desk.team.records
        self.reload()

    def narrow(self, only: str) -> None:
        self.only, self.following = only, False
        self.follow()

    def jump(self, at: int, *, older: bool = False) -> None:
        """To the first entry from that time on, or to the last one before it."""
        self.follow(False)
        self._epoch += 1
        self._load(older=older, replace=True, at=at, seq=0)

    def show_state(self) -> None:
        unseen = self.desk.team.records - self._seen
        paused = Text.assemble(
            (f"paused{f' · {unseen:,} new' * (unseen > 0)} · end follows", "yellow")
        )
        state = Text.assemble(("● ", "green"), ("live", MUTED)) if self.following else paused
        if state != self._state:
            self._state = self.border_subtitle = state

    def select(self, spot: Spot) -> None:
        super().select(spot)
        last = spot.y == self.sheet.spots[-1].y
        if self.following and not last:
            self.follow(False)
        if not self.following:
            self._extend(spot)

    def action_move(self, lines: int) -> None:
        at_end = self.spot and self.spot.y == self.sheet.spots[-1].y
        if lines > 0 and at_end and self.spot and not self.following:
            return self._extend(self.spot) if self._has_newer() else self.follow()
        return super().action_move(lines)

    def action_first(self) -> None:
        self.jump(0)

    def action_last(self) -> None:
        self.follow()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.prevent_default()
        self.action_move(-3)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.prevent_default()
        self.action_move(3)

    def on_resize(self, event: events.Resize) -> None:
        event.prevent_default()
        self.redraw()  # a new height moves the end, too

    def redraw(self, *, afresh: bool = False) -> None:
        super().redraw(afresh=afresh)
        if self.following and self.sheet.spots:
            self.select(self.sheet.spots[-1])

    def line(self, number: int) -> Text:
        """Where there are no columns to name, the top line names the past session in view."""
        if number >= 0 or self.sheet.head[0].plain:
            return super().line(number)
        entry = next((s.subject for s in self.sheet.spots if s.y >= self.scroll_y), None)
        if not isinstance(entry, Entry):
            return Text()
        team = self.desk.team
        title = (f"○ {team.titles.get(entry.role, entry.role)}", "italic blue")
        return spread(self.sheet.width, [title], [(team.when(entry.at), MUTED)])

    def _has_newer(self) -> bool:
        return self._more[False] or self.desk.team.records > self._seen

    def _extend(self, spot: Spot) -> None:
        records = [entry for entry in self.entries or () if entry.kind != TOLD]
        if records and self._more[True] and spot.y < _NEAR_EDGE:
            self._load(older=True, at=records[0].at, seq=records[0].seq)
        elif records and self._has_newer() and len(self.sheet.lines) - spot.y < _NEAR_EDGE:
            self._load(older=False, at=records[-1].at, seq=records[-1].seq)

    def _load(
        self,
        *,
        older: bool,
        replace: bool = False,
        at: int = FAR_FUTURE,
        seq: int = showing_calls.AFTER_RECORDS,
    ) -> None:
        epoch, seen, link = self._epoch, self.desk.team.records, self.desk.link
        as_of = (epoch, link.touched(topics.CLOSINGS)), (seen, link.touched(topics.BRIEFINGS))

        def loaded(page: showing_calls.LogPage) -> None:
            if epoch != self._epoch:
                return None
            entries = [Entry.from_json(entry) for entry in page["entries"]]
            self._whole_as_of, self._added = as_of
            if replace and at != FAR_FUTURE and not entries:  # a time beyond either end
                return self.jump(0) if older else self.follow()
            if self.following and entries == self.entries:
                return self.redraw() if self._names != self._role_names() else None
            if not older and not page["more"]:
                self._seen = seen
            return self._take(entries, older=older, replace=replace, more=page["more"])

        request = showing_calls.log_page(at=at, seq=seq, older=older, limit=_PAGE, only=self.only)
        link.get(self, request, loaded)

    def _take(self, entries: list[Entry], *, older: bool, replace: bool, more: bool) -> None:
        held = {} if replace else {entry.key: entry for entry in self.entries or ()}
        merged = sorted((held | {e.key: e for e in entries}).values(), key=lambda e: (e.at, e.seq))
        self._more[older] = more
        if replace or len(merged) > _WINDOW:
            self._more[not older] = not self.following
        self.entries = merged[:_WINDOW] if older else merged[-_WINDOW:]
        self.redraw(afresh=replace and not self.following)
        self.show_state()
        if replace and self.sheet.spots:
            self.select(self.sheet.spots[-1 if older else 0])

    def _role_names(self) -> list[str]:
        return [role.name for role in self.desk.team.roles if role.live]

    def _draw(self, sheet: Sheet) -> None:
        self._names = self._role_names()
        if self.entries:
            shown = log_columns.folded(self.entries) if self.shy and not self.only else self.entries
            log_columns.draw(sheet, self.desk.team, shown, all_roles="@" not in self.only)
        elif self.only:
            sheet.hint("Nothing matches.", "Filter by words, @role and is:decision.")
        elif self.entries is not None:
            sheet.hint(
                "Nothing has happened yet.",
                "Requests, edits, decisions and messages appear here as sessions work.",
                press("handoff import", "brings in past sessions."),
            )
