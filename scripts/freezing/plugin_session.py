"""A scripted session that runs whatever an installed plugin's files name, as Claude Code does.

It imports nothing of handoff, so it can stand before any release.
"""

import itertools
import json
import os
import re
import signal
import subprocess
import uuid
from pathlib import Path
from typing import Any

_TOOL_PREFIX = "mcp__plugin_handoff_handoff__"


class PluginSession:
    """Each step returns what handoff told the session."""

    def __init__(self, name: str, plugin: Path, root: Path, environment: dict[str, str]) -> None:
        self.name, self.root = name, root
        self.id, self.turn = str(uuid.uuid4()), ""
        self.waiters: list[subprocess.Popen[str]] = []
        self._hooks = json.loads((plugin / "hooks" / "hooks.json").read_text())["hooks"]
        self._numbers = itertools.count(1)
        self._environment = environment | {
            "CLAUDE_PROJECT_DIR": str(root),
            "CLAUDE_CODE_ENTRYPOINT": "cli",
            "CLAUDE_CODE_SESSION_ID": self.id,
        }
        server = json.loads((plugin / ".mcp.json").read_text())["mcpServers"]["handoff"]
        # The shell stands for the client's process, which is the server's parent.
        self.client = self._spawn(["sh", "-c", '"$@"; :', "sh", server["command"], *server["args"]])
        self._environment["CLAUDE_PID"] = str(self.client.pid)

    def start(self, source: str = "startup") -> str:
        return self.fire("SessionStart", source=source)

    def prompt(self, text: str) -> str:
        self.turn = str(uuid.uuid4())
        return self.fire("UserPromptSubmit", prompt=text)

    def stop(self, outcome: str, *, wait: bool = False) -> str:
        return self.fire("Stop", wait=wait, last_assistant_message=outcome, stop_hook_active=False)

    def clear(self) -> str:
        self.fire("SessionEnd", reason="clear")
        self.id, self.turn = str(uuid.uuid4()), ""
        return self.start("clear")

    def read(self, path: str) -> str:
        return self.fire("PostToolUse", **_call("Read", {"file_path": str(self.root / path)}))

    def write(self, path: str, line: str, **fields: Any) -> str:
        """Make it a file of that one line."""
        file = self.root / path
        call = _call("Write", {"file_path": str(file), "content": f"{line}\n"}) | fields
        told = self.fire("PreToolUse", **call)
        result: dict[str, Any] = {"type": "create", "structuredPatch": []}
        if file.exists():
            span = dict.fromkeys(("oldStart", "oldLines", "newStart", "newLines"), 1)
            hunk = span | {"lines": [f"-{file.read_text().strip()}", f"+{line}"]}
            result = {"type": "update", "structuredPatch": [hunk]}
        file.write_text(f"{line}\n")
        return told + self.fire("PostToolUse", tool_response=result, **call)

    def shell(self, command: str) -> str:
        call = _call("Bash", {"command": command})
        self.fire("PreToolUse", **call)
        failed = subprocess.run(["sh", "-c", command], cwd=self.root).returncode
        return self.fire("PostToolUseFailure" if failed else "PostToolUse", **call)

    def use(self, tool: str, /, **arguments: Any) -> str:
        call = _call(_TOOL_PREFIX + tool, arguments)
        self.fire("PreToolUse", **call)
        return self._call_tool(tool, arguments, _meta={"claudecode/toolUseId": call["tool_use_id"]})

    def fire(self, event: str, *, wait: bool = False, **fields: Any) -> str:
        """Run the event's hooks; the one that waits in the background only if asked to."""
        payload = {"hook_event_name": event, "session_id": self.id, "cwd": str(self.root)}
        payload |= {"session_title": self.name} | ({"prompt_id": self.turn} if self.turn else {})
        subject = fields.get("tool_name") or fields.get("notification_type", "")
        replies = [
            self._run_hook(hook, payload | fields)
            for group in self._hooks.get(event, [])
            if re.fullmatch(group.get("matcher", ".*"), subject)
            for hook in group["hooks"]
            if wait or not hook.get("asyncRewake")
        ]
        outputs = [json.loads(reply).get("hookSpecificOutput", {}) for reply in replies if reply]
        return "".join(
            o.get("additionalContext") or o.get("permissionDecisionReason", "") for o in outputs
        )

    def request(self, method: str, /, **parameters: Any) -> Any:
        if (number := next(self._numbers)) == 1:
            about = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "a", "version": "1"}}
            self.request("initialize", capabilities={}, **about)
            self._send(method="notifications/initialized")
        self._send(id=number, method=method, params=parameters)
        assert self.client.stdout
        if not (line := self.client.stdout.readline()):
            raise RuntimeError("The plugin's MCP server has ended.")
        return json.loads(line)["result"]

    def close(self) -> None:
        for process in (self.client, *self.waiters):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.__exit__(None, None, None)

    def _run_hook(self, hook: dict[str, Any], payload: dict[str, Any]) -> str:
        if hook["type"] == "mcp_tool":
            arguments = {name: _fill(text, payload) for name, text in hook["input"].items()}
            return self._call_tool(hook["tool"], arguments)
        process = self._spawn([hook["command"], *hook["args"]], stderr=subprocess.PIPE)
        if hook.get("asyncRewake"):
            assert process.stdin
            with process.stdin:
                process.stdin.write(json.dumps(payload))
            self.waiters.append(process)
            return ""
        output, errors = process.communicate(json.dumps(payload))
        if process.returncode or errors:
            raise RuntimeError(f"The {payload['hook_event_name']} hook failed:\n{errors}")
        return output

    def _call_tool(self, tool: str, arguments: dict[str, Any], **more: Any) -> str:
        result = self.request("tools/call", name=tool, arguments=arguments, **more)
        text = "".join(part["text"] for part in result["content"])
        if result.get("isError"):
            raise RuntimeError(f"The tool {tool} failed: {text}")
        return text

    def _send(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self.client.stdin, flush=True)

    def _spawn(self, command: list[str], stderr: int | None = None) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=self.root,
            env=self._environment,
            text=True,
            start_new_session=True,
        )


def _call(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}


def _fill(template: str, payload: dict[str, Any]) -> str:
    """The client's `${a.b}`: text as it is, other values as JSON, nothing if absent."""
    value: Any = payload
    for key in template.removeprefix("${").removesuffix("}").split("."):
        value = value.get(key, "") if isinstance(value, dict) else ""
    return value if isinstance(value, str) else json.dumps(value)
