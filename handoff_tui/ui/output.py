"""The output of a role's set-up or check, as it comes."""

from handoff_tui.tasks import checks
from handoff_tui.ui import keys, task_actions
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.dialogs import Reader
from handoff_tui.ui.drawing.sheet import MUTED, Sheet
from handoff_tui.ui.drawing.task_marks import check_of
from handoff_tui.ui.state import Role

_SECONDS = 0.5
_LINES = 300


class Output(Reader):
    BINDINGS = keys.bindings("watching")
    SCOPE = "watching"
    follows = True

    def __init__(self, desk: Desk, role: Role) -> None:
        self._name_of_role = role.name
        super().__init__(
            desk,
            f"Output of {role.name}",
            self._draw_output,
            lambda: (checks.output(desk.link.client, role.name), self._state()),
            subject=role,
            every=_SECONDS,
        )

    def action_cancel(self) -> None:
        link = self.desk.link
        link.work(lambda: checks.cancel(link.client, self._name_of_role), self.desk.say)

    def action_send_back(self) -> None:
        self.dismiss()
        task_actions.send_back(self.desk, self._name_of_role)

    def _state(self) -> tuple[str, str]:
        role = self.desk.team.find(self._name_of_role)
        return ("… setting up", "yellow") if role and role.setup else check_of(role, in_full=True)

    def _draw_output(self, sheet: Sheet, found: tuple[str, tuple[str, str]]) -> None:
        text, state = found
        lines = text.rstrip().split("\n")
        if not text:
            sheet.hint("No set-up or check has printed anything.", "C runs the check.")
        if lines[_LINES:]:
            sheet.add((f"The last {_LINES} lines:", MUTED))
        for line in lines[-_LINES:] if text else ():
            sheet.paragraph((line[:2_000], "bold" if line.startswith("$ ") else "none"))
        sheet.gap()
        sheet.add(state)
