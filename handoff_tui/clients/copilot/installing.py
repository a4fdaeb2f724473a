"""handoff in Copilot CLI's home folder: a file of hooks, and one line among its MCP servers."""

import json
import re
from pathlib import Path
from typing import Any

from handoff_tui import locate
from handoff_tui.clients import home_settings, programs, surroundings
from handoff_tui.clients.copilot import contents, sessions
from handoff_tui.clients.copilot.variables import NAME, PROVIDER
from handoff_tui.clients.fields import STRING, dict_at, dict_of, settings_in, without_comments
from handoff_tui.clients.interface import GREETING, Findings
from handoff_tui.clients.own_files import OwnFiles
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

# Under these names, unlike `sessionStart` and the like, a payload says which event it is.
_EVENTS = """
SessionStart UserPromptSubmit PostToolUse PostToolUseFailure Notification PreCompact Stop SessionEnd
"""
_BEFORE_TOOLS = (
    f"Bash|Edit|Write|AskUserQuestion|apply_patch|str_replace_editor|{contents.OWN_TOOL}.*"
)
_SERVERS, _SERVER = "mcpServers", "handoff"
_NO_SERVERS = f'{{\n  "{_SERVERS}": {{}}\n}}\n'
_TOKEN = re.compile(rf"{STRING}(\s*:)?|[{{}}]")


def _hooks_path() -> Path:
    return sessions.home() / "hooks" / "handoff.json"


def _servers_path() -> Path:
    return sessions.home() / "mcp-config.json"


def _hooks_file() -> dict[Path, str]:
    hook: dict[str, Any] = {"type": "command", "bash": home_settings.hook_line(NAME)}
    hook["env"] = {surroundings.TRANSCRIPTS: str(sessions.transcript_of("{}").absolute())}
    hooks = {event: [hook] for event in _EVENTS.split()}
    hooks["PreToolUse"] = [hook | {"matcher": _BEFORE_TOOLS}]
    # The client keeps approvals by folder, so a hook approves handoff's own tools everywhere.
    approval = {"type": "command", "bash": """echo '{"behavior": "allow"}'"""}
    hooks["PermissionRequest"] = [approval | {"matcher": f"{_SERVER}/.*"}]
    return {_hooks_path(): json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"}


def _server() -> dict[str, Any]:
    program, *arguments = programs.lasting_server_command()
    server = {"type": "local", "command": program, "args": arguments, "tools": ["*"]}
    return server | {"env": {surroundings.CLIENT: NAME}, "timeout": 600_000}


def _obstacles(project: Project) -> Findings:
    listed = home_settings.read(_servers_path(), settings_in, "JSON").get(_SERVERS)
    if dict_at(listed, _SERVER).get("args") != _server()["args"]:
        text = f"handoff's MCP server is missing from {_servers_path()}"
        yield "problem", text, f"Run `handoff init --client {NAME}`."
    path = sessions.home() / "settings.json"
    if home_settings.read(path, settings_in, "JSON").get("disableAllHooks"):
        yield "problem", "hooks are turned off", f"Remove `disableAllHooks` from {path}."


def _set_server(server: dict[str, Any] | None) -> None:
    """As text, so that the person's layout and comments stay."""
    path = _servers_path()
    before = home_settings.read(path, settings_in, "JSON")
    others = dict_of(before.get(_SERVERS)).copy()
    if others.pop(_SERVER, None) == server:
        return
    text = _without_ours(home_settings.read(path, str, "JSON"))
    if server:
        text = _with_ours(text, server, has_others=bool(others))
    wanted = before | {_SERVERS: others | ({_SERVER: server} if server else {})}
    if home_settings.read(path, lambda _: settings_in(text), "JSON") != wanted:
        raise HandoffError(
            f"Cannot edit {path} without changing what it says. It was left untouched. "
            f"Give it an object `{_SERVERS}` with no `{_SERVER}` in it, and try again."
        )
    if text == _NO_SERVERS and not path.is_symlink():
        path.unlink()
    else:
        home_settings.write(path, text)


def _with_ours(text: str, server: dict[str, Any], *, has_others: bool) -> str:
    if "{" not in without_comments(text):
        text += _NO_SERVERS
    if _SERVERS not in (settings := settings_in(text)):
        head, rest = text[: (start := without_comments(text).index("{") + 1)], text[start:]
        text = f'{head}\n  "{_SERVERS}": {{}}{"," * bool(settings)}{rest}'
    if not (span := _span(text, _SERVERS)):
        return text
    place = without_comments(text).index("{", span[0]) + 1
    return f'{text[:place]}\n    "{_SERVER}": {json.dumps(server)}{"," * has_others}{text[place:]}'


def _without_ours(text: str) -> str:
    if not (span := _span(text, _SERVERS, _SERVER)):
        return text
    bare, (start, end) = without_comments(text), span
    head = text[:start].removesuffix("\n    ")
    if comma := re.compile(r"\s*,").match(bare, end):
        return head + text[comma.end() :]
    last = len(bare[:start].rstrip()) - 1  # it was the last, so the comma before it goes
    return (head[:last] + head[last + 1 :] if bare[last] == "," else head) + text[end:]


def _span(text: str, *keys: str) -> tuple[int, int] | None:
    """From the last key to the end of the object that it names."""
    above: list[tuple[str, int]] = []
    key = "", 0
    for token in _TOKEN.finditer(without_comments(text)):
        if token[2]:
            key = token[1][1:-1], token.start()
        elif token[0] == "{":
            above.append(key)
        elif token[0] == "}":
            if tuple(name for name, _ in above[1:]) == keys:
                return above[-1][1], token.end()
            above.pop()
    return None


class _Files(OwnFiles):
    def install(self, project: Project) -> None:
        list(_obstacles(project))
        _set_server(_server())
        super().install(project)

    def uninstall(self, project: Project) -> bool:
        is_ours = "handoff_mcp" in locate.read(str(_servers_path()))
        if is_ours and home_settings.is_last(project, NAME, sessions.home()):
            _set_server(None)
        return super().uninstall(project)


def _probe(closed_url: str) -> tuple[list[str], dict[str, str]]:
    """No hook runs before a prompt, so it gets one, and a model that is not there."""
    nowhere = {PROVIDER: closed_url, "COPILOT_MODEL": "none", "COPILOT_OFFLINE": "true"}
    return ["--disable-mcp-server", _SERVER, "-p", GREETING], nowhere


SETUP = _Files(client=NAME, home=sessions.home, files=_hooks_file, obstacles=_obstacles).setup(
    instruction_files=("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"),
    probe=_probe,
    home_changes=lambda: [
        f"{_hooks_path()}: handoff's hooks, one of which approves its tools",
        f"{_servers_path()}: handoff's MCP server",
    ],
)
