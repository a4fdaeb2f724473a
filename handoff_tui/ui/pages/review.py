"""Review: a role's changes against its base, each hunk beside its request and reason."""

from rich.text import Text
from textual.app import ComposeResult

from handoff_tui.protocol import reviewing_calls, topics, writing_calls
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.reviewing_calls import Review
from handoff_tui.records import record_from
from handoff_tui.shortening import short_path
from handoff_tui.tasks import review_wording
from handoff_tui.text import count
from handoff_tui.ui import keys
from handoff_tui.ui.desk import Desk, DiffLine, Open
from handoff_tui.ui.dialogs import Form, Question
from handoff_tui.ui.drawing import record_lines
from handoff_tui.ui.drawing.sheet import MUTED, Part, Sheet, flat, press, spread
from handoff_tui.ui.pages.page import Page
from handoff_tui.ui.widgets.board import Board
from handoff_tui.ui.widgets.diff_view import DiffView, reasons_of

_WHAT_FILLS_IT = (
    "Press n and type a sentence to start a task. Its diff appears here, each hunk beside its "
    "request and reason. For past work, type `:why PATH`."
)
_LETTERS = {"added": ("A", "green"), "deleted": ("D", "red"), "renamed": ("R", "blue")}


class ReviewPage(Page):
    BINDINGS = keys.bindings("review")

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk, name)
        self.role = ""
        self.main = self.diff = DiffView()
        self.files = Board(self._draw_files, title="Files", id="files")
        self.why = Board(self._draw_why, title="Why", id="why")
        self._found: Review | None = None
        self._fetched: object = None
        self._explained: object = None

    @property
    def subject(self) -> object:
        return self.diff.subject or self.desk.team.find(self.role)

    def compose(self) -> ComposeResult:
        yield self.files
        yield self.diff
        yield self.why

    def request(self) -> Call[Review]:
        return reviewing_calls.review(role=self.role)

    def turn_to(self, role: str) -> None:
        if role != self.role:
            self.role, self._fetched = role, None
            self._take(None, "Loading…")
        self.reload()

    def reload(self) -> None:
        """Not at each of its edits: a diff that moves cannot be read."""
        team = self.desk.team
        if not (role := team.find(self.role)):
            if team.roles:
                changed = (each for each in team.roles if each.git and each.git["files"])
                return self.turn_to(next(changed, team.roles[0]).name)
            return self._take(None, "No role has changes to review.", _WHAT_FILLS_IT)
        wanted = role.name, role.state_at, self.desk.link.touched(topics.CONFLICTS, topics.LANDINGS)

        def loaded(found: Review | None, *notice: str) -> None:
            if role.name == self.role and (not found or found != self._found):
                self._take(found, *notice)

        if wanted != self._fetched:
            self._fetched = wanted
            self.desk.link.get(self, self.request(), loaded, lambda why: loaded(None, why))
        return None

    def narrow(self, only: str) -> None:
        self.only = only
        self._take(self._found, *self.diff.notice)

    def leave(self) -> None:
        self._fetched = None  # files also change with no hook to say so

    def on_board_moved(self, event: Board.Moved) -> None:
        here, listed = self.diff.subject, self.files.subject
        if not isinstance(here, DiffLine):
            return
        if event.board is self.diff:
            self.files.select_where(lambda spot: spot.subject == here.file)
            if self._explained != (explained := (here.path, here.hunk)):
                self._explained = explained
                self.why.redraw(afresh=True)
        elif event.board is self.files and self.files.has_focus and listed != here.file:
            self._go_to_file(listed)

    def on_open(self, event: Open) -> None:
        event.stop()
        self.screen.set_focus(self.diff) if self.files.has_focus else self.action_comment()

    def action_tab(self, step: int) -> None:
        if self.role in (names := [role.name for role in self.desk.team.roles if not role.person]):
            self.turn_to(names[(names.index(self.role) + step) % len(names)])

    def action_hunk(self, step: int) -> None:
        y = self.diff.spot.y if self.diff.spot else 0
        if ahead := [spot for spot in self.diff.starts[::step] if (spot.y - y) * step > 0]:
            self.diff.show(ahead[0])

    def action_file(self, step: int) -> None:
        if isinstance(here := self.diff.subject, DiffLine):
            self._go_to_file(here.file + step)

    def action_refresh(self) -> None:
        self._fetched = None
        self.reload()

    def action_comment(self) -> None:
        if not isinstance(here := self.diff.subject, DiffLine):
            return self.desk.complain("There is no change to comment on.")
        comments = self.desk.comments.setdefault(here.role, {})

        def filled(given: dict[str, str]) -> None:
            comments[here.line] = given["text"].strip()
            if not comments[here.line]:
                del comments[here.line]
            self._take(self._found)

        label = flat(f"{here.where}  {here.text[1:]}")
        question = Question("text", label, comments.get(here.line, ""))
        self.app.push_screen(Form(self.desk, f"Comment for {here.role}", filled, [question]))
        return None

    def action_send(self) -> None:
        if not (comments := self.desk.comments.pop(role := self.role, {})):
            return self.desk.complain("There is no comment to send. r writes one on this line.")

        def refused(why: str) -> None:
            self.desk.comments[role] = comments | self.desk.comments.get(role, {})
            self.desk.complain(why)
            self._take(self._found, *self.diff.notice)

        lines = [f"- {line.where}: {text}" for line, text in sorted(comments.items())]
        text = "\n".join(["My comments on your changes:", *lines])
        self.desk.link.run(writing_calls.send(role=role, text=text), self.desk.report, refused)
        return self._take(self._found, *self.diff.notice)

    def _go_to_file(self, number: object) -> None:
        for spot in self.diff.starts:
            if isinstance(spot.subject, DiffLine) and spot.subject.file == number:
                return self.diff.show(spot)
        return None

    def _take(self, found: Review | None, *notice: str) -> None:
        is_new, self._found, self._explained = not self._found, found, None
        if found and self.only:
            found = found | {"files": [f for f in found["files"] if self.matches(f["path"])]}
        self.diff.review, self.diff.notice = found, list(notice)
        self.set_class(not self.desk.team.roles, "vacant")
        roles = [
            role.name
            for role in self.desk.team.roles
            if (role.live and not role.person) or role.name == self.role
        ]
        title = Text(" ").join(
            Text(f" {role} ", "bold reverse blue" if role == self.role else "not bold dim")
            for role in (roles if len(roles) < 6 else [self.role])
        ) or Text("Review")
        if len(roles) >= 6 and self.role in roles:
            title.append(f" {roles.index(self.role) + 1}/{len(roles)}", "not bold dim")
        self.diff.border_title = title
        about = review_wording.headline(found).partition(": ")[2] if found else ""
        self.diff.comments = unsent = self.desk.comments.get(self.role, {})
        waiting = Text.assemble((f"{count(len(unsent), 'comment')}  ", "bold yellow")) + press(
            "ctrl+s", "sends"
        )
        self.diff.border_subtitle = waiting if unsent else Text(about, MUTED)
        for board in (self.diff, self.files, self.why):
            board.redraw(afresh=is_new)

    def _draw_files(self, sheet: Sheet) -> None:
        for number, file in enumerate(self.diff.review["files"] if self.diff.review else ()):
            lines = Text.assemble((f"+{file['added']}", "green"), (f" -{file['removed']}", "red"))
            lines = Text("binary", MUTED) if file["summarised"] == "binary" else lines
            path = short_path(flat(file["path"]), sheet.width - lines.cell_len - 4)
            mark = ("* " if file["uncommitted"] else "  ", "yellow")
            left: list[Part] = [_LETTERS.get(file["status"], ("M", "yellow")), mark, path]
            sheet.row(file["path"], number, spread(sheet.width, left, [lines]))
        has_more = any(f["uncommitted"] for f in self._found["files"]) if self._found else False
        self.files.border_subtitle = Text.assemble(("* uncommitted" * has_more, "yellow"))

    def _draw_why(self, sheet: Sheet) -> None:
        here, review = self.diff.subject, self.diff.review
        if not isinstance(here, DiffLine) or not review:
            return
        for place in reasons_of(review["files"][here.file], here.hunk):
            reason = review["reasons"][place]
            for record in filter(
                None, [*reason["decisions"], reason["passage"], reason["asked"], reason["request"]]
            ):
                sheet.gap()
                record_lines.related(sheet, record_from(record), most=30)
        if not sheet.lines:
            sheet.paragraph(("No recorded edit wrote this: a person or a tool may have.", MUTED))
