"""What `doctor` looks at. Each check yields findings, and each problem comes with its remedy."""

import json
import shlex
import shutil
import stat
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import psutil

from handoff_tui import locate, settings
from handoff_tui.clients import known
from handoff_tui.clients.interface import Findings
from handoff_tui.clients.programs import hook_command
from handoff_tui.database import repair, space
from handoff_tui.database.embedded import EmbeddedServer
from handoff_tui.doctor import client_checks
from handoff_tui.errors import HandoffError
from handoff_tui.git import status as git_status
from handoff_tui.hub import control
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls, wire
from handoff_tui.protocol.client import HubClient
from handoff_tui.text import count, one_line

_LOW_SPACE = 100 << 20


@dataclass(frozen=True)
class Finding:
    check: str
    level: Literal["ok", "note", "problem"]
    text: str
    remedy: str = ""


def examine(project: Project) -> Iterator[Finding]:
    errors = set()  # one broken setting stops several checks
    for check in _CHECKS:
        name = check.__name__.strip("_")
        try:
            for level, text, *remedy in check(project):
                yield Finding(name, level, text, *remedy)  # type: ignore[arg-type]
        except (HandoffError, OSError) as error:
            if str(error) not in errors:
                errors.add(str(error))
                yield Finding(name, "problem", str(error))


def _settings(project: Project) -> Findings:
    path, (chosen, mistakes) = settings.settings_file(), settings.read()
    if mistake := known.mistake_in_model_client(chosen.model_client):
        mistakes.append(mistake)
    yield from (("problem", mistake) for mistake in mistakes)
    if not mistakes:
        yield "ok", str(path) if path.exists() else f"defaults; {path} would change them"


def _programs(project: Project) -> Findings:
    uses = {
        **{client.name: "sessions and `ask`" for client in client_checks.in_use(project)},
        "git": "shell edits",
        "tmux": "`up` and jumping to panes",
    }
    for program, use in uses.items():
        if not shutil.which(program):
            yield "note", f"`{program}` is not on PATH", f"Install it for {use}."
    if found := [program for program in uses if shutil.which(program)]:
        yield "ok", ", ".join(found)


def _git(project: Project) -> Findings:
    checkout = project.checkout_at(str(project.worktree))
    if checkout and checkout.git_dir and (refusal := git_status.refusal(checkout.root)):
        lost = "so shell edits, commits and branches go unseen"
        if "safe.directory" in refusal:
            trust = f"git config --global --add safe.directory {shlex.quote(checkout.root)}"
            remedy = f"If you trust its owner, run: {trust}"
            yield "problem", f"the repository belongs to another user, {lost}", remedy
        elif shutil.which("git"):
            yield "problem", f"git fails here, {lost}: {one_line(refusal, 300)}", "Correct that."


def _disk(project: Project) -> Findings:
    free = space.free(project.data)
    if free < _LOW_SPACE:
        state = "full" if free < space.MARGIN else f"nearly full: {free >> 20} MB free"
        yield (
            "problem",
            f"the disk is {state}",
            f"Free some space on the disk of {project.data}. `handoff size` shows handoff's "
            "share, and `handoff forget --before 30d` removes old records.",
        )
    else:
        yield "ok", f"{project.data}, with {free >> 30} GB free"
    for path in {project.data, project.sockets}:
        if stat.S_IMODE(path.stat().st_mode) & 0o077:
            yield (
                "problem",
                f"other users can enter {path}",
                "Keep HANDOFF_HOME on a file system with permissions.",
            )


def _hub(project: Project) -> Findings:
    database = EmbeddedServer(project).process()
    hub = control.hub_pid(project)
    for name, process in (("hub", psutil.Process(hub) if hub else None), ("database", database)):
        if process and process.status() == psutil.STATUS_STOPPED:
            yield (
                "problem",
                f"the {name} (process {process.pid}) is frozen",
                "Run `handoff stop`, or wait half a minute for it to be replaced.",
            )
            return
    client = HubClient(project)
    status = client.run(reading_calls.status())
    if stopped := status["recording_stopped"]:
        cause, _, remedy = stopped.rpartition(". ")
        yield "problem", f"recording has stopped. {cause}.", remedy
        return
    health = client.run(reading_calls.health())
    database_name = (
        f"database {health['database_pid']}" if health["database_pid"] else "an external database"
    )
    yield (
        "ok",
        f"process {health['hub_pid']} with {database_name}; its log is {project.data / 'hub.log'}",
    )
    for role in status["roles"]:
        if role["state"] != "ended" and _lost_its_server(role["pid"]):
            text = f"the session {role['name']} has no handoff MCP server, so its edits go unseen"
            yield "problem", text, "Reconnect it with /mcp in that session, or restart the session."
    if health["ahead"]:
        yield (
            "note",
            f"{count(health['ahead'], 'record')} from the future: the clock was set back",
            "Check the clock. Briefings do not depend on it.",
        )


def _lost_its_server(pid: int) -> bool:
    """Only Claude Code's is sure to be a child of the session's process."""
    try:
        client = psutil.Process(pid)
        is_client = pid and known.DEFAULT.name in client.exe()
        return bool(is_client) and all("handoff_mcp" not in c.cmdline() for c in client.children())
    except psutil.Error:
        return False


def _hook(project: Project) -> Findings:
    payload = json.dumps({"hook_event_name": "Doctor", "cwd": str(project.worktree)})
    started = time.perf_counter()
    done = subprocess.run(hook_command(), input=payload, capture_output=True, text=True)
    if done.returncode or done.stderr:
        yield (
            "problem",
            f"it does not run: {done.stderr[-300:]}",
            "Reinstall handoff, then run `handoff init`.",
        )
    else:
        yield "ok", f"runs in {(time.perf_counter() - started) * 1000:.0f} ms"
    if skipped := locate.read(str(project.data / wire.SKIPPED)).splitlines():
        text = f"{count(len(skipped), 'payload')} over the limit of 64 MB skipped"
        yield (
            "note",
            text,
            f"Nothing to do. Delete {project.data / wire.SKIPPED} to clear this note.",
        )


def _repairs(project: Project) -> Findings:
    report = project.data / repair.REPORT
    if lines := locate.read(str(report)).splitlines():
        yield "note", " ".join(lines), f"Delete {report} and the copy once you no longer need them."


def _model(project: Project) -> Findings:
    from handoff_tui.recall import embeddings

    name = settings.load().embedding_model
    if embeddings.load(name, download=False):
        yield "ok", name
    else:
        yield (
            "note",
            f"{name} is not downloaded, so search goes by words alone",
            "Run `handoff init` while online.",
        )


_CHECKS: tuple[Callable[[Project], Findings], ...] = (
    _settings,
    client_checks.plugin,
    _programs,
    _git,
    _disk,
    _hub,
    _hook,
    client_checks.arrival,
    _repairs,
    _model,
)
