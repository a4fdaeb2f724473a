"""The app: it wires the hub's link to the screen, and owns the theme."""

import gc
import locale
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.screen import Screen
from textual.widgets import Input, Label

from handoff_tui.clients import known
from handoff_tui.events import now
from handoff_tui.protocol import reviewing_calls, showing_calls, topics
from handoff_tui.protocol.client import HubClient
from handoff_tui.settings import Settings
from handoff_tui.ui import keys, opening, pane_actions, steering, themes
from handoff_tui.ui.alerts import Alerts
from handoff_tui.ui.choices import confirm
from handoff_tui.ui.desk import Desk, Mute, Open, Prompt, Query, ShowInGraph, TypeIn, role_of
from handoff_tui.ui.dialogs import Reader
from handoff_tui.ui.keyboard import Keyboard
from handoff_tui.ui.link import Link
from handoff_tui.ui.live_pane import LivePane
from handoff_tui.ui.main_screen import MainScreen
from handoff_tui.ui.questions import Questions
from handoff_tui.ui.state import Snapshot
from handoff_tui.ui.widgets.board import Board

_TITLES = 1_000
_TRANSCRIPT_SECONDS = 1.5  # a client writes how much context it used only after its last hook


class HandoffApp(App[None]):
    TITLE = "handoff"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]
    HORIZONTAL_BREAKPOINTS: ClassVar = [(0, "tiny"), (60, "narrow"), (120, "wide")]  # type: ignore[misc]
    VERTICAL_BREAKPOINTS: ClassVar = [(0, "short"), (20, "tall")]  # type: ignore[misc]

    def __init__(
        self,
        client: HubClient,
        settings: Settings,
        *,
        greeting: str = "",
        now: Callable[[], int] = now,
    ) -> None:
        plain = settings.ascii or locale.getencoding().upper().replace("-", "") != "UTF8"
        self._more_filters = [themes.AsciiOnly()] if plain else []
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        self.ansi_theme_dark, self.ansi_theme_light = themes.DARK_COLOURS, themes.LIGHT_COLOURS
        for theme in themes.THEMES.values():
            self.register_theme(theme)
        self.theme = "terminal" if self.no_color else settings.theme
        complain = partial(self.say, bad=True)
        link = Link(client, self.call_later, complain)
        team = Snapshot(now, naming_example=known.naming_example(client.project))
        self.desk = Desk(
            client.project, link, team, Questions(link), self.say, complain, self.insist
        )
        self.main = MainScreen(self.desk)
        self.keyboard = Keyboard(self)
        self.when_ready: Callable[[], object] = lambda: None
        self._greeting = greeting
        self._alerts = Alerts(self, self.desk, settings)
        self._titles_as_of = -1

    def get_default_screen(self) -> MainScreen:
        return self.main

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._more_filters]

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return dict(themes.THEMES["dark"].variables)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        page = self.main.page
        for scope, owner in ((str(page.id), page), ("everywhere", self.main)):
            for key in keys.KEYS[scope] if screen is self.main else ():
                run = partial(self.run_action, key.action, owner)
                yield SystemCommand(key.help, f"Key: {' or '.join(key.shown)}", run)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.desk.link.typing.note(event, is_writing=isinstance(self.focused, Input))
            self.keyboard.waiting.put_nowait(event)
        else:
            await super().on_event(event)

    async def _deliver(self, event: events.Event) -> None:
        if isinstance(self.screen, LivePane) and isinstance(event, events.Key | events.Paste):
            self.screen.take(event)  # ahead of every binding, ctrl+c among them
        else:
            await super().on_event(event)

    def on_ready(self) -> None:
        self.run_worker(self.keyboard.run(self._deliver))
        self.desk.link.watch(self._changed, self._lost)
        self.main.say(self._greeting, stays=True)
        self.when_ready()
        # A full collection delays a key by tens of milliseconds: make it small, and rare.
        gc.freeze()
        gc.set_threshold(*gc.get_threshold()[:2], 100)
        sys.setswitchinterval(0.001)  # a key crosses three threads, and waits this long for each

    def on_unmount(self) -> None:
        self.desk.questions.cancel()
        self.desk.link.close()
        if self.desk.link.lasting:
            from handoff_tui.tasks import runs

            runs.leaving.set()

    async def action_quit(self) -> None:
        """A second request is a yes."""
        losses = ["A set-up or check that is running is cancelled."] * bool(self.desk.link.lasting)
        has_unsent = any(self.desk.comments.get(role.name) for role in self.desk.team.roles)
        losses += ["Comments that you have not sent are lost."] * has_unsent
        if losses and self.screen.id != "quitting":
            asking = confirm("Quit", " ".join([*losses, "Quit?"]), self.exit)
            asking.id = "quitting"
            self.push_screen(asking)
        else:
            self.exit()

    def say(self, text: str, *, bad: bool = False) -> None:
        self.main.say(text, bad=bad)
        if text and isinstance(self.screen, Reader | LivePane):  # those may hide the page
            self.notify(text, markup=False, severity="error" if bad else "information")

    def insist(self, text: str) -> None:
        self.main.say(text, stays=True)

    def narrate(self, text: str) -> None:
        """Show a caption under the page. Any thread may call it."""

        def show() -> None:
            caption = self.main.query_one("#caption", Label)
            caption.update(text)
            caption.display = bool(text)

        self.call_later(show)

    def action_next_theme(self) -> None:
        names = list(themes.THEMES)
        self.theme = (
            names[(names.index(self.theme) + 1) % len(names)] if self.theme in names else "dark"
        )
        self.say(f'Theme: {self.theme}. To keep it, put theme = "{self.theme}" in the settings.')

    async def on_open(self, event: Open) -> None:
        if isinstance(event.subject, Query):
            await self._show("ask")
            self.desk.questions.ask(event.subject.cypher, is_cypher=True)
        elif reader := opening.reader_for(self.desk, event.subject):
            self.desk.see(event.subject)
            self.push_screen(reader)

    async def on_prompt(self, event: Prompt) -> None:
        """From a window over the page."""
        await self._show(str(self.main.page.id))
        self.main.action_line(event.text)

    def on_mute(self, event: Mute) -> None:
        steering.toggle_mute(self.desk, event.subject)

    def on_type_in(self, event: TypeIn) -> None:
        if role := self.desk.team.find(role_of(event.subject)):
            pane_actions.type_in(self, self.desk, role)

    async def on_show_in_graph(self, event: ShowInGraph) -> None:
        from handoff_tui.ui.pages.graph import GraphPage, node_of

        if not (node := node_of(event.subject)):
            return self.desk.complain("Select a role or a record first.")
        await self._show("graph")
        return self.main.query_one(GraphPage).visit(node)

    async def _show(self, page: str) -> None:
        while self.screen is not self.main:
            await self.pop_screen()
        await self.main.action_page(page)

    def _changed(self) -> None:
        self.desk.link.get(self, showing_calls.overview(), self._take, self._lost)

    def _take(self, overview: showing_calls.Overview) -> None:
        team = self.desk.team
        before = {(role.id, role.state_at) for role in team.roles}
        team.update(overview)
        if (
            any((r.id, r.state_at) not in before for r in team.roles if r.state == "idle")
            and before
        ):
            self.set_timer(_TRANSCRIPT_SECONDS, self._changed)
        if self.main.top.lost:
            self.main.top.lost = False
            self.main.say("Connected again.")
        self._alerts.check()
        link = self.desk.link
        if overview["unnamed"] and self._titles_as_of != link.touched(topics.ROLES):
            self._titles_as_of = link.touched(topics.ROLES)
            link.get("titles", reviewing_calls.sessions(limit=_TITLES), self._take_titles)
        self.main.reload()

    def _take_titles(self, sessions: list[reviewing_calls.Listed]) -> None:
        titles = {s["role"]: s["title"] for s in sessions if s["role"].startswith("past-")}
        if titles != self.desk.team.titles:
            self.desk.team.titles = titles
            for board in self.main.query(Board):
                board.redraw()

    def _lost(self, why: str) -> None:
        self.main.top.lost = True
        self.main.top.redraw()
        self.main.say(f"{why} Reconnecting…", bad=True, stays=True)
