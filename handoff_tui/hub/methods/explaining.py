"""The why of code and of a branch."""

import os

from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import searching_calls as calls
from handoff_tui.reasons.why import explain
from handoff_tui.sessions import assignments, roles, task_requests
from handoff_tui.tasks import description, pull_request, work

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
def describe_branch(hub: Hub, call: Call, *, base: str = "", role: str = "") -> calls.Described:
    folder, branch, task = call.folder or str(hub.project.worktree), None, ""
    if role:
        whose = roles.require(hub.store, role)
        found = work.work_of(hub.store, hub.project, whose)
        folder, branch = found["worktree"], found["branch"]
        if assignments.of(hub.store, whose.id).titled:
            task = task_requests.title(task_requests.first(hub.store, whose.id))
    checkout = hub.project.checkout_at(folder if os.path.isdir(folder) else str(hub.project.root))
    story = pull_request.gather(hub.follower.look(_DESCRIPTION_SECONDS), checkout, branch, base)
    return description.describe(story, task)
