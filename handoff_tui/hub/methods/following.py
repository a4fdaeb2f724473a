"""The why of code and of a branch."""

from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import searching_calls as calls
from handoff_tui.reasons.why import explain
from handoff_tui.tasks import description, pull_request

_WHY_SECONDS = 10
_DESCRIPTION_SECONDS = 300


@serves(calls.why)
def why(hub: Hub, call: Call, *, path: str, cwd: str = "", limit: int = 10) -> calls.Why:
    folder = cwd or call.folder or str(hub.project.worktree)
    found = explain(hub.follower.look(_WHY_SECONDS), hub.project, path, folder, limit)
    call.shows(found["decisions"])
    call.shows(r for each in found["edits"] for r in (*each["decisions"], each["passage"]))
    return found


@serves(calls.pull_request)
def describe_branch(hub: Hub, call: Call, *, base: str = "") -> calls.Described:
    checkout = hub.project.checkout_at(call.folder or str(hub.project.worktree))
    story = pull_request.gather(hub.follower.look(_DESCRIPTION_SECONDS), checkout, base)
    return {"branch": story.branch, "base": story.base, "markdown": description.describe(story)}
