"""The team as last heard of, which every page draws from."""

import colorsys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from handoff_tui.events import now
from handoff_tui.protocol.reviewing_calls import Conflict
from handoff_tui.protocol.shapes import Shape, Tie
from handoff_tui.protocol.sharing_calls import TeamStatus
from handoff_tui.protocol.showing_calls import Overview
from handoff_tui.records import COORDINATOR, Record
from handoff_tui.text import age

_ROLE_COLOURS = ("cyan", "magenta", "bright_red", "blue", "bright_green", "bright_magenta")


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
    def urgency(self) -> int:
        """0 asks for the person, 1 has finished unseen, 2 is running and 3 has ended."""
        return 0 if self.asks else 1 if self.unseen else 2 if self.live else 3


@dataclass
class Team:
    now: Callable[[], int] = now
    known: bool = False
    """False until the hub has first answered."""
    roles: list[Role] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)
    needs: list[Record] = field(default_factory=list)
    mail: list[Record] = field(default_factory=list)
    decisions: list[Record] = field(default_factory=list)
    records: int = 0
    open_needs: int = 0
    wakes_paused: bool = False
    recording_stopped: str = field(default="", kw_only=True)
    _colours: dict[str, str] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    titles: dict[str, str] = field(default_factory=dict)
    """Of past sessions that had no role, by the name that was made up for them."""
    link: TeamStatus | None = field(default=None, kw_only=True)
    naming_example: str = field(default="", kw_only=True)
    _order: list[str] = field(default_factory=list)
    _called: set[tuple[str, int]] = field(default_factory=set)

    def update(self, overview: Overview) -> None:
        self.known = True
        self.roles = [Role.from_json(role) for role in overview["roles"]]
        self.ties = [Tie.from_json(tie) for tie in overview["ties"]]
        self.needs, self.mail, self.decisions = (
            [Record.from_json(record) for record in records]
            for records in (overview["needs"], overview["mail"], overview["decisions"])
        )
        self.records, self.open_needs = overview["records"], overview["open_needs"]
        self.wakes_paused = overview["wakes_paused"]
        self.recording_stopped = overview["recording_stopped"]
        self.conflicts = overview["conflicts"]
        self.link = overview["team"] if overview["team"]["joined"] else None
        for role in self.roles:
            if role.name not in self._colours:
                self._colours[role.name] = _colour(len(self._colours))
        self._sort()

    def _sort(self) -> None:
        """Cards move when a role calls, comes or goes, and not under the eyes that read them."""
        calls = {(role.id, role.state_at) for role in self.calling}
        if calls - self._called or {role.id for role in self.roles} - set(self._order):
            came = list(self._colours)  # as first seen: a restarted hub must not shuffle them
            rest = sorted(self.roles, key=lambda role: came.index(role.name))
            self._order = list(dict.fromkeys(role.id for role in (*self.calling, *rest)))
        self._called = calls
        self.roles.sort(key=lambda role: (not role.live, self._order.index(role.id)))

    @property
    def calling(self) -> list[Role]:
        """Those who ask, then those who have finished unseen, each by how long."""
        calling = (role for role in self.roles if role.urgency < 2)
        return sorted(calling, key=lambda role: (role.urgency, role.state_at))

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
        """Each of the team has its own, for as long as the screen is open."""
        return "yellow" if name == COORDINATOR else self._colours.get(name, "none")

    def age(self, at: int) -> str:
        return age(self.now() - at)

    def when(self, at: int) -> str:
        moment, today = time.localtime(at / 1000), time.localtime(self.now() / 1000)
        day = "" if moment[:3] == today[:3] else "%b %d " if moment[0] == today[0] else "%Y-%m-%d "
        return time.strftime(f"{day}%H:%M", moment)


def _colour(number: int) -> str:
    """Past the terminal's own come hues a golden angle apart, legible on dark and on light."""
    if number < len(_ROLE_COLOURS):
        return _ROLE_COLOURS[number]
    parts = colorsys.hls_to_rgb((0.15 + (number - len(_ROLE_COLOURS)) * 0.382) % 1, 0.6, 0.65)
    light = sum(part * share for part, share in zip(parts, (0.3, 0.59, 0.11), strict=True))
    return "#" + "".join(f"{min(round(part * 133 / light), 255):02x}" for part in parts)
