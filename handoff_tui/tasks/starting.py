"""A new task: a branch and a worktree, their set-up, and a session with the task as its prompt."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence

from handoff_tui.clients.interface import Client
from handoff_tui.errors import HandoffError
from handoff_tui.events import STORED_TEXT_LIMIT
from handoff_tui.git import bases
from handoff_tui.panes import server, tmux
from handoff_tui.prose import pastes
from handoff_tui.protocol import task_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.tasks import checks, crew, lineup, worktrees
from handoff_tui.tasks.lineup import Seat
from handoff_tui.tasks.worktrees import Worktree
from handoff_tui.text import check_length, printable

_NAME_LENGTH = 24
_FILLERS = """a add all also an and are as at be but by can could do for from i if in into is it its
let lets make me my need new of on or our please should so some that the their then there this to up
us use want we when with would you your"""


class Begun(Noted):
    role: str
    client: str
    branch: str
    base: str
    worktree: str


def new(
    hub: HubClient,
    task: str,
    *,
    role: str = "",
    client: str = "",
    base: str = "",
    arguments: Sequence[str] = (),
    with_screen: bool = False,
    say: Callable[[str], object] = lambda news: None,
) -> Begun:
    """It returns once the client has started. If anything fails, nothing is left behind."""
    project, task = hub.project, _checked(task)
    chosen = crew.client_named(client, project)
    server.check()
    crew.check_ready(project, chosen)
    with workplace(hub, task, role, chosen, base, say) as (role, made):
        seat = Seat(role, chosen.name, str(made.folder), list(arguments), own_worktree=True)
        try:
            crew.start(hub, [seat], prompts={role: task}, with_screen=with_screen, joins=True)
        except BaseException:
            tmux.close_role(project, role)
            lineup.drop(project, [role])
            raise
    origin = made.base or "a detached HEAD"
    return Begun(
        role=role,
        client=chosen.name,
        branch=made.branch,
        base=made.base,
        worktree=str(made.folder),
        note=f"Started {role} on {made.branch}, from {origin}, in {made.folder}.",
    )


@contextlib.contextmanager
def workplace(
    hub: HubClient, task: str, role: str, client: Client, base: str, say: Callable[[str], object]
) -> Iterator[tuple[str, Worktree]]:
    """The role's name and its ready worktree, for a block that starts its session or raises."""
    project = hub.project
    with contextlib.ExitStack() as undo:
        with checks.locked(project, "naming"):
            role = _free(hub, tmux.role_name(role)) if role else _name_for(hub, task)
            folder, branch = worktrees.folder_for(project, role), worktrees.branch_for(role)
            undo.callback(worktrees.remove, project.root, folder, branch)
            made = worktrees.prepare(project, role, base)
        role_id = hub.run(
            task_calls.begin_task(
                role=role, folder=str(folder), client=client.stored_as, title=task, pid=os.getpid()
            )
        )
        undo.callback(hub.run, task_calls.end_task(role=role, happened=False))
        crew.make_ready(hub, role_id, role, folder, say)
        yield role, made
        undo.pop_all()


def name_from(task: str) -> str:
    """Its first telling words. A secret must not become the name of a branch."""
    from handoff_tui.redaction.redact import redact  # slow to load

    request = redact(pastes.gist(task)[:1_000]).replace("[redacted]", " ")
    words = re.findall(r"[^\W_]+", re.sub(r"['’]|\w+://\S+", "", request.lower()))
    name = ""
    for word in [word for word in words if word not in _FILLERS.split()][:3]:
        if len(longer := f"{name}-{word}".lstrip("-")) > _NAME_LENGTH:
            break
        name = longer
    return name or "task"


def _checked(task: str) -> str:
    check_length(task, STORED_TEXT_LIMIT, "That task", "Put the rest in a file, and name that.")
    if not (task := printable(task).strip()):
        raise HandoffError('Say what the task is, as in `handoff new "Add a --retries option"`.')
    return task


def _name_for(hub: HubClient, task: str) -> str:
    project = hub.project
    branches = bases.Branches(project.root).refs.local
    taken = [name.split("/")[1] for name in branches if name.startswith(worktrees.branch_for(""))]
    taken += [each.name for each in worktrees.folder_for(project, "any").parent.glob("*")]
    return hub.run(task_calls.free_name(wanted=name_from(task), taken=taken))


def _free(hub: HubClient, role: str) -> str:
    project, branch = hub.project, worktrees.branch_for(role)
    if role in crew.running(hub):
        raise HandoffError(f"{role} is already running. Pick another name with --as.")
    if bases.tip(project.root, branch) or worktrees.folder_for(project, role).exists():
        raise HandoffError(
            f"{role} still has its branch or its worktree. `handoff finish {role}` removes them, "
            "or pick another name with --as."
        )
    return role
