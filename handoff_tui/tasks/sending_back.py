"""What keeps a role's branch from landing, for the person to send back to it."""

from handoff_tui import wording
from handoff_tui.errors import HandoffError
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store
from handoff_tui.mail.notices import Notice
from handoff_tui.project import Project
from handoff_tui.sessions import roles
from handoff_tui.shortening import listed_paths
from handoff_tui.tasks import runs
from handoff_tui.tasks.progress import Progress

_OUTPUT_TOLD = 3_000


def obstacle(
    project: Project, store: Store, progress: Progress, session: Session
) -> tuple[Notice, dict[str, str]]:
    """The notice, and its facts."""
    facts, check = progress.facts(session.role), progress.state(session)["check"]
    base = wording.name(facts.git["base"]) if facts.git else "its base"
    if facts.conflicts:
        files = listed_paths(map(wording.name, facts.conflicts))
        return Notice.CONFLICTS_WITH_BASE, {"base": base, "files": files}
    if check and check["state"] in ("failed", "timed_out"):
        printed = runs.output(project, session.role, "check")[-_OUTPUT_TOLD:]
        return Notice.CHECK_FAILS, {
            "base": base,
            "command": wording.quoted(runs.command_for(project.root, "check"), 300),
            "how": "fails" if check["state"] == "failed" else "runs past its time limit",
            "output": wording.quoted(printed, _OUTPUT_TOLD + 1),
        }
    if progress.conflict(session.role) and (clash := progress.clash(session.role)):
        other, files = roles.require(store, clash[0]).id, listed_paths(map(wording.name, clash[1]))
        return Notice.CONFLICTS_WITH_PEER, {"other": other, "files": files}
    raise HandoffError("It has no conflict and no failing check. `handoff check ROLE` runs one.")
