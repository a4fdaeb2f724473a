"""Sessions: live and past ones by title, each to be read again or resumed."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from handoff_tui.protocol import reviewing_calls, topics
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.reviewing_calls import Listed, Replay
from handoff_tui.shortening import own_role
from handoff_tui.text import count
from handoff_tui.ui import keys, opening, pane_actions
from handoff_tui.ui.choices import confirm
from handoff_tui.ui.desk import Conversation, Desk, Open
from handoff_tui.ui.drawing import turn_lines
from handoff_tui.ui.drawing.marks import MOODS, mood_of, name
from handoff_tui.ui.drawing.sheet import MUTED, Part, Sheet, flat, press, spread
from handoff_tui.ui.pages.page import Page
from handoff_tui.ui.widgets.board import Board

_LISTED = 500
_PREVIEWED = 6


class SessionsPage(Page):
    BINDINGS = keys.bindings("sessions")

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.found: list[Listed] | None = None
        self.main = Board(self._draw_list, title="Sessions", id="list")
        self.detail = Board(self._draw_preview, title="Replay", id="detail")
        self._replay: Replay | None = None
        self._fetched: object = None
        self._listed_for = ""

    def compose(self) -> ComposeResult:
        yield self.main
        yield self.detail

    def request(self) -> Call[list[Listed]]:
        return reviewing_calls.sessions(words=self.only, limit=_LISTED)

    def reload(self) -> None:
        only, states = self.only, [(role.state, role.attention) for role in self.desk.team.roles]
        wanted = only, states, self.desk.link.touched(topics.ROLES, topics.OUTCOMES, "request")

        def loaded(found: list[Listed]) -> None:
            before, self._listed_for, self.found = self._listed_for, only, found
            self.main.redraw(afresh=before != only)
            self._load_preview()

        if wanted != self._fetched:
            self._fetched = wanted
            self.desk.link.get(self, self.request(), loaded)

    def narrow(self, only: str) -> None:
        self.only = only
        self.reload()

    def on_board_moved(self, event: Board.Moved) -> None:
        if event.board is self.main:
            self._load_preview()

    def on_resize(self) -> None:
        self._load_preview()

    def on_open(self, event: Open) -> None:
        if isinstance(chosen := event.subject, Conversation):
            event.stop()
            self.app.push_screen(opening.replay(self.desk, chosen.id))

    def action_resume(self) -> None:
        chosen = self.main.subject
        if not isinstance(chosen, Conversation):
            return self.desk.complain("Select a session first.")
        session = next(each for each in self.found or () if each["id"] == chosen.id)
        if session["state"] != "ended":
            return pane_actions.go_to(self.app, self.desk, self.desk.team.find(chosen.role))
        resume = partial(pane_actions.resume, self.desk, session)
        self.app.push_screen(confirm("Resume", f"Resume “{session['title']}” in tmux?", resume))
        return None

    def _load_preview(self) -> None:
        def loaded(replay: Replay | None) -> None:
            before, self._replay = self._replay, replay
            same = before and replay and before["session"]["id"] == replay["session"]["id"]
            self.detail.redraw(afresh=not same)

        if isinstance(chosen := self.main.subject, Conversation) and self.detail.display:
            request = reviewing_calls.replay(id=chosen.id, first=_PREVIEWED)
            self.desk.link.get(self.detail, request, loaded)
        else:
            loaded(None)

    def _draw_preview(self, sheet: Sheet) -> None:
        if self._replay:
            rest = press("enter", f"shows {count(self._replay['left_out'], 'more request')}.")
            turn_lines.replay(sheet, self.desk.team, self._replay, rest=rest)

    def _draw_list(self, sheet: Sheet) -> None:
        if self.found is None:
            return sheet.add(("Loading…", MUTED))
        team, group = self.desk.team, ""
        mixed = len({each["client"] for each in self.found}) > 1
        for each in self.found:
            is_live = each["state"] != "ended"
            if not self._listed_for and group != (group := "Live" if is_live else "Past"):
                sheet.heading(group)
            role = team.find(each["role"]) if is_live else None
            start, mood = len(sheet.lines), mood_of(role) if role else MOODS[each["state"]]
            lead = ("● ", mood.colour) if is_live else ("○ ", MUTED)
            when = (
                (mood.label.lower(), mood.colour)
                if is_live
                else (team.when(each["last_at"]), MUTED)
            )
            sheet.add(spread(sheet.width, [lead, flat(each["title"])], [when]))
            who: list[Part] = [name(team, each["role"]), " "]
            facts = [each["client"] * mixed, count(each["requests"], "request"), each["branch"]]
            about = Text(flat(" · ".join(filter(None, facts))), MUTED)
            sheet.add("  ", *(who if own_role(each["role"], each["title"]) else []), about)
            sheet.mark(each["id"], Conversation(each["id"], each["role"]), start)
        if len(self.found) == _LISTED:
            sheet.paragraph(press("/", f"searches those before these {_LISTED} too."))
        if self.found:
            return None
        if self._listed_for:
            return sheet.hint("No title, prompt or answer has those words.", "Esc clears them.")
        return sheet.hint("No session yet.", press("handoff import", "brings in past ones."))
