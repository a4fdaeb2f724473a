"""Landing a role's work, as the command and the screen both do it. It runs outside the hub."""

from handoff_tui.errors import HandoffError
from handoff_tui.protocol import reviewing_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.reviewing_calls import Work
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.tasks import merging


class Landed(Noted):
    role: str
    branch: str
    base: str
    commit: str
    """Empty if there was nothing to merge."""
    files: list[str]


def prepare(hub: HubClient, role: str, base: str = "") -> tuple[Work, merging.Plan]:
    work = hub.run(reviewing_calls.work_of(role=role))
    return work, merging.plan(work["root"], work["role"], work["branch"], base)


def question(work: Work, plan: merging.Plan) -> str:
    busy = f"{work['role']} is still working. " * (work["state"] in ("working", "waiting"))
    return f"{busy}Merge {plan}?"


def land(hub: HubClient, work: Work, plan: merging.Plan) -> Landed:
    role, branch, base, commit = work["role"], plan.branch, plan.base, ""
    note = f"{base} already has all of {branch}. There is nothing to merge."
    if plan.commits:
        commit = merging.carry_out(plan)
        news = reviewing_calls.landed(
            role=role, branch=branch, base=base, commit=commit, files=plan.files
        )
        try:
            told = hub.run(news)["note"]
        except HandoffError as error:
            told = f"The others could not be told: {error}"
        note = f"Merged {plan}, now at {commit[:7]}. Nothing was pushed. {told}".strip()
    return Landed(role=role, branch=branch, base=base, commit=commit, files=plan.files, note=note)
