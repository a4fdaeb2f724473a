"""The frame around the pages: the bars, the `:` line, and the keys that work everywhere."""

import importlib
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.widgets import Input, Label

from handoff_tui import moments
from handoff_tui.errors import HandoffError
from handoff_tui.protocol import writing_calls
from handoff_tui.protocol.shapes import Node
from handoff_tui.ui import clipboard, command_line, keys, opening
from handoff_tui.ui.desk import Desk, Mute, Open, Prompt, ShowInGraph, role_of, text_of
from handoff_tui.ui.drawing.sheet import KEY, MUTED
from handoff_tui.ui.pages.home import HomePage
from handoff_tui.ui.pages.page import Page
from handoff_tui.ui.role_keys import RoleKeys
from handoff_tui.ui.widgets.bars import BottomBar, TopBar
from handoff_tui.ui.widgets.line import Line
from handoff_tui.ui.widgets.notice import Notice

_TICK_SECONDS = 10


class MainScreen(RoleKeys, inherit_bindings=False):
    BINDINGS = keys.bindings("everywhere")
    AUTO_FOCUS = "#team"

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.home = HomePage(desk, "home")
        self.page: Page = self.home
        self.pages: dict[str, Page] = {"home": self.home}
        self.top, self.bottom = TopBar(desk.project.name, desk.team), BottomBar()
        self.line = Line(partial(command_line.complete, desk.team), id="line")
        self.notice = Notice()
        self._before_line: Any = None

    def compose(self) -> ComposeResult:
        yield self.top
        yield Container(self.home, id="pages")
        yield Label(id="caption", markup=False)
        yield self.notice
        yield Horizontal(Label(":"), self.line, id="typing")
        yield self.bottom

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)
        self._show_hints()

    def _tick(self) -> None:
        if self.desk.link.typing.quiet_for() > 1:
            self.page.tick()

    def reload(self) -> None:
        self.top.redraw()
        self.page.reload()

    def say(self, text: str, *, bad: bool = False, stays: bool = False) -> None:
        self.notice.say(text, bad=bad, stays=stays)

    async def action_page(self, name: str, role: str = "") -> None:
        role = role or role_of(self.home.team_view.subject) * (name not in self.pages)
        if name not in self.pages:  # made on first use, so that the first frame is quick
            module = importlib.import_module(f"handoff_tui.ui.pages.{name}")
            self.pages[name] = getattr(module, f"{name.title()}Page")(self.desk, name)
            self.page.display = False
            await self.query_one("#pages").mount(self.pages[name])
        if role:
            self.pages[name].turn_to(role)
        self._zoom(None)
        if self.page is not self.pages[name]:
            self.page.leave()
        self.page, self.top.page = self.pages[name], name
        for page in self.pages.values():
            page.display = page is self.page
        self.set_focus(self.page.main)
        self._show_hints()
        self.reload()

    # The `:` line

    def action_line(self, text: str) -> None:
        if not self.line.has_focus:
            self._before_line = self.focused
        self.add_class("typing")
        self.line.put(text)
        self.set_focus(self.line)
        self._show_hints()

    def on_prompt(self, event: Prompt) -> None:
        event.stop()
        self.action_line(event.text)

    def on_line_left(self, event: Line.Left) -> None:
        if event.line is self.line:
            if command_line.name_in(self.line.take()) == "filter":
                self.command_filter("")
            self._close_line()
        else:
            self.set_focus(self.page.main)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.line and event.value == self.line.value:
            if event.value.startswith("filter "):
                self.command_filter(event.value.removeprefix("filter "))
            self._show_hints()

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is not self.line:
            return
        typed = self.line.take()
        self._close_line()
        try:
            if typed:
                await self._run(typed)
        except HandoffError as error:
            self._refused(typed, str(error))

    async def _run(self, typed: str) -> None:
        name, given = command_line.parse(typed)
        self.say("")
        if method := command_line.COMMANDS[name].method:
            self.desk.link.run(method(**given), self.desk.report, partial(self._refused, typed))
        elif pending := self.run_command(name, **given):
            await pending

    def _refused(self, typed: str, why: str) -> None:
        self.desk.complain(why)
        if not self.line.value:
            self.action_line(typed)  # to be corrected, not typed again

    def _close_line(self) -> None:
        self.remove_class("typing")
        self.set_focus(self._before_line or self.page.main)
        self._show_hints()

    def _show_hints(self) -> None:
        bar, typed = self.bottom, self.line.value
        before = bar.keys, bar.choices
        bar.keys, bar.choices = keys.KEYS[str(self.page.id)] + keys.KEYS["everywhere"], []
        if self.has_class("typing"):
            bar.keys, name = keys.KEYS["typing"], command_line.name_in(typed)
            words = [line.split()[-1] for line in self.line.complete(typed)]
            if words:
                bar.choices = [("tab ", KEY), "  ".join(words)]
            elif command := command_line.COMMANDS.get(name):
                bar.choices = [(command_line.usage(name), KEY), (f"  {command.help}", MUTED)]
        elif self.page.only:
            bar.choices = [(f" / {self.page.only} ", "reverse yellow"), (" esc", KEY), " clears"]
        if (bar.keys, bar.choices) != before:
            bar.redraw()

    async def command_ask(self, question: str) -> None:
        self.desk.questions.ask(question)
        if not self.home.ask_pane.region:
            await self.action_page("ask")

    def command_why(self, path: str) -> None:
        self.app.push_screen(opening.why(self.desk, path))

    def command_digest(self) -> None:
        self.app.push_screen(opening.digest(self.desk))

    def command_search(self, query: str) -> None:
        self.app.push_screen(opening.search(self.desk, query))

    def command_open(self, ref: str) -> None:
        self.post_message(Open(Node("Record", ref, ref)))

    def command_filter(self, words: str) -> None:
        if words.strip() != self.page.only:
            self.page.narrow(words.strip())
        self._show_hints()

    async def command_at(self, time: str) -> None:
        moment = moments.parse(time, end_of_day=self.page.id == "memory")
        if self.page.id not in ("log", "memory"):
            await self.action_page("log")
        self.page.go_to_time(moment)

    async def command_quit(self) -> None:
        await self.app.action_quit()

    # Keys

    async def action_ask(self) -> None:
        if not self.home.ask_pane.region:
            await self.action_page("ask")
        self.page.remove_class("answering")
        self.set_focus(self.page.query_one(Line))

    def action_filter(self) -> None:
        self.action_line(f"filter {self.page.only}")

    def action_cypher(self) -> None:
        if self.page.id != "ask":
            self.app.push_screen(opening.cypher_behind(self.desk, self.page.request()))

    def action_digest(self) -> None:
        self.command_digest()

    async def action_output(self) -> None:
        if self.notice.whole:
            self.app.push_screen(opening.notice(self.desk, self.notice.whole))
            self.say("")
        else:
            await self.action_on_role("output")

    def action_inbox(self) -> None:
        self.app.push_screen(opening.inbox(self.desk))

    def action_in_graph(self) -> None:
        self.post_message(ShowInGraph(self.page.subject))

    def action_mute(self) -> None:
        self.post_message(Mute(self.page.subject))

    def action_copy(self) -> None:
        clipboard.copy(self.app, self.desk, text_of(self.page.subject))

    def action_pause_wakes(self) -> None:
        paused = not self.desk.team.wakes_paused
        self.desk.link.run(writing_calls.pause_wakes(paused=paused), self.desk.report)

    def action_help(self) -> None:
        usages = {command_line.usage(name): c.help for name, c in command_line.COMMANDS.items()}
        self.app.push_screen(opening.help_for(self.desk, str(self.page.id), usages))

    def action_next_pane(self) -> None:
        self._zoom(None)
        self.focus_next("Board")

    def action_zoom(self) -> None:
        self._zoom(None if self.page.has_class("zoomed") else self.focused)

    def action_back(self) -> None:
        self.say("")
        if not (self.desk.questions.cancel() or self.page.only or self.page.has_class("zoomed")):
            self.page.back()
        self._zoom(None)
        self.command_filter("")
        self.set_focus(self.page.main)

    def _zoom(self, pane: Any) -> None:
        if pane or self.page.has_class("zoomed"):
            kept = pane.ancestors_with_self if pane else []
            for widget in self.page.query("*"):
                widget.set_class(
                    bool(pane) and widget not in kept and widget.parent in kept[1:], "aside"
                )
            self.page.set_class(bool(pane), "zoomed")
