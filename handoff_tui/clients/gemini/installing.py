"""handoff as an extension of Gemini CLI, in files of its own: none of the person's is changed.

A project's own `.gemini/` would not reach its subfolders or worktrees, and may be committed.
"""

import json
from pathlib import Path
from typing import Any

from handoff_tui import __version__
from handoff_tui.clients import home_settings, programs, surroundings
from handoff_tui.clients.fields import dict_of, settings_in
from handoff_tui.clients.gemini import chats, contents, ids
from handoff_tui.clients.gemini.variables import KEYS, NAME
from handoff_tui.clients.interface import Findings
from handoff_tui.clients.own_files import OwnFiles
from handoff_tui.project import Project

_EVENTS = ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "Notification", "SessionEnd")
_BEFORE_TOOLS = (*contents.EDIT_TOOLS, contents.SHELL_TOOL, ids.DELEGATE, f"{ids.OWN_TOOL}.*")
# An extension cannot approve its own tools, and a headless run offers no others.
_POLICY = '[[rule]]\nmcpName = "handoff"\ntoolName = "*"\ndecision = "allow"\npriority = 100\n'


def home_changes() -> list[str]:
    return [
        f"{_extension()}: an extension with handoff's hooks and MCP server",
        f"{_policy()}: a rule that approves that server's tools",
    ]


def probe(closed_url: str) -> tuple[list[str], dict[str, str]]:
    """It runs its start hooks before it finds that it was given no prompt."""
    return [], {"NO_BROWSER": "1"}


def _obstacles(project: Project) -> Findings:
    for path, settings in _settings(project).items():
        switches = dict_of(settings.get("hooksConfig"))
        if switches.get("enabled") is False or "handoff" in (switches.get("disabled") or ()):
            yield "problem", "hooks are turned off", f"Remove that from `hooksConfig` in {path}."


def _extension() -> Path:
    return chats.home() / "extensions" / "handoff"


def _policy() -> Path:
    return chats.home() / "policies" / "handoff.toml"


def _files() -> dict[Path, str]:
    program, *arguments = programs.server_command()
    server: dict[str, Any] = {"command": program, "args": arguments}
    keys = {name: f"${name}" for name in KEYS}  # held back otherwise; stand-ins need them
    server["env"] = keys | {surroundings.CLIENT: NAME}
    manifest = {"name": "handoff", "version": __version__, "mcpServers": {"handoff": server}}
    hook: dict[str, Any] = {
        "type": "command",
        "name": "handoff",
        "command": home_settings.hook_line(NAME),
    }
    # Its bash would read `~/.bashrc`, and anything printed there would void the hook's reply.
    hook["env"] = home_settings.NO_STARTUP_FILES
    hooks: dict[str, Any] = {event: [{"hooks": [hook]}] for event in _EVENTS}
    hooks["BeforeTool"] = [{"matcher": f"^({'|'.join(_BEFORE_TOOLS)})$", "hooks": [hook]}]
    hooks["PreCompress"] = [{"matcher": "manual", "hooks": [hook]}]
    return {
        _extension() / "hooks" / "hooks.json": json.dumps({"hooks": hooks}, indent=2) + "\n",
        _extension() / "gemini-extension.json": json.dumps(manifest, indent=2) + "\n",
        _policy(): _POLICY,
    }


def _settings(project: Project) -> dict[Path, dict[str, Any]]:
    """The client would not start with a broken one, and handoff would seem to be the cause."""
    paths = (chats.home() / "settings.json", project.worktree / ".gemini" / "settings.json")
    return {path: home_settings.read(path, settings_in, "JSON") for path in paths}


SETUP = OwnFiles(client=NAME, home=chats.home, files=_files, obstacles=_obstacles).setup(
    probe=probe, home_changes=home_changes, instruction_files=("GEMINI.md",)
)
