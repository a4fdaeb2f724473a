"""The keys and commands that act on the selected role, on whichever page."""

import time
from collections.abc import Awaitable
from functools import partial

from textual.screen import Screen

from handoff_tui.errors import HandoffError
from handoff_tui.protocol import task_calls
from handoff_tui.text import one_line
from handoff_tui.ui import opening, pane_actions, task_actions
from handoff_tui.ui.desk import Desk, Open, role_of
from handoff_tui.ui.pages.home import HomePage
from handoff_tui.ui.pages.page import Page
from handoff_tui.ui.state import Role

_ROUND_SECONDS = 120  # after this long, `u` starts again with whoever is stuck


class RoleKeys(Screen[None], inherit_bindings=False):
    desk: Desk
    home: HomePage
    page: Page
    _visited: frozenset[tuple[object, ...]] = frozenset()
    _visited_at = 0.0

    async def action_page(self, name: str, role: str = "") -> None:
        raise NotImplementedError

    def action_line(self, text: str) -> None:
        raise NotImplementedError

    async def action_on_role(self, command: str) -> None:
        """A key that does to the selected role what the command does to a named one."""
        try:
            if (role := self._selected()) and (
                pending := self.run_command(command, role=role.name)
            ):
                await pending
        except HandoffError as error:
            self.desk.complain(str(error))

    def run_command(self, name: str, /, **given: str) -> Awaitable[None] | None:
        command = getattr(self, f"command_{name.replace('-', '_')}")
        pending: Awaitable[None] | None = command(**given)
        return pending

    def command_new(self, task: str) -> None:
        task_actions.new(self.app, self.desk, task)

    def command_start(self, name: str) -> None:
        pane_actions.start(self.desk, name)

    def command_end(self, role: str) -> None:
        pane_actions.end(self.app, self.desk, self._own(role))

    def command_check(self, role: str) -> None:
        task_actions.check(self.desk, self._own(role).name)

    def command_output(self, role: str) -> None:
        from handoff_tui.ui.output import Output  # git loads only when it is needed

        self.app.push_screen(Output(self.desk, self._own(role)))

    def command_send_back(self, role: str) -> None:
        task_actions.send_back(self.desk, self._own(role).name)

    def command_land(self, role: str) -> None:
        from handoff_tui.ui.landing import Landing

        self.desk.see(own := self._own(role))
        Landing(self.app, self.desk, own.name).begin()

    def command_finish(self, role: str) -> None:
        land = partial(self.command_land, role)
        task_actions.finish(self.app, self.desk, self._own(role).name, land)

    def command_switch(self, role: str) -> None:
        task_actions.switch(self.app, self.desk, self._own(role))

    def command_dismiss(self, role: str) -> None:
        self.desk.see(own := self._own(role))
        self.desk.link.run(task_calls.dismiss(role=own.name), self.desk.report)

    def command_pr(self, base: str) -> None:
        """A role's name stands for that role, against its own base."""
        named = self.desk.team.find(base.strip().lower())
        role = named or self._role()
        whose = role.name if role and not role.person else ""
        self.app.push_screen(opening.pull_request(self.desk, whose, "" if named else base))

    async def command_review(self, role: str) -> None:
        self.desk.see(own := self._own(role))
        await self.action_page("review", own.name)

    def action_message(self) -> None:
        self.desk.see(role := self._role())
        if role and ((role.asks and role.pane) or role.name in self.desk.switch_asks):
            from handoff_tui.ui.dialog_view import DialogView

            self.app.push_screen(DialogView(self.desk, role))
        else:
            self.action_line(f"msg {role.name} " if role else "msg ")

    def action_go_to_pane(self) -> None:
        pane_actions.go_to(self.app, self.desk, self._role())

    def action_preview(self) -> None:
        if role := self._selected():
            self.post_message(Open(role))

    def action_type_in(self) -> None:
        if role := self._selected():
            pane_actions.type_in(self.app, self.desk, role)

    async def action_unread(self) -> None:
        """An answer that is in view by now counts as seen, and so does the one that this shows."""
        is_small = self.has_class("short")
        shown = self.home.team_view.subject if self.page is self.home and not is_small else None
        self.desk.see(shown)
        if not (role := self._next_to_call(shown)):
            is_stuck = isinstance(shown, Role) and shown.is_stuck
            return self.desk.say(
                "This one still needs you, and no other." if is_stuck else "Nobody else needs you."
            )
        await self.action_page("home")
        self.home.go_to(role)
        self.post_message(Open(role)) if is_small else self.desk.see(role)
        return None

    async def action_waiting(self) -> None:
        waiting, shown = self.desk.team.waiting, self.home.team_view.subject
        if not waiting:
            return self.desk.say("No dialog is open. u goes to whoever else needs you.")
        after = waiting.index(shown) + 1 if isinstance(shown, Role) and shown in waiting else 0
        role = waiting[after % len(waiting)]
        await self.action_page("home")
        self.home.go_to(role)
        if role.pane:
            return pane_actions.go_to(self.app, self.desk, role)
        return self.desk.say(f"{role.name} waits in its own terminal: {role.detail}")

    def _next_to_call(self, shown: object) -> Role | None:
        """Each in turn, the stuck ones first. Those stay, so the round then begins again."""
        calling = self.desk.team.calling
        others = [role for role in calling if role != shown]
        is_over = all(role.call in self._visited for role in others)
        if is_over or time.monotonic() > self._visited_at + _ROUND_SECONDS:
            self._visited = frozenset()
        role = next((role for role in others if role.call not in self._visited), None)
        self._visited |= {each.call for each in calling if each in (role, shown)}
        self._visited_at = time.monotonic()
        return role

    def _role(self) -> Role | None:
        name = role_of(self.page.subject) or role_of(self.home.team_view.subject)
        return self.desk.team.find(name)

    def _selected(self) -> Role | None:
        if not (role := self._role()):
            self.desk.complain("Select a role first.")
        return role

    def _own(self, name: str) -> Role:
        if not (role := self.desk.team.find(name.strip().lower())):
            raise HandoffError(
                f"There is no role {one_line(name, 40)!r} here. Tab completes names."
            )
        if role.person:
            raise HandoffError(f"{role.name} runs on another machine. `m` messages it from here.")
        return role
