"""A team across machines."""

from handoff_tui.errors import HandoffError
from handoff_tui.hub.core import Hub
from handoff_tui.hub.progress import Progress
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import sharing_calls as calls
from handoff_tui.team import joining

_STATUS_SECONDS = 3


@serves(calls.team_check)
def team_check(hub: Hub, call: Call, *, url: str, person: str, team: str = "") -> calls.Invitation:
    return joining.invitation(hub.link, url, person, team)


@serves(calls.team_join, writes=True)
def team_join(
    hub: Hub, call: Call, *, url: str, person: str, share: calls.Share = "decisions", team: str = ""
) -> calls.TeamStatus:
    if share not in ("decisions", "all"):
        raise HandoffError("Share `decisions` or `all`.")
    link, progress = hub.link, Progress(hub, call, "Joining")
    link.join(joining.checked(link, url, person, share, team))
    if not link.settle(each=lambda: progress.tell(*link.progress)):
        raise HandoffError(f"{link.problem} Joining goes on by itself once that is put right.")
    return joining.status(link)


@serves(calls.team_status)
def team_status(hub: Hub, call: Call) -> calls.TeamStatus:
    hub.link.settle(_STATUS_SECONDS)
    return joining.status(hub.link)


@serves(calls.team_leave, writes=True)
def team_leave(hub: Hub, call: Call) -> calls.TeamStatus:
    hub.link.settle(_STATUS_SECONDS)
    before = joining.status(hub.link)
    hub.link.leave()
    return before
