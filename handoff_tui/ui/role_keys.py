"""The keys and commands that act on the selected role, on whichever page."""

from textual.screen import Screen

from handoff_tui.errors import HandoffError
from handoff_tui.text import one_line
from handoff_tui.ui import pane_actions
from handoff_tui.ui.desk import Desk, Open, role_of
from handoff_tui.ui.pages.home import HomePage
from handoff_tui.ui.pages.page import Page
from handoff_tui.ui.state import Role


class RoleKeys(Screen[None], inherit_bindings=False):
    desk: Desk
    home: HomePage
    page: Page

    async def action_page(self, name: str, role: str = "") -> None:
        raise NotImplementedError

    def action_line(self, text: str) -> None:
        raise NotImplementedError

    def command_start(self, name: str) -> None:
        pane_actions.start(self.desk, name)

    def command_end(self, role: str) -> None:
        pane_actions.end(self.app, self.desk, self._named(role))

    def command_land(self, role: str) -> None:
        pane_actions.land(self.app, self.desk, role)

    async def command_review(self, role: str) -> None:
        self.desk.see(named := self._named(role))
        if pane_actions.is_here(self.desk, named):
            await self.action_page("review", named.name)

    def action_message(self) -> None:
        self.desk.see(role := self._role())
        self.action_line(f"msg {role.name} " if role else "msg ")

    def action_go_to_pane(self) -> None:
        pane_actions.go_to(self.app, self.desk, self._role())

    def action_preview(self) -> None:
        if role := self._selected():
            self.post_message(Open(role))

    def action_type_in(self) -> None:
        if role := self._selected():
            pane_actions.type_in(self.app, self.desk, role)

    async def action_review(self) -> None:
        if role := self._selected():
            await self.command_review(role.name)

    def action_land(self) -> None:
        if role := self._selected():
            self.command_land(role.name)

    def action_end(self) -> None:
        if role := self._selected():
            self.command_end(role.name)

    async def action_unread(self) -> None:
        """An answer that is in view by now counts as seen, and so does the one that this shows."""
        shown = self.home.team_view.subject if self.page is self.home else None
        is_small = self.has_class("short")
        role = _after(self.desk.team.calling, shown, stay=is_small)
        if not is_small:
            self.desk.see(shown)
        if not role or (role == shown and role.unseen and not is_small):
            return self.desk.say("Nobody else needs you.")
        await self.action_page("home")
        self.home.go_to(role)
        self.post_message(Open(role)) if is_small else self.desk.see(role)
        return None

    async def action_waiting(self) -> None:
        if not (role := _after(self.desk.team.waiting, self.home.team_view.subject)):
            return self.desk.say("Nobody is waiting for you.")
        await self.action_page("home")
        self.home.go_to(role)
        if role.pane:
            return pane_actions.go_to(self.app, self.desk, role)
        return self.desk.say(f"{role.name} waits in its own terminal: {role.detail}")

    def _role(self) -> Role | None:
        name = role_of(self.page.subject) or role_of(self.home.team_view.subject)
        return self.desk.team.find(name)

    def _selected(self) -> Role | None:
        if not (role := self._role()):
            self.desk.complain("Select a role first.")
        return role

    def _named(self, name: str) -> Role:
        if role := self.desk.team.find(name.strip().lower()):
            return role
        raise HandoffError(f"There is no role {one_line(name, 40)!r} here. Tab completes names.")


def _after(roles: list[Role], shown: object, *, stay: bool = False) -> Role | None:
    """With `stay`, an answer that is still unseen is not passed over."""
    if not isinstance(shown, Role) or shown not in roles:
        return next(iter(roles), None)
    return shown if stay and shown.unseen else roles[(roles.index(shown) + 1) % len(roles)]
