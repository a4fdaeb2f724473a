"""What the selected role asks, or last answered."""

from collections.abc import Callable

from rich.text import Text

from handoff_tui.prose.headlines import asked
from handoff_tui.protocol import reading_calls, reviewing_calls, topics
from handoff_tui.protocol.calls import Packed
from handoff_tui.protocol.reviewing_calls import Replay
from handoff_tui.records import Record, record_from
from handoff_tui.tasks import review_wording
from handoff_tui.text import age
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.drawing import record_lines, task_marks, turn_lines
from handoff_tui.ui.drawing.marks import mood_of, name
from handoff_tui.ui.drawing.sheet import MUTED, Part, Sheet, flat, hints, press
from handoff_tui.ui.state import Role, Snapshot
from handoff_tui.ui.widgets.board import Board

TURNS = 3
_PAST_SHOWN = 12


class Turns:
    """The last turns of the role in view. They are fetched when it acts, not when others do."""

    def __init__(self, desk: Desk, changed: Callable[[], object]) -> None:
        self.desk, self._changed = desk, changed
        self.role: Role | None = None
        self.replay: Replay | None = None
        self.shared: list[Record] = []
        """For a teammate's role, whose turns may not be shared: its records, the newest first."""
        self._fetched: object = None

    def show(self, role: Role | None) -> None:
        link, before = self.desk.link, self.role
        self.role = role
        if not (role and before and (role.id, role.session) == (before.id, before.session)):
            self.replay = self._fetched = None
            self.shared = []
        if role and role.person:
            self._fetch_shared(role)
        if not role or not role.session:
            return
        progress = role.request, role.state, role.state_at, link.touched(topics.CLOSINGS)
        at_work = (role.last_at // 2_000) * (role.state == "working")
        if self._fetched != (wanted := (progress, at_work)):
            self._fetched = wanted
            request = reviewing_calls.replay(id=role.session, last=TURNS)
            link.get(self, request, self._take, lambda _: None)

    def _fetch_shared(self, role: Role) -> None:
        def take(found: list[Packed[Record]]) -> None:
            if self.role and self.role.id == role.id:
                self.shared = [record_from(each) for each in reversed(found)]
                self._changed()

        link = self.desk.link
        if self._fetched != (wanted := link.touched(*topics.RECORDS, topics.CLOSINGS)):
            self._fetched = wanted
            request = reading_calls.log(role=role.name, limit=_PAST_SHOWN)
            link.get(self, request, take, lambda _: None)

    def _take(self, replay: Replay) -> None:
        if self.role and self.role.session == replay["session"]["id"]:
            before, self.replay = self.replay, replay
            if not before or before["turns"] != replay["turns"]:
                self._changed()


class TurnView(Board):
    def __init__(self, turns: Turns, id: str) -> None:
        super().__init__(self._draw, title=" ", id=id)
        self.turns, self.team = turns, turns.desk.team
        self._shown: object = None
        self._labels = Text(), Text()

    @property
    def subject(self) -> object:
        return self.turns.role

    def follow(self) -> None:
        """From the top, if it is another role or a new turn."""
        role = self.turns.role
        before, self._shown = self._shown, role and (role.session, role.request)
        self.redraw(afresh=before != self._shown)

    def _draw(self, sheet: Sheet) -> None:
        role = self.turns.role
        labels = (
            (self._title(role), _hints(role, sheet.width)) if role else (Text("Latest"), Text())
        )
        if labels != self._labels:
            self.border_title, self.border_subtitle = self._labels = labels
        if role and role.person:
            branch = f", on {flat(role.branch)}" if role.branch else ""
            told = "What it has shared, the newest first:" * bool(self.turns.shared)
            sheet.paragraph((f"On a machine of {role.person}'s{branch}. {told}", MUTED))
            record_lines.listing(sheet, self.team, self.turns.shared)
        elif role:
            last_turns(sheet, self.team, role, self.turns.replay)
        elif self.team.titles:
            sheet.paragraph(press("8", "reads and resumes past sessions. The latest:"))
            sheet.gap()
            for title in list(self.team.titles.values())[: max(self.size.height - 2, _PAST_SHOWN)]:
                sheet.add(("○ ", MUTED), title)
        else:
            sheet.paragraph(("What the selected role asks or answered appears here.", MUTED))

    def _title(self, role: Role) -> Text:
        mood, size = mood_of(role), task_marks.size_of(role)
        title = Text.assemble(name(self.team, role.name), (f" {mood.label.lower()}", mood.colour))
        title.append(f" {self.team.age(role.since)}", "not bold dim")
        return Text(" ").join(filter(None, [title, size]))


def last_turns(sheet: Sheet, team: Snapshot, role: Role, replay: Replay | None) -> None:
    """What stands in its way, and then its turns, the newest first."""
    newest = replay["turns"][-1]["request"]["text"] if replay and replay["turns"] else ""
    if role.task and not flat(asked(newest)).startswith(role.task[:40]):
        sheet.paragraph((role.task, "italic"), lead=("Task ", MUTED), most=2)
    if role.is_stuck:
        _trouble(sheet, team, role)
    for conflict in team.conflicts_of(role) if role.attention != "conflict" else ():
        sheet.paragraph((review_wording.conflict(conflict), "red"), lead=("≠ ", "bold red"), most=2)
    if role.git and role.is_landed:
        sheet.paragraph(
            (f"✓ Landed in {flat(role.git['base'])}.  ", "green"), press("F", "finishes")
        )
    elif role.check and role.attention != "check_failed":
        sheet.paragraph(task_marks.check_of(role, in_full=True), "  ", press("O", "output"))
    if role.queued and role.not_woken:
        look = press("V", "shows its pane") if role.pane else ""
        sheet.paragraph((f"{role.queued} queued: {role.not_woken}.  ", "yellow"), look, lead="✉ ")
    sheet.gap()
    for number, turn in enumerate(reversed(replay["turns"]) if replay else ()):
        instead: Part = ""
        if number:
            turn_lines.stamp(sheet, f"before that, {team.when(turn['request']['at'])}")
        elif role.state == "paused" and not role.is_stuck:
            instead = (f"Stopped: {role.detail}", "red")
        turn_lines.turn(sheet, turn, prompt_lines=2, instead=instead)
    if replay and not replay["turns"]:
        sheet.paragraph((role.doing or "No request yet.", MUTED))


def _trouble(sheet: Sheet, team: Snapshot, role: Role) -> None:
    colour, lead = mood_of(role).colour, "? " if role.attention == "asks" else "✗ "
    sheet.paragraph((role.attention_detail, colour), lead=(lead, colour), most=6)
    if at := role.resets_at:
        left = f"in {age(at - team.now())}" if at > team.now() else "which has passed"
        sheet.paragraph(f"It resets at {team.when(at)}, {left}.", lead="  ")
    if role.asks and not role.pane:
        sheet.paragraph(("Answer in its terminal.", MUTED), lead="  ")
    else:
        sheet.paragraph(hints(task_marks.keys_for(role)), lead="  ")


def _hints(role: Role, width: int) -> Text:
    keys = [] if role.is_stuck else task_marks.keys_for(role)
    return hints([*keys, ("u", "next")][: max(width // 10, 1)])
