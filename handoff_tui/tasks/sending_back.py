"""What a role is told when the person sends its conflict or its failing check back to it."""

from handoff_tui import wording
from handoff_tui.errors import HandoffError
from handoff_tui.graph.session import Session
from handoff_tui.project import Project
from handoff_tui.shortening import listed_paths
from handoff_tui.tasks import runs
from handoff_tui.tasks.progress import Progress

_OUTPUT_TOLD = 3_000


def worded(project: Project, progress: Progress, session: Session) -> tuple[str, str]:
    """What is sent back, and the notice."""
    facts, check = progress.facts(session.role), progress.state(session)["check"]
    base = wording.name(facts.git["base"]) if facts.git else "its base"
    if facts.conflicts:
        return "its conflict", (
            f"The person cannot land your branch: it conflicts with {base} in "
            f"{listed_paths(map(wording.name, facts.conflicts))}. Merge {base} into it, settle "
            "that so that the work of both sides stays, and commit."
        )
    if check and check["state"] in ("failed", "timed_out"):
        command = wording.quoted(runs.command_for(project.root, "check"), 300)
        printed = runs.output(project, session.role, "check")[-_OUTPUT_TOLD:]
        how = "fails" if check["state"] == "failed" else "runs past its time limit"
        return "its failing check", (
            f"The person cannot land your branch: merged with {base}, the check {command} {how}. "
            f"Find the cause, fix it and commit. If it passes for you, merge {base} first. "
            f"Its output ended: {wording.quoted(printed, _OUTPUT_TOLD + 1)}"
        )
    if conflict := progress.conflict(session.role):
        return "its conflict", (
            f"The person asks you to settle this with the other role: {wording.quoted(conflict)}"
        )
    raise HandoffError("It has no conflict and no failing check. `handoff check ROLE` runs one.")
