"""What `doctor` looks at in each client that a project is set up for."""

import shutil

from handoff_tui.clients import known, probes
from handoff_tui.clients.interface import Client, Findings
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project


def in_use(project: Project) -> list[Client]:
    return known.installed(project) or [known.DEFAULT]


def plugin(project: Project) -> Findings:
    for client in in_use(project):
        try:
            findings = list(client.setup.examine(project))
        except HandoffError as error:
            findings = [("problem", str(error))]
        yield from ((level, f"{client.title}: {text}", *rest) for level, text, *rest in findings)


def arrival(project: Project) -> Findings:
    """Files that look right prove nothing: a client may drop hooks without a word."""
    for client in known.installed(project):
        if not (program := shutil.which(client.name)):
            continue
        if not client.setup.is_itself():
            text = f"{program} does not say which {client.title} it is, so it was not started"
            yield "note", text, f"Check that `{client.name} --version` works."
        elif (said := probes.silence_of(client, program, project)) is None:
            yield "ok", f"{client.title} was started, and its hook reached the hub"
        else:
            yield (
                "problem",
                f"{client.title} was started, and no hook of its reached the hub"
                + (f". It said: {said}" if said else ""),
                f"Put right any problem above. Then start `{client.name}` here, log in, and trust "
                "this folder. Your own or your company's settings may turn hooks off.",
            )
