"""Landing from the screen. Each thing that stands in the way comes with the key that clears it."""

from functools import partial

from textual.app import App

from handoff_tui.errors import HandoffError
from handoff_tui.protocol.client import HubClient
from handoff_tui.tasks import landing, planning, runs
from handoff_tui.text import count, one_line
from handoff_tui.ui import task_actions
from handoff_tui.ui.choices import Choice, Choices
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.editor import Editor

_SUBJECTS = 10


class Landing:
    def __init__(self, app: App[None], desk: Desk, role: str) -> None:
        self._app, self._desk, self._role = app, desk, role
        self._check = ""

    def begin(self, *, commit_leftovers: bool = False) -> None:
        def prepare() -> landing.Prepared | HandoffError:
            hub = self._desk.link.client
            if commit_leftovers:
                landing.commit_leftovers(hub, self._role)
            self._check = runs.command_for(hub.project.root, "check")
            try:
                return landing.prepare(hub, self._role)
            except (planning.Leftovers, planning.Conflicting) as obstacle:
                return obstacle

        self._desk.say(f"Committing what {self._role} left…" * commit_leftovers)
        self._desk.link.work(prepare, self._offer)

    def _offer(self, found: landing.Prepared | HandoffError) -> None:
        self._desk.say("")
        if isinstance(found, HandoffError):
            text = str(found).partition(planning.UNCHANGED)[0]  # the rest is advice for a shell
            choices = [self._way_past(found)]
        elif not found.plan.commits:
            return self._land(found, None)
        else:
            text, choices = self._question(found), self._ways_in(found)
        self._app.push_screen(Choices(f"Land {self._role}", text, choices))
        return None

    def _way_past(self, obstacle: HandoffError) -> Choice:
        if isinstance(obstacle, planning.Leftovers):
            return Choice(
                "c", "Commit it all, and go on", partial(self.begin, commit_leftovers=True)
            )
        send = partial(task_actions.send_back, self._desk, self._role)
        return Choice("b", f"Send the conflict back to {self._role}", send)

    def _question(self, prepared: landing.Prepared) -> str:
        plan, unsent = prepared.plan, len(self._desk.comments.get(self._role, ()))
        subjects = [f"  • {one_line(subject, 72)}" for subject in plan.subjects[:_SUBJECTS]]
        subjects += [f"  and {plan.commits - _SUBJECTS:,} more"] * (plan.commits > _SUBJECTS)
        check = f"It lands only if `{one_line(self._check, 200)}` passes on the result."
        parts = [
            landing.question(prepared, squash=plan.wants_squash),
            "\n".join(subjects),
            check if self._check else "No check is set (`git config handoff.check`).",
            f"You have not sent your {count(unsent, 'comment')} yet." * bool(unsent),
        ]
        return "\n\n".join(filter(None, parts))

    def _ways_in(self, prepared: landing.Prepared) -> list[Choice]:
        squash = "Squash into one commit, with a message to edit", partial(self._edit, prepared)
        merge = partial(self._land, prepared, None)
        if prepared.plan.wants_squash:
            return [
                Choice("y,s", *squash),
                Choice("m", "Merge, with its unfinished commits", merge),
            ]
        return [Choice("y,m", "Merge, with its commits", merge), Choice("s", *squash)]

    def _edit(self, prepared: landing.Prepared) -> None:
        def edit(offered: str) -> None:
            def keep(message: str) -> None:  # for the next try, if this one is left or fails
                drafts.pop(self._role, "")
                drafts.update({self._role: message} if message != offered else {})

            title, text = f"Squash {prepared.plan}", drafts.get(self._role) or offered
            self._app.push_screen(Editor(title, text, partial(self._land, prepared), keep))

        drafts, link = self._desk.drafts, self._desk.link
        link.work(lambda: landing.squash_message(link.client, prepared), edit)

    def _land(self, prepared: landing.Prepared, message: str | None) -> None:
        role = self._role

        def run(hub: HubClient) -> str:
            try:
                note = landing.land(hub, prepared, message)["note"]
            except landing.CheckFailed as error:
                verdict = str(error).partition(planning.UNCHANGED)[0]
                keys = "O shows its output, and b sends it back."
                raise HandoffError(f"{verdict}Nothing was merged. {keys}") from error
            self._desk.drafts.pop(role, "")
            return f"F finishes {role}, which has landed. {note}"

        checking = " O shows its check, and cancels." * bool(self._check)
        self._desk.in_background(f"Landing {role}…{checking}", run)
