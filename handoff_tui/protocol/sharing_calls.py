"""Joining a team across machines, and the state of the link to its server."""

from typing import Literal, TypedDict

from handoff_tui.protocol.calls import Declared

Share = Literal["decisions", "all"]
LinkState = Literal["alone", "connecting", "online", "offline"]


class Invitation(TypedDict):
    needs_password: bool
    person: str
    address: str
    team: str
    namesake: str
    """The team of another project that has the same first commit, if there is one."""


class Person(TypedDict):
    name: str
    machines: int
    online: bool
    roles: list[str]


class TeamStatus(TypedDict):
    joined: bool
    state: LinkState
    problem: str
    person: str
    address: str
    team: str
    share: str
    letter: str
    """This machine's refs end in it."""
    waiting: int
    """Changes that the server does not have yet."""
    skipped: int
    """Changes from the server that were malformed, or from a newer release."""
    people: list[Person]


@Declared
def team_check(*, url: str, person: str, team: str = "") -> Invitation:
    """Try the address and the name. Nothing is shared."""


@Declared
def team_join(*, url: str, person: str, share: Share = "decisions", team: str = "") -> TeamStatus:
    """Returns when both histories are merged."""


@Declared
def team_status() -> TeamStatus:
    """After a short wait for an exchange."""


@Declared
def team_leave() -> TeamStatus:
    """The status as it left."""
