"""A scripted session: it sends what Claude Code would, through the real hook and MCP server."""

import difflib
import itertools
import json
import os
import re
import subprocess
import threading
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handoff_tui.clients.claude import plugin, versions
from handoff_tui.clients.claude.actor_process import ActorProcess
from handoff_tui.clients.claude.plugin import TOOL_RULE
from handoff_tui.clients.claude.prompts import WAKE_SUMMARY
from handoff_tui.clients.fields import dict_of
from handoff_tui.clients.programs import hook_command, lasting_server_command
from handoff_tui.errors import HandoffError

_PROTOCOL = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
"""As today's client speaks it: with no handshake."""


class Actor:
    """Each step returns what handoff told the session, which is empty when there is no news."""

    def __init__(self, name: str, folder: Path, variables: Mapping[str, str] | None = None) -> None:
        self.name, self.folder = name, folder
        self.id, self.turn = str(uuid.uuid4()), ""
        self.reply: dict[str, Any] = {}
        """The last hook's whole reply."""
        self._client = ActorProcess()
        self.process = self._client.shell
        self.variables = {
            "CLAUDE_PID": str(self.process.pid),
            "CLAUDE_PROJECT_DIR": str(folder),
            "CLAUDE_CODE_ENTRYPOINT": "cli",
            "HANDOFF_SCRIPTED": "1",
            **(variables or {}),
        }
        self._server: subprocess.Popen[str] | None = None
        self._waiters: list[subprocess.Popen[str]] = []
        self._numbers = itertools.count(1)
        self._installed = plugin.hooks_for(versions.AWAITS_SERVER)
        self._asking = threading.Lock()

    def hook(self, event: str, agent: str = "", **fields: Any) -> str:
        """Send the event as the installed plugin has today's client send it, if it does."""
        payload, printed = self._payload(event, agent, **fields), ""
        for group in self._installed.get(event, ()):
            subject = fields.get("tool_name") or fields.get("notification_type") or ""
            if re.fullmatch(group.get("matcher", ".*"), str(subject)):
                printed = self._run(group["hooks"], payload)
        self.reply = json.loads(printed or "{}")
        output = self.reply.get("hookSpecificOutput", {})
        return str(output.get("additionalContext") or output.get("permissionDecisionReason", ""))

    def start(self, source: str = "startup") -> str:
        return self.hook("SessionStart", source=source)

    def prompt(self, text: str) -> str:
        self.turn = str(uuid.uuid4())
        return self.hook("UserPromptSubmit", prompt=text)

    def wake(self) -> str:
        """The prompt that the client makes when a waiter rings."""
        return self.prompt(
            f"<task-notification>\n<summary>{WAKE_SUMMARY}</summary>\n</task-notification>"
        )

    def stop(self, outcome: str = "Done.") -> str:
        return self.hook("Stop", last_assistant_message=outcome, stop_hook_active=False)

    def clear(self) -> str:
        self.hook("SessionEnd", reason="clear")
        self.id, self.turn = str(uuid.uuid4()), ""
        return self.start("clear")

    def read(self, path: str, agent: str = "") -> str:
        return self.hook("PostToolUse", agent, **_tool("Read", file_path=str(self.folder / path)))

    def write(self, path: str, content: str, agent: str = "") -> str:
        """Write the file, unless handoff holds the edit; `held` then says so."""
        file = self.folder / path
        call = _tool("Write", file_path=str(file), content=content)
        told = self.hook("PreToolUse", agent, **call)
        if self.held:
            return told
        old = file.read_text() if file.exists() else None
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)
        result = {
            "type": "create" if old is None else "update",
            "structuredPatch": _hunks(old, content),
        }
        return told + self.hook("PostToolUse", agent, tool_response=result, **call)

    @property
    def held(self) -> bool:
        return bool(self.reply.get("hookSpecificOutput", {}).get("permissionDecision") == "deny")

    def shell(self, command: str) -> str:
        call = _tool("Bash", command=command)
        self.hook("PreToolUse", **call)
        done = subprocess.run(
            ["sh", "-c", command], cwd=self.folder, capture_output=True, check=False
        )
        return self.hook("PostToolUseFailure" if done.returncode else "PostToolUse", **call)

    def use(self, tool: str, /, **arguments: Any) -> str:
        """Call one of handoff's tools."""
        call = _tool(f"{TOOL_RULE}__{tool}", **arguments)
        self.hook("PreToolUse", **call)
        meta = {"claudecode/toolUseId": call["tool_use_id"]}
        result = self.request("tools/call", name=tool, arguments=arguments, _meta=meta)
        text = str(result["content"][0]["text"])
        if result.get("isError"):
            raise HandoffError(text)
        return text

    def request(self, method: str, /, **parameters: Any) -> Any:
        """One JSON-RPC exchange with this session's MCP server."""
        parameters["_meta"] = _PROTOCOL | parameters.get("_meta", {})
        message = {"jsonrpc": "2.0", "id": next(self._numbers), "method": method}
        with self._asking:
            server = self.connect()
            assert server.stdin and server.stdout
            print(json.dumps(message | {"params": parameters}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

    def connect(self) -> "subprocess.Popen[str]":
        if not self._server:
            client = str(self.process.pid)  # which would be its parent
            self._server = self._spawn(
                [w.replace("$PPID", client) for w in lasting_server_command()]
            )
        return self._server

    def wait(self) -> "subprocess.Popen[str]":
        """Arm a waiter, as the client does after a turn. It exits 2 to wake the session."""
        waiter = self._spawn([*hook_command(), "wait"])
        assert waiter.stdin
        with waiter.stdin:
            waiter.stdin.write(self._payload("Stop"))
        self._waiters.append(waiter)
        return waiter

    def close(self) -> None:
        """End its processes without a word to handoff, as a killed client would."""
        self._client.close()
        for process in (*self._waiters, *([self._server] if self._server else [])):
            with process:
                process.kill()

    def _run(self, hooks: list[dict[str, Any]], payload: str) -> str:
        """Side by side, as the client does. Waiters are left to `wait`."""
        tools = [hook for hook in hooks if hook["type"] == "mcp_tool"]
        awaited = [hook for hook in hooks if hook not in tools and not hook.get("asyncRewake")]
        if not awaited:
            return "".join(self._call(hook, payload) for hook in tools)
        if tools and not self._server:  # the client connects it before the first prompt
            self.request("server/discover")
        (command,) = ([hook["command"], *hook["args"]] for hook in awaited)
        with self._client.running(command, payload, self._environment()) as printed:
            return "".join(self._call(hook, payload) for hook in tools) + printed()

    def _call(self, hook: dict[str, Any], payload: str) -> str:
        sent = json.loads(payload)
        given = {name: _filled(blank, sent) for name, blank in hook["input"].items()}
        result = self.request("tools/call", name=hook["tool"], arguments=given)
        return str(result["content"][0]["text"])

    def _spawn(self, command: list[str]) -> "subprocess.Popen[str]":
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=quiet, env=self._environment(), text=True
        )

    def _environment(self) -> dict[str, str]:
        theirs = ("CLAUDE", "TMUX", "HANDOFF_ROLE")  # the demo may be run from a real session
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(theirs)
        }
        return inherited | self.variables | {"CLAUDE_CODE_SESSION_ID": self.id}

    def _payload(self, event: str, agent: str = "", **fields: Any) -> str:
        common = {"session_id": self.id, "cwd": str(self.folder), "hook_event_name": event}
        optional = {"prompt_id": self.turn, "session_title": self.name, "agent_id": agent}
        return json.dumps(
            common | {key: value for key, value in optional.items() if value} | fields
        )


def _filled(blank: str, payload: dict[str, Any]) -> str:
    """What the client puts for `${tool_input.file_path}`."""
    if not blank.startswith("${"):
        return blank
    outer, _, inner = blank[2:-1].partition(".")
    value = dict_of(payload.get(outer)).get(inner, "") if inner else payload.get(outer, "")
    return value if isinstance(value, str) else json.dumps(value)


def _tool(tool: str, /, **arguments: Any) -> dict[str, Any]:
    return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}


def _hunks(old: str | None, new: str) -> list[dict[str, Any]]:
    if old is None:
        return []
    before, after = old.splitlines(), new.splitlines()
    lines = list(difflib.unified_diff(before, after, lineterm="", n=len(before) + len(after)))[3:]
    sizes = {"oldLines": len(before), "newLines": len(after)}
    return [{"oldStart": 1, "newStart": 1, **sizes, "lines": lines}]
