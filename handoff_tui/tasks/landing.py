"""Landing a role's work, as the command and the screen both do it. It runs outside the hub."""

import contextlib
from typing import NamedTuple

from handoff_tui.errors import HandoffError
from handoff_tui.events import BUSY
from handoff_tui.git import bases, running, status
from handoff_tui.protocol import reviewing_calls, searching_calls, task_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.reviewing_calls import Work
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.tasks import checks, inert, merging, planning, runs
from handoff_tui.tasks.planning import UNCHANGED, Plan
from handoff_tui.text import count, one_line


class CheckFailed(HandoffError):
    pass


class Prepared(NamedTuple):
    work: Work
    plan: Plan
    base: str
    """As the person typed it, if they did."""


class Landed(Noted):
    role: str
    branch: str
    base: str
    commit: str
    """Empty if there was nothing to merge."""
    files: list[str]
    squashed: bool


def prepare(hub: HubClient, role: str, base: str = "") -> Prepared:
    """Raises `Leftovers`, `Conflicting` or another reason why it cannot land."""
    work = hub.run(reviewing_calls.work_of(role=role))
    return Prepared(work, planning.plan(work["root"], work["role"], work["branch"], base), base)


def squash_message(hub: HubClient, prepared: Prepared) -> str:
    asked = searching_calls.pull_request(base=prepared.base, role=prepared.work["role"])
    return hub.run(asked)["commit"]


def question(prepared: Prepared, *, squash: bool = False) -> str:
    work, plan, _ = prepared
    busy = f"{work['role']} is still working. " * (work["state"] in BUSY)
    return f"{busy}{'Squash' if squash else 'Merge'} {plan}?"


def land(
    hub: HubClient, prepared: Prepared, message: str | None = None, *, check: bool = True
) -> Landed:
    """With a message it is a squash. It returns once the check has ended; see `CheckFailed`."""
    work, agreed, typed = prepared
    if message is not None and not message.strip():
        raise HandoffError(f"The commit message is empty. {UNCHANGED}")
    with checks.locked(hub.project, "landing"):  # so each is checked with the one before it
        plan = planning.plan(agreed.root, agreed.role, agreed.branch, typed)
        if (plan.tip, plan.base) != (agreed.tip, agreed.base):
            raise HandoffError(f"{plan.branch} has moved meanwhile. {UNCHANGED} Review it again.")
        commit = _merge(hub, work, plan, message, check) if plan.commits else ""
    role, branch, base = plan.role, plan.branch, plan.base
    note = f"{base}{' or its remote' * bool(plan.remotes)} already has all of {branch}. "
    note += "There is nothing to merge."
    if commit:
        news = reviewing_calls.landed(
            role=role, branch=branch, base=base, commit=commit, files=plan.files
        )
        try:
            told = hub.run(news)["note"]
        except HandoffError as error:
            told = f"The others could not be told: {error}"
        done = f"{'Squashed' if message else 'Merged'} {plan}, now at {commit[:7]}"
        note = f"{done}. Nothing was pushed. {told}".strip()
    squashed = bool(commit and message)
    return Landed(
        role=role,
        branch=branch,
        base=base,
        commit=commit,
        files=plan.files,
        squashed=squashed,
        note=note,
    )


def commit_leftovers(hub: HubClient, role: str) -> str:
    """All that is uncommitted in the role's own worktree, under its task's title."""
    work = hub.run(reviewing_calls.work_of(role=role))
    plan = planning.outline(work["root"], role := work["role"], work["branch"])
    folder = bases.checkouts(plan.root).get(plan.branch)
    if not folder or not (dirty := status.uncommitted(folder)):
        return f"{role} has nothing uncommitted."
    if plan.branch == plan.base or planning.is_under_way(folder):
        why = f"works on {plan.base} itself" if plan.branch == plan.base else "is in a merge"
        raise HandoffError(f"{role} {why}, so nothing was committed. Commit it with git.")
    task = hub.run(task_calls.state_of_task(role=role))["task"]
    message = inert.plain(one_line(task, 72) or f"Commit what {role} left")
    inner = (f":(exclude,literal){p}" for p in status.dirty(folder) if p not in dirty)
    for command in (
        ("add", "--all", "--", ".", *inner),
        ("commit", "--cleanup=whitespace", "--file=-"),
    ):
        if not (done := running.run(folder, *command, stdin=message, seconds=3600)).ok:
            raise HandoffError(
                f"git refused the commit: {one_line(done.errors or done.output, 600)}"
            )
    return f"Committed {count(len(dirty), 'file')} on {plan.branch}."


def _merge(hub: HubClient, work: Work, plan: Plan, message: str | None, check: bool) -> str:
    with merging.scratch(plan) as scratch:
        if check and runs.command_for(plan.root, "check"):
            checked = checks.on_merge(hub, work, plan, scratch, plan.tip)
            if checked["state"] == "cancelled":
                raise HandoffError(f"{checked['note']} {UNCHANGED}")
            if checked["state"] != "passed":
                raise CheckFailed(
                    f"{checked['note']} {UNCHANGED} `handoff send-back {plan.role}` has its "
                    f"session fix that.\n{checks.last_lines(checked['output'])}"
                )
        commit = merging.build(plan, scratch, message)
    merging.advance(plan, commit)
    with contextlib.suppress(HandoffError):  # its changes show it too
        bases.Branches(plan.root).note(plan.branch, bases.LANDED, f"{plan.tip} {commit}")
    return commit
