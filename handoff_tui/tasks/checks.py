"""Running the project's check on what a role's merge would give, in a scratch worktree."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from handoff_tui.errors import HandoffError
from handoff_tui.events import derive_id, now
from handoff_tui.git import bases, status, trial_merges
from handoff_tui.project import Project
from handoff_tui.protocol import reviewing_calls, task_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.reviewing_calls import Work
from handoff_tui.protocol.task_calls import Run
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.tasks import merging, planning, runs, worktrees
from handoff_tui.tasks.planning import Plan
from handoff_tui.text import age

_LINES_SHOWN = 20


class Checked(Noted):
    role: str
    state: str
    output: str


def check(hub: HubClient, role: str, base: str = "") -> Checked:
    """With its uncommitted work. It returns when the check has ended."""
    work = hub.run(reviewing_calls.work_of(role=role))
    if not runs.command_for(work["root"], "check"):
        raise HandoffError(
            "No check is set. Set one, as in `git config handoff.check 'make test'`."
        )
    plan = planning.outline(work["root"], work["role"], work["branch"], base)
    commit = plan.tip
    if folder := bases.checkouts(plan.root).get(plan.branch):
        with trial_merges.trial(plan.root, keeps=True) as trial:
            commit = trial.snapshot(folder, status.dirty(folder))
    with merging.scratch(plan) as scratch:
        return on_merge(hub, work, plan, scratch, commit, again=True)


def on_merge(
    hub: HubClient, work: Work, plan: Plan, scratch: str, commit: str, *, again: bool = False
) -> Checked:
    """Unless asked `again`, a pass of the same commands on the same files stands."""
    role, root = work["role"], hub.project.root
    commands = list(filter(None, (runs.command_for(root, kind) for kind in ("setup", "check"))))
    tested = derive_id(merging.rehearse(plan, scratch, commit), *commands)
    with locked(hub.project, f"{work['id']}-check"):
        last = hub.run(task_calls.state_of_task(role=role))["check"]
        outcome: runs.Outcome = "passed"
        if again or not last or (last["state"], last["tested"]) != ("passed", tested):
            worktrees.copy_included(root, Path(scratch))
            outcome = watched(hub, work["id"], role, "check", scratch, commands, tested)
    output = runs.output(hub.project, work["id"], "check")
    note = f"The check of {role} with {plan.base} {verdict(root, outcome)}."
    return Checked(role=role, state=outcome, output=output, note=note)


def watched(
    hub: HubClient,
    role_id: str,
    role: str,
    kind: runs.Kind,
    folder: str,
    commands: list[str],
    tested: str = "",
) -> runs.Outcome:
    """A run that every screen and `status` can see."""
    begun = Run(state="running", at=now(), pid=os.getpid(), files="", tested=tested)
    run = hub.run(task_calls.note_run(role=role, kind=kind, run=begun))
    outcome: runs.Outcome = "cancelled"
    try:
        outcome = runs.run(hub.project, role_id, kind, folder, commands)
    finally:
        run["state"], run["at"] = outcome, now()
        hub.run(task_calls.note_run(role=role, kind=kind, run=run))
    return outcome


def cancel(hub: HubClient, role: str) -> str:
    """Its set-up or its check, whichever process runs that."""
    work, kind, run = _latest(hub, role)
    if not run or run["state"] != "running":
        raise HandoffError(f"{work['role']} has no set-up or check running.")
    runs.cancel(hub.project, work["id"], kind)
    return f"Cancelled {work['role']}'s {'set-up' if kind == 'setup' else kind}."


def output(hub: HubClient, role: str) -> str:
    """Of the set-up or check that is running, or else of the last one."""
    work, kind, _ = _latest(hub, role)
    return runs.output(hub.project, work["id"], kind) or runs.output(
        hub.project, work["id"], "setup"
    )


def verdict(root: str | Path, outcome: runs.Outcome) -> str:
    if outcome == "timed_out":
        limit = age(runs.time_limit(root) * 1000)
        return f"was stopped after {limit} (`git config handoff.timeout SECONDS` sets that)"
    return "was cancelled" if outcome == "cancelled" else outcome


def last_lines(output: str) -> str:
    return "\n".join(line[:300] for line in output.split("\n")[-_LINES_SHOWN:])


@contextlib.contextmanager
def locked(project: Project, name: str) -> Iterator[None]:
    """Waits for any other process that holds the name."""
    with open(runs.folder_of(project) / f"{name}.lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _latest(hub: HubClient, role: str) -> tuple[Work, runs.Kind, Run | None]:
    work = hub.run(reviewing_calls.work_of(role=role))
    state = hub.run(task_calls.state_of_task(role=role))
    return (work, "setup", state["setup"]) if state["setup"] else (work, "check", state["check"])
