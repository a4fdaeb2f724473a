"""Running what `init` installed for Codex and Gemini CLI, as those clients would."""

import json
import subprocess
import tomllib
import uuid
from typing import Any

from scripts.freezing.sandbox import Sandbox

_GEMINI = ".gemini/extensions/handoff"
_HOOKS = {
    "codex": (".codex/hooks.json", "UserPromptSubmit"),
    "gemini": (f"{_GEMINI}/hooks/hooks.json", "BeforeAgent"),
}


def installed(sandbox: Sandbox) -> list[str]:
    return [name for name, (file, _) in _HOOKS.items() if (sandbox.folder / "user" / file).exists()]


def start_and_prompt(sandbox: Sandbox, client: str, prompt: str) -> str:
    """What a new session, whose role is the client's name, is told."""
    file, at_prompt = _HOOKS[client]
    hooks = json.loads((sandbox.folder / "user" / file).read_text())["hooks"]
    payload = {"session_id": str(uuid.uuid4()), "cwd": str(sandbox.root), "prompt": prompt}
    return "".join(
        subprocess.run(
            ["sh", "-c", hook["command"]],
            input=json.dumps(payload | {"hook_event_name": event, "turn_id": "1"}),
            cwd=sandbox.root,
            env=sandbox.environment | {"HANDOFF_ROLE": client},
            capture_output=True,
            text=True,
        ).stdout
        for event in ("SessionStart", at_prompt)
        for group in hooks[event]
        for hook in group["hooks"]
    )


def tools(sandbox: Sandbox, client: str) -> set[str]:
    server = _server(sandbox, client)
    about = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "a", "version": "1"}}
    with subprocess.Popen(
        [server["command"], *server["args"]],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=sandbox.root,
        env=sandbox.environment | server["env"],
        text=True,
    ) as process:
        assert process.stdout
        for message in (
            {"id": 1, "method": "initialize", "params": about | {"capabilities": {}}},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=process.stdin, flush=True)
            reply = process.stdout.readline() if "id" in message else ""
    return {tool["name"] for tool in json.loads(reply)["result"]["tools"]}


def _server(sandbox: Sandbox, client: str) -> Any:
    home = sandbox.folder / "user"
    if client == "codex":
        return tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["handoff"]
    manifest = json.loads((home / _GEMINI / "gemini-extension.json").read_text())
    return manifest["mcpServers"]["handoff"]
