"""The team as last heard of, which every page draws from."""

import colorsys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import count

from handoff_tui.events import BUSY, now
from handoff_tui.protocol.reviewing_calls import Conflict
from handoff_tui.protocol.shapes import Shape, Tie
from handoff_tui.protocol.sharing_calls import TeamStatus
from handoff_tui.protocol.showing_calls import Overview
from handoff_tui.protocol.task_calls import GitState, Run
from handoff_tui.records import COORDINATOR, Decision, Mail, Need, record_from
from handoff_tui.text import age

_ROLE_COLOURS = (
    *("cyan", "magenta", "bright_red", "blue", "bright_green"),
    *("bright_magenta", "bright_yellow", "bright_blue", "green", "bright_cyan"),
)


@dataclass(frozen=True, slots=True)
class Role(Shape):
    id: str
    name: str
    state: str
    state_at: int
    detail: str
    doing: str
    branch: str
    worktree: str
    pane: str
    tmux_socket: str
    scripted: bool
    queued: int
    not_woken: str
    session: str = ""
    client: str = ""
    request: str = ""
    last_at: int = 0
    unseen: bool = False
    """It has finished a turn, and the person has not looked at the answer."""
    answer: str = ""
    """How that answer starts."""
    waking: str = ""
    person: str = ""
    """Whose it is, if it runs on another machine."""
    task: str = ""
    git: GitState | None = None
    setup: Run | None = None
    check: Run | None = None
    attention: str | None = None
    attention_detail: str = ""
    resets_at: int | None = None
    context: int = 0
    """How many tokens its model last read, if its client says."""

    @property
    def live(self) -> bool:
        return self.state != "ended"

    @property
    def asks(self) -> bool:
        """A teammate's session waits for that teammate."""
        return self.state == "waiting" and not self.person

    @property
    def about(self) -> str:
        return self.detail if self.state in ("waiting", "paused") else self.answer or self.doing

    @property
    def title(self) -> str:
        return self.task or self.doing

    @property
    def is_stuck(self) -> bool:
        return self.attention not in (None, "finished")

    @property
    def since(self) -> int:
        """When what its card says began."""
        is_failing = self.attention == "check_failed"
        return self.check["at"] if self.check and is_failing else self.state_at

    @property
    def is_landed(self) -> bool:
        return bool(self.git and self.git["landed"]) and self.state not in BUSY

    @property
    def is_ready(self) -> bool:
        """It rests, with work on a branch of its own that could land."""
        has_work = self.git and self.git["files"] and self.git["base"] != self.branch
        rests = self.state in ("idle", "ended") and not (self.is_stuck or self.is_landed)
        return bool(has_work) and rests

    @property
    def is_over(self) -> bool:
        return not (self.live or self.is_stuck or self.is_ready or self.is_landed)

    @property
    def call(self) -> tuple[object, ...]:
        """Tells this call for the person from its next."""
        return self.id, self.attention, self.state_at, self.attention_detail


@dataclass
class Snapshot:
    now: Callable[[], int] = now
    known: bool = False
    """False until the hub has first answered."""
    roles: list[Role] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)
    mail: list[Mail] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    records: int = 0
    open_needs: int = 0
    wakes_paused: bool = False
    recording_stopped: str = ""
    _colours: dict[str, int] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    titles: dict[str, str] = field(default_factory=dict)
    """Of past sessions that had no role, by the name that was made up for them."""
    link: TeamStatus | None = None
    naming_example: str = ""

    def update(self, overview: Overview) -> None:
        self.known = True
        numbers, used = overview["numbers"], overview["context"]
        roles = [Role.from_json({**r, "context": used.get(r["id"], 0)}) for r in overview["roles"]]
        roles.sort(key=lambda role: numbers.get(role.id, 0))
        self._give_colours(roles, numbers)
        self.roles = sorted(roles, key=lambda role: role.is_over)
        self.ties = [Tie.from_json(tie) for tie in overview["ties"]]
        self.needs = [*map(Need.from_json, overview["needs"])]
        self.mail = [m for m in map(record_from, overview["mail"]) if isinstance(m, Mail)]
        self.decisions = [*map(Decision.from_json, overview["decisions"])]
        self.records, self.open_needs = overview["records"], overview["open_needs"]
        self.wakes_paused = overview["wakes_paused"]
        self.recording_stopped = overview["recording_stopped"]
        self.conflicts = overview["conflicts"]
        self.link = overview["team"] if overview["team"]["joined"] else None

    def _give_colours(self, roles: list[Role], numbers: dict[str, int]) -> None:
        """By the order in which the project got its roles, so each launch gives the same."""
        kept = {r.name: self._colours[r.name] for r in roles if r.name in self._colours}
        for role in roles:
            free = count(numbers.get(role.id, 0) % len(_ROLE_COLOURS))
            kept.setdefault(role.name, next(n for n in free if n not in kept.values()))
        self._colours |= kept

    @property
    def calling(self) -> list[Role]:
        """Those who are stuck, then those who have finished unseen, each by how long."""
        calling = (role for role in self.roles if role.attention)
        return sorted(calling, key=lambda role: (not role.is_stuck, role.since))

    @property
    def stuck(self) -> list[Role]:
        return [role for role in self.roles if role.is_stuck]

    @property
    def is_mixed(self) -> bool:
        return len({role.client for role in self.roles if role.live}) > 1

    def conflicts_of(self, role: Role) -> list[Conflict]:
        return [each for each in self.conflicts if role.live and role.branch in each["branches"]]

    @property
    def waiting(self) -> list[Role]:
        return sorted((r for r in self.roles if r.asks), key=lambda r: r.state_at)

    def find(self, name: str) -> Role | None:
        return next((role for role in self.roles if role.name == name), None)

    def colour(self, name: str) -> str:
        if name in self._colours:
            return _colour(self._colours[name])
        return "yellow" if name == COORDINATOR else "none"

    def age(self, at: int) -> str:
        """No seconds, which would keep the screen drawing."""
        return age(passed) if (passed := self.now() - at) >= 60_000 else "<1m"

    def when(self, at: int) -> str:
        moment, today = time.localtime(at / 1000), time.localtime(self.now() / 1000)
        day = "" if moment[:3] == today[:3] else "%b %d " if moment[0] == today[0] else "%Y-%m-%d "
        return time.strftime(f"{day}%H:%M", moment)


@cache
def _colour(number: int) -> str:
    """Past the terminal's own come hues a golden angle apart, legible on dark and on light."""
    if number < len(_ROLE_COLOURS):
        return _ROLE_COLOURS[number]
    parts = colorsys.hls_to_rgb((0.15 + (number - len(_ROLE_COLOURS)) * 0.382) % 1, 0.6, 0.65)
    light = sum(part * share for part, share in zip(parts, (0.3, 0.59, 0.11), strict=True))
    return "#" + "".join(f"{min(round(part * 133 / light), 255):02x}" for part in parts)
