"""Commands that set a project up, check it, and undo that."""

import compileall
import contextlib
import dataclasses
import importlib.util
import runpy
import shlex
import shutil
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from handoff_tui import settings
from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import json_option, say, say_json
from handoff_tui.cli.notes import ask_once
from handoff_tui.clients import known, lapses
from handoff_tui.clients.interface import Client
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls
from handoff_tui.text import count, one_line

_MARKS = {"ok": ("ok", "green"), "note": ("note", "yellow"), "problem": ("PROBLEM", "red")}
_FETCH = (
    "import sys; from handoff_tui.recall import embeddings; "
    "sys.exit(not embeddings.load(sys.argv[1], download=True))"
)
_FETCH_SECONDS = 300


def _client_option(about: str) -> Callable[[Any], Any]:
    names = click.Choice([client.name for client in known.CLIENTS], case_sensitive=False)
    return click.option("--client", "clients", type=names, multiple=True, help=about)


@click.command()
@click.option(
    "--import/--no-import",
    "import_history",
    default=None,
    help="Import this project's past sessions, or do not, without being asked.",
)
@_client_option("Set up this client instead of Claude Code. Repeat it for several.")
@click.option(
    "--notes/--no-notes",
    default=None,
    help="Have a small model write notes from sessions, or do not, without being asked.",
)
def init(import_history: bool | None, clients: tuple[str, ...], notes: bool | None) -> None:
    """Set handoff up for this repository, with all its worktrees. Safe to repeat."""
    project = Project.find_or_make(Path.cwd())
    set_up(project, import_history, clients)
    ask_once(notes)
    chosen = _chosen(clients) or [known.DEFAULT]
    examples = " or ".join(f"`{client.example}`" for client in chosen)
    say(f"\nReady. Start sessions with a name, such as {examples}, and run `handoff`.")
    say("Sessions that are already running join when you restart them.")
    for client in known.CLIENTS:
        is_found = shutil.which(client.name)
        if client in chosen and not is_found and client is not known.DEFAULT:
            say(f"`{client.name}` is not on PATH. Run this command again once it is.", fg="yellow")
        elif is_found and not _is_installed(client, project):
            say(f"{client.title} is here too. To add it: handoff init --client {client.name}")
    _show_a_reason(project)


def _show_a_reason(project: Project) -> None:
    from handoff_tui.reasons.sample import one_reason

    if found := one_reason(str(project.worktree)):
        place = shlex.quote(f"{found.path}:{found.line}")
        say(f"\nBefore a session changes {place}, it will be told why that line is there:")
        say(f"  {found.commit.sha[:7]} {one_line(found.commit.subject, 100)}", bold=True)
        say(textwrap.indent(textwrap.fill(one_line(found.commit.body, 360), 96), "  "))
        say(f"For more: handoff why {place}")


def set_up(
    project: Project, import_history: bool | None = None, clients: Sequence[str] = ()
) -> None:
    model = settings.load().embedding_model
    for client in _chosen(clients) or [known.DEFAULT]:
        if changes := client.setup.home_changes():
            say(
                f"{client.title} gets these in its home folder. They act only where `init` has run:"
            )
            say("\n".join(f"  {change}" for change in changes))
        with _step(f"Adding the {client.title} plugin to {project.name}"):
            client.setup.install(project)
    lapses.clear(project)
    with _step("Fetching the embedding model (90 MB, once)") as notes:
        if not _fetch(model):
            notes.append("not available. Search goes by words until `handoff init` runs online")
    with _step("Warming up the hooks, the secret scanner and the database"):
        _compile()
        hub().run(reading_calls.health())
    _offer_import(import_history)


def _chosen(names: Sequence[str]) -> list[Client]:
    return [client for client in known.CLIENTS if client.name in names]


def _is_installed(client: Client, project: Project) -> bool:
    with contextlib.suppress(HandoffError):  # a broken file of a client that was not asked for
        return client.is_installed(project)
    return False


@contextlib.contextmanager
def _step(title: str) -> Iterator[list[str]]:
    click.echo(f"{title}... ", nl=False)
    started, notes = time.monotonic(), list[str]()
    try:
        yield notes
    except HandoffError:
        say("failed", fg="red")
        raise
    say(notes[0] if notes else f"done ({time.monotonic() - started:.1f} s)")


def _fetch(model: str) -> bool:
    """In a process of its own, so that a network that hangs cannot hang `init`."""
    errors = None if sys.stderr.isatty() else subprocess.DEVNULL  # its progress bar
    with contextlib.suppress(subprocess.TimeoutExpired):
        command = [sys.executable, "-I", "-c", _FETCH, model]
        return not subprocess.run(command, stderr=errors, timeout=_FETCH_SECONDS).returncode
    return False


def _compile() -> None:
    """uv installs no bytecode, which would cost the first session several seconds."""
    for package in ("handoff_tui", "handoff_hooks", "handoff_mcp"):
        if (spec := importlib.util.find_spec(package)) and spec.origin:
            compileall.compile_dir(Path(spec.origin).parent, quiet=2)
    subprocess.run([sys.executable, "-I", "-c", "import handoff_mcp.server"], check=False)


def _offer_import(wanted: bool | None) -> None:
    from handoff_tui.cli import importing

    client = hub()
    if wanted is False or not (files := importing.past_sessions(client)):
        return
    found = f"Found {count(len(files), 'past session')} of this project."
    if wanted is None and not sys.stdin.isatty():
        say(f"{found} `handoff import` makes them searchable.")
    elif wanted or click.confirm(f"{found} Import them, so that they can be searched?", True):
        importing.import_transcripts(client, files)


@click.command()
@_client_option("Take it out of this client only. Repeat it for several.")
def uninstall(clients: tuple[str, ...]) -> None:
    """Take handoff out of this repository's clients. Its records are kept.

    What is in a client's home folder goes with the last project that uses it.
    """
    from handoff_tui.hub import control

    project, removed, faults = Project.find(), [], []
    for client in _chosen(clients) or known.CLIENTS:
        try:
            removed += [client.title] if client.setup.uninstall(project) else []
        except HandoffError as error:  # one client's broken file does not keep it in the others
            faults.append(str(error))
    control.stop(project)
    if removed:
        say(f"Removed the plugin from {', '.join(removed)}.")
    if faults:
        raise HandoffError("\n".join(faults))
    if not removed:
        say("The plugin was not installed here.")
    say("Sessions that are running keep it until you restart them.")
    say(f"The records are in {project.data}; `handoff forget --all` erases them.")


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the installation, and say how to put right what is wrong.

    It starts each client for a moment, to see a hook arrive. No model is called.
    """
    from handoff_tui.doctor import checks

    findings = []
    for finding in checks.examine(Project.find()):
        findings.append(finding)
        if not as_json:
            mark, colour = _MARKS[finding.level]
            click.secho(f"{mark:<8}", fg=colour, nl=False)
            say(f"{finding.check}: {finding.text}")
            if finding.remedy:
                say(f"{'':<8}{finding.remedy}")
    if as_json:
        say_json([dataclasses.asdict(finding) for finding in findings])
    if problems := dict.fromkeys(each.check for each in findings if each.level == "problem"):
        raise HandoffError(
            f"Something is wrong with: {', '.join(problems)}. The remedies are above."
        )


@click.command()
def mcp() -> None:
    """Run the MCP server on stdin and stdout. Clients do this by themselves."""
    runpy.run_module("handoff_mcp")
