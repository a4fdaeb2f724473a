"""The why of code and of a branch, and the background work of keeping up with git."""

import contextlib

from handoff_tui.clients import known
from handoff_tui.errors import HandoffError
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, job, serves
from handoff_tui.protocol import searching_calls as calls
from handoff_tui.reasons.why import explain
from handoff_tui.tasks import description, pull_request

_WHY_SECONDS = 10
_DESCRIPTION_SECONDS = 300


@job(seconds=1)
def follow_git(hub: Hub) -> None:
    if not hub.follower.resting.locked():
        hub.follower.look()


@job(seconds=1)
def reach_new_worktrees(hub: Hub) -> None:
    roots = set(hub.follower.standing.views)
    for client in known.CLIENTS:
        with contextlib.suppress(HandoffError):  # `doctor` explains a broken file
            client.setup.spread(hub.project)
    while roots == set(hub.follower.standing.views) and not hub.stopping.wait(1):
        pass


@serves(calls.why, shows="records")
def why(hub: Hub, call: Call, *, path: str, cwd: str = "", limit: int = 10) -> calls.Why:
    folder = cwd or call.folder or str(hub.project.worktree)
    return explain(hub.follower.look(_WHY_SECONDS), hub.project, path, folder, limit)


@serves(calls.pull_request)
def describe_branch(hub: Hub, call: Call, *, base: str = "") -> calls.Described:
    checkout = hub.project.checkout_at(call.folder or str(hub.project.worktree))
    story = pull_request.gather(hub.follower.look(_DESCRIPTION_SECONDS), checkout, base)
    return {"branch": story.branch, "base": story.base, "markdown": description.describe(story)}
