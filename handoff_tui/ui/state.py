"""The team as last heard of, which every page draws from."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from handoff_tui.events import now
from handoff_tui.protocol.shapes import Shape, Tie
from handoff_tui.protocol.showing_calls import Overview
from handoff_tui.records import COORDINATOR, PERSON, Record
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

    @property
    def live(self) -> bool:
        return self.state != "ended"

    @property
    def about(self) -> str:
        return self.detail if self.state in ("waiting", "paused") else self.doing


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
        for role in self.roles:
            self.colour(role.name)
        order = list(self._colours)  # as first seen: a restarted hub must not shuffle the cards
        self.roles.sort(key=lambda role: (not role.live, order.index(role.name)))

    @property
    def waiting(self) -> list[Role]:
        return sorted((r for r in self.roles if r.state == "waiting"), key=lambda r: r.state_at)

    def find(self, name: str) -> Role | None:
        return next((role for role in self.roles if role.name == name), None)

    def colour(self, name: str) -> str:
        """A role keeps its colour for as long as the screen is open."""
        if name in (PERSON, COORDINATOR, ""):
            return "yellow" if name == COORDINATOR else "none"
        fresh = _ROLE_COLOURS[len(self._colours) % len(_ROLE_COLOURS)]
        return self._colours.setdefault(name, fresh)

    def age(self, at: int) -> str:
        return age(self.now() - at)

    def when(self, at: int) -> str:
        moment, today = time.localtime(at / 1000), time.localtime(self.now() / 1000)
        day = "" if moment[:3] == today[:3] else "%b %d " if moment[0] == today[0] else "%Y-%m-%d "
        return time.strftime(f"{day}%H:%M", moment)
