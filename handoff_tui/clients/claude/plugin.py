"""The Claude Code plugin that `init` installs: its hooks and its MCP server."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

from handoff_tui import __version__, locate
from handoff_tui.clients import home_settings
from handoff_tui.clients.claude import variables, versions
from handoff_tui.clients.claude.prompts import WAKE_SUMMARY
from handoff_tui.clients.programs import (
    hook_command,
    is_named_in,
    lasting_server_command,
)
from handoff_tui.clients.surroundings import BESIDE_COMMAND, EVENT_TOOL
from handoff_tui.protocol import wire

NAME = "handoff"
MARKETPLACE_PREFIX = "handoff-local-"
TOOL_RULE = f"mcp__plugin_{NAME}_{NAME}"

_VERSION_FILE = "client-version"
_COMMAND_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "Stop",
    "StopFailure",
    "Interrupt",
    "PermissionRequest",
    "Notification",
    "SubagentStart",
    "SessionEnd",
)
# No Stop follows Esc, and a waiter armed on Interrupt wakes nothing.
_WAITER_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
# As a rule one is armed already. If it has just rung, the woken turn's request goes first.
_UNLESS_ARMED = (
    f'for f in "$0"/projects/*/{wire.WAITERS}/"${variables.PID}"; do if [ -f "$f" ]; then '
    'read -r pid <"$f"; kill -0 "$pid" 2>/dev/null && exec cat >/dev/null; sleep 0.2; fi; done; '
    'exec "$@"'
)
# `handoff_hooks/prompt_route.py` says how the file comes to be.
_UNLESS_SERVED = (
    '[ -O "$0$PPID" ] && read -r pid <"$0$PPID" && kill -0 "$pid" 2>/dev/null && '
    'exec cat >/dev/null; exec "$@"'
)
_PROMPT = "hook_event_name session_id prompt_id agent_id cwd transcript_path session_title prompt"
_BEFORE_TOOLS = (
    f"Edit|MultiEdit|Write|NotebookEdit|Bash|AskUserQuestion|ExitPlanMode|{TOOL_RULE}__.*"
)
_IDS = "hook_event_name session_id prompt_id agent_id cwd transcript_path tool_name tool_use_id"
_SUBJECTS = "tool_input.file_path tool_input.notebook_path tool_input.command"
_INTENTIONS = (
    "tool_input.old_string tool_input.new_string tool_input.content tool_input.questions:json"
)
_RESULTS = (
    "tool_input.content tool_input.new_source tool_input.to tool_input.message tool_response.type "
    "tool_response.old_source tool_response.success:json tool_response.structuredPatch:json "
    "tool_response.bashEditDiff:json"
)


def folder() -> Path:
    return Path(locate.home_folder(), "marketplace")


def marketplace() -> str:
    """The client keeps one path per marketplace name, so each handoff home has its own name."""
    return f"{MARKETPLACE_PREFIX}{zlib.crc32(os.fsencode(folder())):08x}"


def note_version(version: versions.Version | None) -> None:
    """The files are for the client last seen, since a hub's PATH may have none."""
    if version and version != _version():
        Path(locate.private_folder(str(folder())), _VERSION_FILE).write_text(
            versions.written(version)
        )


def write() -> Path:
    locate.private_folder(str(folder()))
    for name, content in files().items():
        home_settings.write(folder() / name, json.dumps(content, indent=2) + "\n")
    return folder()


def exists() -> bool:
    return all((folder() / name).exists() for name in files())


def is_current() -> bool:
    return all(
        locate.read(str(folder() / name)) == json.dumps(content, indent=2)
        for name, content in files().items()
    )


def renew() -> None:
    """After an upgrade of either program, or when the files are gone. Another install's stay."""
    server = locate.read(str(folder() / NAME / ".mcp.json"))
    if not server or is_named_in(server):
        note_version(versions.installed())
        if not is_current():
            write()


def files() -> dict[str, Any]:
    about = {"name": NAME, "description": "Shared memory between Claude Code sessions"}
    program, *arguments = lasting_server_command()
    server = {"command": program, "args": arguments}
    return {
        ".claude-plugin/marketplace.json": {
            "name": marketplace(),
            "owner": {"name": NAME},
            "plugins": [about | {"source": f"./{NAME}"}],
        },
        f"{NAME}/.claude-plugin/plugin.json": about | {"version": __version__},
        f"{NAME}/.mcp.json": {"mcpServers": {NAME: server}},
        f"{NAME}/hooks/hooks.json": {"hooks": hooks_for(_version())},
    }


def _version() -> versions.Version | None:
    return versions.parse(locate.read(str(folder() / _VERSION_FILE)))


def hooks_for(version: versions.Version | None) -> dict[str, Any]:
    program, *arguments = hook_command()
    command = {"type": "command", "command": program, "args": arguments, "timeout": 10}
    waiter = command | {"args": [*arguments, "wait"], "asyncRewake": True, "timeout": 2_000_000}
    waiter |= {"rewakeMessage": "handoff has mail for you:", "rewakeSummary": WAKE_SUMMARY}
    hooks: dict[str, Any] = {
        event: [{"hooks": [command, waiter] if event in _WAITER_EVENTS else [command]}]
        for event in _COMMAND_EVENTS
    }
    at_prompt = hooks["UserPromptSubmit"][0]["hooks"]
    at_prompt[1] = _guarded(waiter, _UNLESS_ARMED, locate.home_folder())
    if version and version < versions.KNOWS_INTERRUPT:
        del hooks["Interrupt"]
    if version and version >= versions.AWAITS_SERVER:
        at_prompt[0] = _guarded(command, _UNLESS_SERVED, f"{locate.runtime_folder()}/{wire.SERVED}")
        at_prompt.append(twin := _through_server(_PROMPT))
        twin["input"][BESIDE_COMMAND] = "yes"
        twin["timeout"] = 8  # the client counts its wait for a server that is still starting
    hooks["Notification"][0]["matcher"] = "permission_prompt"
    before = _through_server(f"{_IDS} {_SUBJECTS} {_INTENTIONS}")
    hooks["PreToolUse"] = [{"matcher": _BEFORE_TOOLS, "hooks": [before]}]
    hooks["PostToolUse"] = [{"hooks": [_through_server(f"{_IDS} {_SUBJECTS} {_RESULTS}")]}]
    hooks["PostToolUseFailure"] = [{"hooks": [_through_server(f"{_IDS} {_SUBJECTS}")]}]
    return hooks


def _guarded(hook: dict[str, Any], script: str, path: str) -> dict[str, Any]:
    """Behind a shell script, which has the path as `$0` and the hook's command as `$@`."""
    arguments = ["-c", script, path, hook["command"], *hook["args"]]
    return hook | {"command": "/bin/sh", "args": arguments}


def _through_server(fields: str) -> dict[str, Any]:
    return {
        "type": "mcp_tool",
        "server": f"plugin:{NAME}:{NAME}",
        "tool": EVENT_TOOL,
        "input": {field: "${" + field.removesuffix(":json") + "}" for field in fields.split()},
        "timeout": 3,
    }
